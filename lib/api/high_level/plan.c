// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <limits.h>
#include <papi_ext.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "events/component.h"
#include "base/error.h"
#include "events/event.h"
#include "event_list.h"
#include "base/lock.h"
#include "plan.h"
#include "base/printable.h"
#include "shared.h"
#include "system/probe.h"

#define DEFAULT_EVENTS "PAPI_TOT_CYC"

/* Events are tried in real sets, since only that shows which of them fit together. */
struct planner {
	struct plan *plan;
	int sets[MAX_GROUPS];
	bool multiplex;
	PAPI_event_info_t info;
};

/* Whoever writes PAPI_MULTIPLEX=0 wants exact counts. */
static bool is_switched_on(const char *variable)
{
	const char *value = getenv(variable);

	return value && strcmp(value, "0") != 0;
}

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

int papi_group_create_set(const struct group *group, int *set)
{
	int err = PAPI_create_eventset(set);

	err = err ?: PAPI_assign_eventset_component(*set, group->component);
	if (!err && group->multiplexed)
		err = PAPI_set_multiplex(*set);
	if (err)
		papi_discard_set(set);
	return err;
}

/* Its type and mode would be guesses, and its first readings -1. */
static int check_presence(int code)
{
	struct event_description description = { .is_absent = false };
	struct event event;
	int err;

	papi_lock();
	err = papi_event_resolve(code, &event);
	for (int i = 0; !err && !description.is_absent && i < papi_event_nr_natives(&event); i++)
		papi_native_describe(papi_event_native(&event, i), &description);
	papi_unlock();
	if (description.is_absent)
		return papi_fail(
			PAPI_ENOEVNT,
			"it is not registered yet; set its library up before the first region");
	return err;
}

/* Returns the group that took the event, or an error code. */
static int add_to_group(struct planner *planner, int code)
{
	int component = planner->info.component_index, index = 0, err = PAPI_OK;
	struct plan *plan = planner->plan;
	struct group *group;

	while (index < plan->nr_groups && plan->groups[index].component != component)
		index++;
	if (index == MAX_GROUPS)
		return papi_failf(PAPI_ECOUNT, "regions measure at most %d components", MAX_GROUPS);
	group = &plan->groups[index];
	if (index == plan->nr_groups) {
		*group = (struct group){
			.component = component,
			.component_name = papi_components[component]->name,
			.multiplexed = planner->multiplex && !component,
		};
		papi_discard_set(&planner->sets[index]);
		err = papi_group_create_set(group, &planner->sets[index]);
	}
	if (!err && group->multiplexed && !papi_event_is_additive(&planner->info))
		err = papi_fail(PAPI_ECOMBO,
				"a ratio cannot be multiplexed over regions; list its terms");
	err = err ?: PAPI_add_event(planner->sets[index], code);
	if (err == PAPI_ECNFLCT && !component && !group->multiplexed)
		return papi_fail(
			err,
			"it does not fit the free counters; list fewer events, or set PAPI_MULTIPLEX=1");
	if (err)
		return err;
	plan->nr_groups += !group->nr_events++;
	return index;
}

static bool has_event(const struct plan *plan, const char *name)
{
	for (int i = 0; i < plan->nr_events; i++) {
		if (!strcmp(plan->events[i].name, name))
			return true;
	}
	return false;
}

static bool has_key(const struct plan *plan, const char *key)
{
	for (int i = 0; i < plan->nr_events; i++) {
		if (!strcmp(plan->events[i].key, key))
			return true;
	}
	return false;
}

/* In the report, each region has these keys beside those of its events. */
static bool is_field_of_region(const char *key)
{
	static const char *const fields[] = { "name", "parent_region_id", "cycles",
					      "real_time_nsec" };

	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!strcmp(fields[i], key))
			return true;
	}
	return false;
}

static int add_event(struct planner *planner, const char *name, enum value_kind kind)
{
	const PAPI_event_info_t *info = &planner->info;
	struct plan *plan = planner->plan;
	struct planned_event *event = &plan->events[plan->nr_events];
	int code, err = papi_event_list_find(name, &code);
	const char *key;

	err = err ?: PAPI_get_event_info(code, &planner->info) ?: check_presence(code);
	if (err)
		return err;
	/* An event whose label is taken, as "name=cycles" always is, goes by its whole name. */
	key = PAPIX_event_label(code);
	if (!key || has_key(plan, key) || is_field_of_region(key))
		key = info->symbol;
	if (has_event(plan, info->symbol) || has_key(plan, key))
		return papi_fail(PAPI_EINVAL, "it is in the list twice");
	if (is_field_of_region(key))
		return papi_fail(PAPI_EINVAL, "every region has a field of that name already");
	if (kind == KIND_DELTA && !papi_event_is_additive(info))
		return papi_fail(PAPI_EINVAL,
				 "the difference of two ratios means nothing; list its terms");
	if (kind != KIND_INSTANT && info->timescope == PAPI_TIMESCOPE_SINCE_LAST)
		return papi_fail(
			PAPI_EINVAL,
			"it covers only the time since the last read, which each region makes; list its terms, or add =instant if regions do not nest");
	if (!kind && (info->value_type == PAPI_VALUETYPE_ABSOLUTE || !papi_event_is_additive(info)))
		kind = KIND_INSTANT;

	event->group = add_to_group(planner, code);
	if (event->group < 0)
		return event->group;
	event->instant = kind == KIND_INSTANT;
	event->is_double = info->data_type == PAPI_DATATYPE_FP64;
	event->is_unsigned = info->data_type == PAPI_DATATYPE_UINT64 && event->instant;
	event->name = strdup(info->symbol);
	event->key = strdup(key);
	plan->nr_events++;
	return event->name && event->key ? PAPI_OK : papi_fail_nomem();
}

static int drop_event(struct plan *plan, const char *name)
{
	struct dropped_event *dropped = &plan->dropped[plan->nr_dropped++];

	papi_plan_say(plan, "Warning: \"%s\" is left out: %s", name, papi_last_message());
	dropped->name = strdup(name);
	dropped->reason = strdup(papi_last_message());
	return dropped->name && dropped->reason ? PAPI_OK : papi_fail_nomem();
}

static int add_list(struct planner *planner, const char *list)
{
	char *copy = strdup(list), *rest = copy, *name;
	int err = copy ? PAPI_OK : papi_fail_nomem();

	while (!err && (name = PAPIX_next_event_name(&rest))) {
		err = add_event(planner, name, papi_event_list_cut_kind(name));
		if (err && !papi_is_transient(err))
			err = drop_event(planner->plan, name);
	}
	free(copy);
	return err;
}

static int count_names(const char *list, size_t *count)
{
	char *copy = strdup(list), *rest = copy;

	if (!copy)
		return papi_fail_nomem();
	for (*count = 0; PAPIX_next_event_name(&rest);)
		++*count;
	free(copy);
	return PAPI_OK;
}

static int choose_events(struct plan *plan, const char *list)
{
	struct planner *planner;
	size_t nr_names = 0;
	int err = count_names(list, &nr_names);

	if (err)
		return err;
	planner = malloc(sizeof(*planner));
	/* One more for the default event. */
	plan->events = calloc(nr_names + 1, sizeof(*plan->events));
	plan->dropped = calloc(nr_names + 1, sizeof(*plan->dropped));
	if (!planner || !plan->events || !plan->dropped) {
		free(planner);
		return papi_fail_nomem();
	}
	planner->plan = plan;
	planner->multiplex = is_switched_on("PAPI_MULTIPLEX");
	for (int i = 0; i < MAX_GROUPS; i++)
		planner->sets[i] = PAPI_NULL;

	err = add_list(planner, list);
	if (!err && !plan->nr_events)
		err = add_list(planner, DEFAULT_EVENTS);
	if (!err && !plan->nr_events)
		err = papi_failf(PAPI_EINVAL,
				 "PAPI_EVENTS must name an event that works here; %s: %s",
				 plan->dropped[0].name, plan->dropped[0].reason);
	for (int i = 0; i < MAX_GROUPS; i++)
		papi_discard_set(&planner->sets[i]);
	free(planner);
	return err;
}

static void assign_columns(struct plan *plan)
{
	plan->nr_columns = plan->time_from_cycles ? COLUMN_NSEC : COLUMN_NSEC + 1;
	plan->plain = plan->nr_groups == 1 && !plan->groups[0].multiplexed;
	for (int index = 0; index < plan->nr_groups; index++) {
		struct group *group = &plan->groups[index];

		group->column = plan->nr_columns;
		for (int i = 0; i < plan->nr_events; i++) {
			struct planned_event *event = &plan->events[i];

			if (event->group != index)
				continue;
			event->column = plan->nr_columns;
			plan->nr_columns += group->multiplexed ? NR_SHARE_COLUMNS : 1;
			plan->plain &= !event->instant && !event->is_double;
			papi_plan_say(plan, "Info: measuring %s", event->name);
		}
	}
}

static int choose_directory(struct plan *plan)
{
	const char *wanted = secure_getenv("PAPI_OUTPUT_DIRECTORY") ?: "";
	char *current = *wanted == '/' ? NULL : getcwd(NULL, 0);
	int length;

	if (!current && *wanted != '/' && papi_errno_is_transient(errno))
		return papi_fail_errno("finding the current directory");
	length = *wanted == '/' ? asprintf(&plan->directory, "%s", wanted) :
				  asprintf(&plan->directory, "%s%s%s", current ?: ".",
					   *wanted ? "/" : "", wanted);
	free(current);
	if (length >= 0)
		return PAPI_OK;
	plan->directory = NULL;
	return papi_fail_nomem();
}

static int describe_machine(struct plan *plan)
{
	const PAPI_hw_info_t *hardware;
	int keeps_time, err = papi_hardware(&hardware);

	if (err)
		return err;
	snprintf(plan->cpu_model, sizeof(plan->cpu_model), "%s", hardware->model_string);
	plan->max_mhz = hardware->cpu_max_mhz;
	plan->min_mhz = hardware->cpu_min_mhz;

	keeps_time = papi_cycles_keep_time();
	plan->time_from_cycles = keeps_time > 0;
	return papi_transient_only(keeps_time);
}

static void plan_free(struct plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		free(plan->events[i].name);
		free(plan->events[i].key);
	}
	for (int i = 0; i < plan->nr_dropped; i++) {
		free(plan->dropped[i].name);
		free(plan->dropped[i].reason);
	}
	free(plan->directory);
	free(plan->events);
	free(plan->dropped);
	*plan = (struct plan){ 0 };
}

int papi_plan_make(struct plan *plan)
{
	int err;

	plan->verbose = is_switched_on("PAPI_HL_VERBOSE");
	plan->print_report = is_switched_on("PAPI_REPORT");
	err = choose_events(plan, getenv("PAPI_EVENTS") ?: "") ?: choose_directory(plan);
	err = err ?: describe_machine(plan);
	if (err) {
		plan_free(plan);
		return err;
	}
	papi_clock_point(&plan->origin);
	assign_columns(plan);
	return PAPI_OK;
}
