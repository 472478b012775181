/* SPDX-License-Identifier: BSD-3-Clause */
/* The reports of one run, read one at a time in the order of their ranks. */
#ifndef PAPI_REGION_READER_RUN_H
#define PAPI_REGION_READER_RUN_H

#include "rank.h"

#define DEFAULT_DIRECTORY "papi_hl_output"

struct run {
	char *path;
	bool is_one_file;
	struct rank_file *files;
	int nr_files, nr_ranks; /* found, and read so far */
	json_t *skipped; /* [ { "file", "reason" } ] */
	json_t *problems; /* those of all ranks; see struct rank */
};

/* Whether @path is named like a report of regions. */
bool is_rank_file(const char *path);

/* @path is one report, a directory of them, or the directory above. Exits if it has none. */
void open_run(struct run *run, const char *path);
void close_run(struct run *run);

/* A damaged file is named on standard error, and never gets to @visit. Exits if all are. */
void read_run(struct run *run, bool keep_whole, void (*visit)(void *data, const struct rank *rank),
	      void *data);

/* A new array with a sentence for each of the problems. */
json_t *describe_problems(const struct run *run);
/* Print each of these strings on standard error. */
void print_warnings(const json_t *sentences);

#endif
