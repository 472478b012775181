/* SPDX-License-Identifier: BSD-3-Clause */
/* What the parts of read_rank() share. Errors are left in the scanner. */
#ifndef PAPI_REGION_READER_READER_H
#define PAPI_REGION_READER_READER_H

#include "rank.h"
#include "scanner.h"

struct reader {
	struct scanner scanner;
	struct rank *rank;
	struct thread *thread;
	long long records_left;
};

#define fail(reader, ...) scan_error(&(reader)->scanner, __VA_ARGS__)

void start_thread(struct reader *reader);
void check_thread(struct reader *reader);

/* These take the entry @id of one of the thread's sections. */
typedef bool entry_fn(struct reader *reader, int id, json_t *entry);
entry_fn take_complete, take_incomplete, take_coverage, take_unrounded;

/* @seen has the ids of the threads so far as its keys. */
void read_flat_thread(struct reader *reader, json_t *seen);

/* Adds the field if it is new. */
int find_field(struct rank *rank, const char *name);
/* Takes @text. */
void note_problem(struct rank *rank, char *text);
bool parse_integer(const json_t *json, long long least, long long *integer);
/* A new object in @parent, unless that is NULL. */
json_t *keep_object(json_t *parent, const char *key);

#endif
