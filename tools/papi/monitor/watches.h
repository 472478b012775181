/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * inotify's watches on cgroups. The kernel keeps a watch even when its cgroup has been removed, so
 * each search names the folders that it still needs, and the other watches are then taken off.
 */
#ifndef PAPI_TOOL_MONITOR_WATCHES_H
#define PAPI_TOOL_MONITOR_WATCHES_H

#include "process/id_list.h"

struct watches {
	int fd; /* becomes readable when a folder appears in a watched one, or goes */
	struct id_list earlier, present;
};

void init_watches(struct watches *watches);
/* Discard what has been reported, and begin a search. */
void begin_watching(struct watches *watches);
/* If the kernel refuses the watch, a change is still found at the end of the interval. */
void watch_folder(struct watches *watches, const char *path);
void drop_other_watches(struct watches *watches);

#endif
