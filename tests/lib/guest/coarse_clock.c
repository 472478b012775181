// SPDX-License-Identifier: BSD-3-Clause
/* A kernel whose enabled and running times advance only at timer ticks. */
#include "guest.h"

/* Far less than a tick. */
#define TURNS 1000
#define ROUNDS 20

static int inherited_set_of(const char *name)
{
	int set = bound_set();

	assert_ok(set_inherit(set));
	return add_all(set, name);
}

static void a_loss_between_two_ticks_is_not_exact(void **state)
{
	int set = inherited_set_of("PAPI_TOT_INS");
	long long count = 0;
	double coverage;

	rival_takes(ALL_COUNTERS);
	for (int round = 0; round < ROUNDS; round++) {
		assert_ok(PAPI_start(set));
		spin(TURNS);
		assert_code(PAPI_read(set, &count), PAPI_ECLOST);
		assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
		assert_true(count < 2 * TURNS && coverage < 1);
		assert_code(PAPI_accum(set, &count), PAPI_ECLOST);
		assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
	}
	assert_reason("advances only at timer ticks");
}

static void an_eviction_shortly_before_the_targets_exit_is_an_error(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct worker worker = worker_start();
		int set = bound_set();

		assert_ok(PAPI_attach(set, worker.pid));
		assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
		rival_takes(ALL_COUNTERS);
		worker_finish(&worker);
		rival_leaves();
		assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	}
}

static void a_multiplexed_set_gives_estimates(void **state)
{
	int set = bound_set();
	double coverage;

	assert_ok(PAPI_set_multiplex(set));
	add_all(set, "PAPI_TOT_INS");
	assert_between(measure(set, 1000 * TURNS), 2000 * TURNS, 2100 * TURNS);
	assert_ok(PAPIX_get_coverage(set, &coverage));
	assert_true(coverage > 0.99 && coverage < 1);
}

static void counts_that_need_no_times_stay_exact(void **state)
{
	int set = inherited_set_of("perf::PAGE-FAULTS");
	long long faults;

	assert_between(usual_count(set_of("PAPI_TOT_INS"), TURNS), 2 * TURNS, 2 * TURNS + 1000);
	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, &faults));
	assert_between(faults, 100, 120);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		privileged_test(a_loss_between_two_ticks_is_not_exact),
		privileged_test(an_eviction_shortly_before_the_targets_exit_is_an_error),
		papi_test(a_multiplexed_set_gives_estimates),
		papi_test(counts_that_need_no_times_stay_exact),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
