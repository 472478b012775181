/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the counters of a command miss: descendants that run privileged programs (see uncounted.h),
 * and descendants that are still running when the command ends. papi becomes the parent of the
 * command's orphans in order to see both, so its caller must reap them.
 */
#ifndef PAPI_TOOL_COMMAND_WATCH_H
#define PAPI_TOOL_COMMAND_WATCH_H

#include "uncounted.h"

struct command_watch {
	pid_t command;
	int set; /* counts the witness events; PAPI_NULL if the command's threads are not counted */
	/* Children that papi had before: from the shell that it replaced, or from an earlier run. */
	struct id_list strangers;
	bool owns_all_children; /* there are no strangers, whose orphans would pass for ours */
	struct cpu_usage usage_before;
};

/* @command is held before its exec. Exits on failure. */
void start_command_watch(struct command_watch *watch, pid_t command, bool counts_threads);

/* Since the start. @final is what wait4() gave for the command, or NULL before it is reaped. */
struct uncounted_work find_uncounted_in_command(const struct command_watch *watch,
						const struct rusage *final);

/* Once the command is reaped: a new sentence on the processes that it left running, or NULL. */
char *describe_survivors(const struct command_watch *watch);

void end_command_watch(struct command_watch *watch);

#endif
