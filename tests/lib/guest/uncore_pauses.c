// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernel pauses test_uncore whenever CPU 0 switches to a thread with a plain set. The stand-in
 * for the core PMU makes each such pause last for a known time at least.
 */
#include <sys/resource.h>

#include "meters.h"
#include "test_pmus.h"

#define UNCORE_EVENT "test_uncore/event=7/:cpu=0"
#define NR_NAPS 40
#define PAUSE_US 2000

static int set_delay(int microseconds)
{
	return root_shell("echo %d >" TEST_PMU_PARAMETERS "add_delay_us", microseconds);
}

static int begin(void **state)
{
	return cover_power_pmu(state) ?: set_delay(PAUSE_US);
}

static int end(void **state)
{
	return set_delay(0) ?: uncover_power_pmu(state);
}

static long nr_sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* On a busy host, a nap can be over before the thread has left its CPU. Such a one does not count. */
static void take_naps_on(int cpu)
{
	run_on_cpu(cpu);
	for (long first = nr_sleeps(); nr_sleeps() < first + NR_NAPS;)
		usleep(2 * PAUSE_US);
}

/* Building the set pauses the uncore too, because each type of core is tried. */
static int core_set_on(int cpu)
{
	run_on_cpu(cpu);
	return set_of("PAPI_TOT_INS");
}

static void count_naps_on(int cpu, int set)
{
	run_on_cpu(cpu);
	assert_ok(PAPI_start(set));
	take_naps_on(cpu);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_cleanup_eventset(set));
}

static void pause_uncore(void)
{
	count_naps_on(0, core_set_on(0));
}

static int start_uncore_set(const char *event)
{
	int set;

	allow("uncore");
	set = set_of(event);
	assert_ok(PAPI_start(set));
	return set;
}

static void assert_is_exact(int set)
{
	long long count;

	work_on(0, 1000);
	assert_ok(PAPI_stop(set, &count));
	assert_int_equal(count, 1000);
}

static void a_paused_set_fails_and_names_the_cause(void **state)
{
	int set = start_uncore_set(UNCORE_EVENT);
	long long count;

	pause_uncore();
	assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
	assert_reason("paused the uncore");

	pause_uncore();
	assert_ok(PAPI_start(set));
	assert_is_exact(set);
}

static void frequent_reads_do_not_hide_the_pauses(void **state)
{
	int core = core_set_on(1), set = start_uncore_set(UNCORE_EVENT), err = PAPI_OK;
	long long count;

	assert_int_equal(set_delay(50), 0);
	run_on_cpu(0);
	assert_ok(PAPI_start(core));
	for (int i = 0; i < 1000 && !err; i++) {
		usleep(500);
		err = PAPI_read(set, &count);
	}
	assert_int_equal(set_delay(PAUSE_US), 0);
	assert_code(err, PAPI_ECLOST);
}

/* The tolerance applies to the whole interval, however often the set is read within it. */
static void one_pause_matters_in_a_short_interval_but_not_in_a_long_one(void **state)
{
	int core = core_set_on(1), set = start_uncore_set(UNCORE_EVENT);
	long long count;

	assert_ok(PAPI_start(core));
	assert_ok(PAPI_reset(set));
	run_on_cpu(0);
	run_on_cpu(1);
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	for (int i = 0; i < 300 && PAPI_read(set, &count); i++)
		usleep(200000);
	assert_ok(PAPI_read(set, &count));
}

static void the_serving_cpu_matters_and_not_the_named_one(void **state)
{
	int core = core_set_on(1), set = start_uncore_set("test_uncore/event=10/:cpu=1");
	long long count;

	count_naps_on(1, core);
	assert_ok(PAPI_read(set, &count));
	pause_uncore();
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
}

static void other_threads_and_other_cpus_leave_a_set_exact(void **state)
{
	int core = core_set_on(1), set = start_uncore_set(UNCORE_EVENT);

	count_naps_on(1, core);
	take_naps_on(0);
	assert_is_exact(set);
}

static void check_meter(unsigned int flags)
{
	PAPIX_meter_t *meter;
	PAPIX_value_t value;

	allow("uncore");
	assert_ok(PAPIX_meter_create(&meter, flags));
	assert_ok(PAPIX_meter_add_event(meter, UNCORE_EVENT));
	assert_ok(PAPIX_meter_add_event(meter, "rapl:::PP0_ENERGY:PACKAGE0"));
	assert_ok(PAPIX_meter_start(meter));
	pause_uncore();
	assert_ok(PAPIX_meter_read(meter, PAPIX_METER_RESET));
	value = value_at(meter, 0);
	/* Each nap is longer than its pause. */
	assert_between((1 - value.coverage) * value.seconds, 0.9e-6 * NR_NAPS * PAUSE_US,
		       value.seconds - 1e-6 * NR_NAPS * PAUSE_US);
	assert_between(value_at(meter, 1).coverage, 1, 1);

	take_naps_on(0);
	assert_ok(PAPIX_meter_read(meter, PAPIX_METER_RESET));
	assert_between(value_at(meter, 0).coverage, 1, 1);
	PAPIX_meter_destroy(meter);
}

static void the_coverage_shows_the_paused_time(void **state)
{
	check_meter(0);
}

static void so_does_that_of_a_monitor(void **state)
{
	check_meter(PAPIX_METER_BACKGROUND);
}

static void the_modules_energy_counters_are_never_paused(void **state)
{
	int set = start_uncore_set("power/energy-cores/:cpu=0");

	pause_uncore();
	assert_is_exact(set);
}

/* A revoke ends the clock that shows the pauses, as its CPU's going offline does. */
static void without_its_clock_a_set_is_inexact_until_its_next_start(void **state)
{
	long long count;
	int set;

	allow("cpu");
	set = start_uncore_set(UNCORE_EVENT);
	assert_int_equal(root_shell("papi revoke --user alice cpu"), 0);
	assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
	assert_reason("pauses that were not measured");
	assert_ok(PAPI_start(set));
	assert_is_exact(set);
	assert_ok(PAPI_start(set));
	pause_uncore();
	assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
	assert_reason("paused the uncore");
}

static void the_uncore_right_allows_no_other_event_of_a_cpu(void **state)
{
	int set = empty_set();

	allow("uncore");
	assert_ok(PAPI_assign_eventset_component(set, 0));
	assert_ok(set_cpu(set, 0));
	assert_code(PAPI_add_named_event(set, "perf::CONTEXT-SWITCHES"), PAPI_EPERM);
}

int main(void)
{
	const struct CMUnitTest on_both[] = {
		privileged_test(a_paused_set_fails_and_names_the_cause),
		privileged_test(frequent_reads_do_not_hide_the_pauses),
		privileged_test(one_pause_matters_in_a_short_interval_but_not_in_a_long_one),
		privileged_test(the_serving_cpu_matters_and_not_the_named_one),
		privileged_test(other_threads_and_other_cpus_leave_a_set_exact),
		privileged_test(the_coverage_shows_the_paused_time),
	};
	const struct CMUnitTest device[] = {
		privileged_test(so_does_that_of_a_monitor),
		privileged_test(the_modules_energy_counters_are_never_paused),
		privileged_test(without_its_clock_a_set_is_inexact_until_its_next_start),
		privileged_test(the_uncore_right_allows_no_other_event_of_a_cpu),
	};

	become_alice();
	return (on_device() && cmocka_run_group_tests(device, begin, end)) |
	       cmocka_run_group_tests(on_both, begin, end);
}
