/* SPDX-License-Identifier: BSD-3-Clause */
/* A meter is the event sets with which one thread measures regions: one for each planned set. */
#ifndef PAPI_API_HIGH_LEVEL_METER_H
#define PAPI_API_HIGH_LEVEL_METER_H

#include "plan.h"

struct meter {
	const struct plan *plan;
	unsigned int generation; /* the generation in which the handles in @sets are valid */
	unsigned int running; /* a bit for each set that is running */
	int sets[MAX_PLANNED_SETS];
	/* The thread's CPU time at the last reset of the multiplexed set. */
	long long last_cpu_nsec;
	/* The running totals of the multiplexed set, in the layout of its columns. */
	long long *mpx_totals;
};

void papi_meter_init(struct meter *meter, const struct plan *plan);

/*
 * Destroy the sets, and return the meter to its initial state. Handles of an earlier generation are
 * stale, and are only forgotten.
 */
void papi_meter_close(struct meter *meter);

/* @index is a position in plan->sets. The first start builds the event set. */
int papi_meter_start(struct meter *meter, int index);
void papi_meter_stop(struct meter *meter, int index);

/* Read a running set into its columns of @row. */
int papi_meter_read(struct meter *meter, int index, long long *row);

/* Turn the readings in @row into the values since @begin. */
void papi_row_subtract(const struct plan *plan, long long *row, const long long *begin);

#endif
