/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The plan of a meter, or of regions: the events to count, which of them take their turns on the
 * PMU together, and the metrics to compute from the counts. A finished plan holds no handles, and
 * looks its events up by name, so it stays valid after a shutdown or a fork.
 */
#ifndef PAPI_API_METER_PLAN_H
#define PAPI_API_METER_PLAN_H

#include <papi_ext.h>

#include "base/error.h"

struct meter_event {
	char *name; /* by which sets add the event */
	char *key; /* its name in results and formulas: its label, or else @name */
	char *unit;
	int code; /* valid only while the plan is made */
	int component, scope;
	int pass, member; /* @member is the position in each set of the component */
	bool is_double, is_level;
	bool is_ratio; /* a formula whose value does not grow with the counts */
	bool is_total; /* a running total, which a start does not reset */
};

/* Events of the cpu component that take their turns together; see groups.c. */
struct meter_group {
	int *events; /* positions in the plan */
	int nr_events;
	int pass, first_member;
	char *spelling; /* as the user wrote the group in braces; NULL for any other group */
	bool has_leftovers; /* it has events of metrics that are too large for one group */
};

struct meter_metric {
	PAPIX_metric_t metric; /* with this machine's formula and sample */
	const char *reason; /* why the metric is left out; if NULL, it has a @formula */
	PAPIX_formula_t *formula; /* bound to the positions of the plan's events */
	char *texts; /* the block that holds all these strings */
};

/* The value of @metric before its inputs have been added in. */
static inline PAPIX_value_t papi_empty_metric_value(const struct meter_metric *metric,
						    double seconds)
{
	return (PAPIX_value_t){
		.name = metric->metric.name,
		.unit = metric->metric.unit,
		.metric = &metric->metric,
		.reason = metric->reason,
		.coverage = !metric->reason,
		.seconds = seconds,
		.flags = metric->reason ? PAPIX_VALUE_LEFT_OUT : 0,
		.scope = PAPIX_SCOPE_THREAD,
		.worst_part = -1,
	};
}

/* A zeroed plan is empty. */
struct meter_plan {
	struct meter_event *events;
	struct meter_group *groups;
	struct meter_metric *metrics;
	int nr_events, nr_groups, nr_metrics;
	bool (*is_usable_label)(const char *label); /* NULL if any label may become a key */
	bool is_background; /* PAPIX_METER_BACKGROUND */
	int nr_passes; /* 0 until the groups have been arranged */
};

/* background.c. Fails with PAPI_ENOSUPP if the event's counters could not give way to others. */
must_check int papi_meter_check_background(const struct meter_event *event);

/* Returns the event's position, which it may have had before, or an error code. */
must_check int papi_meter_plan_add_event(struct meter_plan *plan, const char *name, int code);

/*
 * Is called when the events of one metric have been added, of which those from @first_new on are
 * new. An error that is not transient makes the plan leave the metric out, for that reason.
 */
typedef int metric_check_fn(void *context, const struct meter_metric *metric, int first_new);

/*
 * Add the metric or the group of metrics @name; see PAPIX_meter_add_metric(). @check may be NULL.
 * The caller holds the library lock.
 */
must_check int papi_meter_plan_add_metrics(struct meter_plan *plan, const char *name,
					   metric_check_fn *check, void *context);
must_check int papi_meter_plan_add_implied_metrics(struct meter_plan *plan);

/* Remove all that was added since @earlier was copied from the plan, which is not arranged yet. */
void papi_meter_plan_roll_back(struct meter_plan *plan, const struct meter_plan *earlier);
void papi_meter_plan_free(struct meter_plan *plan);

#endif
