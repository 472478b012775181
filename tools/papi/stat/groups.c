// SPDX-License-Identifier: BSD-3-Clause
/*
 * The ratio of two multiplexed events is right only if both were counted at the same times. So the
 * events of a metric form a group, as do those that the user puts in braces.
 *
 * An event can be in several groups, as instructions often are, but a result has one count for it.
 * That count comes from the event's first group, and later groups count a copy. A later group's
 * estimates are then scaled so that the copy agrees with the reported count, which leaves their
 * ratios to it as they were measured. If all events fit on the PMU at once, no copies are made.
 */
#include <math.h>

#include "events.h"
#include "groups.h"
#include "text.h"

#define NO_POSITION (-1)
/* A copy with fewer events than this is too noisy to scale others by. */
#define MIN_COPY_COUNT 1000

static struct planned_group *append_group(struct stat_plan *plan, struct planned_group group)
{
	plan->groups = reallocate(plan->groups, plan->nr_groups + 1, sizeof(group));
	plan->groups[plan->nr_groups] = group;
	return &plan->groups[plan->nr_groups++];
}

static void append_event(struct planned_group *group, int event)
{
	group->events = reallocate(group->events, group->nr_events + 1, sizeof(event));
	group->events[group->nr_events++] = event;
}

static bool has_event(const struct planned_group *group, int event)
{
	for (int i = 0; i < group->nr_events; i++) {
		if (group->events[i] == event)
			return true;
	}
	return false;
}

void begin_stat_group(struct stat_plan *plan, const char *spelling)
{
	append_group(plan, (struct planned_group){
				   .spelling = spelling ? format_text("%s", spelling) : NULL });
}

/* The kernel's clocks count all the time, and so need no group. */
void join_stat_group(struct stat_plan *plan, int event)
{
	struct planned_group *group = &plan->groups[plan->nr_groups - 1];

	if (plan->events[event].component == CPU_COMPONENT &&
	    strcmp(plan->events[event].unit, "ns") != 0 && !has_event(group, event))
		append_event(group, event);
}

static int add_group(const struct stat_plan *plan, const struct planned_group *group, int set)
{
	int codes[group->nr_events];

	for (int i = 0; i < group->nr_events; i++)
		codes[i] = plan->events[group->events[i]].code;
	return PAPIX_add_group(set, codes, group->nr_events);
}

static bool fits(const struct stat_plan *plan, const struct planned_group *group)
{
	int set = PAPI_NULL, err;

	check(PAPI_create_eventset(&set), "cannot create an event set");
	err = PAPI_assign_eventset_component(set, CPU_COMPONENT) ?: PAPI_set_multiplex(set);
	err = err ?: add_group(plan, group, set);
	destroy_set(set);
	return !err;
}

static bool everything_fits(const struct stat_plan *plan)
{
	struct planned_group all = { 0 };
	bool result;

	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].component == CPU_COMPONENT)
			append_event(&all, i);
	}
	result = !all.nr_events || fits(plan, &all);
	free(all.events);
	return result;
}

static int count_placed(const struct stat_plan *plan, const struct planned_group *group)
{
	int count = 0;

	for (int i = 0; i < group->nr_events; i++)
		count += plan->events[group->events[i]].member != NO_POSITION;
	return count;
}

/* Make the events of @wanted the next members of the set. */
static void place(struct stat_plan *plan, const struct planned_group *wanted, bool with_copies)
{
	struct planned_group *group =
		append_group(plan, (struct planned_group){ .first_member = plan->nr_cpu_members });

	group->spelling = wanted->spelling ? format_text("%s", wanted->spelling) : NULL;
	for (int i = 0; i < wanted->nr_events; i++) {
		struct planned_event *event = &plan->events[wanted->events[i]];

		if (event->member != NO_POSITION && !with_copies)
			continue;
		if (event->member == NO_POSITION)
			event->member = plan->nr_cpu_members;
		append_event(group, wanted->events[i]);
		plan->nr_cpu_members++;
	}
}

/*
 * The next group to place, or NULL; a group is emptied when it has been dealt with. One that shares
 * an event with the placed groups comes first, because a group can be aligned with only one other.
 */
static struct planned_group *choose_next(const struct stat_plan *plan, struct planned_group *wanted,
					 int nr_wanted)
{
	struct planned_group *first = NULL;

	for (int i = 0; i < nr_wanted; i++) {
		if (wanted[i].nr_events < 2)
			continue;
		if (count_placed(plan, &wanted[i]))
			return &wanted[i];
		first = first ?: &wanted[i];
	}
	return first;
}

static void place_groups(struct stat_plan *plan, struct planned_group *wanted, int nr_wanted)
{
	bool takes_turns = choose_next(plan, wanted, nr_wanted) && !everything_fits(plan);

	for (struct planned_group *group; (group = choose_next(plan, wanted, nr_wanted));) {
		/* If the user's group does not fit, building the real set reports that. */
		if (count_placed(plan, group) < group->nr_events &&
		    (!takes_turns || group->spelling || fits(plan, group)))
			place(plan, group, takes_turns);
		group->nr_events = 0;
	}
}

void free_stat_groups(struct stat_plan *plan)
{
	for (int i = 0; i < plan->nr_groups; i++) {
		free(plan->groups[i].events);
		free(plan->groups[i].spelling);
	}
	free(plan->groups);
}

void arrange_stat_groups(struct stat_plan *plan)
{
	struct stat_plan wanted = { .groups = plan->groups, .nr_groups = plan->nr_groups };

	plan->groups = NULL;
	plan->nr_groups = 0;
	for (int i = 0; i < plan->nr_events; i++)
		plan->events[i].member = NO_POSITION;
	place_groups(plan, wanted.groups, wanted.nr_groups);
	free_stat_groups(&wanted);

	for (int i = 0; i < plan->nr_events; i++) {
		struct planned_event *event = &plan->events[i];

		if (event->component == CPU_COMPONENT) {
			if (event->member == NO_POSITION)
				place(plan, &(struct planned_group){ &i, .nr_events = 1 }, false);
			continue;
		}
		event->member = 0;
		for (int before = 0; before < i; before++)
			event->member += plan->events[before].component == event->component;
	}
}

/* Also names the event to blame if a group has been refused. */
static int add_one_by_one(const struct stat_plan *plan, const struct planned_group *group, int set,
			  const char **what)
{
	int err = PAPI_OK;

	for (int i = 0; i < group->nr_events && !err; i++) {
		*what = plan->events[group->events[i]].name;
		err = PAPIX_add_group(set, &plan->events[group->events[i]].code, 1);
	}
	return err;
}

int add_stat_groups(const struct stat_plan *plan, int set, const char **what)
{
	int err = PAPI_OK;

	for (int i = 0; i < plan->nr_groups && !err; i++) {
		const struct planned_group *group = &plan->groups[i];

		*what = group->spelling ?: plan->events[group->events[0]].name;
		err = add_group(plan, group, set);
		/*
		 * A metric's group has fitted on papi's own CPU, but this target's may be busier.
		 */
		if (err && !group->spelling && group->nr_events > 1)
			err = add_one_by_one(plan, group, set, what);
	}
	return err;
}

static bool is_estimate(double coverage)
{
	return coverage > 0 && coverage < 1;
}

/*
 * The factor that makes the copy with the most events agree with its original; 1 if none will do.
 */
static double factor_of(const struct stat_plan *plan, const struct planned_group *group,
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

void align_stat_groups(const struct stat_plan *plan, long long *values, const double *coverage)
{
	for (const struct planned_group *group = plan->groups;
	     group < plan->groups + plan->nr_groups; group++) {
		double factor = factor_of(plan, group, values, coverage);

		for (int i = 0, at = group->first_member; factor != 1 && i < group->nr_events;
		     i++, at++) {
			if (is_estimate(coverage[at]) && !plan->events[group->events[i]].is_ratio)
				values[at] = llround(factor * (double)values[at]);
		}
	}
}
