// SPDX-License-Identifier: BSD-3-Clause
/* Groups, through the ioctls. With the argument "off", the module was loaded with groups=0. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

#define TURNS 1000000
/* Instructions of this program, between a start and a stop. */
#define MAX_EXCESS 5000

static struct papi_value values[8];

static int set_with(uint32_t flags, uint32_t target)
{
	int fd = open_device();

	assert_errno(
		call(fd, PAPI_IOC_CREATE, CREATE(.flags = flags, .target = target, .capacity = 64)),
		0);
	return fd;
}

static int add(int fd, uint32_t flags, uint32_t leader)
{
	struct papi_ioc_add request = instructions_request();

	request.flags |= flags;
	request.leader = leader;
	return call(fd, PAPI_IOC_ADD, &request);
}

static int add_software(int fd, uint64_t config, uint32_t flags)
{
	struct papi_ioc_add request = instructions_request();

	request.type = PERF_TYPE_SOFTWARE;
	request.config = config;
	request.flags |= flags;
	return call(fd, PAPI_IOC_ADD, &request);
}

/* Append @nr_pairs groups of two to a set that has no counters. */
static int with_pairs(int fd, int nr_pairs)
{
	for (int i = 0; i < nr_pairs; i++) {
		assert_errno(add(fd, PAPI_ADD_LEADER, 0), 0);
		assert_errno(add(fd, PAPI_ADD_MEMBER, 2 * i), 0);
	}
	return fd;
}

static int read_all(int fd)
{
	int count;

	return read_device(fd, values, &count);
}

/* Leaves in values[] the whole counts, but only this run's times: an add may run a counter too. */
static void run_briefly(int fd)
{
	struct papi_value before[8];

	read_all(fd);
	memcpy(before, values, sizeof(before));
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	spin(TURNS);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(read_all(fd), 0);
	for (int i = 0; i < NR_OF(values); i++) {
		values[i].time_enabled -= before[i].time_enabled;
		values[i].time_running -= before[i].time_running;
	}
}

static void assert_twins(int first)
{
	assert_true(values[first].count > 0);
	assert_int_equal(values[first + 1].count, values[first].count);
	assert_int_equal(values[first + 1].time_running, values[first].time_running);
}

static uint64_t features(void)
{
	struct papi_ioc_info info = { .size = sizeof(info) };
	int fd = open_device();

	assert_errno(call(fd, PAPI_IOC_INFO, &info), 0);
	close(fd);
	return info.features;
}

static void an_exact_set_starts_and_stops_at_one_instant(void **state)
{
	struct papi_ioc_add first_release = instructions_request();
	int fd = device_set(2);

	first_release.size = FIRST_ADD_SIZE;
	first_release.leader = first_release.reserved = -1;
	assert_true(features() & PAPI_FEATURE_GROUPS);
	assert_errno(add_software(fd, PERF_COUNT_SW_TASK_CLOCK, 0), 0);
	assert_errno(add_software(fd, PERF_COUNT_SW_PAGE_FAULTS, 0), 0);
	assert_errno(call(fd, PAPI_IOC_ADD, &first_release), 0);
	for (int run = 1; run <= 3; run++) {
		run_briefly(fd);
		assert_between(values[0].count, 2 * TURNS * run, (2 * TURNS + MAX_EXCESS) * run);
		assert_twins(0);
		assert_int_equal(values[4].time_enabled, values[0].time_enabled);
		assert_int_equal(values[3].time_enabled, values[2].time_enabled);
		assert_true(values[2].count > 0);
		spin(TURNS);
	}
	close(fd);
}

static void an_armed_counter_joins_the_exact_sets_group(void **state)
{
	struct papi_ioc_ring ring = { .size = sizeof(ring), .nr_records = 64 };
	struct papi_ioc_add armed = instructions_request();
	int fd = device_set(1);

	armed.action = PAPI_ACTION_RECORD;
	armed.period = 100 * TURNS;
	assert_errno(call(fd, PAPI_IOC_RING, &ring), 0);
	assert_errno(call(fd, PAPI_IOC_ADD, &armed), 0);
	run_briefly(fd);
	assert_twins(0);
	close(fd);
}

static uint32_t nr_pinned_on_cpu_0(void)
{
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	struct papi_ioc_holders request = {
		.size = sizeof(request),
		.flags = PAPI_HOLDERS_OF_CPU,
		.nr_holders = NR_OF(holders),
		.holder_size = sizeof(*holders),
		.holders_ptr = (uintptr_t)holders,
	};
	int fd = open_device();
	uint32_t count = 0;

	assert_errno(call(fd, PAPI_IOC_HOLDERS, &request), 0);
	assert_true(request.nr_holders > 0);
	for (uint32_t i = 0; i < request.nr_holders; i++)
		count += holders[i].flags & PAPI_HOLDER_PINNED ? holders[i].nr_events : 0;
	close(fd);
	return count;
}

/* A pinned CPU-wide counter would evict other users' sets. */
static void a_cpu_wide_set_is_one_group_and_never_pinned(void **state)
{
	int fd;

	allow("cpu");
	run_on_cpu(0);
	fd = set_with(PAPI_SET_CPU_WIDE, 0);
	for (int i = 0; i < 3; i++)
		assert_errno(add_instructions(fd), 0);
	run_briefly(fd);
	assert_twins(0);
	assert_twins(1);

	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 0)), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_int_equal(nr_pinned_on_cpu_0(), 0);
	close(fd);
	run_on_any_cpu();
}

static void an_eviction_is_reported_for_each_member(void **state)
{
	int fd = device_set(3);

	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	rival_takes(ALL_COUNTERS);
	rival_leaves();
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(read_all(fd), ENODATA);
	for (int i = 0; i < 3; i++)
		assert_int_equal(values[i].status, PAPI_LOST_EVICTED);
	run_briefly(fd);
	assert_twins(1);
	close(fd);
}

static void the_rest_of_an_exact_set_outlives_its_leader(void **state)
{
	int fd = device_set(3);
	uint64_t before;

	run_briefly(fd);
	before = values[1].count;
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 0)), 0);
	spin(TURNS);
	assert_errno(add_instructions(fd), 0);
	run_briefly(fd);
	assert_between(values[2].count, 2 * TURNS, 2 * TURNS + MAX_EXCESS);
	assert_int_equal(values[0].count, before + values[2].count);
	assert_int_equal(values[1].count, before + values[2].count);

	/* Counters that had become flexible would wait for the rival, and report nothing. */
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	rival_takes(ALL_COUNTERS);
	assert_errno(read_all(fd), ENODATA);
	assert_int_equal(values[0].status & values[1].status, PAPI_LOST_EVICTED);
	close(fd);
}

static void multiplexed_groups_take_their_turns_as_wholes(void **state)
{
	int fd = with_pairs(set_with(PAPI_SET_MULTIPLEX, 0), 4);
	bool each_has_waited = false;

	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	for (int round = 0; !each_has_waited && round < 100; round++) {
		burn_ms(50);
		assert_errno(read_all(fd), 0);
		each_has_waited = true;
		for (int i = 0; i < 8; i++)
			each_has_waited &= values[i].count > 0 &&
					   values[i].time_running < values[i].time_enabled;
	}
	assert_true(each_has_waited);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(read_all(fd), 0);
	for (int i = 0; i < 8; i += 2)
		assert_twins(i);
	close(fd);
}

static int largest_group(void)
{
	int fd = set_with(PAPI_SET_MULTIPLEX, 0), size = 1, error;

	assert_errno(add(fd, 0, 0), 0);
	while (!(error = add(fd, PAPI_ADD_MEMBER, 0)))
		size++;
	assert_errno(error, ENOSPC);
	/* The set still takes what fits. */
	assert_errno(add(fd, 0, 0), 0);
	assert_errno(add(fd, PAPI_ADD_MEMBER, size), 0);
	close(fd);
	return size;
}

/* The driver accepts any group that fits an empty PMU, although it might never be counted. */
static void a_group_must_fit_beside_the_pinned_counters(void **state)
{
	int alone = largest_group();

	assert_between(alone, 4, 7);
	rival_takes(2);
	assert_between(largest_group(), alone - 2, alone - 1);
}

static void bad_requests(void **state)
{
	int fd = with_pairs(set_with(PAPI_SET_MULTIPLEX, 0), 1);
	struct papi_ioc_add request = instructions_request();

	assert_errno(add(fd, PAPI_ADD_MEMBER, 2), EINVAL);
	assert_errno(add(fd, PAPI_ADD_MEMBER, -1), EINVAL);
	assert_errno(add(fd, PAPI_ADD_MEMBER, 1), EINVAL);
	assert_errno(add(fd, PAPI_ADD_MEMBER | PAPI_ADD_LEADER, 0), EINVAL);
	assert_errno(add(fd, 0, 1), EINVAL);
	assert_errno(add_software(fd, PERF_COUNT_SW_PAGE_FAULTS, PAPI_ADD_MEMBER), EXDEV);
	request.reserved = 1;
	assert_errno(call(fd, PAPI_IOC_ADD, &request), EINVAL);
	request = instructions_request();
	request.flags |= PAPI_ADD_MEMBER;
	request.config = PERF_COUNT_HW_MAX + 100;
	assert_errno(call(fd, PAPI_IOC_ADD, &request), ENOENT);
	assert_errno(add(fd, PAPI_ADD_MEMBER, 0), 0);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 0)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 1)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 2)), 0);

	run_briefly(fd);
	assert_twins(0);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 1)), 0);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 0)), 0);
	close(fd);
}

static uint32_t forwarder_type(void)
{
	FILE *file = fopen("/sys/bus/event_source/devices/papi_group/type", "r");
	uint32_t type = 0;

	require(file && fscanf(file, "%u", &type) == 1);
	fclose(file);
	return type;
}

static long open_with_perf(long type)
{
	struct perf_event_attr attr = { .type = type, .size = sizeof(attr) };

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0 ? errno : 0;
}

static void nobody_else_can_use_the_forwarding_pmu(void **state)
{
	struct papi_ioc_add request = instructions_request();
	int fd = device_set(1);

	request.type = forwarder_type();
	assert_errno(call(fd, PAPI_IOC_ADD, &request), ENXIO);
	assert_errno((int)as_root(open_with_perf, request.type), ENOENT);
	close(fd);
}

static void spin_once(void *unused)
{
	spin(TURNS);
}

static void children_inherit_a_group(void **state)
{
	int fd = with_pairs(set_with(PAPI_SET_INHERIT, 0), 1);
	struct papi_value before[8];

	assert_errno(read_all(fd), 0);
	memcpy(before, values, sizeof(before));
	for (int i = 0; i < 3; i++)
		in_child(spin_once, NULL);
	assert_errno(read_all(fd), 0);
	assert_between(values[0].count - before[0].count, 6 * TURNS, 7 * TURNS);
	assert_int_equal(values[1].count - before[1].count, values[0].count - before[0].count);
	close(fd);
}

static void a_group_waits_for_the_exec(void **state)
{
	struct worker worker = worker_start();
	int fd = with_pairs(set_with(PAPI_SET_FROM_EXEC | PAPI_SET_INHERIT, worker.pid), 1);

	worker_spin(&worker, TURNS);
	assert_errno(read_all(fd), 0);
	assert_int_equal(values[0].count + values[1].count, 0);
	worker_exec(&worker, "true");
	worker_finish(&worker);
	assert_errno(read_all(fd), 0);
	assert_twins(0);
	close(fd);
}

static void a_leader_whose_target_has_exited_takes_no_member(void **state)
{
	struct worker worker = worker_start();
	int fd = with_pairs(set_with(0, worker.pid), 1), error;

	worker_finish(&worker);
	error = add(fd, PAPI_ADD_MEMBER, 0);
	assert_true(error == ESRCH || error == EXDEV);
	assert_errno(read_all(fd), 0);
	close(fd);
}

static void sleep_for_ever(void *unused)
{
	for (;;)
		pause();
}

/*
 * At a switch between a parent and its child, the kernel swaps their contexts, and the leader with
 * them. A member that was then added to the parent would be in another context than its leader.
 * Without a swap, the member would still miss the child.
 */
static void a_leader_that_a_child_has_takes_no_member(void **state)
{
	run_on_cpu(0);
	for (int round = 0; round < 20; round++) {
		int fd = set_with(PAPI_SET_INHERIT, 0);
		pid_t child;

		assert_errno(add(fd, 0, 0), 0);
		child = start_child(sleep_for_ever, NULL);
		/* The switch to the child is direct, and the one back is not. */
		if (round % 2)
			usleep(20000);
		assert_errno(add(fd, PAPI_ADD_MEMBER, 0), EXDEV);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		close(fd);
	}
	run_on_any_cpu();
}

static long open_while_reloading(long unused)
{
	uint32_t type = forwarder_type();
	pid_t opener = fork();
	int status;

	while (!opener)
		open_with_perf(type);
	status = system(
		"for i in 1 2 3 4 5; do rmmod papi && insmod /opt/papi/papi.ko || exit; done;"
		"chgrp papi /dev/papi");
	kill(opener, SIGKILL);
	waitpid(opener, NULL, 0);
	return status;
}

/* Linux 6.1 can call a PMU that has been unregistered. A kernel warning fails the guest. */
static void the_module_unloads_while_its_pmu_is_tried(void **state)
{
	assert_int_equal(as_root(open_while_reloading, 0), 0);
}

static void a_group_on_a_cpu_that_goes_offline_is_lost(void **state)
{
	int fd;

	allow("cpu");
	fd = with_pairs(set_with(PAPI_SET_CPU_WIDE, 1), 1);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_int_equal(
		root_shell("cd /sys/devices/system/cpu/cpu1; echo 0 >online; echo 1 >online"), 0);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(read_all(fd), ENODATA);
	assert_int_equal(values[0].status & values[1].status, PAPI_LOST_OFFLINE);
	assert_errno(add(fd, PAPI_ADD_MEMBER, 0), EXDEV);
	close(fd);
}

static void without_groups_a_set_still_counts(void **state)
{
	int fd = device_set(2);

	assert_false(features() & PAPI_FEATURE_GROUPS);
	assert_errno(add(fd, PAPI_ADD_MEMBER, 0), EOPNOTSUPP);
	assert_errno(add(fd, PAPI_ADD_LEADER, 0), EOPNOTSUPP);
	run_briefly(fd);
	assert_between(values[0].count, 2 * TURNS, 2 * TURNS + MAX_EXCESS);
	assert_int_equal(values[1].count, values[0].count);
	assert_int_not_equal(values[1].time_enabled, values[0].time_enabled);
	close(fd);
}

static void the_doctor_mentions_it(void **state)
{
	assert_int_equal(root_shell("/opt/papi/bin/papi doctor --json 2>&1 | grep -q no-groups"),
			 0);
}

static void without_groups_only_a_group_that_is_asked_for_is_refused(void **state)
{
	PAPI_option_t file = {
		.events_file = (char *)temporary_file(
			"CPU,*\nEVENT,BOTH,DERIVED_ADD,PAPI_TOT_INS,PAPI_TOT_CYC\n")
	};
	int set = bound_set(), codes[] = { PAPI_TOT_INS, PAPI_TOT_CYC };

	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
	assert_ok(PAPI_multiplex_init());
	assert_ok(PAPI_set_multiplex(set));
	assert_code(PAPIX_add_group(set, codes, 2), PAPI_ENOSUPP);
	assert_reason("cannot group");
	assert_ok(PAPI_add_named_event(set, "BOTH"));
	assert_true(measure(set, TURNS) >= 4 * TURNS);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest with_groups[] = {
		cmocka_unit_test(an_exact_set_starts_and_stops_at_one_instant),
		cmocka_unit_test(an_armed_counter_joins_the_exact_sets_group),
		privileged_test(a_cpu_wide_set_is_one_group_and_never_pinned),
		privileged_test(an_eviction_is_reported_for_each_member),
		privileged_test(the_rest_of_an_exact_set_outlives_its_leader),
		cmocka_unit_test(multiplexed_groups_take_their_turns_as_wholes),
		privileged_test(a_group_must_fit_beside_the_pinned_counters),
		cmocka_unit_test(bad_requests),
		cmocka_unit_test(nobody_else_can_use_the_forwarding_pmu),
		cmocka_unit_test(children_inherit_a_group),
		cmocka_unit_test(a_group_waits_for_the_exec),
		cmocka_unit_test(a_leader_whose_target_has_exited_takes_no_member),
		cmocka_unit_test(a_leader_that_a_child_has_takes_no_member),
		cmocka_unit_test(the_module_unloads_while_its_pmu_is_tried),
	};
	const struct CMUnitTest with_two_cpus[] = {
		privileged_test(a_group_on_a_cpu_that_goes_offline_is_lost),
	};
	const struct CMUnitTest without_groups[] = {
		cmocka_unit_test(without_groups_a_set_still_counts),
		cmocka_unit_test(the_doctor_mentions_it),
		papi_test(without_groups_only_a_group_that_is_asked_for_is_refused),
	};

	become_alice();
	if (argc > 1 && !strcmp(argv[1], "off"))
		return cmocka_run_group_tests(without_groups, NULL, NULL);
	return cmocka_run_group_tests(with_groups, NULL, NULL) |
	       (nr_cpus() > 1 && cmocka_run_group_tests(with_two_cpus, NULL, NULL));
}
