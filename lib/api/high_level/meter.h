/* SPDX-License-Identifier: BSD-3-Clause */
/* A meter is the event sets with which one thread measures regions: one for each planned set. */
#ifndef PAPI_API_HIGH_LEVEL_METER_H
#define PAPI_API_HIGH_LEVEL_METER_H

#include "plan.h"
#include "row.h"

struct meter {
	const struct plan *plan;
	unsigned int generation; /* the generation in which the handles in @sets are valid */
	unsigned int running; /* a bit for each set that is running */
	int sets[MAX_PLANNED_SETS];
	/* The thread's CPU time at the last reset of the multiplexed set. */
	long long last_cpu_nsec;
	/* The running totals of the multiplexed set, in the layout of its columns. */
	long long *mpx_totals;
	/* If not NULL, indexed like the planned events: why the set runs without that event, or NULL. */
	char **left_out;
};

void papi_meter_init(struct meter *meter, const struct plan *plan);

/*
 * Destroy the sets, and return the meter to its initial state. Handles of an earlier generation are
 * stale, and are only forgotten.
 */
void papi_meter_close(struct meter *meter);

/*
 * @index is a position in plan->sets. The first start builds the event set. If just some of its
 * events cannot be counted, the set runs without those.
 */
int papi_meter_start(struct meter *meter, int index);
void papi_meter_stop(struct meter *meter, int index);

/*
 * Read a running set into its columns of @row. An event that has no value, while the others do,
 * reads as NO_NUMBER; the thread's last error then has the cause.
 */
int papi_meter_read(struct meter *meter, int index, long long *row);

#endif
