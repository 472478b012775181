/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Real time for regions. Every boundary takes a cycle stamp anyway. Where the
 * kernel trusts that counter, nanoseconds are worked out from it for the report,
 * at the rate that it kept against CLOCK_MONOTONIC over the whole run.
 */
#ifndef PAPI_API_HIGH_LEVEL_CLOCK_H
#define PAPI_API_HIGH_LEVEL_CLOCK_H

#include <stdbool.h>

struct clock_point {
	long long cycles, nsec;
	long long suspended_nsec; /* since the boot */
};

/* Does the cycle counter run at a constant rate? Returns 1 or 0, or a transient error. */
int papi_cycles_keep_time(void);
void papi_clock_point(struct clock_point *point);

/* Nanoseconds for each cycle since @origin. False if the counter has not kept time after all. */
bool papi_cycle_length(const struct clock_point *origin, double *nsec);

#endif
