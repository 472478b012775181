/* SPDX-License-Identifier: BSD-3-Clause */
/* The event sets with which one thread measures regions: one for each planned set. */
#ifndef PAPI_API_HIGH_LEVEL_THREAD_SETS_H
#define PAPI_API_HIGH_LEVEL_THREAD_SETS_H

#include "plan.h"
#include "row.h"

struct thread_sets {
	const struct plan *plan;
	unsigned int generation; /* the generation in which the handles in @handles are valid */
	unsigned int running; /* a bit for each set that is running */
	unsigned int
		is_one_by_one; /* a bit for each set that was built without the plan's groups */
	int handles[MAX_PLANNED_SETS];
	/* For each multiplexed set: the time of its last reset; see multiplexing_nsec(). */
	long long last_nsec[MAX_PLANNED_SETS];
	/* A row whose columns of multiplexed events have their running totals. */
	long long *mpx_totals;
	/* If not NULL, indexed like the planned events: why the set runs without that event, or NULL. */
	char **left_out;
};

void papi_thread_sets_init(struct thread_sets *sets, const struct plan *plan);

/*
 * Destroy the sets, and return @sets to its initial state. Handles of an earlier generation are
 * stale, and are only forgotten.
 */
void papi_thread_sets_close(struct thread_sets *sets);

/*
 * @index is a position in plan->sets. The first start builds the event set. If just some of its
 * events cannot be counted, the set runs without those.
 */
int papi_thread_sets_start(struct thread_sets *sets, int index);
void papi_thread_sets_stop(struct thread_sets *sets, int index);

/*
 * Read a running set into its columns of @row. An event that has no value, while the others do,
 * reads as NO_NUMBER; the thread's last error then has the cause.
 */
int papi_thread_sets_read(struct thread_sets *sets, int index, long long *row);

#endif
