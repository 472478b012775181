/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The settings of regions that a program can give with PAPIX_hl_configure(). Each is kept as the
 * text that its environment variable would have. All users hold the library lock.
 */
#ifndef PAPI_API_HIGH_LEVEL_SETTINGS_H
#define PAPI_API_HIGH_LEVEL_SETTINGS_H

#include <stdbool.h>

#include "base/compiler.h"

enum setting {
	SETTING_EVENTS,
	SETTING_METRICS,
	SETTING_DIRECTORY,
	SETTING_RUN,
	SETTING_MULTIPLEX,
	SETTING_TOTALS,
	SETTING_JOURNAL,
	SETTING_WORKER,
	NR_SETTINGS,
};

/* What the program has configured, from malloc(); NULL for the rest. */
extern library_local char *papi_configured[NR_SETTINGS];

/* The name of the setting's environment variable, or NULL if it has none. */
const char *papi_setting_variable(enum setting setting);

/* What the program has configured, or else what the environment has, or else NULL. */
const char *papi_setting(enum setting setting);

/* Any value but "0" switches an option on. A user who sets PAPI_MULTIPLEX=0 wants exact counts. */
bool papi_is_switched_on(const char *value);

#endif
