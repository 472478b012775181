/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What regions measure. The environment settles it at the first begin, and it
 * never changes. It holds no code or handle, so it outlives a shutdown and a fork.
 *
 * A measurement is a row of columns: the cycle stamp, the nanoseconds unless the
 * stamp stands for them, then the events of each group.
 */
#ifndef PAPI_API_HIGH_LEVEL_PLAN_H
#define PAPI_API_HIGH_LEVEL_PLAN_H

#include <papi.h>
#include <stdbool.h>

#include "clock.h"

#define MAX_GROUPS 16

#define COLUMN_CYCLES 0
#define COLUMN_NSEC 1

/* The columns of a multiplexed event. All three only grow, so that they can be subtracted. */
enum {
	SHARE_COUNTED, /* not scaled */
	SHARE_MISSED_NSEC,
	SHARE_ENABLED_NSEC,
	NR_SHARE_COLUMNS,
};

struct planned_event {
	char *name; /* by which it is added to each thread's set */
	char *key; /* by which the report shows it: its label, or else its name */
	int group, column;
	bool instant;
	bool is_double, is_unsigned;
};

/* The events of one component, which share a set. */
struct group {
	int component;
	const char *component_name;
	int nr_events, column;
	bool multiplexed;
};

struct dropped_event {
	char *name, *reason;
};

struct plan {
	int nr_events, nr_groups, nr_columns, nr_dropped;
	struct planned_event *events;
	struct group groups[MAX_GROUPS];
	struct dropped_event *dropped;
	bool plain; /* one set, whose columns are all integers to be subtracted */
	bool time_from_cycles;
	struct clock_point origin;

	bool verbose, print_report;
	char *directory; /* absolute, since the program may change its own */
	char cpu_model[PAPI_MAX_STR_LEN];
	int max_mhz, min_mhz;
};

/* With the lock held and the library initialised. After a failure there is nothing to free. */
int papi_plan_make(struct plan *plan);

/* An empty set of the calling thread, ready for the group's events. */
int papi_group_create_set(const struct group *group, int *set);

/* A line on standard output, under PAPI_HL_VERBOSE. */
void papi_plan_say(const struct plan *plan, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
