// SPDX-License-Identifier: BSD-3-Clause
/*
 * Writing a profile as the protocol buffer that pprof's profile.proto defines. The file holds all
 * names and lines, so pprof needs none of the programs.
 */
#include <limits.h>
#include <math.h>

#include "document.h"
#include "replace.h"
#include "stacks.h"
#include "tool.h"

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_DURATION = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,

	TYPE_NAME = 1,
	TYPE_UNIT = 2,

	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,

	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,

	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,

	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,

	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

#define WIRE_VARINT 0
#define WIRE_BYTES 2
#define THE_MAPPING 1

struct message {
	unsigned char *bytes;
	size_t size;
};

struct pprof {
	struct message profile;
	json_t *strings; /* maps a text to its index in the string table */
	struct key_counts functions; /* by function and file; an entry's count is the ID */
	struct key_counts locations; /* the IDs of those that are written */
	bool omits_inlined;
};

static void put_byte(struct message *message, unsigned char byte)
{
	message->bytes = grow_array(message->bytes, message->size, 1);
	message->bytes[message->size++] = byte;
}

static void put_varint(struct message *message, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		put_byte(message, number | 0x80);
	put_byte(message, number);
}

static void put_number(struct message *message, int field, uint64_t number)
{
	put_varint(message, field << 3 | WIRE_VARINT);
	put_varint(message, number);
}

static void put_bytes(struct message *message, int field, const void *bytes, size_t size)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, size);
	for (size_t i = 0; i < size; i++)
		put_byte(message, ((const unsigned char *)bytes)[i]);
}

/* Frees what @part holds. */
static void put_part(struct message *message, int field, struct message part)
{
	put_bytes(message, field, part.bytes, part.size);
	free(part.bytes);
}

/* The parts of a message may come in any order, so a text joins the table when it is first used. */
static uint64_t string_index(struct pprof *pprof, const char *text)
{
	json_t *index = json_object_get(pprof->strings, text), *valid;

	if (!index) {
		index = json_integer((json_int_t)json_object_size(pprof->strings));
		json_object_set_new_nocheck(pprof->strings, text, index);
		valid = json_text(text);
		put_bytes(&pprof->profile, PROFILE_STRING, json_string_value(valid),
			  json_string_length(valid));
		json_decref(valid);
	}
	return json_integer_value(index);
}

static uint64_t function_id(struct pprof *pprof, const struct level *level)
{
	uint64_t file = string_index(pprof, level->file ?: "");
	struct key_count *entry =
		count_key(&pprof->functions, pair_key(level->function->position, file), 0);
	struct message function = { 0 };
	char *name;

	if (entry->count)
		return entry->count;
	entry->count = (long long)pprof->functions.nr_entries;
	name = frame_name(level->function);
	put_number(&function, FUNCTION_ID, entry->count);
	put_number(&function, FUNCTION_NAME, string_index(pprof, name));
	put_number(&function, FUNCTION_FILE, file);
	put_part(&pprof->profile, PROFILE_FUNCTION, function);
	free(name);
	return entry->count;
}

static uint64_t location_id(struct pprof *pprof, const struct location *location)
{
	struct message message = { 0 };
	uint64_t id = location->id + 1ULL;

	if (count_key(&pprof->locations, id, 1)->count > 1)
		return id;
	put_number(&message, LOCATION_ID, id);
	put_number(&message, LOCATION_MAPPING, THE_MAPPING);
	for (size_t i = pprof->omits_inlined ? 1 : location->nr_levels; i--;) {
		struct message line = { 0 };

		put_number(&line, LINE_FUNCTION, function_id(pprof, &location->levels[i]));
		put_number(&line, LINE_NUMBER, location->levels[i].line);
		put_part(&message, LOCATION_LINE, line);
	}
	put_part(&pprof->profile, PROFILE_LOCATION, message);
	return id;
}

static uint64_t rounded(double value)
{
	return value < (double)LLONG_MAX ? llround(value) : LLONG_MAX;
}

static void put_sample(struct pprof *pprof, const struct stack *stack, size_t nr_events,
		       int shown_event)
{
	struct message sample = { 0 }, locations = { 0 };
	long long nr_samples = 0;

	for (size_t i = 0; i < nr_events; i++)
		nr_samples += stack->tallies[i].samples;
	if (!nr_samples)
		return;
	for (const struct stack *frame = stack; frame; frame = frame->caller)
		put_varint(&locations, location_id(pprof, frame->location));
	put_part(&sample, SAMPLE_LOCATION, locations);
	put_number(&sample, SAMPLE_VALUE, stack->tallies[shown_event].samples);
	for (size_t i = 0; i < nr_events; i++)
		put_number(&sample, SAMPLE_VALUE, rounded(stack->tallies[i].estimate));
	put_part(&pprof->profile, PROFILE_SAMPLE, sample);
}

static void put_sample_type(struct pprof *pprof, const char *name, const char *units)
{
	struct message type = { 0 };

	put_number(&type, TYPE_NAME, string_index(pprof, name));
	put_number(&type, TYPE_UNIT,
		   string_index(pprof, strcmp(units, "ns") ? "count" : "nanoseconds"));
	put_part(&pprof->profile, PROFILE_SAMPLE_TYPE, type);
}

/* pprof shows the mapping's file as the title, and looks no names up if the mapping has them. */
static void put_head(struct pprof *pprof, const json_t *profile)
{
	const json_t *program = json_array_get(json_object_get(profile, "command"), 0), *item;
	struct message mapping = { 0 };
	size_t i;

	string_index(pprof, "");
	put_sample_type(pprof, "samples", "");
	json_array_foreach(json_object_get(profile, "events"), i, item)
		put_sample_type(pprof, text_in(item, "event"), text_in(item, "units"));
	put_number(&pprof->profile, PROFILE_DEFAULT_SAMPLE_TYPE,
		   string_index(pprof, text_in(profile, "event")));
	put_number(&pprof->profile, PROFILE_DURATION, rounded(1e9 * number_in(profile, "seconds")));
	json_array_foreach(json_object_get(profile, "warnings"), i, item)
		put_number(&pprof->profile, PROFILE_COMMENT,
			   string_index(pprof, json_string_value(item)));
	put_number(&mapping, MAPPING_ID, THE_MAPPING);
	put_number(&mapping, MAPPING_FILE, string_index(pprof, json_string_value(program) ?: ""));
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	put_part(&pprof->profile, PROFILE_MAPPING, mapping);
}

void write_pprof(const char *path, const json_t *profile, const struct stacks *stacks,
		 int shown_event, bool omits_inlined)
{
	struct pprof pprof = { .strings = json_object(), .omits_inlined = omits_inlined };
	FILE *stream = start_replacing(path);

	put_head(&pprof, profile);
	for (size_t i = 0; i < count_stacks(stacks); i++)
		put_sample(&pprof, stack_at(stacks, i), stacks->nr_events, shown_event);
	fwrite(pprof.profile.bytes, 1, pprof.profile.size, stream);
	finish_replacing(stream);
	free(pprof.profile.bytes);
	free_key_counts(&pprof.functions);
	free_key_counts(&pprof.locations);
	json_decref(pprof.strings);
}
