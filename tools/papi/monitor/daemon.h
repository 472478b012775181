/* SPDX-License-Identifier: BSD-3-Clause */
/* Running the monitor: until a signal, or for one interval. */
#ifndef PAPI_TOOL_MONITOR_DAEMON_H
#define PAPI_TOOL_MONITOR_DAEMON_H

#include "export.h"

/* Returns the exit status. */
int run_monitor_daemon(struct monitor *monitor);
/*
 * Returns the interval as a new string. With @may_resume, the totals go on from the saved state, if
 * the run directory is free.
 */
char *run_monitor_once(struct monitor *monitor, enum export_format format, bool may_resume);

#endif
