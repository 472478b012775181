// SPDX-License-Identifier: BSD-3-Clause
/* Profiles of a hardware event. tests/lib/api/profile.c has the flags and the arithmetic. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "guest.h"

#define THRESHOLD 500000
#define TURNS 25125000LL

static void assert_hits(long long hits, long long count)
{
	/* The emulated arm64 interrupts only at the next tick, and so merges overflows. */
	assert_between(hits, pmu_is("arm") ? 1 : count / THRESHOLD, count / THRESHOLD);
}

static void every_overflow_lands_in_the_loops_bucket(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	uint32_t buckets[8] = { 0 };
	long long count;

	/* The loop is aligned to 64 bytes, and a bucket is as wide. */
	assert_ok(PAPI_profil(buckets, sizeof(buckets), (vptr_t)((uintptr_t)spin_begin - 3 * 64),
			      131072 / 64, set, PAPI_TOT_INS, THRESHOLD, PAPI_PROFIL_BUCKET_32));
	count = measure(set, TURNS);
	assert_hits(buckets[3], count);
	for (int i = 0; i < NR_OF(buckets); i++)
		assert_true(i == 3 || !buckets[i]);
}

static void two_events_have_a_profile_each(void **state)
{
	int set = set_of("PAPI_TOT_INS", "PAPI_TOT_CYC");
	uint16_t elsewhere[4] = { 0 }, instructions[1] = { 0 }, cycles[1] = { 0 };
	PAPI_sprofil_t regions[] = {
		{ elsewhere, sizeof(elsewhere), (vptr_t)0x1000, 65536 },
		{ cycles, sizeof(cycles), (vptr_t)spin_begin, 131072 / 64 },
	};
	long long count;

	assert_ok(PAPI_profil(instructions, sizeof(instructions), NULL, 2, set, PAPI_TOT_INS,
			      THRESHOLD, 0));
	/* Out of step, or with signals each of these would fall in the other's handler. */
	assert_ok(PAPI_sprofil(regions, 2, set, PAPI_TOT_CYC, THRESHOLD + 4321, 0));
	count = measure(set, TURNS);
	assert_hits(instructions[0], count);
	assert_hits(cycles[0], count * THRESHOLD / (THRESHOLD + 4321));
	assert_int_equal(elsewhere[0], 0);
}

static void the_kernel_fills_it_without_signals(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	sigset_t all, before, pending;
	uint64_t bucket = 0;
	long long count;

	assert_true(PAPI_get_component_info(0)->kernel_profile);
	assert_ok(PAPI_profil(&bucket, sizeof(bucket), NULL, 2, set, PAPI_TOT_INS, THRESHOLD,
			      PAPI_PROFIL_BUCKET_64));
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	count = measure(set, TURNS);
	sigpending(&pending);
	sigprocmask(SIG_SETMASK, &before, NULL);
	assert_true(sigisemptyset(&pending));
	assert_hits(bucket, count);
}

static void a_read_brings_the_buffer_up_to_date(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	volatile uint32_t bucket = 0;
	long long count = 0;

	assert_ok(PAPI_profil((void *)&bucket, sizeof(bucket), NULL, 2, set, PAPI_TOT_INS,
			      THRESHOLD, PAPI_PROFIL_BUCKET_32));
	assert_ok(PAPI_start(set));
	spin(TURNS / 5);
	assert_ok(PAPI_read(set, &count));
	assert_hits(bucket, count);
	spin(TURNS / 5);
	count = 0;
	assert_ok(PAPI_accum(set, &count));
	assert_hits(bucket, count);
	spin(TURNS / 5);
	PAPI_shutdown();
	assert_hits(bucket, 6 * TURNS / 5);
}

/* User-mode instructions in a read that finds the hits of one loop in a buffer of that size. */
static long long cost_of_update(size_t nr_buckets)
{
	uint16_t *buckets = calloc(nr_buckets, sizeof(*buckets));
	int set = set_of("PAPI_TOT_INS");
	long long before, after, hits = 0;

	assert_ok(PAPI_profil(buckets, nr_buckets * sizeof(*buckets),
			      (vptr_t)((uintptr_t)spin_begin - nr_buckets / 2), 131072, set,
			      PAPI_TOT_INS, THRESHOLD, 0));
	assert_ok(PAPI_start(set));
	spin(TURNS / 5);
	assert_ok(PAPI_read(set, &before));
	assert_ok(PAPI_read(set, &after));
	for (size_t i = 0; i < 64; i++)
		hits += buckets[nr_buckets / 2 + i];
	assert_hits(hits, before);
	assert_ok(PAPI_stop(set, NULL));
	free(buckets);
	return after - before;
}

static void that_costs_little_more_for_a_large_buffer(void **state)
{
	assert_between(cost_of_update(4000000), 1, cost_of_update(128) + 1000);
}

static void more_regions_than_the_kernel_takes_still_work(void **state)
{
	static uint16_t buckets[300];
	static PAPI_sprofil_t regions[NR_OF(buckets)];
	int set = set_of("PAPI_TOT_INS");
	long long count;

	for (int i = 0; i < NR_OF(regions); i++)
		regions[i] =
			(PAPI_sprofil_t){ &buckets[i], sizeof(buckets[i]),
					  (vptr_t)((uintptr_t)spin_begin + 64 * (i - 280)), 2048 };
	assert_ok(PAPI_sprofil(regions, NR_OF(regions), set, PAPI_TOT_INS, THRESHOLD, 0));
	count = measure(set, TURNS);
	assert_hits(buckets[280], count);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(every_overflow_lands_in_the_loops_bucket),
		papi_test(two_events_have_a_profile_each),
		papi_test(a_read_brings_the_buffer_up_to_date),
		papi_test(more_regions_than_the_kernel_takes_still_work),
	};
	const struct CMUnitTest device[] = {
		papi_test(the_kernel_fills_it_without_signals),
		papi_test(that_costs_little_more_for_a_large_buffer),
	};

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL));
}
