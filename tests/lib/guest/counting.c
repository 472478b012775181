// SPDX-License-Identifier: BSD-3-Clause
/* Exact counts of a known loop, on either back end. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "guest.h"

#define TURNS 1000000LL

static void assert_exact(int set, int per_turn)
{
	assert_int_equal(usual_count(set, 1 + TURNS) - usual_count(set, 1), per_turn * TURNS);
}

static void uses_the_back_end_asked_for(void **state)
{
	assert_string_equal(PAPIX_backend(NULL), on_device() ? "device" : "perf");
	assert_int_equal(geteuid(), ALICE);
}

/* Other tests show each feature at work; precise_intr and cpu are false where they test them. */
static void the_capabilities_are_true(void **state)
{
	const PAPI_component_info_t *info = PAPI_get_component_info(0);

	assert_true(info->fast_counter_read && info->kernel_multiplex && info->hardware_intr);
	assert_true(info->attach && info->inherit && info->cntr_umasks);
	assert_true(info->fast_real_timer && info->posix1b_timers);
	assert_true(info->attach_must_ptrace);
	assert_int_equal(info->kernel_profile, on_device());
	assert_int_equal(info->num_cntrs, pmu_is("amd") ? 6 : 7);
}

static void instructions_and_cycles_are_exact(void **state)
{
	assert_exact(set_of("PAPI_TOT_INS", "PAPI_TOT_CYC"), 2);
	assert_exact(set_of("PAPI_TOT_CYC", "PAPI_TOT_INS"), 2);
}

static void every_syntax_counts_the_same(void **state)
{
	const char *const x86[] = { "r00c0", "perf_raw::r00c0", "cpu/event=0xc0/",
				    "cpu/instructions/:u",
				    pmu_is("amd") ? "retired_instructions" : "INST_RETIRED:ANY_P" };
	const char *const arm[] = { "r08", "perf_raw::r0008", "cpu/event=8/", "cpu/inst_retired/:u",
				    "INST_RETIRED" };

	for (int i = 0; i < NR_OF(x86); i++)
		assert_exact(set_of(pmu_is("arm") ? arm[i] : x86[i]), 2);
	assert_exact(set_of("perf_event:::perf::PERF_COUNT_HW_INSTRUCTIONS"), 2);
}

static void branch_presets_are_exact(void **state)
{
	assert_exact(set_of("PAPI_BR_INS"), 1);
	assert_exact(set_of("PAPI_BR_CN"), 1);
	assert_exact(set_of("PAPI_BR_TKN"), 1);
	assert_exact(set_of("PAPI_BR_NTK"), 0);
	assert_exact(set_of("PAPI_BR_UCN"), 0);
}

static void the_lower_tiers_serve_a_cpu_that_libpfm4_does_not_know(void **state)
{
	assert_int_equal(system("LIBPFM_FORCE_PMU=perf /opt/papi/guest-tests/counting unknown"), 0);
}

static int count_on_unknown_cpu(void)
{
	PAPI_event_info_t info;

	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	require(PAPI_query_named_event("RETIRED_INSTRUCTIONS") &&
		PAPI_query_named_event("INST_RETIRED"));
	require(!PAPI_get_event_info(PAPI_BR_INS, &info) && info.count == 1);
	assert_exact(set_of("PAPI_BR_INS", "PAPI_TOT_INS"), 1);
	assert_exact(set_of("cpu/branch-instructions/"), 1);
	assert_exact(set_of("cpu/event=0xc0,umask=0/"), 2);
	return EXIT_SUCCESS;
}

static void an_event_that_the_core_lacks_is_refused(void **state)
{
	assert_code(PAPI_add_named_event(empty_set(), "r03"), PAPI_ENOEVNT);
	assert_code(PAPI_query_event(PAPI_L1_DCM), PAPI_ENOEVNT);
}

static void every_size_of_set_is_exact(void **state)
{
	int set = empty_set();
	long long values[ALL_COUNTERS];

	for (int count = 1; PAPI_add_named_event(set, instructions_alias(count)) == PAPI_OK;
	     count++) {
		assert_exact(set, 2);
		measure(set, TURNS);
		assert_ok(PAPI_read(set, values));
		for (int i = 0; i < count; i++)
			assert_between(values[i], 2 * TURNS, 2 * TURNS + 2000);
	}
	assert_between(PAPI_num_events(set), 4, 7);
}

static __attribute__((noinline)) long long measure_moving(int set, unsigned long turns)
{
	cpu_set_t cpus[2];
	long long count;

	for (int i = 0; i < 2; i++) {
		CPU_ZERO(&cpus[i]);
		CPU_SET(i % nr_cpus(), &cpus[i]);
	}
	assert_ok(PAPI_start(set));
	for (int i = 0; i < 50; i++) {
		sched_setaffinity(0, sizeof(cpus[0]), &cpus[i % 2]);
		spin(turns);
		usleep(100);
	}
	assert_ok(PAPI_stop(set, &count));
	return count;
}

static void switches_and_migrations_lose_nothing(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long small = INT64_MAX, large = INT64_MAX;

	for (int i = 0; i < 3; i++) {
		long long count = measure_moving(set, 1);

		small = count < small ? count : small;
		count = measure_moving(set, 1 + TURNS / 10);
		large = count < large ? count : large;
	}
	assert_int_equal(large - small, 50 * (2 * TURNS / 10));
}

/* arm64's counters are 32 bits wide, and are reloaded half way. */
static void a_wrap_loses_nothing(void **state)
{
	const long long turns = 2300000000;
	int set = set_of("PAPI_TOT_INS");

	assert_int_equal(measure(set, 1 + turns) - usual_count(set, 1), 2 * turns);
}

struct peek {
	int set;
	long long value;
};

static void *peek(void *argument)
{
	struct peek *request = argument;

	require(PAPI_read(request->set, &request->value) == PAPI_OK);
	return NULL;
}

/* The other thread goes through the kernel, so this also holds the fast read against that. */
static void another_thread_reads_the_counted_threads_values(void **state)
{
	struct peek request = { set_of("PAPI_TOT_INS"), 0 };
	long long before, after;

	in_thread(peek, &request);
	assert_ok(PAPI_start(request.set));
	spin(10 * TURNS);
	assert_ok(PAPI_read(request.set, &before));
	in_thread(peek, &request);
	assert_ok(PAPI_read(request.set, &after));
	assert_between(request.value, before, after);
	assert_between(after - before, 1, 20000);
	assert_between(before, 20 * TURNS, 20 * TURNS + 1000);
}

static void work_between_stop_and_start_is_not_counted(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long first = usual_count(set, TURNS), value;

	spin(50 * TURNS);
	assert_ok(PAPI_read(set, &value));
	assert_between(value, first, first + 200);
	assert_between(measure(set, TURNS), first, first + 200);
}

static void parking_does_not_show_in_the_counts(void **state)
{
	long long parked = usual_count(set_of("PAPI_TOT_INS"), TURNS);

	PAPI_shutdown();
	setenv("PAPI_PARK", "0", 1);
	init_papi(state);
	unsetenv("PAPI_PARK");
	assert_int_equal(usual_count(set_of("PAPI_TOT_INS"), TURNS), parked);
}

static void reset_and_accum_split_a_run_without_a_gap(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long sum = 7, value;

	assert_ok(PAPI_start(set));
	spin(5 * TURNS);
	assert_ok(PAPI_reset(set));
	for (int i = 0; i < 10; i++) {
		spin(TURNS);
		assert_ok(PAPI_accum(set, &sum));
	}
	assert_ok(PAPI_stop(set, &value));
	assert_between(sum - 7, 20 * TURNS, 20 * TURNS + 3000);
	assert_between(value, 1, 400);
}

static int full_set(void)
{
	int set = empty_set(), count = 0, err;

	while (!(err = PAPI_add_named_event(set, instructions_alias(count))))
		count++;
	assert_int_equal(err, PAPI_ECNFLCT);
	assert_reason("PAPI_set_multiplex");
	assert_int_equal(PAPI_num_events(set), count);
	return set;
}

static void assert_all_count(int set)
{
	long long values[ALL_COUNTERS];

	measure(set, TURNS);
	assert_ok(PAPI_read(set, values));
	for (int i = 0; i < PAPI_num_events(set); i++)
		assert_between(values[i], 2 * TURNS, 2 * TURNS + 2000);
}

static void two_full_sets_take_turns(void **state)
{
	int first = full_set(), second, third;

	assert_all_count(first);
	second = full_set();
	assert_int_equal(PAPI_num_events(second), PAPI_num_events(first));
	for (int i = 0; i < 3; i++) {
		assert_all_count(second);
		assert_all_count(first);
	}

	/* Nor does a running set keep another from being built, or suffer from it. */
	assert_ok(PAPI_start(first));
	third = full_set();
	assert_int_equal(PAPI_num_events(third), PAPI_num_events(first));
	assert_ok(PAPI_stop(first, NULL));
}

static void the_watchdogs_counter_is_not_handed_out(void **state)
{
	int without = PAPI_num_events(full_set()), set;

	assert_int_equal(root_shell("echo 1 >/proc/sys/kernel/nmi_watchdog"), 0);
	set = full_set();
	/* Intel's watchdog has a fixed counter, which instructions could not use anyway. */
	assert_int_equal(PAPI_num_events(set), pmu_is("amd") ? without - 1 : without);
	assert_code(PAPI_add_event(set, PAPI_TOT_CYC), PAPI_ECNFLCT);
	assert_reason("watchdog");
	assert_all_count(set);
}

static int stop_watchdog(void **state)
{
	shut_papi_down(state);
	return root_shell("echo 0 >/proc/sys/kernel/nmi_watchdog");
}

static void eviction_is_an_error_and_the_next_start_works(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long value = 0;

	assert_ok(PAPI_start(set));
	rival_takes(ALL_COUNTERS);
	assert_code(PAPI_read(set, &value), PAPI_ECLOST);
	assert_reason("took the hardware counters");
	rival_leaves();
	assert_code(PAPI_read(set, &value), PAPI_ECLOST);
	assert_code(PAPI_reset(set), PAPI_ECLOST);
	assert_code(PAPI_accum(set, &value), PAPI_ECLOST);
	assert_code(PAPI_stop(set, &value), PAPI_ECLOST);
	assert_code(PAPI_read(set, &value), PAPI_ECLOST);
	assert_exact(set, 2);
}

static void eviction_while_stopped_is_no_error(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long before = measure(set, TURNS), after;

	rival_takes(ALL_COUNTERS);
	assert_ok(PAPI_read(set, &after));
	assert_int_equal(after, before);
	assert_code(PAPI_start(set), PAPI_ECLOST);
	rival_leaves();
	assert_exact(set, 2);

	rival_takes(ALL_COUNTERS);
	rival_leaves();
	assert_exact(set, 2);
}

static void *count_and_exit_evicted(void *set)
{
	*(int *)set = set_of("PAPI_TOT_INS");
	require(!PAPI_start(*(int *)set));
	rival_takes(ALL_COUNTERS);
	rival_leaves();
	return NULL;
}

static void a_threads_exit_does_not_hide_an_eviction(void **state)
{
	int set;

	in_thread(count_and_exit_evicted, &set);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
}

static void *count_exactly(void *argument)
{
	int set = PAPI_NULL;

	require(!PAPI_create_eventset(&set) && !PAPI_add_event(set, PAPI_TOT_INS));
	require(usual_count(set, 1 + TURNS) - usual_count(set, 1) == 2 * TURNS);
	return NULL;
}

static void threads_count_only_themselves(void **state)
{
	pthread_t threads[8];

	for (int i = 0; i < NR_OF(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, count_exactly, NULL), 0);
	for (int i = 0; i < NR_OF(threads); i++)
		pthread_join(threads[i], NULL);
}

static void meddle_then_count(void *parents)
{
	int set = *(int *)parents;
	long long value;

	require(PAPI_read(set, &value) == PAPI_ENOEVST && PAPI_stop(set, &value) == PAPI_ENOEVST);
	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	count_exactly(NULL);
	PAPI_shutdown();
}

static void a_child_counts_for_itself_and_leaves_its_parent_alone(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long value;

	assert_ok(PAPI_start(set));
	in_child(meddle_then_count, &set);
	spin(TURNS);
	assert_ok(PAPI_stop(set, &value));
	assert_between(value, 2 * TURNS, 2 * TURNS + 50000);
}

static void what_is_listed_can_be_added(void **state)
{
	int code = PAPI_PRESET_MASK, set = empty_set(), nr_presets = 0, nr_natives = 0;

	while (PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) == PAPI_OK) {
		assert_ok(PAPI_add_event(set, code));
		assert_ok(PAPI_cleanup_eventset(set));
		nr_presets++;
	}
	code = PAPI_NATIVE_MASK;
	for (int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST); !err;
	     err = PAPI_enum_event(&code, PAPI_ENUM_EVENTS), nr_natives++) {
		int qualified = code;

		/* Unless it is a stem; then its first unit mask can be. */
		if (PAPI_add_event(set, code) == PAPI_EATTR) {
			assert_ok(PAPI_enum_event(&qualified, PAPI_NTV_ENUM_UMASKS));
			assert_ok(PAPI_add_event(set, qualified));
		}
		assert_int_equal(PAPI_num_events(set), 1);
		assert_ok(PAPI_cleanup_eventset(set));
	}
	assert_true(nr_presets >= 2 && nr_natives > 30);
	assert_int_equal(nr_natives, PAPI_get_component_info(0)->num_native_events);
}

static int count_listed(int code, int modifier)
{
	int count = 0;

	for (int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST); !err;
	     err = PAPI_enum_event(&code, modifier))
		count += !(code & PAPI_PRESET_MASK) || !PAPI_query_event(code);
	return count;
}

/* Programs size their arrays by these numbers before they enumerate. */
static void the_numbers_of_events_are_upper_bounds_until_they_are_exact(void **state)
{
	const PAPI_component_info_t *info = PAPI_get_component_info(0);
	int most_natives = info->num_native_events, most_presets = info->num_preset_events;
	int nr_natives = count_listed(PAPI_NATIVE_MASK, PAPI_ENUM_EVENTS);
	int nr_presets = count_listed(PAPI_PRESET_MASK, PAPI_ENUM_EVENTS);

	printf("# %d of %d native events, %d of %d presets\n", nr_natives, most_natives, nr_presets,
	       most_presets);
	assert_between(nr_natives, 30, most_natives);
	assert_between(nr_presets, 2, most_presets);
	assert_int_equal(info->num_native_events, nr_natives);
	assert_int_equal(PAPI_get_component_info(0)->num_preset_events, nr_presets);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(uses_the_back_end_asked_for),
		papi_test(the_capabilities_are_true),
		papi_test(instructions_and_cycles_are_exact),
		papi_test(every_syntax_counts_the_same),
		papi_test(every_size_of_set_is_exact),
		papi_test(switches_and_migrations_lose_nothing),
		papi_test(another_thread_reads_the_counted_threads_values),
		papi_test(work_between_stop_and_start_is_not_counted),
		papi_test(parking_does_not_show_in_the_counts),
		papi_test(reset_and_accum_split_a_run_without_a_gap),
		papi_test(two_full_sets_take_turns),
		privileged_test(eviction_is_an_error_and_the_next_start_works),
		privileged_test(eviction_while_stopped_is_no_error),
		privileged_test(a_threads_exit_does_not_hide_an_eviction),
		papi_test(threads_count_only_themselves),
		papi_test(a_child_counts_for_itself_and_leaves_its_parent_alone),
		papi_test(what_is_listed_can_be_added),
		papi_test(the_numbers_of_events_are_upper_bounds_until_they_are_exact),
	};
	const struct CMUnitTest x86[] = {
		papi_test(branch_presets_are_exact),
		papi_test(the_lower_tiers_serve_a_cpu_that_libpfm4_does_not_know),
		cmocka_unit_test_setup_teardown(the_watchdogs_counter_is_not_handed_out, init_papi,
						stop_watchdog),
	};
	const struct CMUnitTest arm[] = {
		papi_test(an_event_that_the_core_lacks_is_refused),
		papi_test(a_wrap_loses_nothing),
	};

	if (argc > 1)
		return count_on_unknown_cpu();
	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (pmu_is("arm") ? cmocka_run_group_tests(arm, NULL, NULL) :
				cmocka_run_group_tests(x86, NULL, NULL));
}
