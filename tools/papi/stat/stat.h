/* SPDX-License-Identifier: BSD-3-Clause */
/* The options and state of one invocation of papi stat, which may have several runs. */
#ifndef PAPI_TOOL_STAT_H
#define PAPI_TOOL_STAT_H

#include <stdio.h>

#include "meter.h"

struct stat_session {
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
	int wait_status; /* of the first run that failed, or of a run that a signal ended */
	bool lost_counts, write_failed;
	bool told_uncounted, told_survivors; /* these notes are not repeated for each run */
};

/* In run.c. Make one run and return its result; with -I, the result of its last interval. */
json_t *run_stat_once(struct stat_session *session);
/* Between runs: whether a signal has asked papi to end. */
bool is_stat_interrupted(struct stat_session *session);

/*
 * In output.c. open_stat_output() opens the output file, and begin_stat_output() truncates it once
 * the command has started, so that a failed start keeps the old contents. Both exit on failure.
 */
void open_stat_output(struct stat_session *session);
void begin_stat_output(const struct stat_session *session);
void tell_stat_notes(struct stat_session *session);
/*
 * Print @result with a description of the target, and free @result. A write error makes papi exit
 * only if there is no command.
 */
void write_stat_result(struct stat_session *session, json_t *result);

#endif
