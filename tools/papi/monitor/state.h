/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The totals of a monitor that has stopped, in its run directory. With them, a restart costs the
 * running jobs only the seconds in between, and the counters of --once grow from call to call.
 */
#ifndef PAPI_TOOL_MONITOR_STATE_H
#define PAPI_TOOL_MONITOR_STATE_H

#include "monitor.h"

/* Call this just after an interval has been closed. */
void save_monitor_state(struct monitor *monitor);
/*
 * Call start_monitor(), with the saved totals if there are any. Then delete them, because after a
 * crash they would be lower than the last exported ones but not 0, which Prometheus takes for new counts.
 */
void resume_monitor(struct monitor *monitor);

/* Has a monitor stopped within the last @seconds, so that it may be just restarting? */
bool has_recent_state(const struct monitor_settings *settings, int seconds);

#endif
