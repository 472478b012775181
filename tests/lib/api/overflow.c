// SPDX-License-Identifier: BSD-3-Clause
/* Overflow and sampling of software events, and the timer that stands in for interrupts. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define FAULTS "perf::PAGE-FAULTS"
#define CLOCK "perf::TASK-CLOCK"

static struct {
	int calls, position;
	long long vector;
	void *address;
} seen;

static void handler(int set, void *address, long long vector, void *context)
{
	seen.calls++;
	seen.vector = vector;
	seen.address = address;
	require(!PAPI_get_overflow_event_index(set, vector, &seen.position, &(int){ 1 }));
}

static int arm(int set, const char *name, int threshold, int flags)
{
	memset(&seen, 0, sizeof(seen));
	return PAPI_overflow(set, code_of(name), threshold, flags, handler);
}

static void define_sum(void)
{
	PAPI_option_t file = { .events_file =
				       (char *)temporary_file("CPU,*\nEVENT,SUM,DERIVED_ADD," CLOCK
							      ",perf::CPU-CLOCK\n") };

	empty_set();
	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
}

static void the_vector_names_the_counter_and_the_index_the_event(void **state)
{
	long long values[2];
	int set;

	define_sum();
	set = set_of("SUM", FAULTS);
	assert_ok(arm(set, FAULTS, 100, 0));
	assert_ok(PAPI_start(set));
	fault_pages(1020);
	assert_ok(PAPI_stop(set, values));
	assert_int_equal(seen.calls, values[1] / 100);
	assert_int_equal(seen.vector, 1 << 2);
	assert_int_equal(seen.position, 1);
}

static void bad_arming_is_refused_and_changes_nothing(void **state)
{
	int set, position, status;

	define_sum();
	set = set_of(FAULTS, "SUM", CLOCK);
	assert_code(arm(set, "perf::MINOR-FAULTS", 100, 0), PAPI_ENOEVNT);
	assert_code(arm(set, FAULTS, -1, 0), PAPI_EINVAL);
	assert_code(arm(set, FAULTS, 0, 0), PAPI_EINVAL);
	assert_code(arm(set, "SUM", 100000, 0), PAPI_EINVAL);
	assert_code(arm(set, CLOCK, 9999, 0), PAPI_EINVAL);
	assert_code(PAPI_overflow(set, code_of(FAULTS), 100, 0, NULL), PAPI_EINVAL);
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED);

	/* Old programs pass flags that mean nothing any more. */
	assert_ok(arm(set, FAULTS, 100, 0x1));
	assert_code(arm(set, CLOCK, 100000, PAPI_OVERFLOW_FORCE_SW), PAPI_ECNFLCT);
	assert_code(PAPIX_sample(set, code_of(CLOCK), &(PAPIX_sampling_t){ .period = 100000 },
				 sizeof(PAPIX_sampling_t)),
		    PAPI_ECNFLCT);
	assert_code(PAPI_attach(set, getpid()), PAPI_EINVAL);
	assert_code(set_inherit(set), PAPI_EINVAL);
	assert_code(PAPI_get_overflow_event_index(set, 0, &position, &(int){ 1 }), PAPI_EINVAL);
	assert_code(PAPI_get_overflow_event_index(set, 1, &position, &(int){ 0 }), PAPI_EINVAL);
	assert_ok(PAPI_start(set));
	fault_pages(220);
	assert_ok(PAPI_stop(set, NULL));
	assert_int_equal(seen.calls, 2);

	assert_ok(PAPI_remove_named_event(set, FAULTS));
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED);
}

static void the_timer_serves_a_derived_event(void **state)
{
	long long sum;
	int set, calls;

	define_sum();
	set = set_of("SUM");
	assert_ok(arm(set, "SUM", 60000000, PAPI_OVERFLOW_FORCE_SW));
	assert_ok(PAPI_start(set));
	burn_ms(300);
	assert_ok(PAPI_stop(set, &sum));
	/* The next call is due a threshold after the tick that made the last. */
	assert_between(seen.calls, 3, sum / 60000000);
	assert_int_equal(seen.vector, 1);
	assert_non_null(seen.address);

	calls = seen.calls;
	burn_ms(80);
	assert_int_equal(seen.calls, calls);
}

static void the_timer_calls_at_most_once_a_tick(void **state)
{
	int set = set_of(CLOCK), rounds = 0;

	assert_ok(arm(set, CLOCK, 1, PAPI_OVERFLOW_FORCE_SW));
	assert_ok(PAPI_start(set));
	/* A guest on a busy host loses ticks. */
	for (; seen.calls < 5 && rounds < 50; rounds++)
		burn_ms(200);
	usleep(200000);
	assert_ok(PAPI_stop(set, NULL));
	assert_between(seen.calls, 5, 30 * rounds);
}

static bool overflow_during_fork;

static void overflow_before_fork(void)
{
	if (overflow_during_fork)
		fault_pages(20);
}

static void drop_handler_in_child(void)
{
	if (overflow_during_fork)
		signal(SIGRTMIN + 2, SIG_DFL);
}

static void do_nothing(void *argument)
{
}

/* These handlers run inside the library's own, while it puts its signals off. */
static void an_overflow_during_a_fork_is_the_parents(void **state)
{
	int set = set_of(FAULTS);

	assert_ok(arm(set, FAULTS, 10, 0));
	assert_ok(PAPI_start(set));
	overflow_during_fork = true;
	in_child(do_nothing, NULL);
	overflow_during_fork = false;
	assert_true(seen.calls >= 2);
}

static void own_handler(int number)
{
}

static void shutdown_gives_the_signals_back(void **state)
{
	int set = set_of(FAULTS);

	signal(SIGRTMIN + 2, own_handler);
	assert_ok(arm(set, FAULTS, 10, 0));
	assert_ok(PAPI_start(set));
	PAPI_shutdown();
	assert_ptr_equal(signal(SIGRTMIN + 2, SIG_DFL), own_handler);
	fault_pages(100);
}

#define AFTER_EXEC "after-exec"

static void mask_signals(int how)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(how, &all, NULL);
}

/* The new program unblocks all signals, and dies if one of the library's is pending. */
static void exec_self(void)
{
	execl("/proc/self/exe", "overflow", AFTER_EXEC, NULL);
	require(false);
}

/* Returns a running set that has counted 1,000 page faults with all signals blocked. */
static int overflow_while_blocked(int threshold, int flags)
{
	int set = set_of(FAULTS);

	require(!arm(set, FAULTS, threshold, flags) && !PAPI_start(set));
	mask_signals(SIG_BLOCK);
	fault_pages(1000);
	if (flags & PAPI_OVERFLOW_FORCE_SW)
		burn_ms(50);
	return set;
}

static void stop_and_exec(void *flags)
{
	require(!PAPI_stop(overflow_while_blocked(100, *(int *)flags), NULL));
	exec_self();
}

static void stop_and_exec_in_handler(int set, void *address, long long vector, void *context)
{
	fault_pages(1000);
	require(!PAPI_stop(set, NULL));
	exec_self();
}

static void exec_from_handler(void *unused)
{
	int set = set_of(FAULTS);

	require(!PAPI_overflow(set, code_of(FAULTS), 100, 0, stop_and_exec_in_handler));
	require(!PAPI_start(set));
	fault_pages(1000);
	require(false);
}

static void *stop_set(void *set)
{
	require(!PAPI_stop(*(int *)set, NULL));
	return NULL;
}

static void *overflow_and_have_it_stopped(void *unused)
{
	int set = overflow_while_blocked(100, 0);

	in_thread(stop_set, &set);
	return NULL;
}

static void have_another_thread_stop_and_exec(void *unused)
{
	overflow_and_have_it_stopped(NULL);
	exec_self();
}

static void a_stopped_set_leaves_no_signal_to_the_next_program(void **state)
{
	in_child(stop_and_exec, &(int){ 0 });
	in_child(stop_and_exec, &(int){ PAPI_OVERFLOW_FORCE_SW });
	in_child(exec_from_handler, NULL);
}

static void a_set_that_another_thread_stopped_leaves_no_signal_either(void **state)
{
	in_child(have_another_thread_stop_and_exec, NULL);
}

static void discarding_one_threads_signals_loses_no_other_threads_calls(void **state)
{
	int set = overflow_while_blocked(900, 0);
	long long faults;

	in_thread(overflow_and_have_it_stopped, NULL);
	mask_signals(SIG_UNBLOCK);
	assert_int_equal(seen.calls, 1);
	/* There was no second overflow, whose signal would have brought the waiting call. */
	assert_ok(PAPI_read(set, &faults));
	assert_between(faults, 1000, 1799);
}

#define QUEUE_LIMIT 64

static void limit_signal_queue(rlim_t limit)
{
	require(!setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){ limit, limit }));
}

static int overflow_at_each_fault(PAPI_overflow_handler_t function)
{
	int set = set_of(FAULTS);

	seen.calls = 0;
	require(!PAPI_overflow(set, code_of(FAULTS), 1, 0, function) && !PAPI_start(set));
	return set;
}

/* Each overflow is a call or is reported as lost, and the later ones are all calls. */
static void require_recovery(int set)
{
	PAPIX_sample_totals_t totals;
	int calls = seen.calls;

	fault_pages(100);
	require(seen.calls >= calls + 100);
	require(!PAPI_stop(set, NULL) && !PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	require(totals.overflows >= 1100 && seen.calls + totals.lost == totals.overflows);
}

static void block_for_long(void *blocks_all)
{
	int set = overflow_at_each_fault(handler), calls;
	sigset_t blocked;

	limit_signal_queue(QUEUE_LIMIT);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGRTMIN + 2);
	if (blocks_all)
		sigfillset(&blocked);
	pthread_sigmask(SIG_BLOCK, &blocked, NULL);
	calls = seen.calls;
	fault_pages(1000);
	require(seen.calls == calls);
	pthread_sigmask(SIG_UNBLOCK, &blocked, NULL);
	require(seen.calls >= calls + 256);
	require_recovery(set);
}

static void slow_handler(int set, void *address, long long vector, void *context)
{
	if (++seen.calls == 20)
		fault_pages(1000);
}

static void handle_slowly(void *unused)
{
	int set = overflow_at_each_fault(slow_handler);

	limit_signal_queue(QUEUE_LIMIT);
	fault_pages(20);
	require_recovery(set);
}

static void fill_the_queue_and_exec(void *by_another_thread)
{
	int set;

	limit_signal_queue(QUEUE_LIMIT);
	set = overflow_while_blocked(1, 0);
	if (by_another_thread)
		in_thread(stop_set, &set);
	else
		stop_set(&set);
	exec_self();
}

static void a_full_signal_queue_does_not_end_the_program(void **state)
{
	in_child(block_for_long, NULL);
	in_child(block_for_long, "all");
	in_child(handle_slowly, NULL);
	in_child(fill_the_queue_and_exec, NULL);
	in_child(fill_the_queue_and_exec, "by another thread");
}

static struct sigaction librarys_action;
static int nr_signals;

static void count_signal(int number, siginfo_t *info, void *context)
{
	nr_signals++;
	librarys_action.sa_sigaction(number, info, context);
}

static void count_signals_after_a_block(void *unused)
{
	int set = overflow_while_blocked(5, 0);

	sigaction(SIGRTMIN + 2,
		  &(struct sigaction){ .sa_sigaction = count_signal, .sa_flags = SA_SIGINFO },
		  &librarys_action);
	mask_signals(SIG_UNBLOCK);
	require(!PAPI_stop(set, NULL) && seen.calls >= 200 && nr_signals < 20);
}

static void the_signals_of_handled_overflows_are_discarded(void **state)
{
	in_child(count_signals_after_a_block, NULL);
}

static void get_sigio(void *unused)
{
	overflow_at_each_fault(handler);
	raise(SIGIO);
}

static void the_programs_action_for_sigio_holds(void **state)
{
	pid_t child = start_child(get_sigio, NULL);
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGIO);
	signal(SIGIO, own_handler);
	assert_ok(PAPI_stop(overflow_at_each_fault(handler), NULL));
	assert_ptr_equal(signal(SIGIO, SIG_DFL), own_handler);
}

static void a_page_faults_sample_has_its_address(void **state)
{
	PAPIX_sampling_t sampling = { .period = 50 };
	struct {
		PAPIX_sample_t sample;
		long long newer_field;
	} taken[4];
	int set = set_of(FAULTS);

	assert_code(PAPIX_sample_fd(set), PAPI_EINVAL);
	assert_code(PAPIX_sample(set, code_of(FAULTS), &sampling, 4), PAPI_EINVAL);
	assert_ok(PAPIX_sample(set, code_of(FAULTS), &sampling, sizeof(sampling)));
	assert_ok(PAPI_start(set));
	fault_pages(110);
	assert_ok(PAPI_stop(set, NULL));

	memset(taken, 0xff, sizeof(taken));
	assert_int_equal(PAPIX_read_samples(set, &taken[0].sample, sizeof(taken[0]), 4), 2);
	assert_true(taken[0].sample.flags & PAPIX_SAMPLE_DATA_ADDRESS);
	assert_int_equal(taken[0].sample.data_address % 4096, 0);
	assert_int_equal(taken[0].sample.data_address, taken[1].sample.data_address);
	assert_int_equal(taken[1].newer_field, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		papi_test(the_vector_names_the_counter_and_the_index_the_event),
		papi_test(bad_arming_is_refused_and_changes_nothing),
		papi_test(the_timer_serves_a_derived_event),
		papi_test(the_timer_calls_at_most_once_a_tick),
		papi_test(an_overflow_during_a_fork_is_the_parents),
		papi_test(shutdown_gives_the_signals_back),
		papi_test(a_stopped_set_leaves_no_signal_to_the_next_program),
		papi_test(a_set_that_another_thread_stopped_leaves_no_signal_either),
		papi_test(discarding_one_threads_signals_loses_no_other_threads_calls),
		papi_test(a_full_signal_queue_does_not_end_the_program),
		papi_test(the_signals_of_handled_overflows_are_discarded),
		papi_test(the_programs_action_for_sigio_holds),
		papi_test(a_page_faults_sample_has_its_address),
	};

	if (argc > 1 && !strcmp(argv[1], AFTER_EXEC)) {
		mask_signals(SIG_UNBLOCK);
		return 0;
	}
	pthread_atfork(overflow_before_fork, NULL, drop_handler_in_child);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
