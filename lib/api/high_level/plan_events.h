/* SPDX-License-Identifier: BSD-3-Clause */
/* The events and metrics of the plan of regions. */
#ifndef PAPI_API_HIGH_LEVEL_PLAN_EVENTS_H
#define PAPI_API_HIGH_LEVEL_PLAN_EVENTS_H

#include "plan.h"

enum multiplexing {
	MULTIPLEX_NEVER,
	MULTIPLEX_IF_NEEDED,
	MULTIPLEX_ALWAYS,
};

/*
 * Fill in the events, sets, metrics and dropped events of @plan, from the lists in PAPI_EVENTS and
 * PAPI_METRICS. Fails only transiently. In either case papi_plan_free_events() undoes it.
 */
must_check int papi_plan_choose_events(struct plan *plan, const char *events, const char *metrics,
				       enum multiplexing multiplexing);
void papi_plan_free_events(struct plan *plan);

/* Create an empty event set with the component and the multiplexing of @planned. */
int papi_plan_create_set(const struct planned_set *planned, int *set);

#endif
