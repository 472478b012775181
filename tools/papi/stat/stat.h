/* SPDX-License-Identifier: BSD-3-Clause */
/* The options and state of one invocation of papi stat, which may have several runs. */
#ifndef PAPI_TOOL_STAT_H
#define PAPI_TOOL_STAT_H

#include "targets.h"
#include "output.h"

struct stat_session {
	struct stat_plan plan;
	struct stat_target target;
	char **command; /* may be NULL with -p, -a or -C */
	int nr_runs, interval_ms;
	bool reruns; /* --rerun: the command is started @nr_runs times for each pass */
	int pass;
	json_t *earlier_passes; /* the result of the present run's passes so far, or NULL */

	struct stat_output output;
	json_t *results; /* of the runs that have ended */
	double next_checkpoint; /* in seconds of CLOCK_MONOTONIC */
	int interrupt; /* the signal that has asked papi to end, or 0 */
	int nr_ended_runs;
	int wait_status; /* of the first run that failed, or of a run that a signal ended */
	int last_wait_status;
	bool lost_counts;
	bool told_uncounted, told_survivors; /* these notes are not repeated for each run */
};

static inline bool repeats_command(const struct stat_session *session)
{
	return session->nr_runs > 1 || session->reruns;
}

/*
 * In stat.c, for other commands of papi: count the comma-separated @metrics of @command as papi stat
 * does, but print only the notes. *@result is a new document, or NULL if no run was made. Returns
 * whether counts were lost.
 */
int count_command(char **command, char *metrics, bool reruns, json_t **result, int *wait_status);

/* In run.c. Make one run and return its result; with -I, the result of its last interval. */
json_t *run_stat_once(struct stat_session *session);
/* Between runs: whether a signal has asked papi to end. */
bool is_stat_interrupted(struct stat_session *session);
/* Between runs: save the mean so far, if that would fall due within the next @seconds. */
void checkpoint_stat_runs(struct stat_session *session, double seconds);

/* In describe.c. These return new documents, with a description of the target and the rank. */

/* Takes the reference to @result. @is_last adds how the command has ended. */
json_t *describe_stat_result(const struct stat_session *session, json_t *result, bool is_last);
/* The mean of the runs that have ended, of which there is at least one. */
json_t *describe_stat_runs(const struct stat_session *session, bool is_last);

#endif
