/* SPDX-License-Identifier: BSD-3-Clause */
/* Which of a plan's events take their turns on the PMU together. */
#ifndef PAPI_TOOL_STAT_GROUPS_H
#define PAPI_TOOL_STAT_GROUPS_H

#include "plan.h"

/* Begin a group that a metric needs, or with @spelling, one that the user has written in braces. */
void begin_stat_group(struct stat_plan *plan, const char *spelling);
/* Put the plan's event number @event in the latest group, if it can be multiplexed at all. */
void join_stat_group(struct stat_plan *plan, int event);

/* Call once the plan has all its events: choose the groups, and give each event its @member. */
void arrange_stat_groups(struct stat_plan *plan);

/*
 * Add the plan's events to the CPU component's @set. On failure, *@what names the event or group.
 */
int add_stat_groups(const struct stat_plan *plan, int set, const char **what);

/* Adjust the estimates in a reading of such a set, so that the ratios within each group hold. */
void align_stat_groups(const struct stat_plan *plan, long long *values, const double *coverage);

void free_stat_groups(struct stat_plan *plan);

#endif
