/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * One process's region report, written by kpapi or by upstream PAPI, parsed and validated. The
 * process is called a rank, as in MPI.
 */
#ifndef PAPI_REGION_READER_RANK_H
#define PAPI_REGION_READER_RANK_H

#include <jansson.h>
#include <stdbool.h>

#define NO_PARENT (-1)
#define NO_HINT (-1)

/* Indexes into rank.fields: the two clocks come first, and then the events. */
enum {
	FIELD_CYCLES,
	FIELD_NSEC,
	FIRST_EVENT
};

/* Whose activity an event counts. All threads of a process, or of a node, may see one count. */
enum scope {
	SCOPE_THREAD,
	SCOPE_PROCESS,
	SCOPE_NODE,
	NR_SCOPES
};

extern const char *const scope_names[NR_SCOPES];

/* A quantity that regions measure: a clock or an event. */
struct field {
	const char *name;
	bool instant; /* the value is a reading at the region's end, not a difference */
	enum scope scope;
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
	float missed; /* 1 - coverage: the share of the time when the event was not counted */
	enum value_kind kind;
};

/*
 * One call of a region, from its begin to its end. In a report of totals or of PAPI 6.0, the sum of
 * several calls; an instant event then has their mean.
 */
struct record {
	const char *name; /* NULL if the file has no region of this number */
	struct value *values; /* indexed like rank.fields */
	long long calls; /* 0 if the record is only a parent; another then has the calls */
	int nr_values;
	int parent; /* the enclosing record's number, which is lower, or NO_PARENT */
	int within; /* the record that thread 0 had open when this call began, or NO_HINT */
	const char *incomplete; /* why the call lacks values; NULL if it is complete */
};

struct thread {
	struct record *records;
	int nr_records, capacity;
	long long number;
	long long tid; /* 0 if the report does not say */
	const char *uncounted; /* why the thread has no counts, or NULL */
	const char *error; /* why the thread stopped recording, or NULL */
	bool has_hints; /* record.within is known, so NO_HINT means that nothing was open */
};

struct rank {
	const char *path;
	long long number;
	const struct job_file *file; /* set by read_run() */
	bool flat; /* PAPI 6.0 records no nesting */
	bool totals;
	bool estimated_time;
	bool unknown_clock; /* the times are lower bounds, and too doubtful for rates */
	long long pid; /* 0 if the report does not say */
	const char *program; /* NULL if the report does not say */
	const char *cut_short; /* why the report ends early, or NULL */
	struct field *fields;
	struct thread *threads; /* in the order of their numbers */
	int nr_fields, nr_threads;
	json_t *header; /* the file's keys other than "threads" */
	json_t *problems; /* maps each warning about this report to how often it arose */
	json_t *whole; /* with @keep_whole: all of "threads", in the layout of PAPI 7 */
	json_t *texts; /* its keys are the strings that records and threads point to */
	json_t *field_index; /* maps a name to its index, and owns field.name */
};

/*
 * Read the report or journal at @path into @rank. Returns NULL, or why the file is unusable, as a
 * string that the caller frees. Call free_rank() in either case.
 */
char *read_rank(struct rank *rank, const char *path, long long number, bool keep_whole);
void free_rank(struct rank *rank);

/* Whether the member @key of a region's entry holds the value of a clock or an event. */
bool is_value_key(const char *key);
/*
 * Parse @json, which is a number, a number in a string, or an object. An object holds the values of
 * PAPI_hl_read() calls as well as the region's own value, which is the result.
 */
bool parse_value(const json_t *json, struct value *value);
/* Returns NULL if @record has no value for @field, or if multiplexing never scheduled the event. */
const struct value *known_value(const struct record *record, int field);
/* A long double holds each 64-bit count exactly. */
long double value_number(const struct value *value);

#endif
