// SPDX-License-Identifier: BSD-3-Clause
/*
 * Making the plan from PAPI_EVENTS and the other environment variables. An event that cannot be
 * measured is dropped, and the report says why.
 */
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

#define OUTPUT_NAME "papi_hl_output"

struct plan papi_plan;

/*
 * The state while a plan is made. Each event is added to a real, temporary event set, because only
 * that shows which events fit together.
 */
struct planner {
	struct plan *plan;
	int sets[MAX_PLANNED_SETS];
	bool multiplex;
	int nr_groups;
	PAPI_event_info_t info;
};

/* Any value but "0" switches an option on. A user who sets PAPI_MULTIPLEX=0 wants exact counts. */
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

int papi_plan_create_set(const struct planned_set *planned, int *set)
{
	int err = PAPI_create_eventset(set);

	err = err ?: PAPI_assign_eventset_component(*set, planned->component);
	if (!err && planned->multiplexed)
		err = PAPI_set_multiplex(*set);
	if (err)
		papi_discard_set(set);
	return err;
}

/*
 * Refuse an event that its library has not registered yet. The event's type and kind would be
 * unknown, and its first readings would be -1. Also refuse one whose value is no number at all.
 */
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
			"the event is not registered yet; initialise the library that defines it before the first region");
	if (description.is_pointer)
		return papi_fail(
			PAPI_EINVAL,
			"the event gives a list and not a number; for a recorder, add a suffix such as :CNT");
	return err;
}

/*
 * Add the event to the planned set of its component, which is created if need be. Returns that
 * set's index, or an error code.
 */
static int add_to_planned_set(struct planner *planner, int code)
{
	int component = planner->info.component_index, index = 0, err = PAPI_OK;
	struct plan *plan = planner->plan;
	struct planned_set *planned;

	while (index < plan->nr_sets && plan->sets[index].component != component)
		index++;
	if (index == MAX_PLANNED_SETS)
		return papi_failf(PAPI_ECOUNT, "regions measure at most %d components",
				  MAX_PLANNED_SETS);
	planned = &plan->sets[index];
	if (index == plan->nr_sets) {
		*planned = (struct planned_set){
			.component = component,
			.component_name = papi_components[component]->name,
			.scope = papi_components[component]->scope,
			.multiplexed = planner->multiplex && !component,
		};
		papi_discard_set(&planner->sets[index]);
		err = papi_plan_create_set(planned, &planner->sets[index]);
	}
	if (!err && planned->multiplexed && !papi_event_is_additive(&planner->info))
		err = papi_fail(
			PAPI_ECOMBO,
			"a ratio cannot be multiplexed over regions; list the events of its formula instead");
	err = err ?: PAPI_add_event(planner->sets[index], code);
	if (err == PAPI_ECNFLCT && !component && !planned->multiplexed)
		return papi_fail(
			err,
			"the event does not fit the free counters; list fewer events, or set PAPI_MULTIPLEX=1");
	if (err)
		return err;
	plan->nr_sets += !planned->nr_events++;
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

/* In the report, each region has these keys as well as those of its events. */
static bool is_field_of_region(const char *key)
{
	static const char *const fields[] = {
		"name", "parent_region_id", "cycles", "real_time_nsec", "reason", "region_count"
	};

	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!strcmp(fields[i], key))
			return true;
	}
	return false;
}

/* Two labels with different invalid bytes or control characters could look the same in a report. */
static bool is_plain_text(const char *label)
{
	uint32_t character;

	for (int length; *label; label += length) {
		length = papi_utf8_decode(label, &character);
		if (!length || papi_is_control(character))
			return false;
	}
	return true;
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
	/*
	 * The report's key for an event is its label. If it has none, or the label is taken (as
	 * "name=cycles" always is), the key is the event's whole name.
	 */
	key = PAPIX_event_label(code);
	if (!key || !*key || !is_plain_text(key) || has_key(plan, key) || is_field_of_region(key))
		key = info->symbol;
	if (has_event(plan, info->symbol) || has_key(plan, key))
		return papi_fail(PAPI_EINVAL, "the event is in the list twice");
	if (is_field_of_region(key))
		return papi_fail(PAPI_EINVAL, "every region has a field of that name already");
	if (kind == KIND_DELTA && !papi_event_is_additive(info))
		return papi_fail(
			PAPI_EINVAL,
			"the difference of two ratios means nothing; omit =delta, or list the events of the ratio's formula instead");
	if (kind != KIND_INSTANT && info->timescope == PAPI_TIMESCOPE_SINCE_LAST)
		return papi_fail(
			PAPI_EINVAL,
			"the event covers only the time since the last read, and every region's begin and end is a read; list the events that it is computed from, or add =instant if regions do not nest");
	if (!kind && (info->value_type == PAPI_VALUETYPE_ABSOLUTE || !papi_event_is_additive(info)))
		kind = KIND_INSTANT;

	event->set_index = add_to_planned_set(planner, code);
	if (event->set_index < 0)
		return event->set_index;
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

/* @kind is that of the group, if the item is in one. */
static int add_or_drop(struct planner *planner, char *item, enum value_kind kind)
{
	int err = add_event(planner, item, papi_event_list_cut_kind(item) ?: kind);

	return err && !papi_is_transient(err) ? drop_event(planner->plan, item) : err;
}

int papi_plan_add_group(const struct plan *plan, int group, int set)
{
	int codes[plan->nr_events], count = 0, err = PAPI_OK;

	for (int i = 0; i < plan->nr_events && !err; i++) {
		if (plan->events[i].group == group)
			err = PAPI_event_name_to_code(plan->events[i].name, &codes[count++]);
	}
	return err ?: PAPIX_add_group(set, codes, count);
}

/*
 * Make a group of the events from @first on that are multiplexed. If they cannot be counted
 * together they take separate turns, and the report lists the group, @item, as left out.
 */
static int form_group(struct planner *planner, int first, const char *item)
{
	const struct planned_set *planned = NULL;
	struct plan *plan = planner->plan;
	int set = PAPI_NULL, err;

	planner->nr_groups++;
	for (int i = first; i < plan->nr_events; i++) {
		if (!plan->sets[plan->events[i].set_index].multiplexed)
			continue;
		planned = &plan->sets[plan->events[i].set_index];
		plan->events[i].group = planner->nr_groups;
	}
	if (!planned)
		return PAPI_OK;
	err = papi_plan_create_set(planned, &set) ?:
		      papi_plan_add_group(plan, planner->nr_groups, set);
	papi_discard_set(&set);
	if (!err || papi_is_transient(err))
		return err;
	for (int i = first; i < plan->nr_events; i++)
		plan->events[i].group = 0;
	papi_failf(err, "its events take separate turns instead, because %s", papi_last_message());
	return drop_event(plan, item);
}

static int add_group(struct planner *planner, char *item)
{
	enum value_kind kind = papi_event_list_cut_kind(item);
	int first = planner->plan->nr_events;
	char *members, *rest, *name;
	int err = PAPIX_group_members(item, &members);

	if (err)
		return papi_is_transient(err) ? err : drop_event(planner->plan, item);
	for (rest = members; !err && (name = PAPIX_next_event_name(&rest));)
		err = add_or_drop(planner, name, kind);
	free(members);
	return err ?: form_group(planner, first, item);
}

static int add_list(struct planner *planner, const char *list)
{
	char *copy = strdup(list), *rest = copy, *item;
	int err = copy ? PAPI_OK : papi_fail_nomem();

	while (!err && (item = PAPIX_next_event_name(&rest)))
		err = *item == '{' ? add_group(planner, item) :
				     add_or_drop(planner, item, KIND_UNSTATED);
	free(copy);
	return err;
}

/* Add to *@count the items of @list, and the members of its groups. */
static int count_names(const char *list, size_t *count)
{
	char *copy = strdup(list), *rest = copy, *item, *members, *member;
	int err = copy ? PAPI_OK : papi_fail_nomem();

	for (; !err && (item = PAPIX_next_event_name(&rest)); ++*count) {
		if (*item != '{')
			continue;
		papi_event_list_cut_kind(item);
		err = papi_transient_only(PAPIX_group_members(item, &members));
		for (member = members; PAPIX_next_event_name(&member);)
			++*count;
		free(members);
	}
	free(copy);
	return err;
}

static int choose_events(struct plan *plan, const char *list)
{
	/* The first of these that works is counted if the list gives nothing. Else only time is. */
	static const char *const defaults[] = { "PAPI_TOT_CYC", "perf::TASK-CLOCK" };
	struct planner *planner;
	size_t nr_names = 0;
	int err = count_names(list, &nr_names);

	if (err)
		return err;
	planner = malloc(sizeof(*planner));
	nr_names += ARRAY_SIZE(defaults);
	plan->events = calloc(nr_names, sizeof(*plan->events));
	plan->dropped = calloc(nr_names, sizeof(*plan->dropped));
	if (!planner || !plan->events || !plan->dropped) {
		free(planner);
		return papi_fail_nomem();
	}
	planner->plan = plan;
	planner->nr_groups = 0;
	planner->multiplex = is_switched_on("PAPI_MULTIPLEX");
	for (int i = 0; i < MAX_PLANNED_SETS; i++)
		planner->sets[i] = PAPI_NULL;

	err = add_list(planner, list);
	plan->nr_dropped_listed = plan->nr_dropped;
	for (int i = 0; i < ARRAY_SIZE(defaults) && !err && !plan->nr_events; i++)
		err = add_list(planner, defaults[i]);
	for (int i = 0; i < MAX_PLANNED_SETS; i++)
		papi_discard_set(&planner->sets[i]);
	free(planner);
	return err;
}

static void assign_columns(struct plan *plan)
{
	plan->nr_columns = plan->time_from_cycles ? COLUMN_NSEC : COLUMN_NSEC + 1;
	plan->simple = plan->nr_sets == 1 && !plan->sets[0].component && !plan->sets[0].multiplexed;
	for (int index = 0; index < plan->nr_sets; index++) {
		struct planned_set *planned = &plan->sets[index];

		planned->column = plan->nr_columns;
		for (int i = 0; i < plan->nr_events; i++) {
			struct planned_event *event = &plan->events[i];

			if (event->set_index != index)
				continue;
			event->column = plan->nr_columns;
			plan->nr_columns += planned->multiplexed ? NR_MPX_COLUMNS : 1;
			plan->simple &= !event->instant && !event->is_double;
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
	plan->totals = is_switched_on("PAPI_HL_TOTALS");
	plan->journal = !getenv("PAPI_HL_JOURNAL") || is_switched_on("PAPI_HL_JOURNAL");
	describe_program(plan);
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
