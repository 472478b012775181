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

/* The flags of a record that are PAPIX_SAMPLE_* flags. */
#define SAMPLE_FLAGS 0xff

static struct {
	const char *path;
	FILE *stream; /* until open_recording(), a stream to @early_lines */
	char *early_lines;
	size_t early_size;
	uint32_t checksum;
	bool has_unchecked_lines, has_failed;
	long long start;
	int nr_events, nr_objects, nr_processes, nr_data;
	uint32_t nr_frames;
	long long periods[MAX_EVENTS], nr_samples[MAX_EVENTS];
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

void start_recording(void)
{
	writer.path = "the recording";
	writer.stream = open_memstream(&writer.early_lines, &writer.early_size);
	if (!writer.stream)
		err(EXIT_FAILURE, "cannot start the recording");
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

void write_argument(const char *argument)
{
	put_text_line("argument", argument);
}

void write_contents(enum unwinding unwinding, bool has_memory_samples, pid_t attached)
{
	put("contents\t%d\t%d\t%d\n", unwinding, has_memory_samples, attached);
}

void write_event(const struct recorded_event *event)
{
	put("event");
	put_text(event->name);
	put_text(event->units);
	put("\t%lld\t%lld", event->period, event->precision);
	put_text(PAPIX_backend(NULL) ?: "");
	put("\t%lld\n", event->rate);
	writer.periods[writer.nr_events++] = event->period;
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
	put("losses\t%lld\t%lld\t%lld\n", totals->lost, totals->throttles, totals->missed);
}

void write_count(int event, long long count, double coverage)
{
	put("count\t%lld\t%.0f\t%d\n", count, floor(fmin(coverage, 1) * FULL_COVERAGE), event);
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

uint32_t write_frame(uint32_t caller, int object, uint64_t address)
{
	put("frame\t%" PRIu32 "\t%d\t%" PRIx64 "\n", caller, object, address);
	return FIRST_FRAME + writer.nr_frames++;
}

int write_data(const char *kind, const char *name, const char *path, long long size)
{
	put("data");
	put_text(kind);
	put_text(name);
	put_text(path);
	put("\t%lld\n", size);
	return writer.nr_data++;
}

void write_sample(const struct resolved_sample *sample)
{
	const PAPIX_record_t *record = sample->record;
	long long period = record->period == writer.periods[record->event] ? 0 : record->period;

	put("sample\t%lld\t%d\t%u\t%d\t%" PRIx64 "\t%u\t%x\t%d\t%lld\t%" PRIu32,
	    since_start(record->time), sample->process, record->tid, sample->object,
	    sample->address, record->cpu, record->flags & SAMPLE_FLAGS, record->event, period,
	    sample->caller);
	/* Kernel data addresses become 0, so that the file does not reveal the kernel's layout. */
	if (record->flags & DATA_FLAGS)
		put("\t%llx\t%llu\t%llx", record->data_address >> 63 ? 0 : record->data_address,
		    record->latency, record->data_source);
	if (sample->data >= 0)
		put("\t%d", sample->data);
	put_bytes("\n");
	writer.nr_samples[record->event]++;
}

long long count_written_samples(int event)
{
	return writer.nr_samples[event];
}
