// SPDX-License-Identifier: BSD-3-Clause
/* Software events alone. These need no PMU, so any machine can give their cost in real time. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"

/* Short loops, so that on a busy machine the best of them is one that was not preempted. */
#define TURNS 50

static void bench_set(const char *const *names, int count, const char *kind)
{
	int set = fill_set(new_set(), names, count);

	BENCH(TURNS, PAPI_start(set) ?: PAPI_stop(set, values), "%s: start + stop", kind);
	CHECK(PAPI_start(set));
	BENCH(TURNS, PAPI_read(set, values), "%s: read", kind);
	BENCH(TURNS, PAPI_reset(set), "%s: reset", kind);
	BENCH(TURNS, PAPI_accum(set, values), "%s: accum", kind);
	CHECK(PAPI_stop(set, values));
	drop_set(set);
	BENCH(5, drop_set(fill_set(new_set(), names, count)), "%s: build and drop", kind);
}

static int fault(char *page)
{
	*(volatile char *)page = 1;
	return madvise(page, getpagesize(), MADV_DONTNEED);
}

/* The device copies the count to the counter page at each fault, which has a price. */
static void bench_fault(void)
{
	char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	int set = fill_set(new_set(), software_events + 1, 1);

	CHECK(page == MAP_FAILED ? PAPI_ENOMEM : PAPI_start(set));
	BENCH(TURNS, fault(page), "a counted page fault, and undoing it");
	CHECK(PAPI_stop(set, values));
	drop_set(set);
}

void bench_software(void)
{
	bench_set(software_events, 1, "task clock");
	bench_set(software_events, 2, "task clock and faults");
	bench_fault();
	setenv("PAPI_EVENTS", software_events[0], 1);
	BENCH(TURNS, PAPI_hl_region_begin("solver") ?: PAPI_hl_region_end("solver"),
	      "task clock: region begin + end");
}

void bench_software_start(void)
{
	unsigned long long start = ticks();
	int set;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	set = fill_set(new_set(), software_events, 1);
	CHECK(PAPI_start(set));
	report(ticks() - start, "task clock: init up to the first start");
	CHECK(PAPI_stop(set, values));
}
