// SPDX-License-Identifier: BSD-3-Clause
/*
 * Users' sets beside a monitor. The monitor is root's background set on each CPU, always on the
 * device; the user's sets are on either back end.
 */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"
#include "meters.h"

#define TURNS 1000000
#define NR_NAPS 10
#define MAX_CPUS 2
#define RESERVATION "/sys/module/papi/parameters/reserved_counters"
#define MONITOR_FLAGS (PAPI_SET_CPU_WIDE | PAPI_SET_MULTIPLEX | PAPI_SET_BACKGROUND)

static pid_t busy_child;

/* In root's helper. */
static int monitor_fds[MAX_CPUS], nr_monitor_fds;

static long stop_monitor(long unused)
{
	while (nr_monitor_fds)
		close(monitor_fds[--nr_monitor_fds]);
	return 0;
}

/*
 * Groups of one, which count the instructions in user mode: two on each CPU, and two more on a big
 * core, which has that many more counters than the small one.
 */
static long start_monitor(long unused)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		int fd = monitor_fds[nr_monitor_fds++] = open_device();
		uint32_t nr_groups = guest_is("hybrid") && !cpu ? 4 : 2;

		require(!call(
			fd, PAPI_IOC_CREATE,
			CREATE(.flags = MONITOR_FLAGS, .target = cpu, .capacity = nr_groups)));
		while (nr_groups--)
			require(!add_instructions(fd));
		require(!call(fd, PAPI_IOC_START, SWITCH()));
	}
	return 0;
}

static struct papi_value last_group_on(long cpu)
{
	struct papi_value values[8];
	int count;

	require(!read_device(monitor_fds[cpu], values, &count));
	return values[count - 1];
}

static long monitors_count(long cpu)
{
	return (long)last_group_on(cpu).count;
}

static long monitors_blind_us(long cpu)
{
	struct papi_value value = last_group_on(cpu);

	return (long)((value.time_enabled - value.time_running) / 1000);
}

/* The monitor comes back at the kernel's next rotation. */
static void await_monitor_from_afar(int cpu)
{
	long before;

	for (int attempt = 0; attempt < 1000; attempt++) {
		before = as_root(monitors_blind_us, cpu);
		usleep(20000);
		if (as_root(monitors_blind_us, cpu) == before)
			return;
	}
	fail_msg("the monitor stays blind on CPU %d", cpu);
}

/* Leaves the caller on @cpu. */
static void await_monitor(int cpu)
{
	run_on_cpu(cpu);
	await_monitor_from_afar(cpu);
}

static int set_up(void **state)
{
	return init_papi(state) || as_root(start_monitor, 0);
}

static int tear_down(void **state)
{
	if (busy_child && !kill(busy_child, SIGKILL))
		waitpid(busy_child, NULL, 0);
	busy_child = 0;
	run_on_any_cpu();
	as_root(stop_monitor, 0);
	return disallow(state) || root_shell("echo 0 >" RESERVATION);
}

#define monitored_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

/* How many counters of instructions a set can have. */
static int nr_counters(void)
{
	int set = bound_set(), count = 0;

	while (!PAPI_add_named_event(set, instructions_alias(count)))
		count++;
	assert_ok(PAPI_cleanup_eventset(set));
	return count;
}

static int with_counters(int set, int count)
{
	for (int i = PAPI_num_events(set); i < count; i++)
		assert_ok(PAPI_add_named_event(set, instructions_alias(i)));
	return set;
}

/* Each nap gives the monitor time to come back, so that it has to give way again. */
static void work_with_naps(void *unused)
{
	for (int i = 0; i < NR_NAPS; i++) {
		run_on_cpu(i % nr_cpus());
		usleep(10000);
		spin(TURNS);
	}
}

static void assert_exact(int set, long long least)
{
	long long values[2 * ALL_COUNTERS];
	double coverage[2 * ALL_COUNTERS];

	assert_ok(PAPIX_read_with_coverage(set, values, coverage));
	for (int i = 0; i < PAPI_num_events(set); i++) {
		assert_between(coverage[i], 1, 1);
		assert_between(values[i], least, INFINITY);
	}
	assert_ok(PAPI_stop(set, values));
}

static void run_own_set(int set)
{
	long before = as_root(monitors_blind_us, 0);

	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	work_with_naps(NULL);
	assert_exact(set, 2 * TURNS * NR_NAPS);
	assert_true(as_root(monitors_blind_us, 0) > before);
}

static void a_full_plain_set_is_exact(void **state)
{
	run_own_set(bound_set());
}

static void a_full_multiplexed_set_is_exact(void **state)
{
	int set = bound_set();

	assert_ok(PAPI_set_multiplex(set));
	run_own_set(set);
}

static void a_full_inherited_set_is_exact_in_its_children(void **state)
{
	int set = bound_set();

	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	in_child(work_with_naps, NULL);
	assert_exact(set, 2 * TURNS * NR_NAPS);
}

static void a_full_set_from_an_exec_is_exact(void **state)
{
	struct worker worker = worker_start();
	int set = bound_set();

	assert_ok(PAPI_attach(set, worker.pid));
	assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	await_monitor(0);
	worker_exec(&worker, "usleep 20000; i=0; while [ $i -lt 100 ]; do i=$((i + 1)); done");
	worker_finish(&worker);
	assert_exact(set, 10000);
}

static void spin_on_last_cpu(void *unused)
{
	run_on_cpu(nr_cpus() - 1);
	for (;;)
		spin(TURNS);
}

/* With two CPUs the target never leaves its own, so no context switch sends the monitor away. */
static void run_on_busy_thread(int set, bool samples)
{
	PAPIX_sampling_t sampling = { .period = 1000 * TURNS };

	busy_child = start_child(spin_on_last_cpu, NULL);
	run_on_cpu(0);
	assert_ok(PAPI_attach(set, busy_child));
	if (samples) {
		with_counters(set, 1);
		assert_ok(PAPIX_sample(set, code_of(instructions_alias(0)), &sampling,
				       sizeof(sampling)));
	}
	with_counters(set, nr_counters());
	for (int run = 0; run < 3; run++) {
		usleep(30000);
		assert_ok(PAPI_start(set));
		usleep(30000);
		assert_exact(set, 0);
	}
}

static void a_full_set_on_a_busy_thread_is_exact(void **state)
{
	int set = bound_set();

	assert_ok(PAPI_set_multiplex(set));
	run_on_busy_thread(set, false);
}

/* The perf back end samples such a set with an event for each CPU. */
static void a_full_inherited_sampling_set_on_a_busy_thread_is_exact(void **state)
{
	int set = bound_set();

	assert_ok(set_inherit(set));
	run_on_busy_thread(set, true);
}

/* This must come first after the module is loaded. */
static void the_first_monitor_gives_way_to_an_older_set(void **state)
{
	int set = bound_set(), stopped = open_device();

	/* An older set that has stopped, and is not inherited, must not keep the monitor waiting. */
	assert_errno(
		call(stopped, PAPI_IOC_CREATE, CREATE(.flags = PAPI_SET_MULTIPLEX, .capacity = 1)),
		0);
	assert_errno(add_instructions(stopped) ?: call(stopped, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(call(stopped, PAPI_IOC_STOP, SWITCH()), 0);

	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	as_root(start_monitor, 0);
	in_child(work_with_naps, NULL);
	assert_exact(set, 2 * TURNS * NR_NAPS);
	assert_ok(PAPI_cleanup_eventset(set));
	await_monitor(0);
	close(stopped);
}

static void a_monitor_that_restarts_gives_way_too(void **state)
{
	as_root(stop_monitor, 0);
	the_first_monitor_gives_way_to_an_older_set(state);
}

static int inherited_set_that_just_fits(void)
{
	int set = bound_set();

	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(with_counters(set, nr_counters() - 2)));
	return set;
}

static void count_in_two_counters(void *unused)
{
	int set = bound_set();

	require(!PAPI_add_named_event(set, instructions_alias(0)) &&
		!PAPI_add_named_event(set, instructions_alias(1)) && !PAPI_start(set));
	work_with_naps(NULL);
	require(!PAPI_stop(set, NULL));
}

/* As when a program that counts itself runs under "papi stat". */
static void two_sets_that_fit_only_without_the_monitor_are_exact(void **state)
{
	int set = inherited_set_that_just_fits();

	in_child(count_in_two_counters, NULL);
	assert_exact(set, 2 * TURNS * NR_NAPS);
}

/* Open a flexible group of perf_event_open() that needs all the counters, as "perf stat" might. */
static int open_foreign_group(int *fds, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = true,
	};
	int count = nr_counters();

	await_monitor(0);
	for (int i = 0; i < count; i++) {
		attr.disabled = !i;
		fds[i] = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, i ? fds[0] : -1, 0);
		assert_true(fds[i] >= 0);
	}
	assert_int_equal(ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0), 0);
	return count;
}

/*
 * The group waits until the module's worker has run, and then no more. A stall of the emulator can
 * outlast the second for which the gates stay closed, hence the attempts.
 */
static void run_foreign_group(pid_t pid, int cpu)
{
	int fds[2 * ALL_COUNTERS], count = open_foreign_group(fds, pid, cpu), attempts = 5;
	struct {
		uint64_t count, enabled, running;
	} before, after;

	do {
		burn_ms(50);
		require(read(fds[0], &before, sizeof(before)) == sizeof(before));
		for (int i = 0; i < NR_NAPS; i++) {
			usleep(20000);
			spin(TURNS);
		}
		require(read(fds[0], &after, sizeof(after)) == sizeof(after));
	} while (after.enabled - after.running != before.enabled - before.running && --attempts);
	while (count--)
		close(fds[count]);
	assert_int_equal(after.enabled - after.running, before.enabled - before.running);
	assert_between(after.count - before.count, 2 * TURNS * NR_NAPS, INFINITY);
	await_monitor(0);
}

static void other_tools_get_the_counters_for_a_thread(void **state)
{
	run_foreign_group(0, -1);
}

static void other_tools_get_the_counters_for_a_cpu(void **state)
{
	allow("cpu");
	run_foreign_group(-1, 0);
}

static void spin_for_long(void *unused)
{
	spin(NR_NAPS * TURNS);
}

static void the_monitor_goes_on_beside_a_set_that_leaves_room(void **state)
{
	int set = inherited_set_that_just_fits();
	long blind, count;

	await_monitor(0);
	blind = as_root(monitors_blind_us, 0);
	count = as_root(monitors_count, 0);
	in_child(spin_for_long, NULL);
	assert_between(as_root(monitors_count, 0) - count, 2 * TURNS * NR_NAPS,
		       2.05 * TURNS * NR_NAPS);
	assert_int_equal(as_root(monitors_blind_us, 0), blind);
	assert_exact(set, 2 * TURNS * NR_NAPS);
}

static void the_monitor_is_blind_only_where_and_while_it_must(void **state)
{
	int set = bound_set(), other = nr_cpus() - 1;
	long elsewhere, count;

	run_on_cpu(0);
	assert_ok(PAPI_set_multiplex(set));
	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	/* On a hybrid CPU, the trials of the set have used the other core. */
	if (other)
		await_monitor_from_afar(other);
	elsewhere = as_root(monitors_blind_us, other);
	count = as_root(monitors_count, 0);
	spin(NR_NAPS * TURNS);
	assert_between(as_root(monitors_count, 0) - count, 0, TURNS);
	assert_exact(set, 2 * TURNS * NR_NAPS);
	if (other)
		assert_int_equal(as_root(monitors_blind_us, other), elsewhere);

	assert_ok(PAPI_cleanup_eventset(set));
	await_monitor(0);
	count = as_root(monitors_count, 0);
	spin(TURNS);
	assert_true(as_root(monitors_count, 0) - count >= 2 * TURNS);
}

static void a_full_cpu_wide_set_is_exact(void **state)
{
	int set = bound_set(), count = nr_counters();
	long blind;

	allow("cpu");
	await_monitor(0);
	assert_ok(set_cpu(set, 0));
	assert_ok(PAPI_start(with_counters(set, count)));
	spin(TURNS);
	usleep(30000);
	blind = as_root(monitors_blind_us, 0);
	usleep(30000);
	assert_between(as_root(monitors_blind_us, 0) - blind, 30000, INFINITY);
	assert_exact(set, 2 * TURNS);
	assert_ok(PAPI_cleanup_eventset(set));
	await_monitor(0);
}

static void a_background_meter_gives_way(void **state)
{
	int set = bound_set();
	PAPIX_meter_t *meter;

	as_root(stop_monitor, 0);
	allow("cpu");
	run_on_cpu(0);
	assert_ok(PAPIX_meter_create(&meter, PAPIX_METER_BACKGROUND));
	assert_ok(PAPIX_meter_add_event(meter, "perf::CONTEXT-SWITCHES"));
	if (!on_device()) {
		assert_code(PAPIX_meter_add_event(meter, "PAPI_TOT_INS"), PAPI_ENOSUPP);
		assert_reason("only through the papi module");
		assert_ok(PAPIX_meter_add_target(meter, PAPIX_TARGET_CPU, 0, 0));
		PAPIX_meter_destroy(meter);
		return;
	}
	assert_ok(PAPIX_meter_add_event(meter, "{PAPI_TOT_INS,PAPI_TOT_CYC}"));
	assert_ok(PAPIX_meter_add_target(meter, PAPIX_TARGET_CPU, 0, 0));
	assert_ok(PAPIX_meter_start(meter));
	spin(TURNS);
	assert_ok(PAPIX_meter_read(meter, PAPIX_METER_RESET));
	assert_between(value_at(meter, 1).coverage, 1, 1);
	assert_near(value_at(meter, 1).value, 2 * TURNS, 0.05);

	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	spin(TURNS);
	assert_exact(set, 2 * TURNS);
	assert_ok(PAPIX_meter_read(meter, 0));
	assert_true(value_at(meter, 1).coverage < 1);
	assert_between(value_at(meter, 0).coverage, 1, 1);
	PAPIX_meter_destroy(meter);
}

static void reserve(int count)
{
	as_root(stop_monitor, 0);
	assert_int_equal(root_shell("echo %d >" RESERVATION, count), 0);
	as_root(start_monitor, 0);
}

static void reserved_counters_are_never_blind_and_users_are_told(void **state)
{
	int nr_all = PAPI_num_hwctrs(), nr_before = nr_counters(), cpu = nr_cpus() - 1, set;
	long count;

	reserve(2);
	shut_papi_down(state);
	init_papi(state);
	run_on_cpu(cpu);
	assert_int_equal(PAPI_num_hwctrs(), nr_all - 2);
	set = with_counters(bound_set(), nr_before - 2);
	assert_code(PAPI_add_named_event(set, instructions_alias(nr_before)), PAPI_ECNFLCT);
	assert_reason("reserved_counters");

	count = as_root(monitors_count, cpu);
	assert_true(measure(set, TURNS) >= 2 * TURNS);
	assert_true(as_root(monitors_count, cpu) - count >= 2 * TURNS);
	assert_int_equal(as_root(monitors_blind_us, cpu), 0);
}

static void counters_beyond_the_reservation_give_way(void **state)
{
	int nr_before = nr_counters(), set = bound_set();

	reserve(1);
	assert_int_equal(nr_counters(), nr_before - 1);
	assert_ok(PAPI_set_multiplex(set));
	run_own_set(set);
}

static void requests_that_the_module_refuses(void **state)
{
	struct papi_ioc_add member = instructions_request(), armed = instructions_request();
	int fd = open_device();

	as_root(stop_monitor, 0);
	assert_errno(call(fd, PAPI_IOC_CREATE, CREATE(.flags = PAPI_SET_BACKGROUND, .capacity = 2)),
		     EINVAL);
	assert_errno(call(fd, PAPI_IOC_CREATE, CREATE(.flags = MONITOR_FLAGS, .capacity = 2)),
		     EACCES);
	allow("cpu");
	assert_errno(call(fd, PAPI_IOC_CREATE, CREATE(.flags = MONITOR_FLAGS, .capacity = 2)), 0);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)), 0);
	armed.action = PAPI_ACTION_RECORD;
	armed.period = TURNS;
	assert_errno(call(fd, PAPI_IOC_ADD, &armed), EINVAL);

	assert_int_equal(root_shell("echo 1 >" RESERVATION), 0);
	member.flags |= PAPI_ADD_MEMBER;
	assert_errno(add_instructions(fd), 0);
	assert_errno(call(fd, PAPI_IOC_ADD, &member), ENOSPC);
	close(fd);
}

static long read_monitor(long cpu)
{
	struct papi_value values[8];
	int count;

	return read_device(monitor_fds[cpu], values, &count);
}

static void a_cpu_that_goes_offline_is_an_error_to_the_monitor_alone(void **state)
{
	int set = bound_set();

	run_on_cpu(0);
	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(with_counters(set, nr_counters())));
	assert_int_equal(
		root_shell("cd /sys/devices/system/cpu/cpu1 && echo 0 >online && echo 1 >online"),
		0);
	in_child(work_with_naps, NULL);
	assert_exact(set, 2 * TURNS * NR_NAPS);
	assert_errno(as_root(read_monitor, 0), 0);
	assert_errno(as_root(read_monitor, 1), ENODATA);
}

int main(void)
{
	const struct CMUnitTest on_both[] = {
		cmocka_unit_test_setup_teardown(the_first_monitor_gives_way_to_an_older_set,
						init_papi, tear_down),
		monitored_test(a_full_plain_set_is_exact),
		monitored_test(a_full_multiplexed_set_is_exact),
		monitored_test(a_full_inherited_set_is_exact_in_its_children),
		monitored_test(a_full_set_from_an_exec_is_exact),
		monitored_test(a_full_set_on_a_busy_thread_is_exact),
		monitored_test(a_full_inherited_sampling_set_on_a_busy_thread_is_exact),
		monitored_test(a_monitor_that_restarts_gives_way_too),
		monitored_test(two_sets_that_fit_only_without_the_monitor_are_exact),
		monitored_test(the_monitor_is_blind_only_where_and_while_it_must),
		monitored_test(a_full_cpu_wide_set_is_exact),
		monitored_test(a_background_meter_gives_way),
		monitored_test(reserved_counters_are_never_blind_and_users_are_told),
		monitored_test(counters_beyond_the_reservation_give_way),
	};
	const struct CMUnitTest device[] = {
		monitored_test(the_monitor_goes_on_beside_a_set_that_leaves_room),
		monitored_test(requests_that_the_module_refuses),
	};
	const struct CMUnitTest perf[] = {
		monitored_test(other_tools_get_the_counters_for_a_thread),
		monitored_test(other_tools_get_the_counters_for_a_cpu),
	};
	const struct CMUnitTest two_cpus[] = {
		monitored_test(a_cpu_that_goes_offline_is_an_error_to_the_monitor_alone),
	};

	become_alice();
	return cmocka_run_group_tests(on_both, NULL, NULL) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL)) |
	       (!on_device() && cmocka_run_group_tests(perf, NULL, NULL)) |
	       (on_device() && nr_cpus() > 1 && cmocka_run_group_tests(two_cpus, NULL, NULL));
}
