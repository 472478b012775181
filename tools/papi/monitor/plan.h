/* SPDX-License-Identifier: BSD-3-Clause */
/* Choosing, among the names in the settings, those that this machine and user can count now. */
#ifndef PAPI_TOOL_MONITOR_PLAN_H
#define PAPI_TOOL_MONITOR_PLAN_H

#include "account.h"
#include "settings.h"

/* The flags of the monitor's meters. */
unsigned int meter_flags_of(const struct monitor_settings *settings);

/*
 * Start the library anew, and mark in @catalog the events that are to be counted. No source may be
 * open. Logs why a name is left out, but the first call exits for a metric that no machine has.
 */
void plan_catalog(struct catalog *catalog, const struct monitor_settings *settings,
		  const struct monitored_node *node);

#endif
