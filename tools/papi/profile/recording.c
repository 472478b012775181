// SPDX-License-Identifier: BSD-3-Clause
/* The parser for recordings. docs/profiling.md describes the format. */
#include <errno.h>
#include <limits.h>
#include <papi_ext.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"
#include "recording.h"

/* Linux limits one argument to 128 KiB, and escaping can triple its length. */
#define MAX_LINE (1 << 20)

/*
 * The parser's state. Errors are sticky: after the first failure, the parsing functions are still
 * safe to call and keep the first message. So callers need not check after each field.
 */
struct reader {
	struct recording *recording;
	FILE *stream;
	const struct sample_sink *sink; /* NULL while only the head is read */
	char *line;
	char *rest; /* the fields of the line that have not been parsed yet */
	size_t line_number;
	long long version;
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
	fail(reader, "the file is damaged: line %zu %s", reader->line_number, why);
}

static void *or_fail(struct reader *reader, void *memory)
{
	if (!memory)
		fail(reader, "there is not enough memory to hold the recording");
	return memory;
}

/*
 * Returns @items, reallocated if needed to hold one more than @count items, or NULL on failure. The
 * capacity is not stored: it is always @count rounded up to a power of two.
 */
static void *make_room(struct reader *reader, void *items, size_t count, size_t size)
{
	if (has_failed(reader))
		return NULL;
	if (count & (count - 1))
		return items;
	return or_fail(reader, reallocarray(items, 2 * count ?: 1, size));
}

/* Add bytes that have been read to the checksum. */
static void consume(struct reader *reader, const char *bytes, size_t size)
{
	uint32_t checksum = reader->checksum;

	for (size_t i = 0; i < size; i++)
		checksum = add_to_checksum(checksum, bytes[i]);
	reader->checksum = checksum;
}

static void check_stream(struct reader *reader)
{
	if (ferror(reader->stream))
		fail(reader, "%s", strerror(errno));
}

/*
 * Read the next line, or return false. A final line without a newline is ignored, because papi
 * record was killed while writing it.
 */
static bool next_line(struct reader *reader)
{
	FILE *stream = reader->stream;
	char *line = reader->line;
	uint32_t checksum = reader->checksum;
	size_t length = 0;
	int byte;

	reader->line_number++;
	while (((byte = getc_unlocked(stream)) >= ' ' || byte == '\t') && length < MAX_LINE) {
		line[length++] = (char)byte;
		checksum = add_to_checksum(checksum, (char)byte);
	}
	if (byte != '\n') {
		if (byte != EOF)
			fail_damaged(reader, length == MAX_LINE ? "is too long" : "is not text");
		check_stream(reader);
		return false;
	}
	reader->checksum_before_line = reader->checksum;
	reader->checksum = add_to_checksum(checksum, '\n');
	line[length] = '\0';
	reader->rest = line;
	return true;
}

static const char *take_field(struct reader *reader)
{
	char *field = reader->rest, *end;

	if (!field) {
		fail_damaged(reader, "has too few fields");
		return "";
	}
	end = strchrnul(field, '\t');
	reader->rest = *end ? end + 1 : NULL;
	*end = '\0';
	return field;
}

/* Returns 16 for a character that is not a digit in any base. */
static unsigned int digit_value(char character)
{
	unsigned int letter = (character | 0x20) - 'a';

	if (character >= '0' && character <= '9')
		return character - '0';
	return letter < 6 ? letter + 10 : 16;
}

/* A recording is mostly numbers, and strtoull() would take a quarter of a report's time. */
static uint64_t take_unsigned(struct reader *reader, unsigned int base, uint64_t max)
{
	const char *field = take_field(reader), *end = field;
	bool overflows = false;
	uint64_t number = 0;

	for (unsigned int digit; (digit = digit_value(*end)) < base; end++) {
		overflows |= __builtin_mul_overflow(number, base, &number);
		overflows |= __builtin_add_overflow(number, digit, &number);
	}
	if (end == field || *end)
		fail_damaged(reader, "has a field that should be a number");
	else if (overflows || number > max)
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
		fail_damaged(reader, "refers to something that no earlier line defines");
	return position;
}

/* Returns the byte for the two hexadecimal digits at @digits, or 0 if they are invalid. */
static char unescape(const char *digits)
{
	if (digit_value(digits[0]) == 16 || digit_value(digits[1]) == 16)
		return 0;
	return (char)(16 * digit_value(digits[0]) + digit_value(digits[1]));
}

/* Returns the next field with its %XX escapes decoded. The caller frees the text. */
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

static void take_text_into(struct reader *reader, char *buffer, size_t size)
{
	char *text = take_text(reader);

	snprintf(buffer, size, "%s", text ?: "");
	free(text);
}

static void read_origin(struct reader *reader, struct recording *recording)
{
	struct origin *origin = &recording->origin;

	take_text_into(reader, origin->run, sizeof(origin->run));
	origin->rank = (long long)take_unsigned(reader, 10, INT_MAX);
	origin->size = (long long)take_unsigned(reader, 10, INT_MAX);
	take_text_into(reader, origin->host, sizeof(origin->host));
	take_text_into(reader, origin->job, sizeof(origin->job));
	origin->start_nsec = take_number(reader);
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
	struct recorded_event *event = &recording->events[recording->nr_events];

	if (recording->nr_events == (reader->version == 1 ? 1 : MAX_EVENTS) ||
	    recording->nr_samples) {
		fail_damaged(reader, "has one event too many");
		return;
	}
	recording->nr_events++;
	event->name = take_text(reader);
	event->units = take_text(reader);
	event->period = take_number(reader);
	event->precision = (long long)take_unsigned(reader, 10, PAPIX_PRECISION_EXACT);
	free(recording->backend);
	recording->backend = take_text(reader);
	if (reader->version > 1)
		event->rate = take_number(reader);
}

static void read_contents(struct reader *reader, struct recording *recording)
{
	uint64_t unwinding = take_unsigned(reader, 10, UNWINDING_FRAME_POINTERS);

	recording->unwinding = has_failed(reader) ? UNWINDING_NONE : unwinding;
	recording->has_memory_samples = take_unsigned(reader, 10, 1);
	recording->attached = take_number(reader);
	if (recording->nr_samples)
		fail_damaged(reader, "must come before the samples");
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
	/* Allow only hexadecimal digits, because symbols.c builds a path from the build ID. */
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

static void read_function(struct reader *reader, struct recording *recording)
{
	struct recorded_function *function =
		make_room(reader, recording->functions, recording->nr_functions, sizeof(*function));

	if (!function)
		return;
	recording->functions = function;
	function += recording->nr_functions++;
	function->object = take_index(reader, recording->nr_objects);
	function->address = take_unsigned(reader, 16, UINT64_MAX);
	function->size = take_unsigned(reader, 16, UINT64_MAX);
	function->symbol = take_text(reader);
	if (function->symbol && !*function->symbol)
		fail_damaged(reader, "has a function without a name");
}

static uint32_t take_caller(struct reader *reader, const struct recording *recording)
{
	return take_index(reader, FIRST_FRAME + recording->nr_frames);
}

static void read_frame(struct reader *reader, struct recording *recording)
{
	struct recorded_frame frame = { .caller = take_caller(reader, recording) }, *frames;

	frame.object = take_index(reader, recording->nr_objects);
	frame.address = take_unsigned(reader, 16, UINT64_MAX);
	frames = make_room(reader, recording->frames, recording->nr_frames, sizeof(frame));
	if (!frames)
		return;
	recording->frames = frames;
	frame.depth = frame.caller < FIRST_FRAME ? 1 : frames[frame.caller - FIRST_FRAME].depth + 1;
	if (frame.depth > MAX_STACK_DEPTH)
		fail_damaged(reader, "makes a stack too deep");
	frames[recording->nr_frames++] = frame;
}

static void read_data(struct reader *reader, struct recording *recording)
{
	struct recorded_data *data =
		make_room(reader, recording->data, recording->nr_data, sizeof(*data));

	if (!data)
		return;
	recording->data = data;
	data += recording->nr_data++;
	data->kind = take_text(reader);
	data->name = take_text(reader);
	data->path = take_text(reader);
	data->size = take_number(reader);
}

/* The fields after a sample's address. In version 1, a report needs none of them. */
static void read_sample_details(struct reader *reader, const struct recording *recording,
				struct recorded_sample *sample)
{
	uint64_t flags;

	take_field(reader); /* the CPU */
	flags = take_unsigned(reader, 16, UINT32_MAX);
	sample->event = take_index(reader, recording->nr_events);
	sample->period = take_number(reader);
	sample->caller = take_caller(reader, recording);
	sample->has_access = recording->has_memory_samples && (flags & DATA_FLAGS);
	if (!sample->has_access)
		return;
	take_field(reader); /* the data address */
	sample->latency = take_number(reader);
	sample->source = take_unsigned(reader, 16, UINT64_MAX);
	sample->data = take_index(reader, recording->nr_data);
}

static void read_sample(struct reader *reader, struct recording *recording)
{
	struct recorded_sample sample = { .nanoseconds = take_time(reader) };

	sample.process = take_index(reader, recording->nr_processes);
	sample.tid = take_unsigned(reader, 10, UINT32_MAX);
	sample.object = take_index(reader, recording->nr_objects);
	sample.address = take_unsigned(reader, 16, UINT64_MAX);
	if (reader->version > 1)
		read_sample_details(reader, recording, &sample);
	if (!recording->nr_events)
		fail_damaged(reader, "has a sample before any event");
	if (has_failed(reader) || !reader->sink)
		return;
	sample.period = sample.period ?: recording->events[sample.event].period ?: 1;
	recording->nr_samples++;
	recording->events[sample.event].nr_samples++;
	recording->events[sample.event].sum_of_periods += (double)sample.period;
	reader->sink->take(reader->sink->data, recording, &sample);
}

static void read_losses(struct reader *reader, struct recording *recording)
{
	recording->lost = take_number(reader);
	recording->throttles = take_number(reader);
	if (reader->version > 1)
		recording->lost_to_rival = (long long)take_unsigned(reader, 10, recording->lost);
}

static void read_count(struct reader *reader, struct recording *recording)
{
	long long count = take_number(reader);
	long long coverage = (long long)take_unsigned(reader, 10, FULL_COVERAGE);
	uint32_t position = reader->version > 1 ? take_index(reader, recording->nr_events) : 0;

	if (has_failed(reader))
		return;
	recording->events[position].has_count = true;
	recording->events[position].count = count;
	recording->events[position].coverage = coverage;
}

static void read_signal(struct reader *reader, struct recording *recording)
{
	take_time(reader);
	recording->forwarded_signal = take_number(reader);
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
		fail_damaged(reader, "has a checksum that does not match the preceding lines");
	recording->complete = reader->has_ended;
}

static const struct {
	const char *name;
	void (*read)(struct reader *reader, struct recording *recording);
} kinds[] = {
	{ "sample", read_sample },     { "frame", read_frame },	    { "check", read_check },
	{ "object", read_object },     { "process", read_process }, { "note", read_note },
	{ "argument", read_argument }, { "losses", read_losses },   { "event", read_event },
	{ "count", read_count },       { "end", read_end },	    { "function", read_function },
	{ "run", read_origin },	       { "signal", read_signal },   { "contents", read_contents },
	{ "data", read_data },
};

/* Lines of an unknown kind are skipped, so that a later release can add kinds. */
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

/* The caller frees @reader->line. */
static void start_reading(struct reader *reader)
{
	static const char magic[] = RECORDING_MAGIC "\t";
	size_t length;

	*reader->recording = (struct recording){ .origin.rank = NO_RANK };
	reader->checksum = FIRST_CHECKSUM;
	reader->line = or_fail(reader, malloc(MAX_LINE + 1));
	if (!reader->line)
		return;
	length = fread(reader->line, 1, strlen(magic), reader->stream);
	check_stream(reader);
	if (length < strlen(magic) || memcmp(reader->line, magic, length) != 0) {
		fail(reader, length ? "the file is not a recording made by papi record" :
				      "the file is empty");
		return;
	}
	consume(reader, magic, length);
	if (!next_line(reader))
		return;
	reader->version = take_number(reader);
	if (reader->version < 1 || reader->version > RECORDING_VERSION)
		fail(reader,
		     "the file has format version %lld, and this papi reads versions 1 to %d",
		     reader->version, RECORDING_VERSION);
}

bool read_recording_head(FILE *stream, struct recording *recording)
{
	struct reader reader = { .recording = recording, .stream = stream };

	start_reading(&reader);
	if (has_failed(&reader) || !next_line(&reader))
		fail(&reader, "the file ends before it says what run it belongs to");
	else
		read_line(&reader);
	free(reader.line);
	return !has_failed(&reader);
}

bool read_recording(FILE *stream, struct recording *recording, const struct sample_sink *sink)
{
	struct reader reader = { .recording = recording, .stream = stream, .sink = sink };

	start_reading(&reader);
	while (!has_failed(&reader) && !recording->complete && next_line(&reader))
		read_line(&reader);
	if (recording->complete && getc(stream) != EOF)
		fail_damaged(&reader, "ends the recording, but more follows");
	if (!recording->nr_events)
		fail(&reader, "the file ends before it says what was sampled");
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
	for (size_t i = 0; i < recording->nr_events; i++) {
		free(recording->events[i].name);
		free(recording->events[i].units);
	}
	free(recording->backend);
	for (size_t i = 0; i < recording->nr_objects; i++) {
		free(recording->objects[i].name);
		free(recording->objects[i].build_id);
	}
	free(recording->objects);
	for (size_t i = 0; i < recording->nr_processes; i++)
		free(recording->processes[i].name);
	free(recording->processes);
	for (size_t i = 0; i < recording->nr_functions; i++)
		free(recording->functions[i].symbol);
	free(recording->functions);
	free(recording->frames);
	for (size_t i = 0; i < recording->nr_data; i++) {
		free(recording->data[i].kind);
		free(recording->data[i].name);
		free(recording->data[i].path);
	}
	free(recording->data);
}
