/* SPDX-License-Identifier: BSD-3-Clause */
/* Which of a plan's events take their turns on the PMU together, and building sets accordingly. */
#ifndef PAPI_API_METER_GROUPS_H
#define PAPI_API_METER_GROUPS_H

#include "plan.h"

/* What becomes of the events of the cpu component if they do not all fit on the PMU. */
enum turns {
	TURNS_NONE, /* they are known to fit, and the set is not multiplexed */
	TURNS_MULTIPLEXED,
	/* As that, and an event may be counted in several groups; see papi_groups_align(). */
	TURNS_WITH_COPIES,
	TURNS_IN_PASSES, /* they are divided into passes that each fit */
};

/* Ask for a group that a metric needs, or with @spelling, one that the user has put in braces. */
must_check int papi_groups_begin(struct meter_plan *plan, const char *spelling);
/* Put the plan's event number @event in the latest group, if it can be multiplexed at all. */
must_check int papi_groups_join(struct meter_plan *plan, int event);
/* Fails, with the reason, if the events of the latest group cannot be counted together. */
must_check int papi_groups_try_latest(const struct meter_plan *plan);
void papi_groups_truncate(struct meter_plan *plan, int nr_groups);

/*
 * Call when the plan has all its events. Replaces the groups that were asked for by those that sets
 * will have, and gives each event its @pass and @member. Fails only transiently, and then leaves
 * the plan as it was.
 */
must_check int papi_groups_arrange(struct meter_plan *plan, enum turns turns);

/* The number of members that papi_groups_fill_set() gives a set. */
int papi_groups_count_members(const struct meter_plan *plan, int component, int pass);

/* Add the events of @component in @pass to the empty @set. On failure, *@what names the culprit. */
must_check int papi_groups_fill_set(const struct meter_plan *plan, int component, int pass, int set,
				    const char **what);

/* Adjust the estimates in a reading of a cpu set, so that the ratios within each group hold. */
void papi_groups_align(const struct meter_plan *plan, long long *values, const double *coverage);

#endif
