/* SPDX-License-Identifier: BSD-3-Clause */
/* One call of papi stat. */
#ifndef PAPI_TOOL_STAT_H
#define PAPI_TOOL_STAT_H

#include <stdio.h>

#include "meter.h"

struct stat_job {
	struct stat_plan plan;
	struct stat_target target;
	char **command; /* may be NULL with -p or -a */
	int nr_runs, interval_ms;
	const char *output_path;
	bool as_json;

	FILE *output; /* open from the first run on */
	size_t nr_notes_told;
	int interrupt; /* the signal that has asked papi to end, or 0 */
	int nr_ended_runs;
	int wait_status; /* of the first run that failed */
	bool lost_counts, write_failed;
	bool told_uncounted, told_survivors; /* these notes are not repeated for each run */
};

/* In run.c. Returns the result; with intervals, that of the last one. */
json_t *run_stat_once(struct stat_job *job);
/* Between runs: whether a signal has asked papi to end. */
bool is_stat_interrupted(struct stat_job *job);

/* In output.c. The file keeps what it has until begin_stat_output(). All exit on failure. */
void open_stat_output(struct stat_job *job);
void begin_stat_output(const struct stat_job *job);
void tell_stat_notes(struct stat_job *job);
/* Print @result, with what it is the result of, and free it. Exits only without a command. */
void write_stat_result(struct stat_job *job, json_t *result);

#endif
