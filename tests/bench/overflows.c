// SPDX-License-Identifier: BSD-3-Clause
/* What an overflow adds to the time of a loop. */
#include "bench.h"

#define PERIOD 100000
#define NR_OVERFLOWS 50

static volatile int nr_overflows;

static void count_overflow(int set, void *address, long long vector, void *context)
{
	(void)set, (void)address, (void)vector, (void)context;
	nr_overflows++;
}

static unsigned long long time_a_loop(int set)
{
	unsigned long long cost;

	CHECK(PAPI_start(set));
	cost = ticks();
	for (long i = (long)NR_OVERFLOWS * PERIOD / 2; i; i--)
		__asm__ volatile("");
	cost = ticks() - cost;
	CHECK(PAPI_stop(set, values));
	return cost;
}

void bench_overflows(void)
{
	int set = build_set(1), code;
	unsigned long long alone = time_a_loop(set), cost;

	CHECK(PAPI_event_name_to_code(events[0], &code));
	CHECK(PAPI_overflow(set, code, PERIOD, 0, count_overflow));
	cost = time_a_loop(set) - alone;
	if (nr_overflows)
		report((double)cost / nr_overflows, "an overflow signal");
	CHECK(PAPI_overflow(set, code, 0, 0, count_overflow));
#ifdef KPAPI
	PAPIX_sampling_t sampling = { .period = PERIOD, .wakeup = 2 * NR_OVERFLOWS };
	static PAPIX_sample_t samples[2 * NR_OVERFLOWS];
	int taken;

	CHECK(PAPIX_sample(set, code, &sampling, sizeof(sampling)));
	cost = time_a_loop(set) - alone - ticks();
	CHECK(taken = PAPIX_read_samples(set, samples, sizeof(*samples), 2 * NR_OVERFLOWS));
	if (taken)
		report((double)(cost + ticks()) / taken, "a ring sample, and reading it");
#endif
	drop_set(set);
}
