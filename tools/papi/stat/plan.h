/* SPDX-License-Identifier: BSD-3-Clause */
/* What papi stat counts: the library's meter, filled from the lists of -e and -m. */
#ifndef PAPI_TOOL_STAT_PLAN_H
#define PAPI_TOOL_STAT_PLAN_H

#include "metrics/metric.h"

struct stat_plan {
	PAPIX_meter_t *meter;
	/* The rest is set by finish_stat_plan(). */
	int nr_events; /* those that results show; they are the meter's first values */
	int clock, faults; /* the values of the reference events of uncounted.h, or -1 */
	int nr_passes;
	json_t *metrics; /* an array with the row of each metric that is not left out */
	json_t *notes; /* an array of messages for the user, such as what was left out */
};

/* @flags are those of PAPIX_meter_create(). */
void begin_stat_plan(struct stat_plan *plan, unsigned int flags);

/*
 * Add the events or metrics of a comma-separated @list. Both exit on a name that is unknown, and
 * plan_stat_metrics() also if no metric of that name or group can be measured here.
 */
void plan_stat_events(struct stat_plan *plan, char *list);
void plan_stat_metrics(struct stat_plan *plan, char *list);

/*
 * Add the default events if there are none, and the metrics that follow from the events if there
 * are no metrics.
 */
void finish_stat_plan(struct stat_plan *plan, bool needs_reference_events);

/* The meter's value number @index, summed over all its parts. */
PAPIX_value_t stat_value(const struct stat_plan *plan, int index);

/* Whether any event is counted per thread, as the CPU component's events are. */
bool plan_counts_threads(const struct stat_plan *plan);

/* Add @note to the messages for the user, and free @note. */
void add_stat_note(struct stat_plan *plan, char *note);

void free_stat_plan(struct stat_plan *plan);

#endif
