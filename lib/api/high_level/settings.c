// SPDX-License-Identifier: BSD-3-Clause
/* Looking a setting of regions up in the program's configuration and in the environment. */
#include "settings.h"

#include <stdlib.h>
#include <string.h>

char *papi_configured[NR_SETTINGS];

const char *papi_setting_variable(enum setting setting)
{
	static const char *const variables[NR_SETTINGS] = {
		[SETTING_EVENTS] = "PAPI_EVENTS",
		[SETTING_METRICS] = "PAPI_METRICS",
		[SETTING_DIRECTORY] = "PAPI_OUTPUT_DIRECTORY",
		[SETTING_MULTIPLEX] = "PAPI_MULTIPLEX",
		[SETTING_TOTALS] = "PAPI_HL_TOTALS",
		[SETTING_JOURNAL] = "PAPI_HL_JOURNAL",
	};

	return variables[setting];
}

const char *papi_setting(enum setting setting)
{
	const char *variable = papi_setting_variable(setting);

	if (papi_configured[setting] || !variable)
		return papi_configured[setting];
	/* The user of a setuid program must not choose where it writes. */
	return setting == SETTING_DIRECTORY ? secure_getenv(variable) : getenv(variable);
}

bool papi_is_switched_on(const char *value)
{
	return value && strcmp(value, "0") != 0;
}
