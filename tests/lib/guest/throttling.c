// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernel's limit on the rate of overflows. With the argument "tickless", CPU 1 must be a
 * nohz_full CPU.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

#define TURNS 25250000LL
#define SLOW_THRESHOLD 500000
/* Twice what the default limit allows between two ticks, at 250 ticks a second. */
#define NR_SLOW_OVERFLOWS 800

static volatile long nr_calls;

static void on_overflow(int set, void *address, long long vector, void *context)
{
	nr_calls++;
}

static int armed_set(int threshold)
{
	int set = set_of("PAPI_TOT_INS");

	assert_ok(PAPI_overflow(set, PAPI_TOT_INS, threshold, 0, on_overflow));
	nr_calls = 0;
	return set;
}

static int restore_sample_rate(void **state)
{
	run_on_any_cpu();
	shut_papi_down(state);
	return set_sampling_limit(DEFAULT_SAMPLING_LIMIT, 0);
}

static void lower_sample_rate(void)
{
	assert_int_equal(set_sampling_limit(500, 0), 0);
}

static void throttling_is_an_error(void **state)
{
	int set = armed_set(2000);
	PAPIX_sample_totals_t totals;

	lower_sample_rate();
	assert_ok(PAPI_start(set));
	spin(TURNS / 5);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_reason("overflowed too often");
	assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	assert_true(totals.throttles > 0);
	assert_between(measure(set, 10), 20, 1999);
}

/* The kernel restarts a throttled counter at the next tick, but the count stays short. */
static void every_read_after_throttling_is_an_error(void **state)
{
	int set = armed_set(2000);
	long long value;

	lower_sample_rate();
	assert_ok(PAPI_start(set));
	spin(TURNS / 5);
	for (int i = 0; i < 20; i++) {
		assert_code(PAPI_read(set, &value), PAPI_ECLOST);
		usleep(2000);
	}
}

/*
 * The ring is filled before the kernel's limit is lowered, so that it has no room for the
 * kernel's record of the throttling. Returns the result of the stop.
 */
static int run_with_full_ring(const char *name, long long period, bool throttled)
{
	PAPIX_sampling_t sampling = { .period = period, .capacity = 64 };
	PAPIX_sample_totals_t totals = { 0 };
	int set = set_of(name), result;

	assert_int_equal(set_sampling_limit(NO_SAMPLING_LIMIT, 0), 0);
	assert_ok(PAPIX_sample(set, code_of(name), &sampling, sizeof(sampling)));
	assert_ok(PAPI_start(set));
	/* Rounded up to a page, the ring of the perf back end holds 85 samples. */
	while (totals.overflows < 80) {
		spin(100000);
		assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	}
	spin(TURNS);
	if (throttled)
		lower_sample_rate();
	spin(TURNS);
	result = PAPI_stop(set, NULL);
	if (result)
		assert_reason("overflowed too often");
	assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	assert_int_equal(totals.throttles > 0, throttled);
	return result;
}

static void throttling_is_an_error_while_the_ring_is_full(void **state)
{
	assert_ok(run_with_full_ring("PAPI_TOT_INS", 50000, false));
	assert_code(run_with_full_ring("PAPI_TOT_INS", 50000, true), PAPI_ECLOST);
}

static void throttling_of_a_clock_is_an_error_while_the_ring_is_full(void **state)
{
	assert_ok(run_with_full_ring("perf::TASK-CLOCK", 500000, false));
	assert_code(run_with_full_ring("perf::TASK-CLOCK", 500000, true), PAPI_ECLOST);
}

/* The number in the last error that follows @label. */
static long long number_after(const char *label)
{
	assert_reason(label);
	return atoll(strstr(PAPIX_last_error(), label) + strlen(label));
}

/* An emulated interrupt is slow enough for the kernel to lower its limit. */
static void overflow_until_throttled(void)
{
	int set = armed_set(1000);
	long long count;

	assert_int_equal(set_sampling_limit(DEFAULT_SAMPLING_LIMIT, 25), 0);
	assert_ok(PAPI_start(set));
	for (int i = 0; i < TURNS / 10000 && !PAPI_read(set, &count); i++)
		spin(10000);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
}

static void the_error_names_a_threshold_that_works_under_the_adapted_limit(void **state)
{
	long long threshold;
	int set;

	overflow_until_throttled();
	/* If the host stalls an interrupt, the kernel lowers its limit to one overflow a tick. */
	for (int i = 0; i < 3 && strstr(PAPIX_last_error(), "too few"); i++)
		overflow_until_throttled();
	assert_between(number_after("it allows "), 1, 99999);
	assert_int_equal(root_shell("grep -qx %lld /proc/sys/kernel/perf_event_max_sample_rate",
				    number_after("it allows ")),
			 0);

	/* In the emulator, an instruction is a cycle. */
	threshold = number_after("raise the threshold: ");
	assert_int_equal(root_shell("echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent"), 0);
	set = armed_set((int)threshold);
	assert_between(measure(set, 5 * threshold + 1000), 10 * threshold, 11 * threshold);
	assert_int_equal(nr_calls, 10);
}

static void no_threshold_is_promised_at_one_overflow_a_tick(void **state)
{
	int set = armed_set(2000);

	assert_int_equal(set_sampling_limit(100, 0), 0);
	assert_ok(PAPI_start(set));
	spin(TURNS / 5);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_reason("too few for any threshold");
}

/* Some kernels' ticks resume only a group's leader. A context switch would resume any counter. */
static void a_throttled_member_of_a_group_is_resumed(void **state)
{
	int set = set_of("PAPI_TOT_CYC", "PAPI_TOT_INS");
	PAPIX_sample_totals_t totals;

	assert_ok(PAPI_overflow(set, PAPI_TOT_INS, 2000, 0, on_overflow));
	lower_sample_rate();
	assert_ok(PAPI_start(set));
	burn_ms(1000);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	assert_between(totals.throttles, 25, 2000);
}

static long timer_interrupts_of_cpu_1(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	long count = -1;
	char line[256];

	assert_non_null(file);
	while (fgets(line, sizeof(line), file) && sscanf(line, " LOC: %*d %ld", &count) != 1)
		;
	fclose(file);
	assert_true(count >= 0);
	return count;
}

static void slow_overflows_all_arrive_and_the_tick_stays_off(void **state)
{
	int set = armed_set(SLOW_THRESHOLD), result;
	long long count, started, nr_ticks;

	run_on_cpu(1);
	nr_ticks = -timer_interrupts_of_cpu_1();
	started = PAPI_get_real_usec();
	assert_ok(PAPI_start(set));
	spin(NR_SLOW_OVERFLOWS * SLOW_THRESHOLD / 2);
	result = PAPI_stop(set, &count);
	if (!on_device()) {
		assert_code(result, PAPI_ECLOST);
		assert_reason("tickless CPUs (nohz_full=1)");
		return;
	}
	assert_ok(result);
	assert_between(nr_calls, NR_SLOW_OVERFLOWS, 1.01 * NR_SLOW_OVERFLOWS);
	assert_int_equal(nr_calls, count / SLOW_THRESHOLD);
	/* A tick would come at least every 4 ms. */
	nr_ticks += timer_interrupts_of_cpu_1();
	assert_between(nr_ticks, 0, (PAPI_get_real_usec() - started) / 4000.0 / 5);
}

static void fast_overflows_are_throttled_without_a_tick_too(void **state)
{
	run_on_cpu(1);
	throttling_is_an_error(state);
}

#define limit_test(function) \
	cmocka_unit_test_setup_teardown(function, init_papi, restore_sample_rate)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		limit_test(throttling_is_an_error),
		limit_test(every_read_after_throttling_is_an_error),
		limit_test(throttling_is_an_error_while_the_ring_is_full),
		limit_test(throttling_of_a_clock_is_an_error_while_the_ring_is_full),
		limit_test(the_error_names_a_threshold_that_works_under_the_adapted_limit),
		limit_test(no_threshold_is_promised_at_one_overflow_a_tick),
		limit_test(a_throttled_member_of_a_group_is_resumed),
	};
	const struct CMUnitTest tickless[] = {
		limit_test(slow_overflows_all_arrive_and_the_tick_stays_off),
		limit_test(fast_overflows_are_throttled_without_a_tick_too),
	};

	become_alice();
	return argc > 1 ? cmocka_run_group_tests(tickless, NULL, NULL) :
			  cmocka_run_group_tests(tests, NULL, NULL);
}
