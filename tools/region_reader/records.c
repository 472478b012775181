// SPDX-License-Identifier: BSD-3-Clause
/* Checking the entries of a report, and turning them into records. */
#include <limits.h>

#include "document.h"
#include "reader.h"
#include "tool.h"

#define MAX_FIELDS 1024
/* More calls than a thread can make, and few enough that their sums do not overflow. */
#define MAX_CALLS 10000000000000LL

bool parse_integer(const json_t *json, long long least, long long *integer)
{
	struct value value;

	if (!parse_value(json, &value) || value.kind == VALUE_REAL ||
	    value_number(&value) < least || value_number(&value) > LLONG_MAX)
		return false;
	*integer = value.as_signed;
	return true;
}

/* Returns @object's own copy of the string @key. A new key is added with the value @initial. */
static const char *intern(json_t *object, const char *key, json_t *initial)
{
	if (json_object_get(object, key))
		json_decref(initial);
	else
		json_object_set_new(object, key, initial);
	return json_object_iter_key(json_object_iter_at(object, key));
}

const char *keep_text(struct rank *rank, const char *text)
{
	return text ? intern(rank->texts, text, json_null()) : NULL;
}

void note_problem(struct rank *rank, char *text, long long count)
{
	json_object_set_new(rank->problems, text,
			    json_integer(integer_in(rank->problems, text) + count));
	free(text);
}

int find_field(struct rank *rank, const char *name)
{
	const json_t *index = json_object_get(rank->field_index, name);

	if (index)
		return (int)json_integer_value(index);
	rank->fields = reallocate(rank->fields, rank->nr_fields + 1, sizeof(*rank->fields));
	rank->fields[rank->nr_fields] = (struct field){
		.name = intern(rank->field_index, name, json_integer(rank->nr_fields)),
	};
	return rank->nr_fields++;
}

static struct record *find_record(struct reader *reader, int id)
{
	struct thread *thread = reader->thread;

	if (id < thread->nr_records)
		return &thread->records[id];
	reader->records_left -= id + 1LL - thread->nr_records;
	if (reader->records_left < 0 || id >= INT_MAX / 2) {
		fail(reader, "the region number %d is too large for this file", id);
		return NULL;
	}
	if (id >= thread->capacity) {
		thread->capacity = 2 * (id + 1);
		thread->records =
			reallocate(thread->records, thread->capacity, sizeof(*thread->records));
	}
	while (thread->nr_records <= id)
		thread->records[thread->nr_records++] = (struct record){ .within = NO_HINT };
	return &thread->records[id];
}

static struct value *find_value(struct reader *reader, struct record *record, const char *name)
{
	int field = find_field(reader->rank, name), nr_fields = reader->rank->nr_fields;

	if (field >= MAX_FIELDS) {
		fail(reader, "there are over %d events", MAX_FIELDS - FIRST_EVENT);
		return NULL;
	}
	if (field >= record->nr_values)
		record->values = extend_array(record->values, &record->nr_values, nr_fields,
					      sizeof(*record->values));
	return &record->values[field];
}

/*
 * The "unrounded" section may have been read first. Keep its floating-point value rather than the
 * rounded value from "regions".
 */
static bool set_count(struct value *value, struct value parsed)
{
	parsed.missed = value->missed;
	if (value->kind != VALUE_REAL)
		*value = parsed;
	return true;
}

static bool set_unrounded(struct value *value, struct value parsed)
{
	value->as_real = (double)value_number(&parsed);
	value->kind = VALUE_REAL;
	return true;
}

static bool set_coverage(struct value *value, struct value parsed)
{
	value->missed = (float)(1 - value_number(&parsed));
	return value->missed >= 0 && value->missed <= 1;
}

static bool take_values(struct reader *reader, int id, json_t *entry,
			bool (*set)(struct value *value, struct value parsed))
{
	struct record *record = find_record(reader, id);
	const char *key;
	json_t *json;

	if (!json_is_object(entry))
		return fail(reader, "the entry of region %d is not an object", id);
	json_object_foreach(entry, key, json) {
		struct value parsed = { 0 }, *value;

		if (!is_value_key(key))
			continue;
		value = record ? find_value(reader, record, key) : NULL;
		if (!value || !parse_value(json, &parsed))
			return fail(reader, "%s of region %d is not a number", key, id);
		if (!set(value, parsed))
			return fail(reader, "%s of region %d is out of range", key, id);
	}
	return record;
}

bool take_unrounded(struct reader *reader, int id, json_t *entry)
{
	return take_values(reader, id, entry, set_unrounded);
}

bool take_coverage(struct reader *reader, int id, json_t *entry)
{
	return take_values(reader, id, entry, set_coverage);
}

static bool take_record(struct reader *reader, int id, json_t *entry)
{
	const char *name = text_in(entry, "name");
	const json_t *calls = json_object_get(entry, "region_count");
	struct record *record = find_record(reader, id);
	long long parent;

	if (!record || (record->name && !reader->is_journal))
		return fail(reader, "there are two regions with the number %d", id);
	if (!name)
		return fail(reader, "region %d has no name", id);
	if (!parse_integer(json_object_get(entry, "parent_region_id"), NO_PARENT, &parent) ||
	    parent >= id)
		return fail(reader, "the parent of region %d is not an earlier region", id);
	/* In a journal, the entry may replace an earlier one. */
	for (int i = 0; record->name && i < record->nr_values; i++) {
		if (record->values[i].kind != VALUE_REAL)
			record->values[i].kind = VALUE_NONE;
	}
	record->name = keep_text(reader->rank, name);
	record->incomplete = NULL;
	record->parent = (int)parent;
	record->calls = 1;
	if (calls && (!parse_integer(calls, reader->rank->flat ? 1 : 0, &record->calls) ||
		      record->calls > MAX_CALLS))
		return fail(reader, "region %d has a bad region_count", id);
	/* Totals have entries without calls, which only serve as parents. */
	return !record->calls || take_values(reader, id, entry, set_count);
}

bool take_complete(struct reader *reader, int id, json_t *entry)
{
	if (!json_object_get(entry, "real_time_nsec"))
		return fail(reader, "region %d has no real_time_nsec", id);
	return take_record(reader, id, entry);
}

bool take_incomplete(struct reader *reader, int id, json_t *entry)
{
	const char *reason = text_in(entry, "reason");

	if (!take_record(reader, id, entry))
		return false;
	reader->thread->records[id].incomplete = keep_text(reader->rank, reason ?: "no reason");
	return true;
}

bool take_within(struct reader *reader, int id, json_t *entry)
{
	struct record *record = find_record(reader, id);
	long long within;

	if (!record || !parse_integer(entry, NO_HINT, &within) || within > INT_MAX)
		return fail(reader, "\"within\" of region %d is not a region's number", id);
	record->within = (int)within;
	return true;
}

json_t *keep_object(json_t *parent, const char *key)
{
	if (parent && !json_is_object(json_object_get(parent, key)))
		json_object_set_new(parent, key, json_object());
	return json_object_get(parent, key);
}

bool enter_thread(struct reader *reader, const char *key)
{
	const json_t *index = json_object_get(reader->thread_index, key);
	struct rank *rank = reader->rank;
	json_t *number;

	if (index) {
		reader->thread = &rank->threads[json_integer_value(index)];
		return false;
	}
	json_object_set_new(reader->thread_index, key, json_integer(rank->nr_threads));
	rank->threads = grow_array(rank->threads, rank->nr_threads, sizeof(*rank->threads));
	reader->thread = &rank->threads[rank->nr_threads];
	*reader->thread = (struct thread){ .number = rank->nr_threads++ };
	/* The keys of PAPI 6.0 are addresses, so its threads keep the numbers of their places. */
	number = json_string(key);
	if (!rank->flat)
		parse_integer(number, 0, &reader->thread->number);
	json_decref(number);
	return true;
}

static void finish_thread(struct reader *reader, const struct thread *thread)
{
	const struct record *records = thread->records;

	for (int id = 0; id < thread->nr_records; id++) {
		const struct value *nsec = known_value(&records[id], FIELD_NSEC);

		if (!records[id].name)
			continue;
		if (records[id].parent != NO_PARENT && !records[records[id].parent].name)
			fail(reader, "the parent of region %d is missing", id);
		if (nsec && (value_number(nsec) < 0 || value_number(nsec) > LLONG_MAX))
			fail(reader, "the time of region %d is out of range", id);
		/* A thread without counts is named once, and not again for each call. */
		if (records[id].incomplete && records[id].calls && !(thread->uncounted && nsec))
			note_problem(
				reader->rank,
				format_text("a call is incomplete: %s", records[id].incomplete),
				records[id].calls);
	}
	if (thread->error)
		note_problem(reader->rank,
			     format_text("a thread stopped recording: %s", thread->error), 1);
}

static int compare_threads(const void *left, const void *right)
{
	return COMPARE(((const struct thread *)left)->number,
		       ((const struct thread *)right)->number);
}

void finish_threads(struct reader *reader)
{
	struct rank *rank = reader->rank;

	if (rank->nr_threads)
		qsort(rank->threads, rank->nr_threads, sizeof(*rank->threads), compare_threads);
	for (int i = 0; i < rank->nr_threads; i++)
		finish_thread(reader, &rank->threads[i]);
}
