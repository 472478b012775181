// SPDX-License-Identifier: BSD-3-Clause
/* Users' uncore and energy counters beside a monitor, on the stand-in PMUs. */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include "device.h"
#include "meters.h"
#include "test_pmus.h"

#define MONITOR_FLAGS (PAPI_SET_CPU_WIDE | PAPI_SET_MULTIPLEX | PAPI_SET_BACKGROUND)

static int number_in(const char *path)
{
	FILE *file = fopen(path, "r");
	int number;

	require(file && fscanf(file, "%d", &number) == 1);
	fclose(file);
	return number;
}

static void take_naps(void *unused)
{
	for (int i = 0; i < 10; i++)
		usleep(2000);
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
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = number_in(PMUS "test_uncore/type"),
					.disabled = true,
					.pinned = true };
	static int fd = -1;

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

/* The perf core enables every event that it moves, also one that has stood aside. */
static void a_monitor_gives_way_again_after_its_event_has_moved(void **state)
{
	struct papi_ioc_add add = instructions_request();
	struct papi_value monitors[8];
	int monitor, count, set;
	long long values[2];

	allow("uncore");
	monitor = open_device();
	add.type = number_in(PMUS "test_uncore/type");
	assert_errno(call(monitor, PAPI_IOC_CREATE, CREATE(.flags = MONITOR_FLAGS, .capacity = 1)),
		     0);
	assert_errno(call(monitor, PAPI_IOC_ADD, &add), 0);
	assert_errno(call(monitor, PAPI_IOC_START, SWITCH()), 0);
	set = set_of("test_uncore/event=7/:cpu=0", "test_uncore/event=8/:cpu=0");
	assert_ok(PAPI_start(set));
	assert_int_equal(root_shell("echo 1 >" TEST_PMU_PARAMETERS "migrate"), 0);
	assert_errno(read_device(monitor, monitors, &count), 0);
	/* The counter that the monitor leaves is filled at the next rotation. */
	usleep(200000);

	assert_ok(PAPI_reset(set));
	work_on(1, 1000);
	assert_ok(PAPI_stop(set, values));
	assert_int_equal(values[0], 1000);
	assert_int_equal(values[1], 1000);
	close(monitor);
}

/* The stand-in has two counters, and a monitor's events are pinned. */
static void a_monitor_with_too_many_uncore_events_gets_an_error(void **state)
{
	PAPIX_meter_t *monitor;

	allow("uncore");
	assert_ok(PAPIX_meter_create(&monitor, PAPIX_METER_BACKGROUND));
	assert_ok(PAPIX_meter_add_event(monitor, "test_uncore/event=7/:cpu=0"));
	assert_ok(PAPIX_meter_add_event(monitor, "test_uncore/event=8/:cpu=0"));
	assert_ok(PAPIX_meter_add_event(monitor, "test_uncore/event=9/:cpu=0"));
	assert_code(PAPIX_meter_start(monitor), PAPI_ECLOST);
	PAPIX_meter_destroy(monitor);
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
	before = number_in(TEST_PMU_PARAMETERS "nr_uncore_adds");
	take_naps(NULL);
	assert_true(before > 0);
	assert_int_equal(number_in(TEST_PMU_PARAMETERS "nr_uncore_adds"), before);
	PAPIX_meter_destroy(monitor);
}

/* Returns the descriptor of a running set on the device, which takes both counters of CPU 0. */
static int start_core_set(uint32_t flags)
{
	struct papi_ioc_add add = instructions_request();
	int fd = open_device();

	add.type = number_in(PMUS "test_big/type");
	require(!call(fd, PAPI_IOC_CREATE, CREATE(.flags = flags, .capacity = 2)));
	require(!call(fd, PAPI_IOC_ADD, &add) && !call(fd, PAPI_IOC_ADD, &add));
	require(!call(fd, PAPI_IOC_START, SWITCH()));
	return fd;
}

static long missed_ns(int fd)
{
	struct papi_value values[8];
	int count;

	require(!read_device(fd, values, &count));
	return (long)(values[1].time_enabled - values[1].time_running);
}

/* In root's helper. */
static int monitor_fd;

static long switch_monitor(long is_on)
{
	if (is_on)
		monitor_fd = start_core_set(MONITOR_FLAGS);
	return is_on ? 0 : close(monitor_fd);
}

static long monitors_missed_ns(long unused)
{
	return missed_ns(monitor_fd);
}

/* The caller stays off CPU 0, so that its own sets are not in the monitor's way. */
static bool monitor_comes_back(int nr_attempts)
{
	run_on_cpu(1);
	while (nr_attempts--) {
		long before = as_root(monitors_missed_ns, 0);

		usleep(20000);
		if (as_root(monitors_missed_ns, 0) == before)
			return true;
	}
	return false;
}

static int start_monitor(void **state)
{
	run_on_cpu(0);
	return init_papi(state) || as_root(switch_monitor, true);
}

static int stop_monitor(void **state)
{
	return as_root(switch_monitor, false) || disallow(state);
}

#define monitored_test(function) \
	cmocka_unit_test_setup_teardown(function, start_monitor, stop_monitor)

static int start_uncore_set(void)
{
	int set;

	allow("uncore");
	set = set_of("test_uncore/event=7/:cpu=0");
	assert_ok(PAPI_start(set));
	return set;
}

static void assert_neither_is_disturbed(int uncore, int core_fd)
{
	int nr_pauses = number_in(TEST_PMU_PARAMETERS "nr_uncore_pauses");
	long missed = missed_ns(core_fd);
	long long count;

	take_naps(NULL);
	in_child(take_naps, NULL);
	work_on(0, 1000);
	assert_true(nr_pauses > 0);
	assert_int_equal(number_in(TEST_PMU_PARAMETERS "nr_uncore_pauses"), nr_pauses);
	assert_int_equal(missed_ns(core_fd), missed);
	assert_ok(PAPI_stop(uncore, &count));
	assert_int_equal(count, 1000);
}

/* A set that has gone without its rescheduler keeps the monitor off, but later sets do not. */
static void assert_monitor_waits_for(int core_fd)
{
	assert_false(monitor_comes_back(2));
	close(core_fd);
	core_fd = start_core_set(PAPI_SET_INHERIT);
	assert_true(monitor_comes_back(1000));
	close(core_fd);
}

static void a_later_inherited_set_does_not_pause_the_uncore(void **state)
{
	int uncore = start_uncore_set(), core_fd = start_core_set(PAPI_SET_INHERIT);

	assert_neither_is_disturbed(uncore, core_fd);
	assert_monitor_waits_for(core_fd);
}

static void an_earlier_inherited_set_does_not_pause_the_uncore(void **state)
{
	int core_fd = start_core_set(PAPI_SET_INHERIT), uncore = start_uncore_set();

	assert_neither_is_disturbed(uncore, core_fd);
	assert_monitor_waits_for(core_fd);
}

static void the_uncore_is_not_paused_although_the_cpu_in_its_name_is_offline(void **state)
{
	int core_fd = start_core_set(PAPI_SET_INHERIT), uncore, err;

	allow("uncore");
	uncore = set_of("test_uncore/event=10/:cpu=1");
	assert_int_equal(switch_second_cpu(0), 0);
	err = PAPI_start(uncore);
	assert_int_equal(switch_second_cpu(1), 0);
	assert_ok(err);
	assert_neither_is_disturbed(uncore, core_fd);
	close(core_fd);
}

static void multiplexed_sets_do_not_pause_the_uncore_and_recover(void **state)
{
	int stopped_fd = start_core_set(PAPI_SET_MULTIPLEX), core_fd;

	assert_errno(call(stopped_fd, PAPI_IOC_STOP, SWITCH()), 0);
	core_fd = start_core_set(PAPI_SET_MULTIPLEX);
	assert_neither_is_disturbed(start_uncore_set(), core_fd);

	assert_errno(call(core_fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(call(core_fd, PAPI_IOC_START, SWITCH()), 0);
	assert_true(monitor_comes_back(1000));
	close(core_fd);
	close(stopped_fd);
}

static void energy_and_a_stopped_uncore_set_leave_the_monitor_on(void **state)
{
	int core_fd;

	assert_ok(PAPI_stop(start_uncore_set(), NULL));
	core_fd = start_core_set(PAPI_SET_INHERIT);
	set_of("test_uncore/event=8/:cpu=0");
	assert_ok(PAPI_start(set_of("rapl:::PP0_ENERGY:PACKAGE0")));
	assert_true(monitor_comes_back(1000));
	close(core_fd);
}

static void only_those_who_can_count_the_uncore_may_announce_it(void **state)
{
	struct papi_ioc_make_way request = { .size = sizeof(request),
					     .flags = PAPI_MAKE_WAY_UNCORE };
	int fd = start_core_set(PAPI_SET_INHERIT);

	assert_errno(call(fd, PAPI_IOC_MAKE_WAY, &request), EACCES);
	assert_true(monitor_comes_back(1000));
	close(fd);
}

/* Only the descriptors that the start may have opened are reused. */
static void reuse_descriptors_and_stop(void *unused)
{
	int set = set_of("test_uncore/event=7/:cpu=0"), null = open("/dev/null", O_RDONLY);

	require(!PAPI_start(set));
	for (int fd = null + 1; fd < 100; fd++)
		require(dup2(null, fd) == fd);
	require(!PAPI_stop(set, NULL));
	require(dup(null) == 100);
}

static void a_stop_closes_no_descriptor_that_the_program_has_reused(void **state)
{
	allow("uncore");
	in_child(reuse_descriptors_and_stop, NULL);
}

int main(void)
{
	const struct CMUnitTest on_both[] = {
		privileged_test(a_monitor_gives_up_its_uncore_counters_but_keeps_the_energy),
		privileged_test(energy_and_a_monitors_counters_stay_on_at_context_switches),
		monitored_test(a_later_inherited_set_does_not_pause_the_uncore),
		monitored_test(an_earlier_inherited_set_does_not_pause_the_uncore),
		monitored_test(the_uncore_is_not_paused_although_the_cpu_in_its_name_is_offline),
		monitored_test(multiplexed_sets_do_not_pause_the_uncore_and_recover),
		monitored_test(energy_and_a_stopped_uncore_set_leave_the_monitor_on),
		monitored_test(a_stop_closes_no_descriptor_that_the_program_has_reused),
		monitored_test(only_those_who_can_count_the_uncore_may_announce_it),
	};
	const struct CMUnitTest device[] = {
		privileged_test(a_monitor_gives_way_to_a_pinned_uncore_event),
		privileged_test(a_monitor_gives_way_again_after_its_event_has_moved),
		privileged_test(a_monitor_with_too_many_uncore_events_gets_an_error),
	};

	become_alice();
	return (on_device() && cmocka_run_group_tests(device, NULL, NULL)) |
	       cmocka_run_group_tests(on_both, cover_power_pmu, uncover_power_pmu);
}
