/* SPDX-License-Identifier: BSD-3-Clause */
/* Comparing the times of records, which are on CLOCK_MONOTONIC, with those of files. */
#ifndef PAPI_RECORD_WALL_CLOCK_H
#define PAPI_RECORD_WALL_CLOCK_H

#include "tool.h"

/* Wraps around for a file's time that is centuries away. */
static inline long long nanoseconds_of(struct timespec time)
{
	return (long long)((unsigned long long)time.tv_sec * 1000000000 + time.tv_nsec);
}

/* Returns the nanoseconds since 1970 at the moment when CLOCK_MONOTONIC showed @time. */
static inline long long wall_time_at(long long time)
{
	struct timespec monotonic, wall;

	clock_gettime(CLOCK_MONOTONIC, &monotonic);
	clock_gettime(CLOCK_REALTIME, &wall);
	return time + nanoseconds_of(wall) - nanoseconds_of(monotonic);
}

#endif
