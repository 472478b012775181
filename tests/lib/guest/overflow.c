// SPDX-License-Identifier: BSD-3-Clause
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

#define THRESHOLD 1000000
#define TURNS 25250000LL

static __thread struct {
	int set;
	int calls[3];
	int in_spin, wrong;
	long long last_read;
	unsigned long handler_turns;
} seen;

static void on_overflow(int set, void *address, long long vector, void *context)
{
	int positions[3], number = 3;
	long long values[3];

	if (set != seen.set || !context || PAPI_get_eventset_component(set) ||
	    PAPI_get_overflow_event_index(set, vector, positions, &number) || number != 1 ||
	    vector != 1 << positions[0] || PAPI_read(set, values) || values[0] < seen.last_read) {
		seen.wrong++;
		return;
	}
	seen.last_read = values[0];
	seen.calls[positions[0]]++;
	seen.in_spin += is_in_spin((uintptr_t)address);
	if (seen.handler_turns)
		spin(seen.handler_turns);
}

static int armed_set(int threshold)
{
	int set = PAPI_NULL;

	memset(&seen, 0, sizeof(seen));
	require(!PAPI_create_eventset(&set) && !PAPI_add_event(set, PAPI_TOT_INS));
	require(!PAPI_overflow(set, PAPI_TOT_INS, threshold, 0, on_overflow));
	return seen.set = set;
}

static void calls_are_count_over_threshold(void **state)
{
	int set = armed_set(THRESHOLD), status;

	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED | PAPI_OVERFLOWING);
	/* Twice, since a restart must begin a whole period. */
	for (int run = 0; run < 2; run++) {
		long long count;

		seen.calls[0] = seen.in_spin = seen.last_read = 0;
		count = measure(set, TURNS);
		assert_between(count, 2 * TURNS, 2.01 * TURNS);
		assert_int_equal(seen.calls[0], count / THRESHOLD);
		assert_int_equal(seen.in_spin, seen.calls[0]);
	}
	assert_int_equal(seen.wrong, 0);
}

static void several_events_overflow_at_once(void **state)
{
	int set = armed_set(THRESHOLD);
	long long values[3];

	add_all(set, "perf::TASK-CLOCK", "PAPI_BR_INS");
	assert_ok(PAPI_overflow(set, PAPI_BR_INS, THRESHOLD / 5, 0, on_overflow));
	measure(set, TURNS);
	assert_ok(PAPI_read(set, values));
	assert_int_equal(seen.calls[0], values[0] / THRESHOLD);
	assert_int_equal(seen.calls[1], 0);
	assert_int_equal(seen.calls[2], values[2] / (THRESHOLD / 5));
	assert_int_equal(seen.wrong, 0);
}

static void *overflow_in_thread(void *argument)
{
	int threshold = THRESHOLD + 100000 * (int)(intptr_t)argument;
	long long count = measure(armed_set(threshold), TURNS / 2);

	require(seen.calls[0] == count / threshold && !seen.wrong);
	return NULL;
}

static void each_thread_gets_its_own_signals(void **state)
{
	pthread_t threads[8];

	for (intptr_t i = 0; i < NR_OF(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, overflow_in_thread, (void *)i),
				 0);
	for (int i = 0; i < NR_OF(threads); i++)
		pthread_join(threads[i], NULL);
}

static void block_overflows(int how)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGRTMIN + 2);
	sigaddset(&signals, SIGPROF);
	pthread_sigmask(how, &signals, NULL);
}

static void a_blocked_signal_loses_no_call(void **state)
{
	int set = armed_set(THRESHOLD);
	long long count;

	assert_int_equal(PAPI_get_component_info(0)->hardware_intr_sig, SIGRTMIN + 2);
	assert_ok(PAPI_start(set));
	block_overflows(SIG_BLOCK);
	spin(TURNS);
	block_overflows(SIG_UNBLOCK);
	assert_ok(PAPI_stop(set, &count));
	assert_int_equal(seen.calls[0], count / THRESHOLD);
	assert_int_equal(seen.in_spin, seen.calls[0]);
}

static void reset_set(int number)
{
	PAPI_reset(seen.set);
}

/* A start takes its base from the last stop, in the middle of which a reset may have come. */
static void a_reset_in_a_signal_handler_never_adds_to_the_next_run(void **state)
{
	int set = armed_set(1000 * THRESHOLD);
	long long most = 0;

	signal(SIGALRM, reset_set);
	for (int run = 0; run < 1000; run++) {
		long long count;

		/* One signal for each run, since a slow guest would never get out of a periodic one. */
		ualarm(1 + run % 500, 0);
		count = measure(set, 10000);
		most = count > most ? count : most;
	}
	ualarm(0, 0);
	signal(SIGALRM, SIG_IGN);
	assert_between(most, 1, 23000);
}

static void a_handler_longer_than_the_period_lets_the_program_finish(void **state)
{
	int set = armed_set(THRESHOLD);
	long long count;

	seen.handler_turns = THRESHOLD;
	count = measure(set, 2 * THRESHOLD);
	assert_int_equal(seen.calls[0], count / THRESHOLD);
}

static void reset_and_restart(int set, void *address, long long vector, void *context)
{
	long long count;

	seen.calls[0]++;
	seen.wrong +=
		PAPI_reset(set) || PAPI_stop(set, &count) ||
		PAPI_overflow(set, PAPI_TOT_INS, 50000 + seen.calls[0], 0, reset_and_restart) ||
		PAPI_start(set);
}

/* The loop is nearly all library code, so that is what the overflows interrupt. */
static void a_handler_may_change_the_set_in_the_middle_of_a_call(void **state)
{
	int set = armed_set(THRESHOLD), code;

	assert_ok(PAPI_overflow(set, PAPI_TOT_INS, 50000, 0, reset_and_restart));
	assert_ok(PAPI_start(set));
	while (seen.calls[0] < 40) {
		long long sum = 0;

		assert_ok(PAPI_accum(set, &sum));
		assert_between(sum, 0, 100000);
		assert_ok(PAPI_event_name_to_code("PAPI_L1_DCM", &code));
	}
	assert_int_equal(seen.wrong, 0);
}

static void interrupts_arrive(void **state)
{
	int set = armed_set(10 * THRESHOLD);
	long long count = measure(set, 2 * TURNS);

	assert_between(seen.calls[0], count / (10 * THRESHOLD) - 1, count / (10 * THRESHOLD));
	assert_int_equal(seen.wrong, 0);
}

static void disarming_ends_the_calls(void **state)
{
	int set = armed_set(THRESHOLD);

	assert_ok(PAPI_overflow(set, PAPI_TOT_INS, 0, 0, NULL));
	assert_int_equal(usual_count(set, 1000001) - usual_count(set, 1), 2000000);
	assert_int_equal(seen.calls[0] + seen.wrong, 0);
}

static void spin_undisturbed(void *argument)
{
	signal(SIGRTMIN + 2, SIG_DFL);
	signal(SIGPROF, SIG_DFL);
	burn_ms(50);
}

static void no_signal_reaches_a_child(void **state)
{
	int set = armed_set(THRESHOLD);

	assert_ok(PAPI_start(set));
	in_child(spin_undisturbed, NULL);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_overflow(set, PAPI_TOT_INS, THRESHOLD, PAPI_OVERFLOW_FORCE_SW, on_overflow));
	assert_ok(PAPI_start(set));
	in_child(spin_undisturbed, NULL);
}

static void exec_while_armed(void *how)
{
	int set = armed_set(THRESHOLD);

	if (strstr(how, "timer"))
		require(!PAPI_overflow(set, PAPI_TOT_INS, 1000, PAPI_OVERFLOW_FORCE_SW,
				       on_overflow));
	require(!PAPI_start(set));
	if (strstr(how, "pending"))
		block_overflows(SIG_BLOCK);
	burn_ms(30);
	/* Keeps the counters alive past the exec, as a forked child's copies would. */
	for (int fd = 3; fd < 20; fd++)
		require(dup2(fd, 100 + fd) >= -1);
	execl("/proc/self/exe", "overflow", "after-exec", NULL);
	require(false);
}

/* That needs Linux 5.13. */
static bool perf_can_end_events_at_exec(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.exclude_kernel = true,
					.remove_on_exec = true };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	return fd >= 0 && !close(fd);
}

static void no_signal_reaches_the_program_after_an_exec(void **state)
{
	if (on_device() || perf_can_end_events_at_exec())
		in_child(exec_while_armed, "hardware");
	in_child(exec_while_armed, "timer pending");
	/* Perf's own signals are of a kind that an exec does not discard. */
	if (on_device())
		in_child(exec_while_armed, "hardware pending");
}

static void a_tiny_threshold_is_refused(void **state)
{
	int set = armed_set(THRESHOLD);

	assert_code(PAPI_overflow(set, PAPI_TOT_INS, 99, 0, on_overflow), PAPI_EINVAL);
	assert_reason("minimum is 100");
	measure(set, 10 * THRESHOLD);
	assert_between(seen.calls[0], 1, 20);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(interrupts_arrive),
		papi_test(disarming_ends_the_calls),
		papi_test(no_signal_reaches_a_child),
		papi_test(no_signal_reaches_the_program_after_an_exec),
	};
	/* The emulated arm64 interrupts only at the next tick. */
	const struct CMUnitTest x86[] = {
		papi_test(calls_are_count_over_threshold),
		papi_test(several_events_overflow_at_once),
		papi_test(each_thread_gets_its_own_signals),
		papi_test(a_blocked_signal_loses_no_call),
		papi_test(a_handler_may_change_the_set_in_the_middle_of_a_call),
		papi_test(a_reset_in_a_signal_handler_never_adds_to_the_next_run),
		papi_test(a_handler_longer_than_the_period_lets_the_program_finish),
	};
	const struct CMUnitTest device[] = { papi_test(a_tiny_threshold_is_refused) };

	if (argc > 1) {
		block_overflows(SIG_UNBLOCK);
		spin_undisturbed(NULL);
		return EXIT_SUCCESS;
	}
	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (!pmu_is("arm") && cmocka_run_group_tests(x86, NULL, NULL)) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL));
}
