// SPDX-License-Identifier: BSD-3-Clause
/* Starts and stops, and what a running set adds to a context switch. */
#include <sched.h>
#include <unistd.h>

#include "bench.h"

/* Far longer than a set stays parked. */
#define PAUSE_USEC 200000

static inline int start_and_stop(int set)
{
	return PAPI_start(set) ?: PAPI_stop(set, values);
}

static void bench_own_count(void)
{
	int set = build_set(1);

	for (int i = 0; i < 3; i++)
		CHECK((PAPI_start(set), PAPI_stop(set, values)));
	report(values[0], "empty measurement's own count");
	drop_set(set);
}

void bench_starts(void)
{
	int set, other;

	bench_own_count();
	for (int count = 2; count <= 4; count += 2) {
		set = build_set(count);
		BENCH(100, (PAPI_start(set), PAPI_stop(set, values)), "start + stop of %d", count);
		drop_set(set);
	}

	set = build_set(4);
	BENCH_AFTER(usleep(PAUSE_USEC), 1, start_and_stop(set), "start + stop of 4, after a pause");
	other = fill_set(new_set(), events + 4, 4);
	BENCH(20, start_and_stop(set) ?: start_and_stop(other), "two sets of 4 in turn");
	drop_set(set);
	drop_set(other);

	set = build_multiplexed_set();
	/* Upstream's stop fails if an event has not had its turn, but does its work. */
	BENCH(10, (PAPI_start(set) ?: (PAPI_stop(set, values), 0)),
	      "start + stop of 12 multiplexed");
	drop_set(set);
}

/* To another process, which counts nothing, and back. */
void bench_context_switch(void)
{
	cpu_set_t here;
	pid_t child;
	int set;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	CHECK(sched_setaffinity(0, sizeof(here), &here));
	child = start_child();
	while (!child)
		sched_yield();

	set = build_set(4);
	CHECK(PAPI_start(set));
	/* Until the scheduler gives the two their turns evenly. */
	for (int i = 0; i < 500; i++)
		sched_yield();
	BENCH(200, sched_yield(), "context switch with 4");
	CHECK(PAPI_stop(set, values));
	end_child(child);
}
