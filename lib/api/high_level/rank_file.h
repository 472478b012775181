/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * This process's file in the run directory: first the journal, to which lines are appended, and
 * then the report, which replaces it. A reader never sees half a report, and a failed append
 * leaves the journal as it was.
 *
 * The caller holds the output's lock (see output.c). Functions that can fail return 0, or -1 with
 * errno set.
 */
#ifndef PAPI_API_HIGH_LEVEL_RANK_FILE_H
#define PAPI_API_HIGH_LEVEL_RANK_FILE_H

#include <sys/stat.h>

#include "base/run_directory.h"
#include "report.h"

struct rank_file {
	struct report_header header;
	bool exists; /* the remaining fields are valid */
	struct run_file place; /* its @fd is the journal's, or -1 */
	/* The program may close descriptors that it does not know, and reuse their numbers. */
	struct stat directory_identity, journal_identity;
	off_t synced_size; /* of the journal, at its last sync */
};

/* Find this process's run; in a forked child, that of @parents. No file is created yet. */
void papi_rank_file_init(struct rank_file *file, const struct rank_file *parents);

/* Close the descriptors, for a forked child. */
void papi_rank_file_forget(struct rank_file *file);

/*
 * Make sure that the file is there, or else create a journal with only its first line. Allocates
 * memory only if the file or its descriptors are gone. Call this before either of the next two functions.
 */
int papi_rank_file_ensure(struct rank_file *file);

/* Add to the journal what has changed since the cuts were last saved. */
int papi_rank_file_append(struct rank_file *file);

/* Write the whole report, in place of the journal or of an earlier report. */
int papi_rank_file_write_report(struct rank_file *file);

/* Write the whole report to @fd, which may be a terminal or a pipe. */
int papi_rank_file_print(const struct rank_file *file, int fd);

/*
 * Wait until the journal is on storage, and so would outlast a crash of the node. After a failure,
 * the next append repeats what was appended since the last sync.
 */
int papi_rank_file_sync(struct rank_file *file);

#endif
