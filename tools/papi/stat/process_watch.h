/* SPDX-License-Identifier: BSD-3-Clause */
/* What the kernel charges to the processes of "papi stat -p", to compare with what was counted. */
#ifndef PAPI_TOOL_STAT_PROCESS_WATCH_H
#define PAPI_TOOL_STAT_PROCESS_WATCH_H

#include "process/cpu_usage.h"

struct process_watch {
	struct watched_process *processes;
	int count;
};

/* Call this after counting has started, so that all charged usage could also have been counted. */
void start_process_watch(struct process_watch *watch, const struct id_list *processes);

/*
 * Returns the usage since the start. A process's usage vanishes from /proc when its parent reaps
 * it, and the figures of the previous call are then used. So call this regularly while the
 * processes run.
 */
struct cpu_usage update_process_watch(struct process_watch *watch);

void end_process_watch(struct process_watch *watch);

#endif
