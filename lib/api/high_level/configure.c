// SPDX-License-Identifier: BSD-3-Clause
/* PAPIX_hl_configure(): checking the program's settings for regions, and keeping them. */
#include <papi_ext.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "plan.h"
#include "sets/fork.h"
#include "sets/sized_struct.h"
#include "settings.h"
#include "shared.h"

static const char *switch_text(int value)
{
	if (!value)
		return NULL;
	return value > 0 ? "1" : "0";
}

/* All threads read the plan without a lock, and the journal's first line describes it. */
static int refuse_changes(const char *const *wanted)
{
	for (int i = 0; i < NR_SETTINGS; i++) {
		if (wanted[i] &&
		    (!papi_configured[i] || strcmp(wanted[i], papi_configured[i]) != 0))
			return papi_fail(
				PAPI_EISRUN,
				"the settings of regions are fixed once the process has begun a region; configure them earlier, or start a new process");
	}
	return PAPI_OK;
}

static int apply(const char *const *wanted)
{
	char *before[NR_SETTINGS];
	int err = PAPI_OK;

	for (int i = 0; i < NR_SETTINGS; i++) {
		before[i] = papi_configured[i];
		if (wanted[i] && !(papi_configured[i] = strdup(wanted[i])))
			err = papi_fail_nomem();
	}
	if (!err &&
	    (wanted[SETTING_EVENTS] || wanted[SETTING_METRICS] || wanted[SETTING_MULTIPLEX]))
		err = papi_init_with_threads() ?: papi_plan_try_configured();
	for (int i = 0; i < NR_SETTINGS; i++) {
		if (!wanted[i])
			continue;
		free(err ? papi_configured[i] : before[i]);
		if (err)
			papi_configured[i] = before[i];
	}
	return err;
}

static int configure(const PAPIX_hl_config_t *config)
{
	const char *const wanted[NR_SETTINGS] = {
		[SETTING_EVENTS] = config->events,
		[SETTING_METRICS] = config->metrics,
		[SETTING_DIRECTORY] = config->directory,
		[SETTING_RUN] = config->run,
		[SETTING_MULTIPLEX] = switch_text(config->multiplex),
		[SETTING_TOTALS] = switch_text(config->totals),
		[SETTING_JOURNAL] = switch_text(config->journal),
		[SETTING_WORKER] = switch_text(config->worker),
	};
	int err;

	papi_lock_sets();
	err = papi_plan.directory ? refuse_changes(wanted) : apply(wanted);
	papi_unlock();
	return err;
}

int PAPIX_hl_configure(const PAPIX_hl_config_t *config, size_t size)
{
	return papi_check_input(config, size, sizeof(*config), sizeof(*config)) ?:
										  configure(config);
}
