// SPDX-License-Identifier: BSD-3-Clause
/* Configuring, flushing and reading back regions while the program runs, on software events. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "report.h"

#define FAULTS "perf::PAGE-FAULTS"
#define CLOCK "perf::TASK-CLOCK"
#define PAGES 1000
#define JOURNALS "papi_hl_output/*.journal"

#define configure(...) \
	PAPIX_hl_configure(&(PAPIX_hl_config_t){ __VA_ARGS__ }, sizeof(PAPIX_hl_config_t))

static void fault_in(const char *name, int pages)
{
	BEGIN(name);
	fault_pages(pages);
	END(name);
}

static PAPIX_value_t value_of(const PAPIX_hl_results_t *results, int path, int index)
{
	PAPIX_value_t value;

	require(!PAPIX_hl_results_value(results, path, index, &value, sizeof(value)));
	return value;
}

/* A child's first touch of any page is a fault too. */
static bool has_faults(const PAPIX_hl_results_t *results, int path, long long pages)
{
	PAPIX_value_t value = value_of(results, path, 0);

	return !strcmp(value.name, FAULTS) && !value.reason && value.coverage == 1 &&
	       value.count >= pages && value.count < pages + 200 &&
	       value.value == (double)value.count;
}

static bool is_path(const PAPIX_hl_results_t *results, int index, const char *name, int parent,
		    int calls)
{
	const PAPIX_hl_path_t *path = PAPIX_hl_results_path(results, index);

	return path && !strcmp(path->name, name) && path->parent == parent && path->calls == calls;
}

static void configure_in_steps(void)
{
	require(!configure(.events = FAULTS));
	require(configure(.events = CLOCK ",NO_SUCH_EVENT", .directory = "wrong") == PAPI_ENOEVNT);
	require(strstr(PAPIX_last_error(), "NO_SUCH_EVENT"));
	require(configure(.metrics = "no_such_metric") == PAPI_ENOEVNT);
	require(!configure(.totals = PAPIX_HL_ON, .journal = PAPIX_HL_OFF));
	fault_in("work", PAGES);
	require(!count_files(JOURNALS));
	require(!configure(.events = FAULTS, .totals = PAPIX_HL_ON));
	require(configure(.events = CLOCK) == PAPI_EISRUN);
	require(configure(.directory = "wrong") == PAPI_EISRUN);
	fault_in("work", PAGES);
}

static void settings_replace_the_environment_until_the_first_region(void **state)
{
	setenv("PAPI_HL_TOTALS", "0", 1);
	record(CLOCK, configure_in_steps);
	assert_between(report_number(REGION "0|" FAULTS), 2 * PAGES, 2 * PAGES + 60);
	assert_int_equal(report_number(REGION "0|region_count"), 2);
	assert_false(report_has(REGION "0|" CLOCK));
}

static void a_config_of_another_size_is_checked(void **state)
{
	struct {
		PAPIX_hl_config_t config;
		long later;
	} newer = { .later = 1 };

	assert_code(PAPIX_hl_configure(NULL, sizeof(newer)), PAPI_EINVAL);
	assert_code(PAPIX_hl_configure(&newer.config, sizeof(int)), PAPI_EINVAL);
	assert_code(PAPIX_hl_configure(&newer.config, sizeof(newer)), PAPI_ENOSUPP);
	newer.later = 0;
	assert_ok(PAPIX_hl_configure(&newer.config, sizeof(newer)));
}

static void read_between_regions(void)
{
	PAPIX_hl_results_t *none, *early, *late;
	PAPIX_value_t value;

	require(!PAPIX_hl_results_create(&none, 0) && !PAPIX_hl_results_path(none, 0));
	BEGIN("outer");
	fault_in("step", PAGES);
	fault_in("step", 2 * PAGES);
	require(!PAPIX_hl_results_create(&early, 0));
	END("outer");
	fault_in("step", 5 * PAGES);
	require(!PAPIX_hl_results_create(&late, 0));

	require(is_path(early, 0, "outer", -1, 0) && value_of(early, 0, 0).reason);
	require(is_path(early, 1, "step", 0, 2) && has_faults(early, 1, 3 * PAGES));
	require(!PAPIX_hl_results_path(early, 2));
	require(is_path(late, 0, "outer", -1, 1) && is_path(late, 2, "step", -1, 1));
	require(has_faults(late, 1, 3 * PAGES) && has_faults(late, 2, 5 * PAGES));

	require(PAPIX_hl_results_num_values(late) == 3);
	value = value_of(late, 2, 2);
	require(!strcmp(value.name, "cpus_used") && value.metric && value.seconds > 0);
	require(fabs(value.value * value.seconds * 1e9 / value_of(late, 2, 1).value - 1) < 1e-9);
	require(PAPIX_hl_results_value(late, 3, 0, &value, sizeof(value)) == PAPI_EINVAL);
	require(PAPIX_hl_results_value(late, 0, 3, &value, sizeof(value)) == PAPI_ENOEVNT);
	PAPIX_hl_results_destroy(none);
	PAPIX_hl_results_destroy(early);
	PAPIX_hl_results_destroy(late);
}

static void results_sum_each_path_and_leave_the_report_whole(void **state)
{
	setenv("PAPI_METRICS", "cpus_used", 1);
	record(FAULTS, read_between_regions);
	assert_between(report_number(REGION "2|" FAULTS), 2 * PAGES, 2 * PAGES + 60);
	setenv("PAPI_HL_TOTALS", "1", 1);
	record(FAULTS, read_between_regions);
	assert_between(report_number(REGION "1|" FAULTS), 3 * PAGES, 3 * PAGES + 60);
}

static void *work(void *unused)
{
	fault_in("work", 2 * PAGES);
	return NULL;
}

static void read_two_threads(void)
{
	PAPIX_hl_results_t *all, *apart;
	pthread_t thread;

	fault_in("work", PAGES);
	require(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
	require(!PAPIX_hl_results_create(&all, 0) &&
		!PAPIX_hl_results_create(&apart, PAPIX_HL_BY_THREAD));
	require(is_path(all, 0, "work", -1, 2) && has_faults(all, 0, 3 * PAGES));
	require(has_faults(apart, 0, PAGES) && has_faults(apart, 1, 2 * PAGES));
	require(PAPIX_hl_results_path(all, 0)->thread == -1 &&
		PAPIX_hl_results_path(apart, 1)->thread == 1);
	/* The second event is the whole process's. Some kernels lack it. */
	if (PAPIX_hl_results_num_values(all) == 2)
		require(value_of(all, 0, 1).reason && !value_of(apart, 1, 1).reason);
	PAPIX_hl_results_destroy(all);
	PAPIX_hl_results_destroy(apart);
}

static void only_the_threads_own_counts_are_summed_over_threads(void **state)
{
	record(FAULTS ",io:::wchar", read_two_threads);
	assert_true(report_has("threads|1|regions|0|" FAULTS));
}

static void lose_a_call(void)
{
	PAPIX_hl_results_t *results;

	fault_in("work", PAGES);
	BEGIN("work");
	require(!PAPI_hl_stop() && PAPI_hl_region_end("work") == PAPI_ECLOST);
	require(!PAPIX_hl_results_create(&results, 0));
	require(is_path(results, 0, "work", -1, 2) && has_faults(results, 0, PAGES));
	require(value_of(results, 0, 0).flags & PAPIX_VALUE_PARTIAL);
	require(isnan(value_of(results, 0, 2).value) &&
		strstr(value_of(results, 0, 2).reason, "gave up"));
	PAPIX_hl_results_destroy(results);
}

static void a_lost_call_makes_a_sum_partial_and_a_metric_unknown(void **state)
{
	setenv("PAPI_METRICS", "cpus_used", 1);
	record(FAULTS, lose_a_call);
	setenv("PAPI_HL_TOTALS", "1", 1);
	record(FAULTS, lose_a_call);
	assert_true(report_has(INCOMPLETE "1|reason"));
}

static void flush_and_vanish(void)
{
	struct rlimit limit;

	require(!PAPIX_hl_flush() && !count_files("papi_hl_output"));
	fault_in("first", 1);
	require(!PAPIX_hl_flush() && !getrlimit(RLIMIT_FSIZE, &limit));
	fault_in("second", 1);
	require(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, limit.rlim_max }));
	require(PAPIX_hl_flush() == PAPI_ESYS && strstr(PAPIX_last_error(), "too large"));
	require(!setrlimit(RLIMIT_FSIZE, &limit) && !PAPIX_hl_flush());
	_exit(0);
}

/* Without the journal's thread, only a flush can have saved the regions. */
static void a_flush_saves_regions_or_says_why_not(void **state)
{
	char text[8192] = "";
	int fd;

	setenv("PAPI_HL_JOURNAL", "0", 1);
	run_program(FAULTS, flush_and_vanish);
	assert_int_equal(count_files(JOURNALS), 1);
	assert_int_equal(system("cat " JOURNALS " >copy"), 0);
	fd = open("copy", O_RDONLY | O_CLOEXEC);
	assert_true(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	assert_non_null(strstr(text, "\"name\":\"first\""));
	assert_non_null(strstr(text, "\"name\":\"second\""));
}

static void finish_and_vanish(void)
{
	fault_in("first", PAGES);
	require(!PAPIX_hl_finish() && !count_files(JOURNALS));
	fault_in("second", PAGES);
	require(!PAPIX_hl_flush());
	_exit(0);
}

static void a_finish_writes_the_report_and_a_flush_renews_it(void **state)
{
	record(FAULTS, finish_and_vanish);
	assert_between(report_number(REGION "0|" FAULTS), PAGES, PAGES + 60);
	assert_string_equal(report_text(REGION "1|name"), "second");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		report_test(settings_replace_the_environment_until_the_first_region),
		report_test(a_config_of_another_size_is_checked),
		report_test(results_sum_each_path_and_leave_the_report_whole),
		report_test(only_the_threads_own_counts_are_summed_over_threads),
		report_test(a_lost_call_makes_a_sum_partial_and_a_metric_unknown),
		report_test(a_flush_saves_regions_or_says_why_not),
		report_test(a_finish_writes_the_report_and_a_flush_renews_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
