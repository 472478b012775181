/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The state and helpers that rank.c, records.c and flat.c share while reading one report. The first
 * error is stored in the scanner.
 */
#ifndef PAPI_REGION_READER_READER_H
#define PAPI_REGION_READER_READER_H

#include "rank.h"
#include "scanner.h"

struct reader {
	struct scanner scanner;
	struct rank *rank;
	struct thread *thread;
	long long records_left; /* see LEAST_RECORD_BYTES in rank.c */
};

#define fail(reader, ...) scan_error(&(reader)->scanner, __VA_ARGS__)

void start_thread(struct reader *reader);
void check_thread(struct reader *reader);

/*
 * Each of these functions stores an entry of one section of a thread ("regions",
 * "incomplete_regions", "coverage" or "unrounded") in record number @id. Returns false on an error.
 */
typedef bool entry_fn(struct reader *reader, int id, json_t *entry);
entry_fn take_complete, take_incomplete, take_coverage, take_unrounded;

/* Read one thread of a PAPI 6.0 report. The keys of @seen are the thread IDs read so far. */
void read_flat_thread(struct reader *reader, json_t *seen);

/* Returns the index of the field @name, and adds the field if it is new. */
int find_field(struct rank *rank, const char *name);
/* Add the warning @text to rank->problems, and free @text. */
void note_problem(struct rank *rank, char *text);
bool parse_integer(const json_t *json, long long least, long long *integer);
/* Add an empty object to @parent under @key, and return it. Returns NULL if @parent is NULL. */
json_t *keep_object(json_t *parent, const char *key);

#endif
