// SPDX-License-Identifier: BSD-3-Clause
/* The part of loops.h that needs PAPI. A workload can have the loops without it. */
#include "check.h"
#include "loops.h"

#ifdef __x86_64__

#define MAX_EVENTS 16
#define RUNS 3

size_t cache_size(int level)
{
	const PAPI_mh_cache_info_t *cache =
		PAPI_get_hardware_info()->mem_hierarchy.level[level - 1].cache;

	while (cache->type && !(cache->type & PAPI_MH_TYPE_DATA))
		cache++;
	require(cache->size > 0);
	return cache->size;
}

int init_on_cpu_0(void **state)
{
	run_on_cpu(0);
	return init_papi(state);
}

/* The least of several runs, because a read that a context switch interrupts is made again. */
static void count_run(int set, loop_fn *loop, unsigned long turns, void *data, long long *least)
{
	long long counts[MAX_EVENTS];

	for (int run = 0; run < RUNS; run++) {
		int started = PAPI_start(set), stopped;

		loop(turns, data);
		stopped = PAPI_stop(set, counts);
		assert_ok(started);
		assert_ok(stopped);
		for (int i = 0; i < PAPI_num_events(set); i++)
			least[i] = run && least[i] < counts[i] ? least[i] : counts[i];
	}
}

void count_loop(int set, loop_fn *loop, unsigned long turns, void *data, long long *counts)
{
	long long shorter[MAX_EVENTS] = { 0 };

	count_run(set, loop, turns + 1, data, counts);
	count_run(set, loop, 1, data, shorter);
	for (int i = 0; i < PAPI_num_events(set); i++)
		counts[i] -= shorter[i];
}

#endif
