/* SPDX-License-Identifier: BSD-3-Clause */
/* The sum of one event over calls of a region. */
#ifndef PAPI_API_HIGH_LEVEL_EVENT_SUM_H
#define PAPI_API_HIGH_LEVEL_EVENT_SUM_H

#include "cut.h"

struct event_sum {
	long double value; /* each call is scaled by its own coverage */
	unsigned long long count; /* @value with all its digits, if it is an exact integer */
	long long nr_calls; /* those that are in @value */
	long long nr_passed_over; /* the calls in which multiplexing never scheduled the event */
	long long missed_nsec, enabled_nsec; /* of a multiplexed event, over both kinds of call */
	long long passed_over_nsec; /* the part of @enabled_nsec in the second kind */
	const char *reason; /* why the first of the remaining calls has no value, or NULL */
};

/* Add the ended calls of @entry to @sums, which is indexed like the plan's events. */
void papi_event_sums_add(struct event_sum *sums, const struct cut_entry *entry);

#endif
