/* SPDX-License-Identifier: BSD-3-Clause */
/* One process's report of its regions, ours or upstream's, checked from end to end. */
#ifndef PAPI_REGION_READER_RANK_H
#define PAPI_REGION_READER_RANK_H

#include <jansson.h>
#include <stdbool.h>

#define NO_PARENT (-1)

/* The two clocks come before the events. */
enum {
	FIELD_CYCLES,
	FIELD_NSEC,
	FIRST_EVENT
};

struct field {
	const char *name;
	bool instant;
};

enum value_kind {
	VALUE_NONE,
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_REAL
};

struct value {
	union {
		long long as_signed;
		unsigned long long as_unsigned;
		double as_real;
	};
	float missed; /* the share of the time for which the event was not counted */
	enum value_kind kind;
};

/* One begin and its end; from PAPI 6.0, all of a thread's with that name. */
struct record {
	const char *name; /* NULL if the file has no region of this number */
	struct value *values; /* by field */
	long long calls;
	int nr_values;
	int parent; /* lower than this record's own number */
	bool incomplete;
};

struct thread {
	struct record *records;
	int nr_records, capacity;
};

struct rank {
	const char *path;
	long long number;
	bool flat; /* PAPI 6.0 records no nesting */
	bool estimated_time;
	struct field *fields;
	struct thread *threads;
	int nr_fields, nr_threads;
	json_t *header; /* the file's keys other than "threads" */
	json_t *problems; /* an object with a count for each reason to doubt a number */
	json_t *whole; /* if asked for: "threads" in the layout of PAPI 7 */
	json_t *names; /* owns those of the records */
	json_t *field_index; /* owns those of the fields */
};

/* NULL, or why the file is of no use; free that. Call free_rank() in either case. */
char *read_rank(struct rank *rank, const char *path, long long number, bool keep_whole);
void free_rank(struct rank *rank);

/* Whether this key of a region holds a clock or an event. */
bool is_value_key(const char *key);
/* Reads the number in @json, which may be a string, or an object of readings. */
bool parse_value(const json_t *json, struct value *value);
/* NULL if the record has no value, or one of an event that never had its turn. */
const struct value *known_value(const struct record *record, int field);
/* A long double holds each 64-bit count exactly. */
long double value_number(const struct value *value);

#endif
