/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The plan of regions: a meter's plan, and the layout of the measurements. It is made from the
 * settings at the first PAPI_hl_region_begin(), is shared by all threads, and never changes. It
 * holds no handles, so it stays valid after a shutdown or a fork.
 *
 * A measurement is an array called a row. Its columns are the cycle stamp; the real time in
 * nanoseconds, unless time_from_cycles is set; and then the events of each planned set.
 */
#ifndef PAPI_API_HIGH_LEVEL_PLAN_H
#define PAPI_API_HIGH_LEVEL_PLAN_H

#include <papi.h>
#include <stdbool.h>

#include "api/meter/plan.h"
#include "base/compiler.h"
#include "clock.h"

#define MAX_PLANNED_SETS 16

#define COLUMN_CYCLES 0
#define COLUMN_NSEC 1

/*
 * A multiplexed event has three columns. Each is a running total, so that a region's values are the
 * differences between its end and its begin.
 */
enum {
	MPX_COUNTED, /* the count, not scaled */
	MPX_MISSED_NSEC, /* CPU time during which the event was off the PMU */
	MPX_ENABLED_NSEC, /* CPU time during which the set was running */
	NR_MPX_COLUMNS,
};

struct planned_event {
	const char *name; /* the name by which each thread adds the event to its set */
	const char *key; /* the name in the report: the event's label, or else @name */
	int set_index, column; /* index in plan->sets, and the event's first column in a row */
	bool instant; /* report the value at the region's end, not the change */
	bool is_double, is_unsigned;
	bool is_for_metrics; /* only a metric has asked for it */
};

/* The events of one component. Each thread builds one event set from this. */
struct planned_set {
	int component;
	const char *component_name;
	int scope; /* PAPIX_SCOPE_* */
	int nr_events, column; /* @column is that of the set's first event */
	bool multiplexed;
};

struct dropped_event {
	char *name, *reason;
	const char *variable; /* the environment variable that has asked for it */
};

struct plan {
	int nr_events, nr_sets, nr_columns, nr_dropped;
	struct meter_plan counted;
	struct planned_event *events; /* indexed like those of @counted */
	struct planned_set sets[MAX_PLANNED_SETS];
	struct dropped_event *dropped;
	int nr_dropped_listed; /* the first so many were asked for, and the rest are defaults */
	/* One set of the CPU, not multiplexed, with only integer deltas: allows the fast path. */
	bool simple;
	bool totals; /* keep sums in place of each call; see totals.h */
	bool time_from_cycles; /* real time is computed from the cycle stamps; see clock.h */
	struct clock_point origin;

	bool verbose, print_report, journal;
	/* The run directory, as an absolute path, because the program may call chdir(). */
	char *directory;
	char version[PAPI_MIN_STR_LEN], program[PAPI_MAX_STR_LEN];
	char command[PAPI_HUGE_STR_LEN]; /* the program as it was called, without its arguments */
	char cpu_model[PAPI_MAX_STR_LEN];
	int nr_cpus; /* that are online */
	int max_mhz, min_mhz;
};

/* Constant once any thread has begun a region. */
extern library_local struct plan papi_plan;

/*
 * The library must be initialised, and the caller holds the library lock. After a failure there is
 * nothing to free.
 */
int papi_plan_make(struct plan *plan);

/* Fail if a plan would leave out something that the program has configured. Needs the same. */
int papi_plan_try_configured(void);

/* Print a line on standard output, if PAPI_HL_VERBOSE is set. */
void papi_plan_say(const struct plan *plan, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
