/* SPDX-License-Identifier: BSD-3-Clause */
/* Timing the library's calls, and statistics of the results. */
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

struct samples {
	long long *values;
	int count;
};

struct summary {
	long long min, max;
	double mean, deviation;
};

/* Fill @samples with the real cycles that @operation takes on the stopped @set. */
void time_operation(enum operation operation, int set, struct samples *samples);
struct summary summarize(const struct samples *samples);

#endif
