// SPDX-License-Identifier: BSD-3-Clause
/*
 * The ratio of two multiplexed events is right only if both were counted at the same times. So the
 * events of a metric form a group, as do those that the user puts in braces. Metrics that share
 * events share a group while it fits, because fewer groups get more turns each.
 *
 * An event can be in several groups, as instructions often are, but a result has one count for it.
 * That count comes from the event's first group, and later groups count a copy. A later group's
 * estimates are then scaled so that the copy agrees with the reported count, which leaves their
 * ratios to it as they were measured. If all events fit on the PMU at once, no copies are made.
 */
#include "groups.h"

#include <stdlib.h>
#include <string.h>

#include "events/component.h"
#include "sets/discard.h"

/* A copy with fewer events than this is too noisy to scale others by. */
#define MIN_COPY_COUNT 1000

/* Some of a plan's events. No set can count more. */
struct event_list {
	int count, events[MAX_COUNTERS];
};

static bool has_event(const int *events, int count, int event)
{
	while (count && events[count - 1] != event)
		count--;
	return count;
}

static bool is_in_group(const struct meter_group *group, int event)
{
	return has_event(group->events, group->nr_events, event);
}

/* Append those of @events that @list lacks. Returns false if they are too many. */
static bool extend_list(struct event_list *list, const int *events, int count)
{
	for (int i = 0; i < count; i++) {
		if (has_event(list->events, list->count, events[i]))
			continue;
		if (list->count == MAX_COUNTERS)
			return false;
		list->events[list->count++] = events[i];
	}
	return true;
}

static int extend_group(struct meter_group *group, const int *events, int count)
{
	int *longer = reallocarray(group->events, group->nr_events + count + 1, sizeof(int));

	if (!longer)
		return papi_fail_nomem();
	group->events = longer;
	for (int i = 0; i < count; i++) {
		if (!is_in_group(group, events[i]))
			group->events[group->nr_events++] = events[i];
	}
	return PAPI_OK;
}

int papi_groups_begin(struct meter_plan *plan, const char *spelling)
{
	struct meter_group *groups =
		reallocarray(plan->groups, plan->nr_groups + 1, sizeof(*groups));
	char *copy = groups && spelling ? strdup(spelling) : NULL;

	plan->groups = groups ?: plan->groups;
	if (!groups || (spelling && !copy)) {
		papi_fail_nomem();
		return PAPI_ENOMEM;
	}
	groups[plan->nr_groups++] = (struct meter_group){ .spelling = copy };
	return PAPI_OK;
}

/* The kernel's clocks count all the time, and so need no group. */
int papi_groups_join(struct meter_plan *plan, int event)
{
	if (plan->events[event].component != CPU_COMPONENT ||
	    !strcmp(plan->events[event].unit, "ns"))
		return PAPI_OK;
	return extend_group(&plan->groups[plan->nr_groups - 1], &event, 1);
}

void papi_groups_truncate(struct meter_plan *plan, int nr_groups)
{
	while (plan->nr_groups > nr_groups) {
		free(plan->groups[--plan->nr_groups].events);
		free(plan->groups[plan->nr_groups].spelling);
	}
}

static int add_as_group(const struct meter_plan *plan, const int *events, int count, int set)
{
	int codes[count + 1], err = PAPI_OK;

	for (int i = 0; i < count && !err; i++)
		err = PAPI_event_name_to_code(plan->events[events[i]].name, &codes[i]);
	return err ?: PAPIX_add_group(set, codes, count);
}

/* Only a real set shows whether events fit, since the kernel knows each counter's constraints. */
static int try_together(const struct meter_plan *plan, const int *events, int count)
{
	int set = PAPI_NULL, err = PAPI_create_eventset(&set);

	err = err ?: PAPI_assign_eventset_component(set, CPU_COMPONENT) ?: PAPI_set_multiplex(set);
	err = err ?: add_as_group(plan, events, count, set);
	papi_discard_set(&set);
	return err;
}

int papi_groups_try_latest(const struct meter_plan *plan)
{
	const struct meter_group *group = &plan->groups[plan->nr_groups - 1];

	return group->nr_events ? try_together(plan, group->events, group->nr_events) : PAPI_OK;
}

/* The state of papi_groups_arrange(). After a transient error nothing fits, and nothing is placed. */
struct arranger {
	struct meter_plan *plan; /* with the groups that have been placed so far */
	enum turns turns;
	int err;
};

static bool fits(struct arranger *arranger, const int *events, int count)
{
	int err = arranger->err ?: try_together(arranger->plan, events, count);

	arranger->err = papi_transient_only(err);
	return !err;
}

static bool fits_beside(struct arranger *arranger, const int *present, int nr_present,
			const int *events, int count)
{
	struct event_list list = { 0 };

	return extend_list(&list, present, nr_present) && extend_list(&list, events, count) &&
	       fits(arranger, list.events, list.count);
}

/* Add @events to @group if they fit there. */
static bool try_to_extend(struct arranger *arranger, struct meter_group *group, const int *events,
			  int count)
{
	if (!fits_beside(arranger, group->events, group->nr_events, events, count))
		return false;
	arranger->err = extend_group(group, events, count);
	return true;
}

static void place(struct arranger *arranger, const int *events, int count, const char *spelling)
{
	struct meter_plan *plan = arranger->plan;

	arranger->err = arranger->err ?: papi_groups_begin(plan, spelling);
	arranger->err =
		arranger->err ?: extend_group(&plan->groups[plan->nr_groups - 1], events, count);
}

/* Returns the first of the placed groups that has @event, or NULL. */
static struct meter_group *home_of(const struct meter_plan *plan, int event)
{
	for (int i = 0; i < plan->nr_groups; i++) {
		if (is_in_group(&plan->groups[i], event))
			return &plan->groups[i];
	}
	return NULL;
}

static struct event_list list_unplaced(const struct meter_plan *plan,
				       const struct meter_group *wanted)
{
	struct event_list list = { 0 };

	for (int i = 0; i < wanted->nr_events; i++) {
		if (!home_of(plan, wanted->events[i]))
			extend_list(&list, &wanted->events[i], 1);
	}
	return list;
}

/* Is @group the home of all those events of @wanted that have a group yet? There must be some. */
static bool has_all_placed(const struct meter_group *group, const struct meter_group *wanted,
			   int nr_unplaced)
{
	int count = 0;

	for (int i = 0; i < wanted->nr_events; i++)
		count += is_in_group(group, wanted->events[i]);
	return count && count + nr_unplaced == wanted->nr_events;
}

/* Put @events together in a group of leftovers from number @first on that has room for them. */
static bool join_leftovers(struct arranger *arranger, int first, const int *events, int count)
{
	for (int i = first; i < arranger->plan->nr_groups; i++) {
		struct meter_group *group = &arranger->plan->groups[i];

		if (group->has_leftovers && try_to_extend(arranger, group, events, count))
			return true;
	}
	return false;
}

/*
 * A metric that is too large for the PMU is usually another metric times a ratio, as in level 2 of
 * the top-down tree. The other metric's events have a group already, so keep the @rest together.
 */
static void place_leftovers(struct arranger *arranger, const struct event_list *rest)
{
	struct meter_plan *plan = arranger->plan;
	int first = plan->nr_groups;

	if (join_leftovers(arranger, 0, rest->events, rest->count))
		return;
	for (int i = 0; i < rest->count && !arranger->err; i++) {
		if (join_leftovers(arranger, first, &rest->events[i], 1))
			continue;
		place(arranger, &rest->events[i], 1, NULL);
		if (!arranger->err)
			plan->groups[plan->nr_groups - 1].has_leftovers = true;
	}
}

/* Place the events of a metric, of which @rest are in no group yet. */
static void place_metric(struct arranger *arranger, const struct meter_group *wanted,
			 const struct event_list *rest)
{
	struct meter_plan *plan = arranger->plan;

	for (struct meter_group *group = plan->groups; group < plan->groups + plan->nr_groups;
	     group++) {
		if (!group->spelling && has_all_placed(group, wanted, rest->count) &&
		    try_to_extend(arranger, group, rest->events, rest->count))
			return;
	}
	if ((arranger->turns == TURNS_WITH_COPIES || rest->count == wanted->nr_events) &&
	    fits(arranger, wanted->events, wanted->nr_events))
		place(arranger, wanted->events, wanted->nr_events, NULL);
	else
		place_leftovers(arranger, rest);
}

/*
 * The next group to place, or -1. One that shares an event with the placed groups comes first,
 * because its estimates can be scaled to agree with only one earlier group; see the top of this file.
 */
static int choose_next(const struct meter_plan *plan, const struct meter_plan *wanted)
{
	int first = -1;

	for (int i = 0; i < wanted->nr_groups; i++) {
		const struct meter_group *group = &wanted->groups[i];
		int nr_unplaced = list_unplaced(plan, group).count;

		if (group->nr_events < 2 || !nr_unplaced)
			continue;
		if (nr_unplaced < group->nr_events)
			return i;
		first = first < 0 ? i : first;
	}
	return first;
}

static bool everything_fits(struct arranger *arranger)
{
	struct event_list all = { 0 };

	for (int i = 0; i < arranger->plan->nr_events; i++) {
		if (arranger->plan->events[i].component == CPU_COMPONENT &&
		    !extend_list(&all, &i, 1))
			return false;
	}
	return fits(arranger, all.events, all.count);
}

static void place_groups(struct arranger *arranger, const struct meter_plan *wanted)
{
	int next = choose_next(arranger->plan, wanted);
	bool takes_turns = next >= 0 && !everything_fits(arranger);

	for (; next >= 0 && !arranger->err; next = choose_next(arranger->plan, wanted)) {
		const struct meter_group *group = &wanted->groups[next];
		struct event_list rest = list_unplaced(arranger->plan, group);

		/* If the user's group does not fit, building the real set reports that. */
		if (takes_turns && !group->spelling)
			place_metric(arranger, group, &rest);
		else if (takes_turns && arranger->turns == TURNS_WITH_COPIES)
			place(arranger, group->events, group->nr_events, group->spelling);
		else
			place(arranger, rest.events, rest.count, group->spelling);
	}
}

/* Give each group the first pass that has room for it. Returns the number of passes. */
static int assign_passes(struct arranger *arranger)
{
	struct meter_group *groups = arranger->plan->groups;
	int nr_passes = 1;

	for (int i = 1; i < arranger->plan->nr_groups; i++) {
		for (; groups[i].pass < nr_passes; groups[i].pass++) {
			struct event_list present = { 0 };

			for (int j = 0; j < i; j++) {
				if (groups[j].pass == groups[i].pass)
					extend_list(&present, groups[j].events,
						    groups[j].nr_events);
			}
			if (fits_beside(arranger, present.events, present.count, groups[i].events,
					groups[i].nr_events))
				break;
		}
		nr_passes += groups[i].pass == nr_passes;
	}
	return nr_passes;
}

static void assign_members(struct meter_plan *plan)
{
	for (struct meter_group *group = plan->groups; group < plan->groups + plan->nr_groups;
	     group++) {
		for (const struct meter_group *before = plan->groups; before < group; before++)
			group->first_member += before->pass == group->pass ? before->nr_events : 0;
		for (int i = 0; i < group->nr_events; i++) {
			if (home_of(plan, group->events[i]) != group)
				continue;
			plan->events[group->events[i]].pass = group->pass;
			plan->events[group->events[i]].member = group->first_member + i;
		}
	}
	for (struct meter_event *event = plan->events; event < plan->events + plan->nr_events;
	     event++) {
		for (const struct meter_event *before = plan->events; before < event; before++)
			event->member += event->component != CPU_COMPONENT &&
					 before->component == event->component;
	}
}

int papi_groups_arrange(struct meter_plan *plan, enum turns turns)
{
	struct meter_plan other = *plan; /* has the groups that are freed at the end */
	struct arranger arranger = { plan, turns, PAPI_OK };

	plan->groups = NULL;
	plan->nr_groups = 0;
	if (turns != TURNS_NONE)
		place_groups(&arranger, &other);
	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].component == CPU_COMPONENT && !home_of(plan, i))
			place(&arranger, &i, 1, NULL);
	}
	plan->nr_passes = turns == TURNS_IN_PASSES ? assign_passes(&arranger) : 1;
	if (arranger.err) {
		struct meter_plan failed = *plan;

		*plan = other;
		other = failed;
	} else {
		assign_members(plan);
	}
	papi_groups_truncate(&other, 0);
	free(other.groups);
	return arranger.err;
}

int papi_groups_count_members(const struct meter_plan *plan, int component, int pass)
{
	int count = 0;

	for (int i = 0; component == CPU_COMPONENT && i < plan->nr_groups; i++)
		count += plan->groups[i].pass == pass ? plan->groups[i].nr_events : 0;
	for (int i = 0; component != CPU_COMPONENT && i < plan->nr_events; i++)
		count += plan->events[i].component == component && plan->events[i].pass == pass;
	return count;
}

static int add_group(const struct meter_plan *plan, const struct meter_group *group, int set,
		     const char **what)
{
	int err = add_as_group(plan, group->events, group->nr_events, set);

	*what = group->spelling ?: plan->events[group->events[0]].key;
	if (!err || group->spelling || group->nr_events == 1 || papi_is_transient(err))
		return err;
	/*
	 * A metric's group has fitted on the planner's CPU, but this target's may be busier. Adding
	 * the events one by one also finds the event to blame.
	 */
	err = PAPI_OK;
	for (int i = 0; i < group->nr_events && !err; i++) {
		*what = plan->events[group->events[i]].key;
		err = add_as_group(plan, &group->events[i], 1, set);
	}
	return err;
}

int papi_groups_fill_set(const struct meter_plan *plan, int component, int pass, int set,
			 const char **what)
{
	int err = PAPI_OK;

	for (int i = 0; component == CPU_COMPONENT && i < plan->nr_groups && !err; i++) {
		if (plan->groups[i].pass == pass)
			err = add_group(plan, &plan->groups[i], set, what);
	}
	for (int i = 0; component != CPU_COMPONENT && i < plan->nr_events && !err; i++) {
		if (plan->events[i].component != component || plan->events[i].pass != pass)
			continue;
		*what = plan->events[i].key;
		err = PAPI_add_named_event(set, plan->events[i].name);
	}
	return err;
}

static bool is_estimate(double coverage)
{
	return coverage > 0 && coverage < 1;
}

/* The factor that makes the copy with the most events agree with its original; 1 if none will do. */
static double factor_of(const struct meter_plan *plan, const struct meter_group *group,
			const long long *values, const double *coverage)
{
	long long most = MIN_COPY_COUNT;
	double factor = 1;

	for (int i = 0, copy = group->first_member; i < group->nr_events; i++, copy++) {
		int original = plan->events[group->events[i]].member;

		if (original == copy || !is_estimate(coverage[copy]) || values[copy] < most ||
		    values[original] < MIN_COPY_COUNT)
			continue;
		most = values[copy];
		factor = (double)values[original] / (double)values[copy];
	}
	return factor;
}

void papi_groups_align(const struct meter_plan *plan, long long *values, const double *coverage)
{
	/* A plan with several passes has no copies, and a reading has only one pass's members. */
	for (int index = 0; plan->nr_passes == 1 && index < plan->nr_groups; index++) {
		const struct meter_group *group = &plan->groups[index];
		double factor = factor_of(plan, group, values, coverage);

		for (int i = 0, at = group->first_member; factor != 1 && i < group->nr_events;
		     i++, at++) {
			if (is_estimate(coverage[at]) && !plan->events[group->events[i]].is_ratio)
				values[at] = (long long)(factor * (double)values[at] + 0.5);
		}
	}
}
