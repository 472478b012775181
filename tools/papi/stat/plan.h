/* SPDX-License-Identifier: BSD-3-Clause */
/* What papi stat is to count, and to derive from that. */
#ifndef PAPI_TOOL_STAT_PLAN_H
#define PAPI_TOOL_STAT_PLAN_H

#include "metrics/metric.h"

struct planned_event {
	char *name, *unit;
	int code, component;
	int scope; /* PAPIX_SCOPE_* */
	bool is_double, is_level;
	bool is_total; /* a count that the library never resets */
};

struct stat_plan {
	struct planned_event *events;
	int nr_events;
	const struct metric **metrics;
	int nr_metrics;
	json_t *notes; /* sentences on what is left out */
};

/* These take lists with commas, and exit if one of the names yields nothing here. */
void plan_stat_events(struct stat_plan *plan, char *list);
void plan_stat_metrics(struct stat_plan *plan, char *list);

/* The usual events, as far as this user can count them. */
void plan_stat_defaults(struct stat_plan *plan);

/* The metrics that need no more events than the plan has. */
void plan_implied_metrics(struct stat_plan *plan);

/* Whether any event is counted thread by thread, as those of the CPU are. */
bool plan_counts_threads(const struct stat_plan *plan);

/* Tell the user @note, which this frees. */
void add_stat_note(struct stat_plan *plan, char *note);

void free_stat_plan(struct stat_plan *plan);

#endif
