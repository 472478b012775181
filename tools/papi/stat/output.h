/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Where the documents of papi stat go, and in which form. A write error makes papi exit only if
 * there is no command, which would be left running unattended. Counts that cannot be written are
 * printed on standard error.
 */
#ifndef PAPI_TOOL_STAT_OUTPUT_H
#define PAPI_TOOL_STAT_OUTPUT_H

#include <jansson.h>

#include "destination.h"
#include "replace.h"

struct stat_output {
	/* The caller sets these three. */
	struct destination destination;
	enum {
		FORMAT_TEXT,
		FORMAT_JSON,
		FORMAT_CSV
	} format;
	bool has_intervals;

	bool is_open, has_failed;
	/* For a device, or a file of intervals. A file of totals is opened for each document. */
	struct replacement file;
	struct keeper keeper; /* for a destination that keeps earlier files */
	struct run_file journal; /* for a run directory */
	json_t *sum; /* for a run directory: of the intervals so far */
	size_t nr_notes_told, nr_notes_written;
	bool has_header, told_directory;
};

/* Exit with a usage error if the destination cannot take the format. */
void check_stat_output(const struct stat_output *output);
/*
 * Make sure that the results can be written, or exit. @first is a document without counts. This and
 * the functions below take the reference to their document.
 */
void open_stat_output(struct stat_output *output, json_t *first);
/* Call this once the command has started. Until then, an exit leaves no file behind. */
void begin_stat_output(struct stat_output *output);

/* Returns the ID of the run; see run_directory.h. */
const char *stat_run_id(const struct stat_output *output);

/* Can this output keep a result that a later one supersedes? */
bool takes_checkpoints(const struct stat_output *output);
/* Save the counts so far, or those since the last interval. Returns false if that has failed. */
bool save_stat_checkpoint(struct stat_output *output, json_t *document);
/* Print the counts so far on standard error, unless JSON or CSV goes there. */
void print_stat_checkpoint(const struct stat_output *output, json_t *document);

void write_stat_interval(struct stat_output *output, json_t *document);
/* Write the result, or the last interval, and close the output. */
void finish_stat_output(struct stat_output *output, json_t *document);

/* On rank 0, and only once, say in which run directory the counts are. */
void tell_stat_directory(struct stat_output *output);

#endif
