/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Merging the results of a run's ranks. The files are read host by host, and dropped once they are
 * added, so the memory for a rank is only its file's entry in struct job, and a few numbers.
 */
#ifndef PAPI_TOOL_STAT_MERGE_H
#define PAPI_TOOL_STAT_MERGE_H

#include "rank_notes.h"
#include "run_totals.h"

struct rank_times {
	const struct job_file *file; /* NULL if the rank has no counts */
	double seconds, user_seconds, system_seconds;
};

struct merged_stat {
	struct job job;
	FILE *csv; /* if not NULL, gets the rows of each rank as it is read */
	json_t *first; /* the result of the first rank that was read, preferably one with counts */
	struct run_totals totals;
	struct rank_notes notes;
	struct rank_axis axis;
	/* These have an entry for each of the job's files. */
	struct rank_times *times;
	bool *is_cut_short;
	int exit_code, signal; /* of the first rank that has failed; else 0 */
	bool has_parts;

	/* For the present host: the rows that its ranks have in common, by name and sharer. */
	int host;
	json_t *shared_rows;
};

/* Read the run directory or the single file @path. Exits if there is no usable result. */
void merge_stat_run(struct merged_stat *run, const char *path, FILE *csv);
void free_merged_stat(struct merged_stat *run);

#endif
