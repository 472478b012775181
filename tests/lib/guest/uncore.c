// SPDX-License-Identifier: BSD-3-Clause
/* perf_event_uncore and rapl, on the PMUs that tests/harness/kmod/papi_test_pmus.c plays. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"
#include "test_pmus.h"

#define PACKAGE_OF_CPU1 "/sys/devices/system/cpu/cpu1/topology/physical_package_id"

static void run(int set, long long on_first, long long on_second, long long *values)
{
	assert_ok(PAPI_start(set));
	work_on(0, on_first);
	work_on(1, on_second);
	assert_ok(PAPI_stop(set, values));
}

static bool is_listed(const char *component, const char *wanted)
{
	int index = PAPI_get_component_index(component), code = PAPI_NATIVE_MASK;
	char name[PAPI_MAX_STR_LEN];

	for (int step = PAPI_ENUM_FIRST; !PAPI_enum_cmp_event(&code, step, index);
	     step = PAPI_ENUM_EVENTS) {
		assert_ok(PAPI_event_code_to_name(code, name));
		if (!strcmp(name, wanted))
			return true;
	}
	return false;
}

static void the_real_driver_has_no_counters_here(void **state)
{
	assert_code(PAPI_query_named_event("rapl:::PACKAGE_ENERGY:PACKAGE0"), PAPI_ENOEVNT);
	assert_reason("no energy counters");
}

static void without_the_right_both_say_what_would_help(void **state)
{
	static const char *const names[] = { "test_uncore/event=7/:cpu=0",
					     "rapl:::PACKAGE_ENERGY:PACKAGE0" };

	for (int i = 0; i < NR_OF(names); i++) {
		assert_code(PAPI_query_named_event(names[i]), PAPI_ENOEVNT);
		assert_reason(on_device() ? "papi grant --user $USER uncore" :
					    "perf_event_paranoid");
	}
	assert_int_equal(PAPI_get_component_info(1)->disabled, PAPI_EPERM);
}

static void one_set_counts_on_several_cpus(void **state)
{
	long long values[3];
	int set;

	allow("uncore");
	set = set_of("test_uncore/event=7/:cpu=1", "test_uncore/event=7/:cpu=0",
		     "perf_event_uncore:::test_uncore/event=8/:cpu=1");
	assert_int_equal(PAPI_get_eventset_component(set), 1);
	for (int i = 1; i <= 2; i++) {
		run(set, 1000 * i, 20 * i, values);
		assert_int_equal(values[0], 20 * i);
		assert_int_equal(values[1], 1000 * i);
		assert_int_equal(values[2], 20 * i);
	}
}

static void *start_and_exit(void *set)
{
	require(!PAPI_create_eventset(set) &&
		!PAPI_add_named_event(*(int *)set, "test_uncore/event=7/:cpu=0") &&
		!PAPI_start(*(int *)set));
	return NULL;
}

static void a_set_counts_on_after_its_thread(void **state)
{
	int set = PAPI_NULL;
	long long value;

	allow("uncore");
	in_thread(start_and_exit, &set);
	work_on(0, 1000);
	assert_ok(PAPI_stop(set, &value));
	assert_int_equal(value, 1000);
}

static void an_event_needs_a_cpu_and_the_granularity_is_sys(void **state)
{
	PAPI_option_t option = { .granularity = { .granularity = PAPI_GRN_THR } };
	int set = option.granularity.eventset = empty_set();
	long long value;

	allow("uncore");
	assert_ok(PAPI_assign_eventset_component(set, 1));
	assert_code(PAPI_add_named_event(set, "test_uncore/event=7/"), PAPI_ECOMBO);
	assert_code(PAPI_add_named_event(set, "test_uncore/event=7/:cpu=9"), PAPI_EINVAL);
	assert_code(PAPI_add_named_event(set, "test_uncore/event=7/:cpu=0:u"), PAPI_EINVAL_DOM);
	assert_code(PAPI_query_named_event("perf_event_uncore:::CS"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event("perf_event:::test_uncore/event=7/"), PAPI_ENOEVNT);
	assert_code(PAPI_set_opt(PAPI_GRANUL, &option), PAPI_EINVAL);
	assert_ok(PAPI_get_opt(PAPI_GRANUL, &option));
	assert_int_equal(option.granularity.granularity, PAPI_GRN_SYS);

	assert_ok(set_cpu(set, 1));
	assert_ok(set_domain(set, PAPI_DOM_ALL));
	run(add_all(set, "test_uncore/event=7/"), 1000, 20, &value);
	assert_int_equal(value, 20);
}

static void the_kernels_events_are_listed_with_their_units(void **state)
{
	PAPI_event_info_t info;

	allow("uncore");
	assert_true(is_listed("perf_event_uncore", "power/energy-ram/"));
	assert_false(is_listed("perf_event", "power/energy-ram/"));
	assert_ok(PAPI_get_event_info(code_of("power/energy-ram/"), &info));
	assert_string_equal(info.units, "2.3283064365386962890625e-10 Joules");
	assert_true(is_listed("rapl", "rapl:::DRAM_ENERGY:PACKAGE0"));
	assert_false(is_listed("rapl", "rapl:::PP1_ENERGY:PACKAGE0"));
	assert_false(is_listed("rapl", "rapl:::THERMAL_SPEC:PACKAGE0"));
}

static void energy_is_in_nanojoules_and_summed_over_dies(void **state)
{
	long long values[3];
	int set;

	allow("uncore");
	set = set_of("rapl:::PACKAGE_ENERGY:PACKAGE0", "rapl:::DRAM_ENERGY:PACKAGE0",
		     "rapl:::PACKAGE_ENERGY_CNT:PACKAGE0");
	for (int i = 0; i < 2; i++) {
		run(set, 100000 * JOULE, JOULE / 4, values);
		assert_int_equal(values[0], 2 * 100000250000000);
		assert_int_equal(values[1], 3 * 100000250000000);
		assert_int_equal(values[2], 2 * (100000 * JOULE + JOULE / 4));
	}
	assert_code(PAPI_query_named_event("rapl:::PACKAGE_ENERGY:PACKAGE1"), PAPI_ENOEVNT);
}

static void packages_have_their_own_energy_and_ratings(void **state)
{
	long long values[4];
	double watts;

	allow("uncore");
	assert_int_equal(root_shell("mount -t tmpfs tree /sys/class && cd /sys/class && "
				    "echo 1 >one && mount --bind one " PACKAGE_OF_CPU1),
			 0);
	assert_int_equal(root_shell("cd /sys/class && mkdir -p powercap/intel-rapl:0 && "
				    "cd powercap/* && echo package-1 >name && "
				    "echo 92500000 >constraint_0_max_power_uw"),
			 0);
	run(set_of("rapl:::PACKAGE_ENERGY:PACKAGE0", "rapl:::THERMAL_SPEC:PACKAGE1",
		   "rapl:::PACKAGE_ENERGY:PACKAGE1", "rapl:::THERMAL_SPEC_CNT:PACKAGE1"),
	    JOULE, 4 * JOULE, values);
	assert_code(PAPI_query_named_event("rapl:::THERMAL_SPEC:PACKAGE0"), PAPI_ENOEVNT);
	assert_int_equal(root_shell("umount " PACKAGE_OF_CPU1 " /sys/class"), 0);

	memcpy(&watts, &values[1], sizeof(watts));
	assert_int_equal(values[0], 2000000000);
	assert_true(watts == 92.5);
	assert_int_equal(values[2], 8000000000);
	assert_int_equal(values[3], 92500000);
}

static void energy_needs_no_cpu_component(void **state)
{
	int set = PAPI_NULL;
	long long value;

	allow("uncore");
	PAPI_shutdown();
	setenv("PAPI_DISABLE_COMPONENTS", "perf_event", 1);
	init_papi(state);
	unsetenv("PAPI_DISABLE_COMPONENTS");
	assert_ok(PAPI_create_eventset(&set));
	run(add_all(set, "rapl:::PP0_ENERGY:PACKAGE0"), JOULE, 0, &value);
	assert_int_equal(value, 1000000000);
}

int main(void)
{
	const struct CMUnitTest uncovered[] = { papi_test(the_real_driver_has_no_counters_here) };
	const struct CMUnitTest tests[] = {
		papi_test(without_the_right_both_say_what_would_help),
		privileged_test(one_set_counts_on_several_cpus),
		privileged_test(a_set_counts_on_after_its_thread),
		privileged_test(an_event_needs_a_cpu_and_the_granularity_is_sys),
		privileged_test(the_kernels_events_are_listed_with_their_units),
		privileged_test(energy_is_in_nanojoules_and_summed_over_dies),
		privileged_test(packages_have_their_own_energy_and_ratings),
		privileged_test(energy_needs_no_cpu_component),
	};

	become_alice();
	return cmocka_run_group_tests(uncovered, NULL, NULL) +
	       cmocka_run_group_tests(tests, cover_power_pmu, uncover_power_pmu);
}
