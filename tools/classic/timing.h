/* SPDX-License-Identifier: BSD-3-Clause */
/* Timing calls of the library, and statistics of the times, for the cost utilities. */
#ifndef PAPI_TOOLS_CLASSIC_TIMING_H
#define PAPI_TOOLS_CLASSIC_TIMING_H

#include "tool.h"

enum operation {
	OP_NOTHING,
	OP_START_STOP,
	OP_READ,
	OP_READ_TS,
	OP_ACCUM,
	OP_RESET,
	NR_OPERATIONS
};

/* The results of repeating one measurement. */
struct samples {
	long long *values;
	int count;
};

struct summary {
	long long min, max;
	double mean, deviation;
};

/*
 * Repeat @operation on @set, and store the duration of each call in @samples, in the cycles of
 * PAPI_get_real_cyc(). @set must be stopped, and is left stopped.
 */
void time_operation(enum operation operation, int set, struct samples *samples);
struct summary summarize(const struct samples *samples);

#endif
