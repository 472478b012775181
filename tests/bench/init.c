// SPDX-License-Identifier: BSD-3-Clause
/* From the start of a program to its first counts. */
#include "bench.h"

void bench_first_start(void)
{
	unsigned long long start = ticks();
	int set = PAPI_NULL;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	CHECK(PAPI_create_eventset(&set));
	CHECK(PAPI_add_event(set, PAPI_TOT_INS));
	CHECK(PAPI_add_event(set, PAPI_TOT_CYC));
	CHECK(PAPI_start(set));
	report(ticks() - start, "init up to the first start");
	CHECK(PAPI_stop(set, values));
	drop_set(set);
	BENCH(10, drop_set(build_set(4)), "build and drop a set of 4");
}

/* A profiler asks about the component, and adds presets from the processor's own table. */
void bench_profiler_start(void)
{
	static const char *const presets[] = { "PAPI_TOT_CYC", "PAPI_BR_INS", "PAPI_FP_OPS" };
	unsigned long long start = ticks();
	int set;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	CHECK(PAPI_get_component_info(0) ? PAPI_OK : PAPI_ENOCMP);
	set = fill_set(new_set(), presets, 3);
	CHECK(PAPI_start(set));
	report(ticks() - start, "a profiler's start");
	CHECK(PAPI_stop(set, values));
}
