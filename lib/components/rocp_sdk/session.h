/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Counting sessions. The SDK counts one configuration on a GPU at a time, from zero at its start.
 * The first set that starts on a GPU chooses that configuration. Further sets can join if it has
 * their counters, since a change of configuration would lose what the GPU does meanwhile.
 *
 * The SDK's calls must not overlap, so the caller holds one mutex over all these functions but
 * papi_rocp_check_fit().
 */
#ifndef PAPI_ROCP_SESSION_H
#define PAPI_ROCP_SESSION_H

#include "catalog.h"

/* The events of a set, on any devices. The functions below take those of @device, at least one. */
struct rocp_events {
	int count;
	const struct rocp_event *each[MAX_COUNTERS];
};

/* Fail with PAPI_ECNFLCT unless the GPU can count all its @events at once. */
int papi_rocp_check_fit(int device, const struct rocp_events *events);

int papi_rocp_join(int device, const struct rocp_events *events);
void papi_rocp_leave(int device);

/* Count from zero again. Only for a set with a quotient, which has its session to itself. */
int papi_rocp_restart(int device);

/* Read the GPU's counters. papi_rocp_value() then gives an event's value in that sample. */
int papi_rocp_sample(int device);
int papi_rocp_value(const struct rocp_event *event, double *value);

/* Free the sessions' memory. All sets have left, or this is a forked child. */
void papi_rocp_sessions_shutdown(void);

#endif
