/* SPDX-License-Identifier: BSD-3-Clause */
/* Running the monitor: until a signal, or for one interval. Both return the exit status. */
#ifndef PAPI_TOOL_MONITOR_DAEMON_H
#define PAPI_TOOL_MONITOR_DAEMON_H

#include "export.h"

int run_monitor_daemon(struct monitor *monitor);
/* With @may_resume, the totals go on from the saved state, if the run directory is free. */
int run_monitor_once(struct monitor *monitor, enum export_format format, bool may_resume);

#endif
