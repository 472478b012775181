/* SPDX-License-Identifier: BSD-3-Clause */
/* The reports of one run, read one at a time in the order of their ranks. */
#ifndef PAPI_REGION_READER_RUN_H
#define PAPI_REGION_READER_RUN_H

#include "job.h"
#include "rank.h"

#define DEFAULT_DIRECTORY "papi_hl_output"

struct run {
	char *path;
	bool is_one_file;
	struct rank_file *files;
	int nr_files, nr_ranks; /* the files found, and those read successfully so far */
	json_t *skipped; /* [ { "file", "reason" } ] */
	json_t *problems; /* the sum of rank.problems over all ranks */
};

/* Whether @path is named like a report of regions. */
bool is_rank_file(const char *path);

/*
 * Find the reports. @path is one report, a directory of reports, or the parent of a
 * DEFAULT_DIRECTORY. Exits if there is no report.
 */
void open_run(struct run *run, const char *path);
void close_run(struct run *run);

/*
 * Read each report and call @visit with it. A damaged file is skipped with a warning on standard
 * error. Exits if every file is damaged. @keep_whole is passed to read_rank().
 */
void read_run(struct run *run, bool keep_whole, void (*visit)(void *data, const struct rank *rank),
	      void *data);

/* Returns a new JSON array with the text of each warning in run->problems. */
json_t *describe_problems(const struct run *run);

#endif
