// SPDX-License-Identifier: BSD-3-Clause
#include "guest.h"

#define MAX_EVENTS 192
#define HALF_SECOND 250000000LL /* turns, under -icount */

static long long values[MAX_EVENTS];
static double coverage[MAX_EVENTS];

static int multiplexed_set(int nr_events)
{
	int set = bound_set();

	assert_ok(PAPI_multiplex_init());
	assert_ok(PAPI_set_multiplex(set));
	for (int i = 0; i < nr_events; i++)
		assert_ok(PAPI_add_named_event(set, instructions_alias(i)));
	return set;
}

static void assert_estimates(int set, long long truth)
{
	for (int i = 0; i < PAPI_num_events(set); i++) {
		assert_between(values[i], 0.99 * truth, 1.01 * truth);
		assert_between(coverage[i], 0.05, 0.6);
	}
}

static void estimate(int nr_events)
{
	int set = multiplexed_set(nr_events);

	assert_ok(PAPI_start(set));
	spin(HALF_SECOND);
	assert_ok(PAPI_read(set, values));
	assert_ok(PAPIX_get_coverage(set, coverage));
	assert_estimates(set, 2 * HALF_SECOND);

	/* Time in the kernel counts nothing; scaling by the whole run's times would show it. */
	for (int i = 0; i < 30; i++)
		fault_pages(1000);
	assert_ok(PAPI_reset(set));
	spin(HALF_SECOND);
	assert_ok(PAPI_stop(set, values));
	assert_ok(PAPIX_get_coverage(set, coverage));
	assert_estimates(set, 2 * HALF_SECOND);
}

static void twelve_events_are_within_one_percent(void **state)
{
	estimate(12);
}

static void thirty_two_events_are_within_one_percent(void **state)
{
	estimate(32);
}

static void a_set_that_fits_is_exact(void **state)
{
	int set = multiplexed_set(2);

	assert_int_equal(usual_count(set, 1000001) - usual_count(set, 1), 2000000);
	assert_ok(PAPIX_get_coverage(set, coverage));
	assert_true(coverage[0] == 1 && coverage[1] == 1);
}

static void an_event_that_has_not_run_reads_zero(void **state)
{
	int set = multiplexed_set(MAX_EVENTS), nr_waiting = 0, status;

	assert_code(PAPI_add_named_event(set, instructions_alias(MAX_EVENTS)), PAPI_ECOUNT);
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED | PAPI_MULTIPLEXING);
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_reset(set));
	spin(1000);
	assert_ok(PAPIX_read_with_coverage(set, values, coverage));
	for (int i = 0; i < MAX_EVENTS; i++) {
		assert_true(values[i] >= 0 && (coverage[i] > 0 || !values[i]));
		nr_waiting += coverage[i] == 0;
	}
	assert_between(nr_waiting, 1, MAX_EVENTS - 1);
}

/* A guest on a busy host gets few turns, and can spend all of one in interrupts. */
static void work_until_each_has_run(int set, int nr_nonzero)
{
	bool waiting = true;

	for (int round = 0; waiting && round < 100; round++) {
		burn_ms(150);
		assert_ok(PAPIX_read_with_coverage(set, values, coverage));
		waiting = false;
		for (int i = 0; i < PAPI_num_events(set); i++)
			waiting |= coverage[i] < 0.02 || (i < nr_nonzero && !values[i]);
	}
}

static void every_event_gets_its_turn(void **state)
{
	int set = multiplexed_set(12);

	assert_ok(PAPI_start(set));
	work_until_each_has_run(set, 12);
	assert_ok(PAPI_stop(set, values));
	assert_ok(PAPIX_get_coverage(set, coverage));
	for (int i = 0; i < 12; i++)
		assert_true(values[i] > 0 && coverage[i] > 0 && coverage[i] < 1);
}

static void a_full_set_can_become_multiplexed(void **state)
{
	int set = empty_set(), count = 0;

	while (PAPI_add_named_event(set, instructions_alias(count)) == PAPI_OK)
		count++;
	assert_ok(PAPI_set_multiplex(set));
	assert_code(PAPI_set_multiplex(set), PAPI_EINVAL);
	assert_ok(PAPI_add_named_event(set, instructions_alias(count)));
	assert_int_equal(PAPI_get_multiplex(set), 1);
}

/* Its counters are flexible, so what would be an eviction only lowers its coverage. */
static void a_rival_makes_an_estimate(void **state)
{
	int set = multiplexed_set(1);

	assert_ok(PAPI_start(set));
	spin(1000000);
	rival_takes(ALL_COUNTERS);
	spin(1000000);
	assert_ok(PAPIX_read_with_coverage(set, values, coverage));
	assert_between(coverage[0], 0.001, 0.999);
}

static void a_users_difference_of_estimates_can_be_negative(void **state)
{
	PAPI_option_t file = {
		.events_file = (char *)temporary_file(
			"CPU,*\nEVENT,LESS,DERIVED_SUB,perf::PAGE-FAULTS,PAPI_TOT_INS\n")
	};
	int set = multiplexed_set(11);

	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
	assert_ok(PAPI_add_named_event(set, "LESS"));
	assert_ok(PAPI_start(set));
	work_until_each_has_run(set, 11);
	assert_between(coverage[11], 0.01, 0.99);
	assert_true(values[11] < -1000);
}

/* Busy phases alternate with phases in the kernel, in which these events stand still. */
static void successive_reads_never_go_down(void **state)
{
	PAPI_option_t file = {
		.events_file = (char *)temporary_file(
			"CPU,*\nPRESET,PAPI_INT_INS,DERIVED_SUB,PAPI_TOT_CYC,PAPI_TOT_INS\n")
	};
	int set = multiplexed_set(11), nr_estimates = 0;
	long long before[12] = { 0 };

	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
	assert_ok(PAPI_add_event(set, PAPI_INT_INS));
	assert_ok(PAPI_start(set));
	for (int step = 0; step <= 300; step++) {
		if (step / 10 % 2)
			fault_pages(100);
		else
			spin(300000);
		assert_ok(step < 300 ? PAPI_read(set, values) : PAPI_stop(set, values));
		for (int i = 0; i < NR_OF(before); i++) {
			assert_between(values[i], before[i], 1e18);
			before[i] = values[i];
		}
	}
	assert_ok(PAPIX_get_coverage(set, coverage));
	for (int i = 0; i < NR_OF(before); i++)
		nr_estimates += coverage[i] > 0 && coverage[i] < 1;
	assert_between(nr_estimates, 6, 12);

	/* A new interval owes nothing to the last one. */
	for (int restart = 0; restart < 2; restart++) {
		assert_ok(restart ? PAPI_reset(set) : PAPI_start(set));
		assert_ok(PAPI_read(set, values));
		assert_between(values[0], 0, 1000000);
		work_until_each_has_run(set, 11);
	}
}

int main(void)
{
	const struct CMUnitTest behaviour[] = {
		papi_test(a_set_that_fits_is_exact),
		papi_test(an_event_that_has_not_run_reads_zero),
		papi_test(every_event_gets_its_turn),
		papi_test(a_full_set_can_become_multiplexed),
		papi_test(successive_reads_never_go_down),
		privileged_test(a_rival_makes_an_estimate),
		papi_test(a_users_difference_of_estimates_can_be_negative),
	};
	/* Only there does a loop run at a steady rate, whatever the host is doing. */
	const struct CMUnitTest accuracy[] = {
		papi_test(twelve_events_are_within_one_percent),
		papi_test(thirty_two_events_are_within_one_percent),
	};

	become_alice();
	return cmocka_run_group_tests(behaviour, NULL, NULL) |
	       (has_icount() && !pmu_is("arm") && cmocka_run_group_tests(accuracy, NULL, NULL));
}
