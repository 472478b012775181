// SPDX-License-Identifier: BSD-3-Clause
/* A stopped set gives up the PMU by itself, and a parking never shows in a count. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

#define TURNS 1000000LL
#define MS 1000000LL

static int full_set(void)
{
	int set = empty_set(), count = 0;

	while (!PAPI_add_named_event(set, instructions_alias(count)))
		count++;
	assert_between(count, 4, ALL_COUNTERS);
	return set;
}

/* As root: a counter on @tid that, like perf stat's, runs only while the PMU has room. */
static long watch(long tid)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};

	return syscall(SYS_perf_event_open, &attr, tid, -1, -1, 0);
}

/* As root: close that counter, and return the nanoseconds for which it had to wait. */
static long time_waited(long fd)
{
	uint64_t reading[3];

	require(read((int)fd, reading, sizeof(reading)) == sizeof(reading) && !close((int)fd));
	return (long)(reading[1] - reading[2]);
}

static void a_stopped_set_leaves_the_pmu_to_others(void **state)
{
	long fd = as_root(watch, getpid());
	int set = full_set();

	measure(set, 1);
	measure(set, 1);
	burn_ms(has_icount() ? 200 : 1000);
	/* The kernel takes up to one more rotation to place the waiting counter. */
	assert_between(as_root(time_waited, fd), 1, has_icount() ? 25 * MS : 500 * MS);
}

static void counts_are_exact_around_every_expiry(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long usual = usual_count(set, 1);

	for (int pause_ms = 0; pause_ms < 24; pause_ms++) {
		long long after_pause, long_run;

		usleep(1000 * pause_ms);
		after_pause = measure(set, 1);
		long_run = measure(set, 1 + pause_ms * TURNS / 2);
		/* A read that an interrupt disturbs is repeated, and its instructions count. */
		assert_between(after_pause, usual, usual + 2000);
		assert_between(long_run - pause_ms * TURNS, usual, usual + 2000);
	}
}

static bool is_listed_as(pid_t pid, const char *state)
{
	return !root_shell("papi sets | grep -q ' tid:%d  *%s '", pid, state);
}

/* The set stays parked for all but a moment of each millisecond. */
static void keep_parking(void *done)
{
	int set = set_of("PAPI_TOT_INS");
	char byte;

	do {
		measure(set, 1);
		usleep(1000);
	} while (read(*(int *)done, &byte, 1) != 1);
}

static void papi_sets_tells_parked_from_running(void **state)
{
	int set = set_of("PAPI_TOT_INS"), done[2], tries = 0;
	pid_t child;

	assert_ok(PAPI_start(set));
	assert_true(is_listed_as(getpid(), "running"));
	assert_ok(PAPI_stop(set, NULL));
	measure(set, 1);
	usleep(300000);
	assert_true(is_listed_as(getpid(), "stopped"));

	assert_int_equal(pipe2(done, O_NONBLOCK), 0);
	child = start_child(keep_parking, done);
	while (tries < 20 && !is_listed_as(child, "parked"))
		tries++;
	assert_int_equal(write(done[1], "", 1), 1);
	assert_child_succeeds(child);
	assert_between(tries, 0, 19);
}

static long count_polls(long unused)
{
	FILE *trace = popen("grep -c 'poll_words' /sys/kernel/tracing/trace", "r");
	long count = -1;

	require(trace && fscanf(trace, "%ld", &count) == 1);
	pclose(trace);
	return count;
}

static void a_long_run_costs_no_polling(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long polls;

	assert_int_equal(root_shell("mount -t tracefs tracefs /sys/kernel/tracing && "
				    "echo workqueue_execute_start >/sys/kernel/tracing/set_event"),
			 0);
	assert_ok(PAPI_start(set));
	usleep(300000);
	polls = as_root(count_polls, 0);
	burn_ms(100);
	polls = polls ? as_root(count_polls, 0) - polls : -1;
	assert_int_equal(root_shell("cd /sys/kernel/tracing && echo >set_event && echo >trace && "
				    "cd / && umount /sys/kernel/tracing"),
			 0);
	assert_int_equal(polls, 0);
}

static pthread_barrier_t meeting;

static void *park_then_spin(void *tid)
{
	int set = full_set();

	*(pid_t *)tid = gettid();
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	measure(set, 1);
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	spin(TURNS);
	return NULL;
}

static void an_attached_set_ends_its_targets_parking_at_once(void **state)
{
	int set = bound_set();
	pthread_t thread;
	long long count;
	pid_t tid;

	pthread_barrier_init(&meeting, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, park_then_spin, &tid), 0);
	pthread_barrier_wait(&meeting);
	assert_ok(PAPI_attach(set, tid));
	add_all(set, "PAPI_TOT_INS");
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	assert_ok(PAPI_start(set));
	pthread_barrier_wait(&meeting);
	pthread_join(thread, NULL);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 2 * TURNS, 2 * TURNS + 20000);
}

static void start_and_stop_without_system_calls(void *unused)
{
	long long counts[12];
	int set;

	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	set = bound_set();
	require(!PAPI_multiplex_init() && !PAPI_set_multiplex(set));
	for (int i = 0; i < NR_OF(counts); i++)
		require(!PAPI_add_named_event(set, instructions_alias(i)));
	require(!PAPI_start(set) && !PAPI_stop(set, counts));
	forbid_system_calls();
	require(!PAPI_start(set) && !PAPI_stop(set, counts));
	for (int i = 0; i < NR_OF(counts); i++)
		require(counts[i] < 100000);
	_exit(0);
}

static void a_multiplexed_set_parks(void **state)
{
	in_child(start_and_stop_without_system_calls, NULL);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(a_stopped_set_leaves_the_pmu_to_others),
		papi_test(counts_are_exact_around_every_expiry),
		papi_test(an_attached_set_ends_its_targets_parking_at_once),
	};
	const struct CMUnitTest device[] = {
		papi_test(papi_sets_tells_parked_from_running),
		papi_test(a_long_run_costs_no_polling),
	};

	/* Only there can the host's load not make a parking expire. */
	const struct CMUnitTest steady[] = {
		papi_test(a_multiplexed_set_parks),
	};

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL)) |
	       (on_device() && has_icount() && cmocka_run_group_tests(steady, NULL, NULL));
}
