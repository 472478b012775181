/* SPDX-License-Identifier: BSD-3-Clause */
/* The plan of papi stat: the events to count, and the metrics to compute from their counts. */
#ifndef PAPI_TOOL_STAT_PLAN_H
#define PAPI_TOOL_STAT_PLAN_H

#include "metrics/metric.h"

struct planned_event {
	char *name, *unit;
	int code, component;
	int scope; /* PAPIX_SCOPE_* */
	int member; /* the position in each set of the component */
	bool is_double, is_level;
	bool is_ratio; /* a formula whose value does not grow with the counts */
	bool is_total; /* a running total, which the library does not reset at a start */
};

/* Events that take their turns together; see groups.c. */
struct planned_group {
	int *events; /* positions in the plan */
	int nr_events;
	int first_member; /* the position of the first event in each set */
	char *spelling; /* as the user wrote the group in braces; NULL for any other group */
};

struct stat_plan {
	struct planned_event *events;
	int nr_events;
	/*
	 * Once they are arranged, the groups have all members of the CPU component's sets, in
	 * order.
	 */
	struct planned_group *groups;
	int nr_groups, nr_cpu_members;
	const struct metric **metrics;
	int nr_metrics;
	json_t *notes; /* an array of messages for the user, such as what was left out */
};

/*
 * Add the events or metrics of a comma-separated @list. Both exit on a name that is unknown, and
 * plan_stat_metrics() also if no metric of that name or group can be measured here.
 */
void plan_stat_events(struct stat_plan *plan, char *list);
void plan_stat_metrics(struct stat_plan *plan, char *list);

/* Add those of the default events that this user can count. */
void plan_stat_defaults(struct stat_plan *plan);

/* Add every metric whose events are all in the plan already. */
void plan_implied_metrics(struct stat_plan *plan);

/* Whether any event is counted per thread, as the CPU component's events are. */
bool plan_counts_threads(const struct stat_plan *plan);

/* Add @note to the messages for the user, and free @note. */
void add_stat_note(struct stat_plan *plan, char *note);

void free_stat_plan(struct stat_plan *plan);

#endif
