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

static int nothing(void)
{
	return PAPI_OK;
}

static int hardware_info(void)
{
	return PAPI_get_hardware_info() ? PAPI_OK : PAPI_EMISC;
}

static int every_component(void)
{
	for (int i = 0; i < PAPI_num_components(); i++)
		CHECK(PAPI_get_component_info(i) ? PAPI_OK : PAPI_ENOCMP);
	return PAPI_OK;
}

static int every_preset(void)
{
	int code = PAPI_PRESET_MASK;

	for (int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST); !err;
	     err = PAPI_enum_event(&code, PAPI_ENUM_EVENTS))
		PAPI_query_event(code);
	return PAPI_OK;
}

static int count_counters(void)
{
	return PAPI_num_cmp_hwctrs(0);
}

static int first_region(void)
{
	return PAPI_hl_region_begin("solver") ?: PAPI_hl_region_end("solver");
}

static int shut_down(void)
{
	PAPI_shutdown();
	return PAPI_OK;
}

static const struct first_call {
	const char *name;
	int (*call)(void);
} first_calls[] = {
	{ "init alone", nothing },
	{ "init + shutdown", shut_down },
	{ "init + hardware info", hardware_info },
	{ "init + number of counters", count_counters },
	{ "init + every component's info", every_component },
	{ "init + a query of every preset", every_preset },
	{ "init + a region with the default events", first_region },
};

static void bench_first_call(const void *argument)
{
	const struct first_call *first = argument;
	unsigned long long start = ticks();

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	CHECK(first->call());
	report(ticks() - start, "%s", first->name);
}

/* One library does in its init what another leaves to the first call, so the init is included. */
void bench_first_calls(void)
{
	for (size_t i = 0; i < sizeof(first_calls) / sizeof(*first_calls); i++)
		CHECK(in_new_process(bench_first_call, &first_calls[i]) ? PAPI_OK : PAPI_EMISC);
}
