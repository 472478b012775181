/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The state and helpers that the files of this folder share while reading one report. The first
 * error is stored in the scanner.
 */
#ifndef PAPI_REGION_READER_READER_H
#define PAPI_REGION_READER_READER_H

#include <sys/types.h>

#include "rank.h"
#include "scanner.h"

struct reader {
	struct scanner scanner;
	struct rank *rank;
	struct thread *thread;
	json_t *thread_index; /* maps a thread's key to its index in rank->threads */
	long long records_left; /* see LEAST_RECORD_BYTES in rank.c */
	bool is_journal;
	bool has_clashing_event; /* an event is named like one of a region's own members */
};

#define fail(reader, ...) scan_error(&(reader)->scanner, __VA_ARGS__)

/* In rank.c: read a report, or one line of a journal. Returns whether it has "threads". */
bool read_document(struct reader *reader);

/*
 * In journal.c: read the whole lines among the first @size bytes. After an error in a line other
 * than the first, returns that line's offset, and otherwise 0.
 */
off_t read_journal(struct reader *reader, off_t size);

/* In events.c: read "event_definitions", and once all is read, apply them to the rank's fields. */
json_t *scan_event_definitions(struct reader *reader);
void define_fields(struct rank *rank);
/* Read one entry of a section. @is_region: the entry has a name and clocks, and not only events. */
json_t *scan_entry(struct reader *reader, bool is_region);

/* In flat.c: read the array of threads of a PAPI 6.0 report. */
void read_flat_threads(struct reader *reader);

/*
 * In records.c: make the thread with the key @key the one that is being read. Returns false if that
 * thread has been read before.
 */
bool enter_thread(struct reader *reader, const char *key);
/* Check the records of all threads, and sort the threads. */
void finish_threads(struct reader *reader);

/*
 * Each of these functions stores an entry of one section of a thread ("regions",
 * "incomplete_regions", "coverage", "unrounded" or "within") in record number @id. Returns false on
 * an error.
 */
typedef bool entry_fn(struct reader *reader, int id, json_t *entry);
entry_fn take_complete, take_incomplete, take_coverage, take_unrounded, take_within;

/* Returns the index of the field @name, and adds the field if it is new. */
int find_field(struct rank *rank, const char *name);
/* Returns a copy of @text that lasts as long as @rank, or NULL for NULL. */
const char *keep_text(struct rank *rank, const char *text);
/* Add the warning @text to rank->problems, as having arisen @count times, and free @text. */
void note_problem(struct rank *rank, char *text, long long count);
bool parse_integer(const json_t *json, long long least, long long *integer);
/*
 * Returns the object @key of @parent, which is added if need be. Returns NULL if @parent is NULL.
 */
json_t *keep_object(json_t *parent, const char *key);

#endif
