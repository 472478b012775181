/* SPDX-License-Identifier: BSD-3-Clause */
/* The monitor's times, which are nanoseconds by the monotonic clock. */
#ifndef PAPI_TOOL_MONITOR_NSEC_H
#define PAPI_TOOL_MONITOR_NSEC_H

#include <time.h>

#define NSEC_PER_SEC 1000000000LL

static inline long long nsec_of(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline long long nsec_by(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return nsec_of(now);
}

static inline long long monotonic_nsec(void)
{
	return nsec_by(CLOCK_MONOTONIC);
}

#endif
