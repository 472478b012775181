// SPDX-License-Identifier: BSD-3-Clause
/* The sizes of perf's rings, also on nodes that are larger than any that the tests run on. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"
#include "backends/perf/ring_size.h"

#define FAULTS "perf::PAGE-FAULTS"
/* What papi record asks for on behalf of one CPU, and the kernel's default pool for each CPU. */
#define CAPACITY 8192
#define POOL_PER_CPU (512 * 1024 + (uint64_t)getpagesize())
/* RLIMIT_MEMLOCK by default since Linux 5.16, and before. */
#define NEW_LIMIT (8 << 20)
#define OLD_LIMIT (64 << 10)

static uint64_t locked_bytes(struct ring_sizes sizes, int nr_allowed, int nr_others)
{
	return (uint64_t)nr_allowed * (sizes.allowed + getpagesize()) +
	       (sizes.other ? (uint64_t)nr_others * (sizes.other + getpagesize()) : 0);
}

/* With larger pages, the smallest rings of many CPUs exceed the limit by themselves. */
static int most_cpus(void)
{
	return NEW_LIMIT / (4 * getpagesize());
}

static void any_affinity_fits_the_default_limit_with_a_ring_on_each_cpu(void **state)
{
	for (int nr_cpus = 1; nr_cpus <= most_cpus(); nr_cpus *= 2) {
		for (int nr_allowed = 1; nr_allowed <= nr_cpus; nr_allowed *= 2) {
			int nr_others = nr_cpus - nr_allowed;
			struct ring_sizes sizes = papi_perf_share_capacity(CAPACITY, nr_allowed,
									   nr_others, NEW_LIMIT);

			assert_in_range(locked_bytes(sizes, nr_allowed, nr_others), 1, NEW_LIMIT);
			assert_true(sizes.other);
			assert_true(sizes.allowed * nr_allowed >= papi_perf_ring_size(CAPACITY));
		}
	}
}

static void a_bound_rank_keeps_to_its_share_of_the_pool_under_the_old_limit(void **state)
{
	for (int nr_cpus = 1; nr_cpus <= 1024; nr_cpus *= 2) {
		struct ring_sizes sizes =
			papi_perf_share_capacity(CAPACITY, 1, nr_cpus - 1, OLD_LIMIT);

		assert_in_range(locked_bytes(sizes, 1, nr_cpus - 1), POOL_PER_CPU / 4,
				POOL_PER_CPU);
	}
}

static void no_limit_is_no_reason_for_large_rings_everywhere(void **state)
{
	struct ring_sizes sizes = papi_perf_share_capacity(CAPACITY, 1, 255, RLIM_INFINITY);

	assert_int_equal(sizes.allowed, papi_perf_ring_size(CAPACITY));
	assert_int_equal(sizes.other, papi_perf_ring_size(256));
}

/* Sample @nr_faults page faults on another CPU than the one that the rings were sized for. */
static PAPIX_sample_totals_t sample_after_moving(rlim_t memory_limit, int nr_faults)
{
	PAPIX_sampling_t sampling = { 1, PAPIX_SAMPLING_SHARE_CAPACITY, .capacity = 64 };
	PAPIX_sample_totals_t totals;
	struct rlimit before;
	int set = bound_set();

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		skip();
	getrlimit(RLIMIT_MEMLOCK, &before);
	if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ memory_limit, before.rlim_max }))
		skip();
	run_on_cpu(0);
	assert_ok(set_inherit(set));
	assert_ok(PAPIX_sample(add_all(set, FAULTS), code_of(FAULTS), &sampling, sizeof(sampling)));
	assert_ok(PAPI_start(set));
	setrlimit(RLIMIT_MEMLOCK, &before);
	run_on_cpu(1);
	fault_pages(nr_faults);
	assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	run_on_any_cpu();
	return totals;
}

static void a_target_that_moves_is_still_sampled(void **state)
{
	PAPIX_sample_totals_t totals = sample_after_moving(NEW_LIMIT, 30);

	assert_true(totals.overflows >= 30);
	assert_int_equal(totals.lost, 0);
}

static void samples_on_a_cpu_without_a_ring_count_as_lost(void **state)
{
	assert_between(sample_after_moving(0, 30).lost, 30, 60);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_affinity_fits_the_default_limit_with_a_ring_on_each_cpu),
		cmocka_unit_test(a_bound_rank_keeps_to_its_share_of_the_pool_under_the_old_limit),
		cmocka_unit_test(no_limit_is_no_reason_for_large_rings_everywhere),
		papi_test(a_target_that_moves_is_still_sampled),
		papi_test(samples_on_a_cpu_without_a_ring_count_as_lost),
	};

	setenv("PAPI_BACKEND", "perf", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
