// SPDX-License-Identifier: BSD-3-Clause
/* Alice goes up to each stated limit. The refusal is quick and clear, and Bob counts meanwhile. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define MAX_FILES 16384
#define MAX_PER_TARGET 4096
#define TURNS 100000
/* User and kernel instructions, on a kernel whose checkers make them some 50 times as many. */
#define MAX_REFUSAL_COST 500000

static struct papi_ioc_info info = { .size = sizeof(info) };
static int meter, files[MAX_FILES], nr_files;

/* The cheapest of a few, because interrupts are counted too. */
static void assert_refused(int fd, unsigned long command, void *argument, int expected)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before = read_meter(meter), cost;
		int error = call(fd, command, argument);

		cost = read_meter(meter) - before;
		least = cost < least ? cost : least;
		assert_errno(error, expected);
	}
	printf("# refused in %llu instructions\n", (unsigned long long)least);
	assert_between(least, 1, MAX_REFUSAL_COST);
}

static void count_as_bob(void *unused)
{
	PAPIX_sampling_t sampling = { .period = 10 * TURNS };
	int set;

	become(BOB);
	init_papi(NULL);
	set = set_of("PAPI_TOT_INS");
	require(usual_count(set, 1 + TURNS) - usual_count(set, 1) == 2 * TURNS);
	require(!PAPIX_sample(set, PAPI_TOT_INS, &sampling, sizeof(sampling)) && !PAPI_start(set));
}

static long run_bob(long unused)
{
	int status;

	waitpid(start_child(count_as_bob, NULL), &status, 0);
	return status;
}

#define assert_bob_counts() assert_int_equal(as_root(run_bob, 0), 0)

static int new_file(void)
{
	require(nr_files < MAX_FILES);
	return files[nr_files++] = open_device();
}

static int new_set(uint32_t flags, pid_t target, uint32_t capacity)
{
	int fd = new_file();

	assert_errno(call(fd, PAPI_IOC_CREATE,
			  CREATE(.flags = flags, .target = target, .capacity = capacity)),
		     0);
	return fd;
}

static int close_files(void **state)
{
	while (nr_files)
		close(files[--nr_files]);
	return shut_papi_down(state);
}

/* @reached is the PAPI_LIMIT_* that is used up, if the limit has one. */
static void assert_library_names_the_limit(int set, uint32_t reached, const char *name)
{
	struct papi_ioc_info now = { .size = sizeof(now) };

	assert_errno(call(new_file(), PAPI_IOC_INFO, &now), 0);
	assert_int_equal(now.limits_reached, reached);
	assert_code(PAPI_add_event(set, PAPI_TOT_INS), PAPI_ENOMEM);
	assert_reason(name);
}

static void sets_of_a_user(void **state)
{
	int set = empty_set();

	for (long left = read_number(PARAMETERS "max_user_sets"); left; left--)
		new_set(0, 0, 1);
	assert_refused(new_file(), PAPI_IOC_CREATE, CREATE(.capacity = 1), EDQUOT);
	assert_library_names_the_limit(set, PAPI_LIMIT_SETS, "max_user_sets");
	assert_bob_counts();
	close_files(state);
	new_set(0, 0, 1);
}

static struct papi_ioc_add *faults_request(void)
{
	static struct papi_ioc_add add;

	add = instructions_request();
	add.type = PERF_TYPE_SOFTWARE;
	add.config = PERF_COUNT_SW_PAGE_FAULTS;
	return &add;
}

/* In sets that are as full as they may be. */
static void add_counters(uint32_t flags, pid_t target, long count)
{
	while (count) {
		int fd = new_set(flags, target, info.max_counters);

		for (uint32_t i = 0; count && i < info.max_counters; i++, count--)
			assert_errno(call(fd, PAPI_IOC_ADD, faults_request()), 0);
	}
}

static void counters_in_a_set(void **state)
{
	assert_int_equal(info.max_counters, 1024);
	assert_refused(new_file(), PAPI_IOC_CREATE, CREATE(.capacity = info.max_counters + 1),
		       EINVAL);
	add_counters(0, 0, info.max_counters);
	assert_refused(files[nr_files - 1], PAPI_IOC_ADD, faults_request(), EOVERFLOW);
	assert_errno(call(files[nr_files - 1], PAPI_IOC_START, SWITCH()), 0);
	assert_bob_counts();
}

static void counters_on_a_thread(void **state)
{
	int set = empty_set();

	assert_int_equal(info.max_target_counters, MAX_PER_TARGET);
	add_counters(0, 0, MAX_PER_TARGET);
	assert_refused(new_set(0, 0, 1), PAPI_IOC_ADD, faults_request(), EDQUOT);
	assert_library_names_the_limit(set, 0, "4096 counters on one thread");
	assert_bob_counts();
}

static void fill_threads(uint32_t flags, long count, int set)
{
	struct worker workers[4];
	int nr_workers = 0;

	for (; count > 0; count -= MAX_PER_TARGET) {
		require(nr_workers < NR_OF(workers));
		workers[nr_workers] = worker_start();
		add_counters(flags, workers[nr_workers++].pid,
			     count < MAX_PER_TARGET ? count : MAX_PER_TARGET);
	}
	assert_refused(new_set(flags, 0, 1), PAPI_IOC_ADD, faults_request(), EDQUOT);
	if (flags & PAPI_SET_INHERIT)
		assert_library_names_the_limit(set, PAPI_LIMIT_INHERITED, "max_user_inherited");
	else
		assert_library_names_the_limit(set, PAPI_LIMIT_COUNTERS, "max_user_counters");
	assert_bob_counts();
	while (nr_workers)
		worker_finish(&workers[--nr_workers]);
}

/* The guest has no memory for the defaults of this limit and the next. */
static void counters_of_a_user(void **state)
{
	long usual = read_number(PARAMETERS "max_user_counters");

	assert_int_equal(root_shell("echo 5000 >" PARAMETERS "max_user_counters"), 0);
	fill_threads(0, 5000, empty_set());
	assert_int_equal(root_shell("echo %ld >" PARAMETERS "max_user_counters", usual), 0);
}

static void inherited_counters_of_a_user(void **state)
{
	long usual = read_number(PARAMETERS "max_user_inherited");
	int set = bound_set();

	assert_ok(set_inherit(set));
	assert_int_equal(root_shell("echo 5000 >" PARAMETERS "max_user_inherited"), 0);
	fill_threads(PAPI_SET_INHERIT, 5000, set);
	assert_int_equal(root_shell("echo %ld >" PARAMETERS "max_user_inherited", usual), 0);
}

static void records_in_a_ring(void **state)
{
	PAPIX_sampling_t sampling = { .period = TURNS, .capacity = info.max_records + 1 };
	int fd = new_set(0, 0, 1);
	char limit[16];

	assert_refused(fd, PAPI_IOC_RING, RING(.nr_records = 2 * info.max_records), EINVAL);
	assert_code(PAPIX_sample(set_of("PAPI_TOT_INS"), PAPI_TOT_INS, &sampling, sizeof(sampling)),
		    PAPI_EINVAL);
	snprintf(limit, sizeof(limit), "%u", info.max_records);
	assert_reason(limit);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = info.max_records)), 0);
	assert_bob_counts();
}

static struct papi_ioc_histogram *histogram_of(uint32_t nr_regions, uint32_t nr_buckets)
{
	static struct papi_histogram_region regions[512];
	static struct papi_ioc_histogram histogram;

	require(nr_regions <= NR_OF(regions));
	for (uint32_t i = 0; i < nr_regions; i++)
		regions[i] = (struct papi_histogram_region){ (uint64_t)i << 40, 65536, nr_buckets };
	histogram = (struct papi_ioc_histogram){ sizeof(histogram), 0, nr_regions, 0,
						 (uintptr_t)regions };
	return &histogram;
}

static void regions_and_buckets_in_a_histogram(void **state)
{
	uint32_t most_buckets = read_number(PARAMETERS "max_user_kib") * 1024 / sizeof(uint32_t);
	int fd = new_set(PAPI_SET_INHERIT, 0, 1);

	assert_refused(fd, PAPI_IOC_HISTOGRAM, histogram_of(info.max_regions + 1, 1), EINVAL);
	assert_refused(fd, PAPI_IOC_HISTOGRAM, histogram_of(1, most_buckets + 1), EDQUOT);
	assert_refused(fd, PAPI_IOC_HISTOGRAM, histogram_of(info.max_regions, UINT32_MAX), EDQUOT);
	assert_errno(call(fd, PAPI_IOC_HISTOGRAM, histogram_of(info.max_regions, 1024)), 0);
	assert_bob_counts();
}

/* Nor has it memory for this default. */
static void memory_of_a_user(void **state)
{
	long usual = read_number(PARAMETERS "max_user_kib");
	int set = empty_set(), plain = new_set(0, 0, 1);

	/* That set's counter page takes the 4. */
	assert_int_equal(root_shell("echo %d >" PARAMETERS "max_user_kib", 65536 + 4), 0);
	assert_errno(call(new_set(PAPI_SET_INHERIT, 0, 1), PAPI_IOC_HISTOGRAM,
			  histogram_of(1, 65536 * 1024 / sizeof(uint32_t))),
		     0);
	assert_refused(new_set(PAPI_SET_INHERIT, 0, 1), PAPI_IOC_RING, RING(.nr_records = 1),
		       EDQUOT);
	assert_refused(plain, PAPI_IOC_PARKING, PARKING(), EDQUOT);
	assert_library_names_the_limit(set, 0, "max_user_kib");
	assert_bob_counts();
	assert_int_equal(root_shell("echo %ld >" PARAMETERS "max_user_kib", usual), 0);
}

static void spin_for_ever(void *unused)
{
	for (;;)
		spin(TURNS);
}

static void the_least_period(void **state)
{
	PAPIX_sampling_t sampling = { .period = (long long)info.min_period - 1 };
	struct papi_ioc_add add = instructions_request(), clock;
	pid_t spinner = start_child(spin_for_ever, NULL);
	int fd = new_set(0, spinner, 1), count;
	struct papi_value values[8] = { 0 };

	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 1)), 0);
	add.action = PAPI_ACTION_RECORD;
	add.period = info.min_period - 1;
	assert_refused(fd, PAPI_IOC_ADD, &add, ERANGE);
	clock = add;
	clock.type = PERF_TYPE_SOFTWARE;
	clock.config = PERF_COUNT_SW_TASK_CLOCK;
	clock.period = 9999;
	assert_refused(fd, PAPI_IOC_ADD, &clock, ERANGE);
	assert_code(PAPIX_sample(set_of("PAPI_TOT_INS"), PAPI_TOT_INS, &sampling, sizeof(sampling)),
		    PAPI_EINVAL);
	assert_reason("the minimum is 100 ");

	/* Through a storm of interrupts. */
	add.period = info.min_period;
	assert_errno(call(fd, PAPI_IOC_ADD, &add), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	while (values[0].overflows < 1000) {
		assert_bob_counts();
		read_device(fd, values, &count);
	}
	kill(spinner, SIGKILL);
	waitpid(spinner, NULL, 0);
}

#define limit_test(function) cmocka_unit_test_setup_teardown(function, init_papi, close_files)

int main(void)
{
	const struct CMUnitTest tests[] = {
		limit_test(sets_of_a_user),
		limit_test(counters_in_a_set),
		limit_test(counters_on_a_thread),
		limit_test(counters_of_a_user),
		limit_test(inherited_counters_of_a_user),
		limit_test(records_in_a_ring),
		limit_test(regions_and_buckets_in_a_histogram),
		limit_test(memory_of_a_user),
		limit_test(the_least_period),
	};

	stress_begin();
	require(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MAX_FILES, MAX_FILES }));
	meter = open_meter(0, -1);
	require(!call(open_device(), PAPI_IOC_INFO, &info));
	/* Or the library would count with perf where the module refuses. */
	setenv("PAPI_BACKEND", "device", true);
	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
