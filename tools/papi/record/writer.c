// SPDX-License-Identifier: BSD-3-Clause
/* Formatting the lines of a recording, and keeping their running checksum. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <sys/wait.h>

#include "profile/format.h"
#include "replace.h"
#include "tool.h"
#include "writer.h"

#define DATA_FLAGS (PAPIX_SAMPLE_DATA_ADDRESS | PAPIX_SAMPLE_LATENCY | PAPIX_SAMPLE_DATA_SOURCE)

static struct {
	const char *path;
	FILE *stream;
	uint32_t checksum;
	bool has_unchecked_lines, has_failed;
	long long start;
	int nr_objects, nr_processes;
	long long nr_samples;
} writer;

static void fail(void)
{
	if (!writer.has_failed)
		warn("cannot write %s", writer.path);
	writer.has_failed = true;
}

/*
 * Append to the recording and to its checksum. After a failed write nothing more is written, so
 * that a reader sees a truncated file and not one with a gap.
 */
static void __attribute__((format(printf, 1, 2))) put(const char *format, ...)
{
	char text[160];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (const char *byte = text; *byte && !writer.has_failed; byte++) {
		writer.checksum = add_to_checksum(writer.checksum, *byte);
		if (putc_unlocked(*byte, writer.stream) == EOF)
			fail();
	}
	writer.has_unchecked_lines = true;
}

/* Append a tab and a text field, with "%" and control characters escaped as %XX. */
static void put_text(const char *text)
{
	put("\t");
	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
		if (*byte < ' ' || *byte == '%' || *byte == 0x7f)
			put("%%%02X", *byte);
		else
			put("%c", *byte);
	}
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

void start_recording(const char *path, char *const *argv)
{
	writer.path = path;
	writer.stream = start_replacing(path);
	writer.checksum = FIRST_CHECKSUM;
	put(RECORDING_MAGIC "\t%d\n", RECORDING_VERSION);
	while (*argv)
		put_text_line("argument", *argv++);
}

void start_clock(void)
{
	writer.start = PAPI_get_real_nsec();
}

void publish_recording(void)
{
	replace_early(".old");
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
	warnx("%s", text);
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
