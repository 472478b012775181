// SPDX-License-Identifier: BSD-3-Clause
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <papi_ext.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"
#include "recording.h"

/* The kernel's longest argument has 128 KiB, and each byte may take three. */
#define MAX_LINE (1 << 20)

/* After the first failure, the calls below do no harm and keep its message. */
struct reader {
	struct recording *recording;
	FILE *stream;
	char *line;
	char *rest; /* the line's fields that are yet to be taken */
	size_t line_number;
	uint32_t checksum, checksum_before_line;
	bool has_ended;
};

static bool has_failed(const struct reader *reader)
{
	return reader->recording->error[0];
}

static void __attribute__((format(printf, 2, 3)))
fail(struct reader *reader, const char *format, ...)
{
	va_list args;

	if (has_failed(reader))
		return;
	va_start(args, format);
	vsnprintf(reader->recording->error, sizeof(reader->recording->error), format, args);
	va_end(args);
}

static void fail_damaged(struct reader *reader, const char *why)
{
	fail(reader, "it is damaged: line %zu %s", reader->line_number, why);
}

static void *or_fail(struct reader *reader, void *memory)
{
	if (!memory)
		fail(reader, "there is not enough memory for it");
	return memory;
}

/* Returns the array with room for one more, or NULL. Its capacity is the next power of two. */
static void *make_room(struct reader *reader, void *items, size_t count, size_t size)
{
	if (has_failed(reader))
		return NULL;
	if (count & (count - 1))
		return items;
	return or_fail(reader, reallocarray(items, 2 * count ?: 1, size));
}

static int next_byte(struct reader *reader)
{
	int byte = getc_unlocked(reader->stream);

	if (byte != EOF)
		reader->checksum = add_to_checksum(reader->checksum, byte);
	else if (ferror(reader->stream))
		fail(reader, "%s", strerror(errno));
	return byte;
}

/* A last line without its newline is where the writer was killed, and is left out. */
static bool next_line(struct reader *reader)
{
	size_t length = 0;
	int byte;

	reader->line_number++;
	reader->checksum_before_line = reader->checksum;
	while ((byte = next_byte(reader)) != '\n') {
		if (byte == EOF)
			return false;
		if ((byte < ' ' && byte != '\t') || length == MAX_LINE) {
			fail_damaged(reader, length == MAX_LINE ? "is too long" : "is not text");
			return false;
		}
		reader->line[length++] = (char)byte;
	}
	reader->line[length] = '\0';
	reader->rest = reader->line;
	return true;
}

static const char *take_field(struct reader *reader)
{
	const char *field = strsep(&reader->rest, "\t");

	if (!field)
		fail_damaged(reader, "has too few fields");
	return field ?: "";
}

static uint64_t take_unsigned(struct reader *reader, int base, uint64_t max)
{
	const char *field = take_field(reader);
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(field, &end, base);
	if (!isxdigit((unsigned char)*field) || *end)
		fail_damaged(reader, "has a field that should be a number");
	else if (errno || number > max)
		fail_damaged(reader, "has a number that is too large");
	return number;
}

static long long take_number(struct reader *reader)
{
	return (long long)take_unsigned(reader, 10, LLONG_MAX);
}

static long long take_time(struct reader *reader)
{
	long long time = (long long)take_unsigned(reader, 10, UINT32_MAX * 1000000ULL);

	if (time > reader->recording->nanoseconds)
		reader->recording->nanoseconds = time;
	return time;
}

static uint32_t take_index(struct reader *reader, size_t count)
{
	uint64_t position = take_unsigned(reader, 10, UINT32_MAX);

	if (position >= count)
		fail_damaged(reader, "names a process or an object that no earlier line has");
	return position;
}

/* The byte that the two digits at @digits stand for, or 0. */
static char unescape(const char *digits)
{
	if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
		return 0;
	return (char)strtol((char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

/* The caller frees it. */
static char *take_text(struct reader *reader)
{
	const char *from = take_field(reader);
	char *text = or_fail(reader, calloc(strlen(from) + 1, 1));

	for (char *to = text; to && *from; from += *from == '%' ? 3 : 1) {
		*to = (char)(*from == '%' ? unescape(from + 1) : *from);
		if (!*to++) {
			fail_damaged(reader, "has a bad % escape");
			break;
		}
	}
	return text;
}

static void append_text(struct reader *reader, struct texts *texts)
{
	char **items = make_room(reader, texts->items, texts->count, sizeof(*items));

	if (!items)
		return;
	texts->items = items;
	items[texts->count++] = take_text(reader);
}

static void read_argument(struct reader *reader, struct recording *recording)
{
	append_text(reader, &recording->arguments);
}

static void read_note(struct reader *reader, struct recording *recording)
{
	append_text(reader, &recording->notes);
}

static void read_event(struct reader *reader, struct recording *recording)
{
	if (recording->event) {
		fail_damaged(reader, "has a second event");
		return;
	}
	recording->event = take_text(reader);
	recording->units = take_text(reader);
	recording->period = take_number(reader);
	recording->precision = (long long)take_unsigned(reader, 10, PAPIX_PRECISION_EXACT);
	recording->backend = take_text(reader);
}

static void read_object(struct reader *reader, struct recording *recording)
{
	struct recorded_object *object =
		make_room(reader, recording->objects, recording->nr_objects, sizeof(*object));
	const char *id;

	if (!object)
		return;
	recording->objects = object;
	object += recording->nr_objects++;
	object->name = take_text(reader);
	id = object->build_id = take_text(reader);
	object->size = take_number(reader);
	object->modified = take_number(reader);
	/* It becomes part of a path. */
	if (id && (id[strspn(id, "0123456789abcdef")] || strlen(id) % 2))
		fail_damaged(reader, "has a bad build ID");
}

static void read_process(struct reader *reader, struct recording *recording)
{
	struct recorded_process *process =
		make_room(reader, recording->processes, recording->nr_processes, sizeof(*process));

	if (!process)
		return;
	recording->processes = process;
	process += recording->nr_processes++;
	process->pid = take_number(reader);
	process->name = take_text(reader);
}

static void read_sample(struct reader *reader, struct recording *recording)
{
	struct recorded_sample *sample =
		make_room(reader, recording->samples, recording->nr_samples, sizeof(*sample));

	if (!sample)
		return;
	recording->samples = sample;
	sample += recording->nr_samples++;
	sample->milliseconds = take_time(reader) / 1000000;
	sample->process = take_index(reader, recording->nr_processes);
	sample->tid = take_unsigned(reader, 10, UINT32_MAX);
	sample->object = take_index(reader, recording->nr_objects);
	sample->address = take_unsigned(reader, 16, UINT64_MAX);
}

static void read_losses(struct reader *reader, struct recording *recording)
{
	recording->lost = take_number(reader);
	recording->throttles = take_number(reader);
}

static void read_count(struct reader *reader, struct recording *recording)
{
	recording->has_count = true;
	recording->count = take_number(reader);
	recording->coverage = (long long)take_unsigned(reader, 10, FULL_COVERAGE);
}

static void read_end(struct reader *reader, struct recording *recording)
{
	reader->has_ended = true;
	take_time(reader);
	recording->exit_code = take_number(reader);
	recording->signal = take_number(reader);
}

static void read_check(struct reader *reader, struct recording *recording)
{
	if (take_unsigned(reader, 16, UINT32_MAX) != reader->checksum_before_line)
		fail_damaged(reader, "has a checksum that the lines before it do not match");
	recording->complete = reader->has_ended;
}

static const struct {
	const char *name;
	void (*read)(struct reader *reader, struct recording *recording);
} kinds[] = {
	{ "sample", read_sample },   { "check", read_check }, { "object", read_object },
	{ "process", read_process }, { "note", read_note },   { "argument", read_argument },
	{ "losses", read_losses },   { "event", read_event }, { "count", read_count },
	{ "end", read_end },
};

/* A kind that is not known here is a later release's addition. */
static void read_line(struct reader *reader)
{
	const char *name = take_field(reader);

	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (!strcmp(name, kinds[i].name)) {
			kinds[i].read(reader, reader->recording);
			return;
		}
	}
}

static void read_first_line(struct reader *reader)
{
	static const char magic[] = RECORDING_MAGIC "\t";
	long long version;

	for (size_t i = 0; magic[i]; i++) {
		int byte = next_byte(reader);

		if (byte != magic[i]) {
			fail(reader, !i && byte == EOF ? "it is empty" :
							 "it is not a recording of papi record");
			return;
		}
	}
	if (!next_line(reader))
		return;
	version = take_number(reader);
	if (version != RECORDING_VERSION)
		fail(reader, "its format has version %lld, and this papi reads only version %d",
		     version, RECORDING_VERSION);
}

bool read_recording(FILE *stream, struct recording *recording)
{
	struct reader reader = { recording, stream, .checksum = FIRST_CHECKSUM };

	*recording = (struct recording){ 0 };
	reader.line = or_fail(&reader, malloc(MAX_LINE + 1));
	if (reader.line)
		read_first_line(&reader);
	while (!has_failed(&reader) && !recording->complete && next_line(&reader))
		read_line(&reader);
	if (recording->complete && next_byte(&reader) != EOF)
		fail_damaged(&reader, "is its last, but more follows");
	if (!recording->event)
		fail(&reader, "it ends before it says what was sampled");
	free(reader.line);
	return !has_failed(&reader);
}

static void free_texts(struct texts *texts)
{
	for (size_t i = 0; i < texts->count; i++)
		free(texts->items[i]);
	free(texts->items);
}

void free_recording(struct recording *recording)
{
	free_texts(&recording->arguments);
	free_texts(&recording->notes);
	free(recording->event);
	free(recording->units);
	free(recording->backend);
	for (size_t i = 0; i < recording->nr_objects; i++) {
		free(recording->objects[i].name);
		free(recording->objects[i].build_id);
	}
	free(recording->objects);
	for (size_t i = 0; i < recording->nr_processes; i++)
		free(recording->processes[i].name);
	free(recording->processes);
	free(recording->samples);
}
