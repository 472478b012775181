/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Real time for regions. Each begin and end reads the cycle counter anyway. If the kernel trusts
 * that counter, regions do not read a second clock. The report then converts cycles to nanoseconds,
 * at the rate that the counter kept against CLOCK_MONOTONIC over the whole run.
 */
#ifndef PAPI_API_HIGH_LEVEL_CLOCK_H
#define PAPI_API_HIGH_LEVEL_CLOCK_H

#include <stdbool.h>

/* Readings of the clocks at one instant. */
struct clock_point {
	long long cycles, nsec;
	long long suspended_nsec; /* time that the machine has spent suspended since boot */
};

/* Does the cycle counter run at a constant rate? Returns 1 or 0, or a transient error. */
int papi_cycles_keep_time(void);
void papi_clock_point(struct clock_point *point);

/*
 * Store in @nsec the mean length of a cycle since @origin. Returns false if the result is
 * unreliable, because the machine was suspended meanwhile.
 */
bool papi_cycle_length(const struct clock_point *origin, double *nsec);

#endif
