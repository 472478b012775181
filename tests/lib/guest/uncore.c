// SPDX-License-Identifier: BSD-3-Clause
/* perf_event_uncore and rapl, on the PMUs that tests/harness/kmod/papi_test_pmus.c plays. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"
#include "meters.h"

/* The power PMU counts in 2^-32 J, and event N counts N times the work. */
#define JOULE (1LL << 32)
#define PMUS "/sys/bus/event_source/devices/"
#define PACKAGE_OF_CPU1 "/sys/devices/system/cpu/cpu1/topology/physical_package_id"

static void work_on(int cpu, long long amount)
{
	int fd = open("/sys/module/papi_test_pmus/parameters/work", O_WRONLY);

	run_on_cpu(cpu);
	require(dprintf(fd, "%lld", amount) > 0);
	close(fd);
}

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

/* The real driver holds the name all the same. */
static int cover_power_pmu(void **state)
{
	return root_shell("mount --bind " PMUS "test_power " PMUS "power");
}

static int uncover_power_pmu(void **state)
{
	return root_shell("umount " PMUS "power/");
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

static void count_in_all_uncore_counters_and_energy(void *unused)
{
	int uncore = PAPI_NULL, energy = PAPI_NULL;
	long long values[2];

	require(!PAPI_create_eventset(&uncore) && !PAPI_create_eventset(&energy));
	require(!PAPI_add_named_event(uncore, "test_uncore/event=7/:cpu=0") &&
		!PAPI_add_named_event(uncore, "test_uncore/event=8/:cpu=0") &&
		!PAPI_add_named_event(energy, "rapl:::PP0_ENERGY:PACKAGE0"));
	require(!PAPI_start(uncore) && !PAPI_start(energy));
	work_on(0, JOULE);
	require(!PAPI_stop(uncore, values) && values[0] == JOULE && values[1] == JOULE);
}

static void a_monitor_gives_up_its_uncore_counters_but_keeps_the_energy(void **state)
{
	PAPIX_meter_t *monitor;

	allow("uncore");
	assert_ok(PAPIX_meter_create(&monitor, PAPIX_METER_BACKGROUND));
	assert_ok(PAPIX_meter_add_event(monitor, "rapl:::PP0_ENERGY:PACKAGE0"));
	assert_code(PAPIX_meter_add_event(monitor, "test_uncore/event=9/:cpu=0"),
		    on_device() ? PAPI_OK : PAPI_ENOSUPP);
	assert_ok(PAPIX_meter_start(monitor));
	in_child(count_in_all_uncore_counters_and_energy, NULL);

	assert_ok(PAPIX_meter_read(monitor, PAPIX_METER_RESET));
	assert_int_equal(value_at(monitor, 0).count, 1000000000);
	assert_between(value_at(monitor, 0).coverage, 1, 1);
	if (on_device()) {
		assert_true(value_at(monitor, 1).coverage < 1);
		work_on(0, 5);
		assert_ok(PAPIX_meter_read(monitor, 0));
		assert_int_equal(value_at(monitor, 1).count, 5);
		assert_between(value_at(monitor, 1).coverage, 1, 1);
	}
	PAPIX_meter_destroy(monitor);
}

/* As root. The event is disabled, and is closed by the next call. */
static long hold_pinned_uncore_event(long is_wanted)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = true, .pinned = true };
	FILE *type = fopen(PMUS "test_uncore/type", "r");
	static int fd = -1;

	require(type && fscanf(type, "%u", &attr.type) == 1);
	fclose(type);
	close(fd);
	fd = is_wanted ? (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC) :
			 -1;
	return is_wanted && fd < 0;
}

/* The monitor's uncore events are pinned too, and as the older ones they would win. */
static void a_monitor_gives_way_to_a_pinned_uncore_event(void **state)
{
	PAPIX_meter_t *monitor;

	allow("uncore");
	assert_ok(PAPIX_meter_create(&monitor, PAPIX_METER_BACKGROUND));
	assert_ok(PAPIX_meter_add_event(monitor, "test_uncore/event=9/:cpu=0"));
	assert_ok(PAPIX_meter_start(monitor));
	assert_int_equal(as_root(hold_pinned_uncore_event, true), 0);
	assert_ok(PAPIX_meter_read(monitor, PAPIX_METER_RESET));
	PAPIX_meter_read(monitor, PAPIX_METER_RESET);
	as_root(hold_pinned_uncore_event, false);
	assert_true(value_at(monitor, 0).coverage < 1);
	PAPIX_meter_destroy(monitor);
}

static int nr_uncore_adds(void)
{
	FILE *file = fopen("/sys/module/papi_test_pmus/parameters/nr_uncore_adds", "r");
	int count;

	require(file && fscanf(file, "%d", &count) == 1);
	fclose(file);
	return count;
}

/* The real drivers miss what happens while an event is taken off its PMU and put back. */
static void energy_and_a_monitors_counters_stay_on_at_context_switches(void **state)
{
	PAPIX_meter_t *monitor;
	int before;

	allow("uncore");
	run_on_cpu(0);
	assert_ok(PAPIX_meter_create(&monitor, PAPIX_METER_BACKGROUND));
	assert_ok(PAPIX_meter_add_event(monitor, "rapl:::PP0_ENERGY:PACKAGE0"));
	if (on_device())
		assert_ok(PAPIX_meter_add_event(monitor, "test_uncore/event=9/:cpu=0"));
	assert_ok(PAPIX_meter_start(monitor));
	assert_ok(PAPI_start(set_of("perf::PAGE-FAULTS")));
	before = nr_uncore_adds();
	for (int i = 0; i < 10; i++)
		usleep(2000);
	assert_true(before > 0);
	assert_int_equal(nr_uncore_adds(), before);
	PAPIX_meter_destroy(monitor);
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
		privileged_test(a_monitor_gives_up_its_uncore_counters_but_keeps_the_energy),
		privileged_test(energy_and_a_monitors_counters_stay_on_at_context_switches),
	};
	const struct CMUnitTest device[] = { privileged_test(
		a_monitor_gives_way_to_a_pinned_uncore_event) };

	become_alice();
	return cmocka_run_group_tests(uncovered, NULL, NULL) +
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL)) +
	       cmocka_run_group_tests(tests, cover_power_pmu, uncover_power_pmu);
}
