/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Detects what the counters of a command miss: descendants that run privileged programs (see
 * uncounted.h), and descendants that are still running when the command ends. To see both, papi
 * becomes a subreaper, the parent of the command's orphans, so the caller must reap those orphans.
 */
#ifndef PAPI_TOOL_COMMAND_WATCH_H
#define PAPI_TOOL_COMMAND_WATCH_H

#include "uncounted.h"

struct command_watch {
	pid_t command;
	int set; /* counts the reference events; PAPI_NULL if no event is counted per thread */
	/*
	 * papi's children at the start: the command, the signal witness, and any left by an earlier run or by a shell
	 * that exec'd papi.
	 */
	struct id_list earlier_children;
	/* papi had no other child, so all orphans are its descendants. */
	bool owns_all_children;
	struct cpu_usage usage_before;
};

/* Call this while @command is held before its exec. Exits on failure. */
void start_command_watch(struct command_watch *watch, pid_t command, bool counts_threads);

/*
 * Returns the work that has gone uncounted since start_command_watch(). @final is the usage that
 * wait4() gave for the command, or NULL if the command has not been reaped yet.
 */
struct uncounted_work find_uncounted_in_command(const struct command_watch *watch,
						const struct rusage *final);

/*
 * Call this after reaping the command. Returns a note for the user about the processes that the
 * command left running, as a new string, or NULL if there are none.
 */
char *describe_survivors(const struct command_watch *watch);

void end_command_watch(struct command_watch *watch);

#endif
