// SPDX-License-Identifier: BSD-3-Clause
/* Formatting the lines of a recording, and keeping their running checksum. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <sys/wait.h>

#include "output.h"
#include "profile/format.h"
#include "rank_messages.h"
#include "tool.h"
#include "writer.h"

#define DATA_FLAGS (PAPIX_SAMPLE_DATA_ADDRESS | PAPIX_SAMPLE_LATENCY | PAPIX_SAMPLE_DATA_SOURCE)

static struct {
	const char *path;
	FILE *stream; /* until open_recording(), a stream to @early_lines */
	char *early_lines;
	size_t early_size;
	uint32_t checksum;
	bool has_unchecked_lines, has_failed;
	long long start;
	int nr_objects, nr_processes;
	long long nr_samples;
} writer;

static void fail(void)
{
	if (!writer.has_failed)
		warn_of_rank("cannot write %s: %s", writer.path, strerror(errno));
	writer.has_failed = true;
}

/*
 * Append to the recording and to its checksum. After a failed write nothing more is written, so
 * that a reader sees a truncated file and not one with a gap.
 */
static void put_bytes(const char *text)
{
	for (const char *byte = text; *byte && !writer.has_failed; byte++) {
		writer.checksum = add_to_checksum(writer.checksum, *byte);
		if (putc_unlocked(*byte, writer.stream) == EOF)
			fail();
	}
	writer.has_unchecked_lines = true;
}

static void __attribute__((format(printf, 1, 2))) put(const char *format, ...)
{
	char text[160];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put_bytes(text);
}

/* Returns @text with "%" and control characters escaped as %XX. The caller frees the result. */
static char *escape(const char *text)
{
	char *escaped = allocate(3 * strlen(text) + 1, 1), *end = escaped;

	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
		if (*byte < ' ' || *byte == '%' || *byte == 0x7f)
			end += sprintf(end, "%%%02X", *byte);
		else
			*end++ = (char)*byte;
	}
	return escaped;
}

/* Append a tab and a text field. */
static void put_text(const char *text)
{
	char *escaped = escape(text);

	put_bytes("\t");
	put_bytes(escaped);
	free(escaped);
}

static void put_text_line(const char *kind, const char *text)
{
	put("%s", kind);
	put_text(text);
	put("\n");
}

static long long since_start(long long time)
{
	return time > writer.start ? time - writer.start : 0;
}

void start_recording(char *const *argv)
{
	writer.path = "the recording";
	writer.stream = open_memstream(&writer.early_lines, &writer.early_size);
	if (!writer.stream)
		err(EXIT_FAILURE, "cannot start the recording");
	while (*argv)
		put_text_line("argument", *argv++);
}

static char *make_head(const char *run)
{
	const struct launch *launch = this_launch();
	char *host = escape(launch->host), *job = escape(launch->job);
	char *head = format_text(RECORDING_MAGIC "\t%d\nrun\t%s\t%ld\t%ld\t%s\t%s\t%lld\n",
				 RECORDING_VERSION, run, launch->rank, launch->size, host, job,
				 launch->start.tv_sec * 1000000000LL + launch->start.tv_nsec);

	free(host);
	free(job);
	return head;
}

void open_recording(const struct destination *destination)
{
	char *head;

	if (fclose(writer.stream))
		err(EXIT_FAILURE, "cannot start the recording");
	writer.path = destination->path;
	writer.stream = open_output(destination, make_head, &head);
	writer.checksum = FIRST_CHECKSUM;
	for (const char *byte = head; *byte; byte++)
		writer.checksum = add_to_checksum(writer.checksum, *byte);
	put_bytes(writer.early_lines);
	free(writer.early_lines);
	free(head);
}

void start_clock(void)
{
	writer.start = PAPI_get_real_nsec();
}

bool flush_recording(void)
{
	if (writer.has_unchecked_lines) {
		put("check\t%08" PRIx32 "\n", writer.checksum);
		if (fflush(writer.stream))
			fail();
	}
	writer.has_unchecked_lines = false;
	return !writer.has_failed;
}

bool finish_recording(int status)
{
	put("end\t%lld\t%d\t%d\n", since_start(PAPI_get_real_nsec()),
	    WIFEXITED(status) ? WEXITSTATUS(status) : 0,
	    WIFSIGNALED(status) ? WTERMSIG(status) : 0);
	flush_recording();
	if (has_lost_its_name(writer.stream))
		warn_of_rank(
			"another papi record has since written %s, and renamed this recording to %s-DATE-PID",
			writer.path, writer.path);
	if (fclose(writer.stream))
		fail();
	return !writer.has_failed;
}

void write_event(const char *name, const char *units, const PAPIX_sampling_t *sampling)
{
	put("event");
	put_text(name);
	put_text(units);
	put("\t%lld\t%d", sampling->period, sampling->precision);
	put_text(PAPIX_backend(NULL) ?: "");
	put("\n");
}

void write_note(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	warn_once("%s", text);
	put_text_line("note", text);
}

void write_losses(const PAPIX_sample_totals_t *totals)
{
	put("losses\t%lld\t%lld\n", totals->lost, totals->throttles);
}

void write_count(long long count, double coverage)
{
	put("count\t%lld\t%.0f\n", count, floor(fmin(coverage, 1) * FULL_COVERAGE));
}

void write_signal(int signal)
{
	put("signal\t%lld\t%d\n", since_start(PAPI_get_real_nsec()), signal);
}

void write_function(int object, uint64_t address, uint64_t size, const char *symbol)
{
	put("function\t%d\t%" PRIx64 "\t%" PRIx64, object, address, size);
	put_text(symbol);
	put("\n");
}

int write_object(const char *name, const char *build_id, long long size, long long modified)
{
	put("object");
	put_text(name);
	put_text(build_id);
	put("\t%lld\t%lld\n", size, modified);
	return writer.nr_objects++;
}

int write_process(int pid, const char *name)
{
	put("process\t%u", pid);
	put_text(name);
	put("\n");
	return writer.nr_processes++;
}

void write_sample(const PAPIX_sample_t *sample, int process, int object, uint64_t address)
{
	put("sample\t%lld\t%d\t%u\t%d\t%" PRIx64 "\t%u\t%x", since_start(sample->time), process,
	    sample->tid, object, address, sample->cpu, sample->flags);
	/* Kernel data addresses become 0, so that the file does not reveal the kernel's layout. */
	if (sample->flags & DATA_FLAGS)
		put("\t%llx\t%llu\t%llx", sample->data_address >> 63 ? 0 : sample->data_address,
		    sample->latency, sample->data_source);
	put("\n");
	writer.nr_samples++;
}

long long count_written_samples(void)
{
	return writer.nr_samples;
}
