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
	json_t *cpus, *pids; /* objects, whose values are the numbers that any rank has counted */
	bool has_all_cpus; /* some rank has -a */
	bool has_overlap; /* some CPU or process is in two different targets */

	/* For the present host: the rows that its ranks have in common, by name and sharer. */
	int host;
	json_t *shared_rows;
	json_t *host_targets; /* maps a CPU or a process to the list that it was counted in */
	bool host_has_all_cpus, host_has_some_cpus; /* a rank has -a; a rank has -C */
};

/* Read the files of @source. Exits if there is no usable result. */
void merge_stat_run(struct merged_stat *run, const struct job_source *source, FILE *csv);
void free_merged_stat(struct merged_stat *run);

#endif
