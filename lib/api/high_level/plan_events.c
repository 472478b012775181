// SPDX-License-Identifier: BSD-3-Clause
/*
 * Choosing what regions measure. The planner of meters finds the events and their groups; this file
 * admits only those that suit regions. What cannot be measured is dropped, and the report says why.
 */
#include "plan_events.h"

#include <stdlib.h>
#include <string.h>

#include "api/meter/groups.h"
#include "base/lock.h"
#include "base/printable.h"
#include "event_list.h"
#include "events/event.h"
#include "metrics/catalog.h"
#include "sets/discard.h"

#define UNCORE_COMPONENT "perf_event_uncore"

/*
 * The state while a plan is made. Each event is added to a real, temporary event set, because only
 * that shows which events fit together.
 */
struct planner {
	struct plan *plan;
	int sets[MAX_PLANNED_SETS];
	bool multiplexes_cpu, multiplexes_uncore;
	bool lacks_counters; /* an event was dropped that multiplexing would have kept */
	const char *variable; /* the environment variable whose list is being added */
	PAPI_event_info_t info;
};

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

static struct planned_set describe_set(const struct planner *planner, int index)
{
	const struct component *component = papi_components[index];

	return (struct planned_set){
		.component = index,
		.component_name = component->name,
		.scope = component->scope,
		.multiplexed = index == CPU_COMPONENT ?
				       planner->multiplexes_cpu :
				       planner->multiplexes_uncore &&
					       !strcmp(component->name, UNCORE_COMPONENT),
	};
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
		*planned = describe_set(planner, component);
		papi_discard_set(&planner->sets[index]);
		err = papi_plan_create_set(planned, &planner->sets[index]);
	}
	if (!err && planned->multiplexed && !papi_event_is_additive(&planner->info))
		err = papi_fail(
			PAPI_ECOMBO,
			"a ratio cannot be multiplexed over regions; list the events of its formula instead");
	err = err ?: PAPI_add_event(planner->sets[index], code);
	if (err == PAPI_ECNFLCT && component == CPU_COMPONENT && !planned->multiplexed) {
		planner->lacks_counters = true;
		return papi_fail(
			err,
			"the event does not fit the free counters; list fewer events, or set PAPI_MULTIPLEX=1");
	}
	if (err)
		return err;
	plan->nr_sets += !planned->nr_events++;
	return index;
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

/* The report's key for an event is its label, if that is usable, and else its whole name. */
static bool is_usable_label(const char *label)
{
	return is_plain_text(label) && !is_field_of_region(label);
}

static int check_key(const char *key)
{
	if (is_field_of_region(key))
		return papi_fail(PAPI_EINVAL, "every region has a field of that name already");
	return PAPI_OK;
}

static int check_kind(const PAPI_event_info_t *info, enum value_kind kind)
{
	if (kind == KIND_DELTA && !papi_event_is_additive(info))
		return papi_fail(
			PAPI_EINVAL,
			"the difference of two ratios means nothing; omit =delta, or list the events of the ratio's formula instead");
	if (kind != KIND_INSTANT && info->timescope == PAPI_TIMESCOPE_SINCE_LAST)
		return papi_fail(
			PAPI_EINVAL,
			"the event covers only the time since the last read, and every region's begin and end is a read; list the events that it is computed from, or add =instant if regions do not nest");
	return PAPI_OK;
}

/* Let regions measure the first event of the meter's plan that they do not have yet. */
static int admit_next_event(struct planner *planner, enum value_kind kind)
{
	const PAPI_event_info_t *info = &planner->info;
	struct plan *plan = planner->plan;
	const struct meter_event *counted = &plan->counted.events[plan->nr_events];
	struct planned_event *event =
		reallocarray(plan->events, plan->nr_events + 1, sizeof(*event));
	int code = counted->code, set_index, err;

	if (!event)
		return papi_fail_nomem();
	plan->events = event;
	err = PAPI_get_event_info(code, &planner->info) ?: check_presence(code);
	err = err ?: check_key(counted->key) ?: check_kind(info, kind);
	set_index = err ?: add_to_planned_set(planner, code);
	if (set_index < 0)
		return set_index;
	if (!kind && (counted->is_level || !papi_event_is_additive(info)))
		kind = KIND_INSTANT;
	event += plan->nr_events++;
	*event = (struct planned_event){
		.name = counted->name,
		.key = counted->key,
		.set_index = set_index,
		.instant = kind == KIND_INSTANT,
		.is_double = counted->is_double,
		.is_unsigned = info->data_type == PAPI_DATATYPE_UINT64 && kind == KIND_INSTANT,
	};
	return PAPI_OK;
}

/*
 * Undo admit_next_event() until @count events are left. A set that loses its last event is
 * always the last of the plan.
 */
static void retract_events(struct planner *planner, int count)
{
	struct plan *plan = planner->plan;
	struct saved_error saved;

	papi_error_save(&saved);
	while (plan->nr_events > count) {
		const struct planned_event *event = &plan->events[--plan->nr_events];

		PAPI_remove_named_event(planner->sets[event->set_index], event->name);
		plan->nr_sets -= !--plan->sets[event->set_index].nr_events;
	}
	papi_error_restore(&saved);
}

/* Note that @name is left out, for the reason in the last error, unless @err is transient or none. */
static int drop_if_failed(struct planner *planner, const char *name, int err)
{
	struct plan *plan = planner->plan;
	struct dropped_event *dropped;

	if (!err || papi_is_transient(err))
		return err;
	dropped = reallocarray(plan->dropped, plan->nr_dropped + 1, sizeof(*dropped));
	if (!dropped)
		return papi_fail_nomem();
	plan->dropped = dropped;
	dropped += plan->nr_dropped++;
	*dropped = (struct dropped_event){ strdup(name), strdup(papi_last_message()),
					   planner->variable };
	return dropped->name && dropped->reason ? PAPI_OK : papi_fail_nomem();
}

static int add_event(struct planner *planner, const char *name, enum value_kind kind)
{
	struct meter_plan *counted = &planner->plan->counted;
	const struct meter_plan before = *counted;
	int code, result = papi_event_list_find(name, &code);

	result = result ?: PAPI_get_event_info(code, &planner->info);
	result = result ?: papi_meter_plan_add_event(counted, planner->info.symbol, code);
	if (result < 0)
		return result;
	if (result < before.nr_events)
		return papi_fail(PAPI_EINVAL, "the event is in the list twice");
	result = admit_next_event(planner, kind);
	if (result && !papi_is_transient(result))
		papi_meter_plan_roll_back(counted, &before);
	return result;
}

/* @kind is that of the group, if the item is in one. */
static int add_or_drop(struct planner *planner, char *item, enum value_kind kind)
{
	kind = papi_event_list_cut_kind(item) ?: kind;
	return drop_if_failed(planner, item, add_event(planner, item, kind));
}

/*
 * Make a group of the events from @first on. If they cannot be counted together they take separate
 * turns, and the report lists the group, @item, as left out.
 */
static int form_group(struct planner *planner, int first, const char *item)
{
	struct meter_plan *counted = &planner->plan->counted;
	int err = papi_groups_begin(counted, item);

	for (int i = first; i < counted->nr_events && !err; i++)
		err = papi_groups_join(counted, i);
	err = err ?: papi_groups_try_latest(counted);
	if (!err || papi_is_transient(err))
		return err;
	papi_groups_truncate(counted, counted->nr_groups - 1);
	papi_failf(err, "its events take separate turns instead, because %s", papi_last_message());
	return drop_if_failed(planner, item, err);
}

static int add_group(struct planner *planner, char *item)
{
	enum value_kind kind = papi_event_list_cut_kind(item);
	int first = planner->plan->nr_events;
	char *members, *rest, *name;
	int err = PAPIX_group_members(item, &members);

	if (err)
		return drop_if_failed(planner, item, err);
	for (rest = members; !err && (name = PAPIX_next_event_name(&rest));)
		err = add_or_drop(planner, name, kind);
	free(members);
	return err || !planner->multiplexes_cpu ? err : form_group(planner, first, item);
}

static int add_events_item(struct planner *planner, char *item)
{
	return *item == '{' ? add_group(planner, item) : add_or_drop(planner, item, KIND_UNSTATED);
}

/* Fails if a report could not compute @formula from the sums of its events. */
static int check_inputs(const struct plan *plan, const PAPIX_formula_t *formula)
{
	const struct meter_event *events = plan->counted.events;

	for (int i = 0, input; (input = PAPIX_formula_input(formula, i)) >= 0; i++) {
		const struct meter_event *first = &events[PAPIX_formula_input(formula, 0)];

		if (plan->events[input].instant)
			return papi_failf(PAPI_ECOMBO,
					  "%s is read at a region's end, and has no sum over calls",
					  events[input].key);
		if (PAPIX_formula_uses_time(formula) && events[input].scope != first->scope)
			return papi_failf(
				PAPI_ECOMBO,
				"%s and %s are not both of a thread, of a process or of a node, so no one time of a region suits them",
				first->key, events[input].key);
	}
	return PAPI_OK;
}

static int admit_metric(void *context, const struct meter_metric *metric, int first_new)
{
	struct planner *planner = context;
	const struct plan *plan = planner->plan;
	int err = PAPI_OK;

	while (!err && plan->nr_events < plan->counted.nr_events) {
		const char *key = plan->counted.events[plan->nr_events].key;

		err = admit_next_event(planner, KIND_UNSTATED);
		if (!err)
			plan->events[plan->nr_events - 1].is_for_metrics = true;
		else if (err == PAPI_ECNFLCT && planner->lacks_counters)
			papi_fail(
				err,
				"its events do not fit the free counters, and PAPI_MULTIPLEX is 0");
		else if (!papi_is_transient(err))
			papi_failf(err, "%s: %s", key, papi_last_message());
	}
	err = err ?: check_inputs(plan, metric->formula);
	if (err)
		retract_events(planner, first_new);
	return err;
}

static int add_metrics_item(struct planner *planner, char *item)
{
	return drop_if_failed(
		planner, item,
		papi_meter_plan_add_metrics(&planner->plan->counted, item, admit_metric, planner));
}

/* List the metric files that were skipped as left out, since nothing else tells the user of them. */
static int drop_bad_files(struct planner *planner)
{
	int first, count = papi_metric_file_warnings(&first), err = PAPI_OK;

	for (int i = first; i < first + count && PAPIX_warning(i) && !err; i++)
		err = drop_if_failed(planner, "a metric file",
				     papi_failf(PAPI_EINVAL, "%s", PAPIX_warning(i)));
	return err;
}

static int add_list(struct planner *planner, const char *variable, const char *list,
		    int (*add_item)(struct planner *planner, char *item))
{
	char *copy = strdup(list), *rest = copy, *item;
	int err = copy ? PAPI_OK : papi_fail_nomem();

	planner->variable = variable;
	while (!err && (item = PAPIX_next_event_name(&rest)))
		err = add_item(planner, item);
	free(copy);
	return err;
}

static int add_lists(struct planner *planner, const char *events, const char *metrics)
{
	/* The first of these that works is counted if the lists give nothing. Else only time is. */
	static const char *const defaults[] = { "PAPI_TOT_CYC", "perf::TASK-CLOCK" };
	struct plan *plan = planner->plan;
	int err;

	for (int i = 0; i < MAX_PLANNED_SETS; i++)
		planner->sets[i] = PAPI_NULL;
	plan->counted.is_usable_label = is_usable_label;
	err = add_list(planner, "PAPI_EVENTS", events, add_events_item) ?:
		      add_list(planner, "PAPI_METRICS", metrics, add_metrics_item);
	if (!err && *metrics)
		err = drop_bad_files(planner);
	plan->nr_dropped_listed = plan->nr_dropped;
	for (int i = 0; i < ARRAY_SIZE(defaults) && !err && !plan->nr_events; i++)
		err = add_list(planner, "PAPI_EVENTS", defaults[i], add_events_item);
	for (int i = 0; i < MAX_PLANNED_SETS; i++)
		papi_discard_set(&planner->sets[i]);
	return err;
}

int papi_plan_choose_events(struct plan *plan, const char *events, const char *metrics,
			    enum multiplexing multiplexing)
{
	struct planner *planner = malloc(sizeof(*planner));
	int err;

	if (!planner)
		return papi_fail_nomem();
	planner->plan = plan;
	planner->lacks_counters = false;
	planner->multiplexes_cpu = multiplexing == MULTIPLEX_ALWAYS;
	/* Each thread of each rank wants the few counters of a memory controller. */
	planner->multiplexes_uncore = multiplexing != MULTIPLEX_NEVER && *metrics;
	err = add_lists(planner, events, metrics);
	if (!err && planner->lacks_counters && multiplexing == MULTIPLEX_IF_NEEDED) {
		papi_plan_free_events(plan);
		planner->multiplexes_cpu = true;
		err = add_lists(planner, events, metrics);
	}
	/* A meter counts a shared event in each group (see groups.c), but that needs many turns in each call. */
	err = err   ?:
		      papi_groups_arrange(&plan->counted, planner->multiplexes_cpu ?
								  TURNS_MULTIPLEXED :
								  TURNS_NONE);
	free(planner);
	return err;
}

void papi_plan_free_events(struct plan *plan)
{
	while (plan->nr_dropped) {
		free(plan->dropped[--plan->nr_dropped].name);
		free(plan->dropped[plan->nr_dropped].reason);
	}
	free(plan->events);
	free(plan->dropped);
	plan->events = NULL;
	plan->dropped = NULL;
	plan->nr_events = plan->nr_sets = plan->nr_dropped_listed = 0;
	papi_meter_plan_free(&plan->counted);
}
