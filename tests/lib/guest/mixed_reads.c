// SPDX-License-Identifier: BSD-3-Clause
/* Reads without the kernel of sets that have software, armed or derived events. */
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define MS 1000000LL
#define NR_PAGES 200

/* Pages that fault once each, when they are first written. */
static char *fresh_pages(int count)
{
	size_t size = (size_t)count * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(pages != MAP_FAILED);
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

static void touch(char *pages, int page)
{
	((volatile char *)pages)[(size_t)page * getpagesize()] = 1;
}

static void read_faults_without_the_kernel(void *unused)
{
	int set = set_of("perf::PAGE-FAULTS", "PAPI_TOT_INS");
	long long before[2], after[2];
	char *pages = fresh_pages(NR_PAGES);

	require(!PAPI_start(set));
	forbid_system_calls();
	for (int i = 0; i < NR_PAGES; i++) {
		require(!PAPI_read(set, before));
		touch(pages, i);
		spin(1000);
		require(!PAPI_read(set, after));
		/* The first round also faults in the code that it runs. */
		require(!i || (after[0] - before[0] == 1 && after[1] - before[1] > 2000));
	}
}

static void page_faults_are_exact_without_a_system_call(void **state)
{
	if (on_device())
		in_child(read_faults_without_the_kernel, NULL);
}

/* Give up the CPU, and come back on another one if there is one. */
static void sleep_and_move(int round)
{
	usleep(500);
	run_on_cpu(round % nr_cpus());
}

static void page_faults_are_exact_across_switches_and_moves(void **state)
{
	int set = set_of("PAPI_TOT_INS", "perf::PAGE-FAULTS", "perf::MINOR-FAULTS");
	long long sums[3] = { 0 }, values[3] = { 0 };
	char *pages = fresh_pages(NR_PAGES);

	sleep_and_move(1);
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_accum(set, values));
	assert_ok(PAPI_reset(set));
	for (int i = 0; i < NR_PAGES; i++) {
		touch(pages, i);
		if (i % 10 == 0)
			sleep_and_move(i / 10);
		require(!PAPI_accum(set, sums));
	}
	assert_ok(PAPI_stop(set, values));
	run_on_any_cpu();
	assert_int_equal(sums[1], NR_PAGES);
	assert_int_equal(sums[2], NR_PAGES);
}

static long open_exclusive_clock(long cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.pinned = true,
		.exclusive = true,
	};

	return syscall(SYS_perf_event_open, &attr, -1, (int)cpu, -1, 0);
}

static long close_descriptor(long fd)
{
	return close((int)fd);
}

/* Up to Linux 6.1 such a rival can evict a kernel's software event, which no hook would show. */
static void page_faults_are_exact_beside_an_exclusive_event(void **state)
{
	int set = set_of("perf::PAGE-FAULTS"), err;
	long long before = 0, after = 0;
	long rival;

	run_on_cpu(0);
	assert_ok(PAPI_start(set));
	rival = as_root(open_exclusive_clock, 0);
	assert_true(rival >= 0);
	fault_pages(1);
	err = PAPI_read(set, &before) ?: PAPI_read(set, &before);
	fault_pages(NR_PAGES);
	err = err ?: PAPI_read(set, &after);
	as_root(close_descriptor, rival);
	run_on_any_cpu();
	assert_ok(err);
	assert_int_equal(after - before, NR_PAGES);
}

static long nr_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* A migration is counted after the hook has written the slots of the new CPU. */
static void switches_and_migrations_agree_with_the_scheduler(void **state)
{
	long long values[3];
	long before, after;
	int set;

	if (!on_device())
		allow("kernel");
	set = set_of("perf::CS", "perf::MIGRATIONS", "PAPI_TOT_INS");
	run_on_cpu(0);
	do {
		before = nr_switches();
		PAPI_stop(set, NULL);
		assert_ok(PAPI_start(set));
	} while (nr_switches() != before);
	for (int round = 1; round <= 20; round++) {
		sleep_and_move(round);
		do {
			after = nr_switches();
			assert_ok(PAPI_read(set, values));
		} while (nr_switches() != after);
		assert_int_equal(values[0], after - before);
		assert_int_equal(values[1], nr_cpus() > 1 ? round : 0);
	}
	run_on_any_cpu();
}

static struct {
	int set, nr_calls;
	char *pages;
	long long values[2];
} handled;

static void fault_and_read(int number)
{
	if (handled.nr_calls < NR_PAGES)
		touch(handled.pages, handled.nr_calls++);
	require(!PAPI_read(handled.set, handled.values));
}

/* The handler interrupts reads of the same set, and its own read must count its own fault. */
static void a_signal_handler_may_fault_and_read_during_a_read(void **state)
{
	const struct itimerval often = { { 0, 300 }, { 0, 300 } }, never = { 0 };
	long long first[2], last[2] = { 0 }, now[2] = { 0 };

	handled.set = set_of("perf::PAGE-FAULTS", "perf::TASK-CLOCK");
	handled.pages = fresh_pages(NR_PAGES);
	handled.nr_calls = 0;
	signal(SIGALRM, fault_and_read);
	assert_ok(PAPI_start(handled.set));
	setitimer(ITIMER_REAL, &often, NULL);
	while (__atomic_load_n(&handled.nr_calls, __ATOMIC_RELAXED) < NR_PAGES) {
		require(!PAPI_read(handled.set, now) && now[0] >= last[0] && now[1] >= last[1]);
		last[0] = now[0], last[1] = now[1];
	}
	setitimer(ITIMER_REAL, &never, NULL);
	signal(SIGALRM, SIG_DFL);
	assert_ok(PAPI_read(handled.set, first));
	/* The signal frames may fault in a page or two of stack. */
	assert_between(first[0], NR_PAGES, NR_PAGES + 5);
	assert_int_equal(handled.values[0], first[0]);
}

static void fault_in_child(void *set)
{
	long long values[2];

	fault_pages(10 * NR_PAGES);
	require(PAPI_read(*(int *)set, values) == PAPI_ENOEVST);
}

static void a_childs_faults_stay_out_of_the_parents_page(void **state)
{
	int set = set_of("perf::PAGE-FAULTS", "PAPI_TOT_INS");
	long long before[2], after[2];

	assert_ok(PAPI_start(set));
	in_child(fault_in_child, &set);
	/* The parent has faults of its own after a fork, as it writes to shared pages. */
	assert_ok(PAPI_read(set, before));
	assert_between(before[0], 0, NR_PAGES);
	fault_pages(1);
	assert_ok(PAPI_read(set, after));
	assert_ok(PAPI_read(set, before));
	fault_pages(NR_PAGES);
	assert_ok(PAPI_read(set, after));
	assert_int_equal(after[0] - before[0], NR_PAGES);
}

struct reading {
	int set;
	long long values[3];
};

/* Another thread's read always asks the kernel. */
static void *read_elsewhere(void *argument)
{
	struct reading *reading = argument;

	require(!PAPI_read(reading->set, reading->values));
	return NULL;
}

static void the_clocks_lie_between_two_readings_of_the_kernel(void **state)
{
	int set = set_of("perf::TASK-CLOCK", "perf::CPU-CLOCK", "PAPI_TOT_INS");
	struct reading before = { .set = set }, after = { .set = set };
	long long first[3], second[3];

	assert_ok(PAPI_start(set));
	for (int round = 0; round < 10; round++) {
		in_thread(read_elsewhere, &before);
		sleep_and_move(round);
		assert_ok(PAPI_read(set, first));
		spin(MS);
		assert_ok(PAPI_read(set, second));
		usleep(5000);
		in_thread(read_elsewhere, &after);
		for (int i = 0; i < 2; i++) {
			assert_between(first[i], before.values[i], second[i] - 1);
			assert_between(second[i], first[i], after.values[i]);
			/* There the loop takes 2 ms, and the sleep must add next to nothing. */
			if (has_icount()) {
				assert_between(second[i] - first[i], 2 * MS - 2000, 2.05 * MS);
				assert_between(after.values[i] - second[i], 0, MS);
			}
		}
	}
	run_on_any_cpu();
}

/* For longer than a slot's lifetime, so that the slot has to be renewed. */
static void the_task_clock_never_goes_back_and_stays_cheap(void **state)
{
	int set = set_of("PAPI_TOT_INS", "perf::TASK-CLOCK"), nr_slow = 0;
	long long last[2] = { 0 }, first[2], second[2];
	bool is_fast = PAPI_get_component_info(0)->fast_virtual_timer;

	assert_ok(PAPI_start(set));
	while (last[1] < 250 * MS) {
		spin(MS / 4);
		require(!PAPI_read(set, first) && !PAPI_read(set, second));
		assert_true(first[1] >= last[1] && second[1] >= first[1]);
		nr_slow += second[1] - first[1] > 400;
		last[1] = second[1];
	}
	if (is_fast && has_icount())
		assert_between(nr_slow, 0, 5);
}

static void read_clock_without_the_kernel(void *unused)
{
	int set = set_of("perf::TASK-CLOCK", "PAPI_TOT_INS");
	long long values[2];

	require(!PAPI_start(set));
	usleep(1000);
	forbid_system_calls();
	require(!PAPI_reset(set));
	spin(5 * MS);
	require(!PAPI_read(set, values) && values[0] > 9.99 * MS && values[0] < 10.2 * MS);
}

static void the_task_clock_is_right_without_a_system_call(void **state)
{
	in_child(read_clock_without_the_kernel, NULL);
}

static void a_stopped_sets_software_events_stand_still(void **state)
{
	int set = set_of("perf::TASK-CLOCK", "perf::PAGE-FAULTS");
	long long values[2];

	for (int round = 0; round < 3; round++) {
		assert_ok(PAPI_start(set));
		fault_pages(10);
		assert_ok(PAPI_stop(set, values));
		assert_between(values[1], 10, round ? 10 : 20);
		if (has_icount())
			assert_between(values[0], 1000, MS);
		fault_pages(NR_PAGES);
		/* The second pause is long enough to end a parking. */
		burn_ms(round ? 50 : 2);
	}
}

static volatile int nr_overflows;

static void count_overflow(int set, void *address, long long vector, void *context)
{
	nr_overflows++;
}

static int armed_set(int threshold)
{
	int set = set_of("PAPI_TOT_INS", "PAPI_TOT_CYC");

	require(!PAPI_overflow(set, PAPI_TOT_INS, threshold, 0, count_overflow));
	return set;
}

static void read_armed_without_the_kernel(void *unused)
{
	int set = armed_set(1000 * MS);
	long long before[2], after[2];

	require(!PAPI_start(set));
	forbid_system_calls();
	require(!PAPI_read(set, before));
	spin(100000);
	require(!PAPI_read(set, after));
	require(after[0] - before[0] > 200000 && after[0] - before[0] < 201000);
}

static void an_armed_set_is_read_without_a_system_call(void **state)
{
	in_child(read_armed_without_the_kernel, NULL);
}

/* Each overflow reloads the armed counter. Its unarmed twin tells what it should have counted. */
static void an_armed_counter_stays_exact_across_overflows(void **state)
{
	int set = set_of("PAPI_TOT_INS", instructions_alias(1));
	long long values[2], last = 0;

	assert_ok(PAPI_overflow(set, PAPI_TOT_INS, 100000, 0, count_overflow));
	nr_overflows = 0;
	assert_ok(PAPI_start(set));
	for (int round = 0; round < 1000; round++) {
		spin(5000);
		if (round % 100 == 0)
			sleep_and_move(round / 100);
		assert_ok(PAPI_read(set, values));
		assert_true(values[0] - last >= 10000);
		assert_between(values[1] - values[0], -200, 200);
		last = values[0];
	}
	run_on_any_cpu();
	assert_true(nr_overflows > 0);
}

static void derived_events_are_the_sums_of_their_terms(void **state)
{
	const char *lines = "CPU,*\n"
			    "EVENT,DIFFERENCE,DERIVED_INFIX,3*N0-N1,PAPI_TOT_INS,PAPI_TOT_CYC\n"
			    "EVENT,NEGATIVE,DERIVED_INFIX,N1-3*N0,PAPI_TOT_INS,PAPI_TOT_CYC\n"
			    "EVENT,LARGE,DERIVED_INFIX,N0*1000000000000000000,PAPI_TOT_INS\n";
	static const char *const names[] = { "DIFFERENCE", "NEGATIVE", "LARGE" };

	PAPI_shutdown();
	setenv("PAPI_USER_EVENTS_FILE", temporary_file(lines), 1);
	init_papi(NULL);
	unsetenv("PAPI_USER_EVENTS_FILE");
	for (int i = 0; i < NR_OF(names); i++) {
		int set = set_of("PAPI_TOT_CYC", names[i], "PAPI_TOT_INS");
		long long values[3], difference;

		assert_ok(PAPI_start(set));
		spin(100000);
		assert_ok(PAPI_read(set, values));
		assert_between(values[2], 200000, 201000);
		difference = 3 * values[2] - values[0];
		assert_int_equal(values[1], i == 2 ? LLONG_MAX : i ? -difference : difference);
		assert_ok(PAPI_stop(set, NULL));
	}
}

static void read_multiplexed_without_the_kernel(void *unused)
{
	long long values[2];
	double coverage[2];
	int set = bound_set();

	require(!PAPI_multiplex_init() && !PAPI_set_multiplex(set));
	require(!PAPI_start(add_all(set, "PAPI_TOT_INS", "PAPI_TOT_CYC")));
	usleep(1000);
	forbid_system_calls();
	require(!PAPI_reset(set));
	spin(5 * MS);
	require(!PAPIX_read_with_coverage(set, values, coverage));
	require(values[0] > 10 * MS && values[0] < 10 * MS + 2000 && coverage[0] == 1);
}

static void a_multiplexed_set_that_fits_is_exact_without_a_system_call(void **state)
{
	in_child(read_multiplexed_without_the_kernel, NULL);
}

static void check_cost(int set, const char *kind, int budget)
{
	long long cost;

	assert_ok(PAPI_start(set));
#define READ(values) PAPI_read(set, values)
	cost = COST(READ);
	printf("# read of %s: %lld instructions\n", kind, cost);
	assert_between(cost, 10, budget * (pmu_is("arm") ? 1.6 : 1));
	assert_ok(PAPI_stop(set, NULL));
}

static void reads_stay_within_their_budget(void **state)
{
	if (!on_device() || sizeof(long) < 8)
		return;
	check_cost(set_of("PAPI_TOT_INS", "perf::PAGE-FAULTS"), "page faults and 1", 80);
	check_cost(armed_set(1000 * MS), "2, one of them armed", 99);
	if (PAPI_get_component_info(0)->fast_virtual_timer)
		check_cost(set_of("PAPI_TOT_INS", "PAPI_TOT_CYC", "perf::TASK-CLOCK"),
			   "the task clock and 2", 130);
	if (pmu_is("amd"))
		check_cost(set_of("PAPI_TOT_INS", "PAPI_BR_NTK"), "a derived preset and 1", 105);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(page_faults_are_exact_without_a_system_call),
		papi_test(page_faults_are_exact_across_switches_and_moves),
		papi_test(page_faults_are_exact_beside_an_exclusive_event),
		privileged_test(switches_and_migrations_agree_with_the_scheduler),
		papi_test(a_signal_handler_may_fault_and_read_during_a_read),
		papi_test(a_childs_faults_stay_out_of_the_parents_page),
		papi_test(the_clocks_lie_between_two_readings_of_the_kernel),
		papi_test(the_task_clock_never_goes_back_and_stays_cheap),
		papi_test(a_stopped_sets_software_events_stand_still),
		papi_test(an_armed_set_is_read_without_a_system_call),
		papi_test(an_armed_counter_stays_exact_across_overflows),
		papi_test(derived_events_are_the_sums_of_their_terms),
		papi_test(reads_stay_within_their_budget),
	};
	/* Elsewhere a busy host can stretch any moment past a slot's lifetime. */
	const struct CMUnitTest with_icount[] = {
		papi_test(the_task_clock_is_right_without_a_system_call),
		papi_test(a_multiplexed_set_that_fits_is_exact_without_a_system_call),
	};
	/* The perf back end takes times from the events' pages only on x86. */
	bool has_times = on_device() || !pmu_is("arm");

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL) |
	       (has_icount() && has_times && cmocka_run_group_tests(with_icount, NULL, NULL));
}
