// SPDX-License-Identifier: BSD-3-Clause
/* Making the plan of regions from their settings. */
#include <errno.h>
#include <limits.h>
#include <papi_ext.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "plan_events.h"
#include "base/printable.h"
#include "sets/discard.h"
#include "settings.h"
#include "system/probe.h"

#define OUTPUT_NAME "papi_hl_output"

struct plan papi_plan;

void papi_plan_say(const struct plan *plan, const char *format, ...)
{
	char text[PATH_MAX + 512];
	va_list arguments;

	if (!plan->verbose)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	papi_print_line(stdout, "PAPI-HL %s", text);
}

/* A user who asks for metrics has not chosen their events, and so cannot make them fit. */
static enum multiplexing choose_multiplexing(const char *metrics)
{
	const char *wanted = papi_setting(SETTING_MULTIPLEX);

	if (papi_is_switched_on(wanted))
		return MULTIPLEX_ALWAYS;
	return *metrics && !wanted ? MULTIPLEX_IF_NEEDED : MULTIPLEX_NEVER;
}

static int choose_events(struct plan *plan)
{
	const char *metrics = papi_setting(SETTING_METRICS) ?: "";

	return papi_plan_choose_events(plan, papi_setting(SETTING_EVENTS) ?: "", metrics,
				       choose_multiplexing(metrics));
}

int papi_plan_try_configured(void)
{
	struct plan trial = { 0 };
	int err = choose_events(&trial);

	for (int i = 0; i < trial.nr_dropped_listed && !err; i++) {
		const struct dropped_event *dropped = &trial.dropped[i];
		bool is_event = !strcmp(dropped->variable, papi_setting_variable(SETTING_EVENTS));

		if (papi_configured[is_event ? SETTING_EVENTS : SETTING_METRICS])
			err = papi_failf(PAPI_ENOEVNT, "regions cannot count %s: %s", dropped->name,
					 dropped->reason);
	}
	papi_plan_free_events(&trial);
	return err;
}

static void say_what_is_left_out(const struct plan *plan)
{
	const struct meter_plan *counted = &plan->counted;

	for (int i = 0; i < plan->nr_dropped; i++)
		papi_plan_say(plan, "Warning: \"%s\" is left out: %s", plan->dropped[i].name,
			      plan->dropped[i].reason);
	for (int i = 0; i < counted->nr_metrics; i++) {
		if (counted->metrics[i].reason)
			papi_plan_say(plan, "Warning: \"%s\" is left out: %s",
				      counted->metrics[i].metric.name, counted->metrics[i].reason);
	}
}

static void assign_columns(struct plan *plan)
{
	plan->nr_columns = plan->time_from_cycles ? COLUMN_NSEC : COLUMN_NSEC + 1;
	plan->simple = plan->nr_sets == 1 && !plan->sets[0].component && !plan->sets[0].multiplexed;
	for (int index = 0; index < plan->nr_sets; index++) {
		struct planned_set *planned = &plan->sets[index];
		int width = planned->multiplexed ? NR_MPX_COLUMNS : 1;

		planned->column = plan->nr_columns;
		plan->nr_columns += planned->nr_events * width;
		for (int i = 0; i < plan->nr_events; i++) {
			struct planned_event *event = &plan->events[i];

			if (event->set_index != index)
				continue;
			event->column = planned->column + plan->counted.events[i].member * width;
			plan->simple &= !event->instant && !event->is_double;
			papi_plan_say(plan, "Info: measuring %s", event->name);
		}
	}
}

static int choose_directory(struct plan *plan)
{
	const char *wanted = papi_setting(SETTING_DIRECTORY) ?: "";
	char *current = *wanted == '/' ? NULL : getcwd(NULL, 0);
	int length;

	if (!current && *wanted != '/' && papi_errno_is_transient(errno))
		return papi_fail_errno("finding the current directory");
	length = *wanted == '/' ? asprintf(&plan->directory, "%s/" OUTPUT_NAME, wanted) :
				  asprintf(&plan->directory, "%s%s%s/" OUTPUT_NAME, current ?: ".",
					   *wanted ? "/" : "", wanted);
	free(current);
	if (length >= 0)
		return PAPI_OK;
	plan->directory = NULL;
	return papi_fail_nomem();
}

static void describe_program(struct plan *plan)
{
	int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);

	snprintf(plan->version, sizeof(plan->version), "%d.%d.%d.%d", PAPI_VERSION_MAJOR(version),
		 PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version),
		 PAPI_VERSION_INCREMENT(version));
	snprintf(plan->program, sizeof(plan->program), "%s", program_invocation_short_name);
	snprintf(plan->command, sizeof(plan->command), "%s", program_invocation_name);
}

static int describe_machine(struct plan *plan)
{
	const PAPI_hw_info_t *hardware;
	int keeps_time, err = papi_hardware(&hardware);

	if (err)
		return err;
	snprintf(plan->cpu_model, sizeof(plan->cpu_model), "%s", hardware->model_string);
	plan->nr_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
	plan->max_mhz = hardware->cpu_max_mhz;
	plan->min_mhz = hardware->cpu_min_mhz;

	keeps_time = papi_cycles_keep_time();
	plan->time_from_cycles = keeps_time > 0;
	return papi_transient_only(keeps_time);
}

static void plan_free(struct plan *plan)
{
	papi_plan_free_events(plan);
	free(plan->directory);
	*plan = (struct plan){ 0 };
}

int papi_plan_make(struct plan *plan)
{
	int err;

	plan->verbose = papi_is_switched_on(getenv("PAPI_HL_VERBOSE"));
	plan->print_report = papi_is_switched_on(getenv("PAPI_REPORT"));
	plan->totals = papi_is_switched_on(papi_setting(SETTING_TOTALS));
	plan->journal = papi_is_switched_on(papi_setting(SETTING_JOURNAL) ?: "1");
	describe_program(plan);
	err = choose_events(plan) ?: choose_directory(plan) ?: describe_machine(plan);
	if (err) {
		plan_free(plan);
		return err;
	}
	papi_clock_point(&plan->origin);
	say_what_is_left_out(plan);
	assign_columns(plan);
	return PAPI_OK;
}
