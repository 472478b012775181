// SPDX-License-Identifier: BSD-3-Clause
/* What is done without the kernel, that it is right, and what it costs. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

#define MS 1000000LL
#define NR_MULTIPLEXED 12

static void count_without_the_kernel(void *second_event)
{
	long long values[2], sums[2] = { 0 };
	int set;

	require(on_device() || !setenv("PAPI_PARK", "1", 1));
	init_papi(NULL);
	set = set_of("PAPI_TOT_INS", second_event);
	measure(set, 1);
	forbid_system_calls();
	for (int i = 0; i < 100; i++) {
		require(!PAPI_start(set) && !PAPI_reset(set));
		spin(1000);
		require(!PAPI_read(set, values) && !PAPI_accum(set, sums) &&
			!PAPI_stop(set, values));
	}
	require(sums[0] > 200000);
}

/* In real time a busy host can hold a guest up for so long that a parking expires. */
static void a_warm_set_makes_no_system_call(void **state)
{
	in_child(count_without_the_kernel, "PAPI_TOT_CYC");
	if (!pmu_is("arm"))
		in_child(count_without_the_kernel, "PAPI_BR_UCN");
}

static int set_of_size(int nr_events, bool multiplexed)
{
	int set = bound_set();

	require(!multiplexed || (!PAPI_multiplex_init() && !PAPI_set_multiplex(set)));
	for (int i = 0; i < nr_events; i++)
		require(!PAPI_add_named_event(set, instructions_alias(i)));
	return set;
}

/* Each size has code of its own. */
static void every_size_of_set_counts_alike(void **state)
{
	for (int size = 1; size <= (pmu_is("intel") ? 5 : 6); size++) {
		long long sums[8] = { 0 }, read[8] = { 0 }, last[8] = { 0 };
		int set = set_of_size(size, false);

		assert_ok(PAPI_start(set));
		spin(70000);
		assert_ok(PAPI_reset(set));
		for (int i = 0; i < 2; i++) {
			spin(10000);
			assert_ok(PAPI_accum(set, sums));
		}
		spin(30000);
		assert_ok(PAPI_read(set, read));
		spin(5000);
		assert_ok(PAPI_stop(set, last));
		for (int i = 0; i < size; i++) {
			assert_between(sums[i], 40000, 41500);
			assert_between(read[i], 60000, 61000);
			assert_between(last[i], 70000, 71500);
		}
		assert_true(!sums[size] && !read[size] && !last[size]);
	}
}

/* A sixth of upstream's on x86, less the 2 of the benchmark's loop; on arm64 half as much again. */
static void reads_stay_within_their_budget(void **state)
{
	static const int sizes[] = { 1, 2, 4 }, budgets[] = { 36, 48, 71 };

	/* A 32-bit program has its arguments on the stack, and its counts in two halves. */
	for (int i = 0; on_device() && sizeof(long) == 8 && i < NR_OF(sizes); i++) {
		int set = set_of_size(sizes[i], false);
		long long cost;

		assert_ok(PAPI_start(set));
#define READ(values) PAPI_read(set, values)
		cost = COST(READ);
		printf("# read of %d: %lld instructions\n", sizes[i], cost);
		assert_between(cost, 10, budgets[i] * (pmu_is("arm") ? 1.5 : 1));
		if (sizes[i] == 1) {
			const PAPIX_reader_t *reader = PAPIX_reader(set);

#define READ_INLINE(values) PAPIX_read_inline(reader, values, 1)
			cost = COST(READ_INLINE);
			printf("# inline read of 1: %lld instructions\n", cost);
			assert_between(cost, 5, 20 * (pmu_is("arm") ? 1.5 : 1));
		}
		assert_ok(PAPI_stop(set, NULL));
	}
}

static void *read_inline_elsewhere(void *reader)
{
	long long values[2];

	spin(5000000);
	require(!PAPIX_read_inline(reader, values, 2) && values[0] > 2000 && values[0] < 1000000);
	return NULL;
}

static void read_inline_in_child(void *reader)
{
	long long values[2];

	require(PAPIX_read_inline(reader, values, 2) == PAPI_ENOEVST);
}

static void the_inline_reader_follows_its_set(void **state)
{
	int set = set_of("PAPI_TOT_INS", "PAPI_TOT_CYC");
	const PAPIX_reader_t *reader = PAPIX_reader(set);
	long long values[2], last[2];

	assert_ok(PAPI_start(set));
	spin(500000);
	assert_ok(PAPIX_read_inline(reader, values, 2));
	assert_between(values[0], 1000000, 1000500);
	assert_ok(PAPI_reset(set));
	spin(1000);
	assert_ok(PAPIX_read_inline(reader, values, 2));
	assert_between(values[0], 2000, 2500);
	assert_code(PAPIX_read_inline(reader, values, 1), PAPI_EINVAL);
	assert_code(PAPIX_read_inline(reader, NULL, 2), PAPI_EINVAL);
	in_thread(read_inline_elsewhere, (void *)reader);
	in_child(read_inline_in_child, (void *)reader);

	assert_ok(PAPI_stop(set, last));
	assert_ok(PAPIX_read_inline(reader, values, 2));
	assert_memory_equal(values, last, sizeof(last));
	assert_ok(PAPI_remove_named_event(set, "PAPI_TOT_CYC"));
	assert_ok(PAPI_start(set));
	assert_code(PAPIX_read_inline(reader, values, 2), PAPI_EINVAL);
	assert_ok(PAPIX_read_inline(reader, values, 1));
	PAPI_shutdown();
	assert_code(PAPIX_read_inline(reader, values, 1), PAPI_ENOEVST);
	assert_code(PAPIX_read_inline(PAPIX_reader(PAPI_NULL), values, 1), PAPI_ENOEVST);
}

static void the_inline_reader_sees_an_eviction(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long value;

	assert_ok(PAPI_start(set));
	rival_takes(ALL_COUNTERS);
	assert_code(PAPIX_read_inline(PAPIX_reader(set), &value, 1), PAPI_ECLOST);
}

/* Guests with several CPUs have no steady time-stamp counter, unless they play an Intel. */
static bool page_tells_time(void)
{
	bool tells = PAPI_get_component_info(0)->fast_virtual_timer;

	if (has_icount() || !on_device())
		assert_int_equal(tells, on_device());
	return tells;
}

static long long thread_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

/* Each clock is read in a statement of its own: C leaves the order of operands open. */
static void require_the_kernels_time(void)
{
	long long slack = has_icount() ? MS / 50 : 3 * MS;
	long long before = thread_time();
	long long time = PAPI_get_virt_nsec();
	long long after = thread_time();

	/* It lags by the end of a context switch, which an emulator in real time can stretch at will. */
	require(time >= (has_icount() ? before - slack : 0));
	require(time <= after + slack);
}

static void time_starts_anew(void *parents)
{
	require_the_kernels_time();
	require(PAPI_library_init(PAPI_VER_CURRENT) > 0 && !PAPI_start(set_of("PAPI_TOT_INS")));
	require_the_kernels_time();
}

static void the_virtual_timer_leaves_out_sleep(void **state)
{
	int set = set_of("PAPI_TOT_INS");

	for (int round = 0; round < 2; round++) {
		assert_ok(PAPI_start(set));
		for (int i = 0; i < 5; i++) {
			require_the_kernels_time();
			spin(MS);
			require_the_kernels_time();
			usleep(20000);
		}
		assert_ok(PAPI_stop(set, NULL));
		/* Building another set switches this one off. */
		set_of("PAPI_TOT_CYC");
		usleep(20000);
	}
	assert_ok(PAPI_start(set));
	burn_ms(200);
	require_the_kernels_time();
	in_child(time_starts_anew, NULL);
	rival_takes(ALL_COUNTERS);
	usleep(20000);
	require_the_kernels_time();
}

static void time_without_the_kernel(void *unused)
{
	long long last;

	require(!PAPI_start(set_of("PAPI_TOT_INS")));
	PAPI_get_virt_nsec();
	usleep(1000);
	forbid_system_calls();
	last = PAPI_get_virt_nsec();
	for (int i = 0; i < 1000; i++) {
		long long now = PAPI_get_virt_nsec();

		require(now > last);
		last = now;
	}
}

static void read_multiplexed_without_the_kernel(void *unused)
{
	int set = set_of_size(NR_MULTIPLEXED, true);
	long long values[NR_MULTIPLEXED], sums[NR_MULTIPLEXED] = { 0 };
	double coverage[NR_MULTIPLEXED];

	require(!PAPI_start(set));
	forbid_system_calls();
	require(!PAPI_read(set, values) && !PAPI_accum(set, sums));
	for (int i = 0; i < 100; i++) {
		spin(MS);
		require(!PAPIX_read_with_coverage(set, values, coverage));
	}
	for (int i = 0; i < NR_MULTIPLEXED; i++)
		require(values[i] > 190 * MS && values[i] < 210 * MS && coverage[i] < 0.7);
}

/* Elsewhere a busy host can stretch any moment past the page's lifetime. */
static void timer_and_multiplexed_reads_make_no_system_call(void **state)
{
	if (page_tells_time()) {
		in_child(time_without_the_kernel, NULL);
		in_child(read_multiplexed_without_the_kernel, NULL);
	}
}

/* The base comes from the page, and the stop's reading from the kernel. */
static void sleep_does_not_scale_a_multiplexed_set(void **state)
{
	int set = set_of_size(2, true);
	long long values[2];
	double coverage[2];

	assert_ok(PAPI_start(set));
	for (int i = 0; i < 5; i++) {
		usleep(5000);
		assert_ok(PAPI_reset(set));
		spin(100000);
		usleep(5000);
		assert_ok(PAPIX_read_with_coverage(set, values, coverage));
		assert_true(coverage[0] == 1 && coverage[1] == 1);
		assert_between(values[1], 200000, 203000);
	}
	assert_ok(PAPI_stop(set, values));
	assert_ok(PAPIX_get_coverage(set, coverage));
	assert_true(coverage[0] == 1 && coverage[1] == 1);
}

static void *keep_changing(void *set)
{
	for (int i = 0; i < 20; i++) {
		while (PAPI_stop(*(int *)set, NULL))
			usleep(100);
		require(!PAPI_cleanup_eventset(*(int *)set));
	}
	return NULL;
}

static void the_timer_outlives_a_set_that_another_thread_drops(void **state)
{
	int set = empty_set();
	long long last = 0;
	pthread_t thread;

	pthread_create(&thread, NULL, keep_changing, &set);
	for (int i = 0; i < 20; i++) {
		assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
		do {
			for (int j = 0; j < 100; j++) {
				long long now = PAPI_get_virt_nsec();

				assert_true(now >= last);
				last = now;
			}
		} while (PAPI_num_events(set));
	}
	pthread_join(thread, NULL);
}

static __thread bool dawdles;
static pthread_barrier_t meeting;

/* The library's calls come here, so that a thread can be held up in the middle of a read. */
int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	void *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (dawdles) {
		dawdles = false;
		pthread_barrier_wait(&meeting);
		pthread_barrier_wait(&meeting);
	}
	return (int)syscall(SYS_ioctl, fd, request, argument);
}

static void *read_slowly(void *set)
{
	long long value;

	dawdles = true;
	require(!PAPI_read(*(int *)set, &value));
	return (void *)(long)value;
}

/* Parked counters go on counting. */
static void another_thread_never_reads_past_a_stop(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	pthread_t thread;
	void *value;

	pthread_barrier_init(&meeting, NULL, 2);
	for (int restart = 0; on_device() && restart < 2; restart++) {
		assert_ok(PAPI_start(set));
		pthread_create(&thread, NULL, read_slowly, &set);
		pthread_barrier_wait(&meeting);
		assert_ok(PAPI_stop(set, NULL));
		spin(MS);
		if (restart)
			assert_ok(PAPI_start(set));
		pthread_barrier_wait(&meeting);
		pthread_join(thread, &value);
		assert_between((long)value, 0, MS);
	}
}

static int read_after_component_info(int set, long long *values)
{
	return PAPI_get_component_info(0) ? PAPI_read(set, values) : PAPI_EBUG;
}

static void component_info_is_cheap_in_a_loop(void **state)
{
	int set = set_of("PAPI_TOT_INS");

	assert_ok(PAPI_start(set));
#define READ_AFTER_INFO(values) read_after_component_info(set, values)
	assert_between(COST(READ_AFTER_INFO), 1, 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(every_size_of_set_counts_alike),
		papi_test(reads_stay_within_their_budget),
		papi_test(the_inline_reader_follows_its_set),
		privileged_test(the_inline_reader_sees_an_eviction),
		privileged_test(the_virtual_timer_leaves_out_sleep),
		papi_test(sleep_does_not_scale_a_multiplexed_set),
		papi_test(another_thread_never_reads_past_a_stop),
		papi_test(the_timer_outlives_a_set_that_another_thread_drops),
		papi_test(component_info_is_cheap_in_a_loop),
	};
	const struct CMUnitTest with_icount[] = {
		papi_test(a_warm_set_makes_no_system_call),
		papi_test(timer_and_multiplexed_reads_make_no_system_call),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL) |
	       (has_icount() && cmocka_run_group_tests(with_icount, NULL, NULL));
}
