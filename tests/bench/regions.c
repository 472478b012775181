// SPDX-License-Identifier: BSD-3-Clause
/* Regions. The loops are long, so that each pays for fresh pages. The report is not measured. */
#include <stdlib.h>

#include "bench.h"

static inline int region(const char *name)
{
	return PAPI_hl_region_begin(name) ?: PAPI_hl_region_end(name);
}

void bench_regions(void)
{
	char name[] = "solver";

	setenv("PAPI_EVENTS", "perf::INSTRUCTIONS,perf::CYCLES", 1);
	BENCH(10000, region("solver"), "region begin + end of 2");
	BENCH(10000, region(name), "the same, name in a buffer");
}

/* The default events begin with the task clock, so most users have it. */
void bench_clocked_regions(void)
{
	setenv("PAPI_EVENTS", "perf::TASK-CLOCK,PAPI_TOT_INS,PAPI_TOT_CYC", 1);
	BENCH(2000, region("solver"), "region with the task clock and 2");
}
