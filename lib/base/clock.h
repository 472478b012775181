/* SPDX-License-Identifier: BSD-3-Clause */
/* The kernel's clocks, in nanoseconds. */
#ifndef PAPI_BASE_CLOCK_H
#define PAPI_BASE_CLOCK_H

#include <time.h>

#define NSEC_PER_SEC 1000000000LL

/* Async-signal-safe. */
static inline long long papi_clock_nsec(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif
