/* SPDX-License-Identifier: BSD-3-Clause */
/* What the kernel charges to the processes of "papi stat -p", to compare with what was counted. */
#ifndef PAPI_TOOL_STAT_PROCESS_WATCH_H
#define PAPI_TOOL_STAT_PROCESS_WATCH_H

#include "process/cpu_usage.h"

struct process_watch {
	struct watched_process *processes;
	int count;
};

/* Call it once counting has started, so that nothing is charged that could not be counted. */
void start_process_watch(struct process_watch *watch, const struct id_list *processes);

/*
 * The usage since the start. That of a process vanishes when its parent reaps it, and the last
 * call's figures then stand in. So call this now and then while the processes run.
 */
struct cpu_usage update_process_watch(struct process_watch *watch);

void end_process_watch(struct process_watch *watch);

#endif
