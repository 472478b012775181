// SPDX-License-Identifier: BSD-3-Clause
/* The region calls, on software events. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "report.h"

#define FAULTS "perf::PAGE-FAULTS"
#define CLOCK "perf::TASK-CLOCK"
#define PAGES 1000
#define DEPTH 2000
#define NR_THREADS 40

/* A child's first touch of any page is a fault too. */
#define assert_faults(count, ...) assert_between(report_number(__VA_ARGS__), count, (count) + 60)

static void nest_and_read(void)
{
	BEGIN("outer");
	require(PAPI_is_initialized() == (PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED));
	fault_pages(PAGES);
	BEGIN("inner");
	fault_pages(PAGES);
	require(!PAPI_hl_read("inner") && !PAPI_hl_read("outer"));
	fault_pages(PAGES);
	require(!PAPI_hl_read("inner"));
	fault_pages(PAGES);
	END("inner");
	END("outer");
	BEGIN("outer");
	fault_pages(PAGES);
	END("outer");
}

static void check_nest_and_read(void)
{
	assert_faults(4 * PAGES, REGION "0|" FAULTS "|region_value");
	assert_faults(2 * PAGES, REGION "0|" FAULTS "|read_1");
	assert_faults(PAGES, REGION "1|" FAULTS "|read_1");
	assert_faults(2 * PAGES, REGION "1|" FAULTS "|read_2");
	assert_faults(3 * PAGES, REGION "1|" FAULTS "|region_value");
	assert_faults(PAGES, REGION "2|" FAULTS);
	assert_string_equal(report_text(REGION "2|name"), "outer");
	assert_int_equal(report_number(REGION "1|parent_region_id"), 0);
	assert_int_equal(report_number(REGION "2|parent_region_id"), -1);
}

static void regions_nest_repeat_and_are_read(void **state)
{
	record(FAULTS, nest_and_read);
	check_nest_and_read();
	assert_false(report_has("threads|0|coverage"));
}

static void multiplexing_events_that_fit_changes_no_count(void **state)
{
	setenv("PAPI_MULTIPLEX", "1", 1);
	record(CLOCK "," FAULTS, nest_and_read);
	check_nest_and_read();
	assert_string_equal(report_text("threads|0|coverage|2|" FAULTS), "1");
	assert_string_equal(report_text("threads|0|coverage|1|" FAULTS "|read_2"), "1");
}

static void a_zero_leaves_multiplexing_off(void **state)
{
	setenv("PAPI_MULTIPLEX", "0", 1);
	record(FAULTS, nest_and_read);
	check_nest_and_read();
	assert_false(report_has("threads|0|coverage|2|" FAULTS));
}

static void instant_applies_to_one_event(void **state)
{
	record("perf::MINOR-FAULTS=instant," FAULTS, nest_and_read);
	check_nest_and_read();
	assert_faults(5 * PAGES, REGION "2|perf::MINOR-FAULTS");
	assert_string_equal(report_text("event_definitions|perf::MINOR-FAULTS|type"), "instant");
}

static void a_ratio_is_never_subtracted(void **state)
{
	setenv("PAPI_USER_EVENTS_FILE",
	       temporary_file(
		       "CPU,*\nEVENT,RATIO,DERIVED_INFIX,100*N0/N1," FAULTS ",perf::MINOR-FAULTS\n"
		       "EVENT,HALF,DERIVED_INFIX,(N0+N1)*2/4," FAULTS ",perf::MINOR-FAULTS\n"),
	       1);
	record("ratio,half", nest_and_read);
	assert_string_equal(report_text("event_definitions|RATIO|type"), "instant");
	assert_between(report_number(REGION "2|RATIO"), 99, 101);
	assert_faults(PAGES, REGION "2|HALF");
	record("ratio=delta,half", nest_and_read);
	assert_string_equal(report_text("kpapi|dropped_events|0|name"), "ratio");
}

static void sleep_in_a_region(void)
{
	long long before, inside, outside;
	FILE *file = fopen("times", "we");

	BEGIN("first");
	before = PAPI_get_real_nsec();
	BEGIN("sleep");
	inside = PAPI_get_real_nsec();
	/* A stall of the machine can turn one sleep into CPU time. */
	for (int i = 0; i < 3; i++)
		usleep(50000);
	inside = PAPI_get_real_nsec() - inside;
	END("sleep");
	outside = PAPI_get_real_nsec() - before;
	END("first");
	require(file && fwrite((long long[]){ inside, outside }, sizeof(inside), 2, file) == 2);
	fclose(file);
}

static void real_time_agrees_with_the_clock(void **state)
{
	long long times[2] = { 0 };
	FILE *file;

	record(CLOCK, sleep_in_a_region);
	file = fopen("times", "re");
	assert_int_equal(fread(times, sizeof(times), 1, file), 1);
	fclose(file);
	assert_between(report_number(REGION "1|real_time_nsec"), times[0] * 0.999,
		       times[1] * 1.001);
	assert_between(report_number(REGION "1|" CLOCK), 1, times[1] - 50000000);
}

static void nest_deeply(void)
{
	char name[32];

	for (int i = 0; i < DEPTH; i++) {
		snprintf(name, sizeof(name), "level %d", i);
		BEGIN(name);
	}
	for (int i = DEPTH - 1; i >= 0; i--) {
		snprintf(name, sizeof(name), "level %d", i);
		END(name);
	}
}

static void depth_has_no_limit_and_names_may_share_a_buffer(void **state)
{
	record(FAULTS, nest_deeply);
	for (int i = 0; i < DEPTH; i += 111) {
		assert_int_equal(atoi(report_text(REGION "%d|name", i) + strlen("level ")), i);
		assert_int_equal(report_number(REGION "%d|parent_region_id", i), i - 1);
	}
}

static void make_mistakes(void)
{
	require(PAPI_hl_region_end("a") == PAPI_EMISC && PAPI_hl_read("a") == PAPI_EMISC);
	require(PAPI_hl_stop() == PAPI_ENOEVNT);
	BEGIN("closed");
	require(PAPI_hl_region_begin(NULL) == PAPI_EINVAL && PAPI_hl_read(NULL) == PAPI_EINVAL);
	require(PAPI_hl_region_end(NULL) == PAPI_EINVAL);
	END("closed");
	BEGIN("open");
	BEGIN("within");
	END("within");
	require(PAPI_hl_region_end("other") == PAPI_EINVAL &&
		strstr(PAPIX_last_error(), "\"open\""));
	require(PAPI_hl_region_begin("late") == PAPI_EMISC);
	require(PAPI_hl_region_end("open") == PAPI_EMISC &&
		strstr(PAPIX_last_error(), "\"other\""));
}

static void mistakes_are_named_and_closed_regions_kept(void **state)
{
	record(FAULTS, make_mistakes);
	assert_string_equal(report_text(REGION "0|name"), "closed");
	assert_string_equal(report_text(REGION "2|name"), "within");
	assert_string_equal(report_text(INCOMPLETE "1|reason"), "the region was never ended");
	assert_false(report_has(REGION "1") || report_has(INCOMPLETE "1|" FAULTS));
	assert_non_null(strstr(report_text("threads|0|error"), "other"));
}

static void share_with_the_low_level(void)
{
	int set;

	BEGIN("before");
	END("before");
	set = set_of(CLOCK);
	require(PAPI_start(set) == PAPI_EISRUN && !PAPI_hl_stop() &&
		PAPI_hl_stop() == PAPI_ENOEVNT);
	require(!PAPI_start(set) && PAPI_hl_region_begin("refused") == PAPI_EISRUN);
	require(!PAPI_stop(set, NULL));
	BEGIN("cut");
	require(!PAPI_hl_stop());
	BEGIN("after");
	fault_pages(PAGES);
	END("after");
	require(PAPI_hl_region_end("cut") == PAPI_ECLOST);
}

static void a_stop_frees_the_counters_and_spoils_only_open_regions(void **state)
{
	record(FAULTS, share_with_the_low_level);
	assert_non_null(strstr(report_text(INCOMPLETE "1|reason"), "PAPI_hl_stop"));
	assert_true(report_number(INCOMPLETE "1|real_time_nsec") > 0);
	assert_false(report_has(INCOMPLETE "1|" FAULTS));
	assert_faults(PAGES, REGION "2|" FAULTS);
}

static void shut_down_midway(void)
{
	int set;

	BEGIN("cut");
	PAPI_shutdown();
	/* This set gets the handle that the regions had. */
	init_papi(NULL);
	set = set_of(CLOCK);
	require(!PAPI_start(set));
	require(PAPI_hl_region_end("cut") == PAPI_ECLOST && PAPI_hl_stop() == PAPI_ENOEVNT);
	require(!PAPI_stop(set, NULL));
	PAPI_shutdown();
	BEGIN("after");
	fault_pages(PAGES);
	END("after");
	PAPI_shutdown();
}

static void regions_outlive_a_shutdown(void **state)
{
	record(FAULTS, shut_down_midway);
	assert_non_null(strstr(report_text(INCOMPLETE "0|reason"), "shut down"));
	assert_faults(PAGES, REGION "1|" FAULTS);
	assert_string_equal(report_text("papi_version"), "7.2.0.0");
}

static void *work_and_exit(void *unused)
{
	for (int i = 0; i < 50; i++) {
		BEGIN("work");
		spin(1000);
		END("work");
	}
	BEGIN("abandoned");
	return NULL;
}

static void *work_for_ever(void *started)
{
	BEGIN("first");
	END("first");
	pthread_barrier_wait(started);
	for (;;) {
		BEGIN("busy");
		usleep(100);
		END("busy");
	}
}

static void use_threads(void)
{
	static pthread_barrier_t started;
	pthread_t threads[NR_THREADS];
	int descriptors;

	in_thread(work_and_exit, NULL);
	descriptors = count_descriptors();
	for (int i = 0; i < NR_THREADS; i++)
		require(!pthread_create(&threads[i], NULL, work_and_exit, NULL));
	for (int i = 0; i < NR_THREADS; i++)
		require(!pthread_join(threads[i], NULL));
	require(count_descriptors() == descriptors);

	pthread_barrier_init(&started, NULL, 2);
	require(!pthread_create(threads, NULL, work_for_ever, &started));
	pthread_barrier_wait(&started);
}

static void threads_may_exit_early_or_never(void **state)
{
	record(CLOCK, use_threads);
	for (int i = 0; i <= NR_THREADS; i++) {
		/* The kernel's clock can stand still for so short a region; the cycles cannot. */
		assert_true(report_number("threads|%d|regions|49|" CLOCK, i) >= 0);
		assert_true(report_number("threads|%d|regions|49|cycles", i) > 0);
		assert_string_equal(report_text("threads|%d|incomplete_regions|50|name", i),
				    "abandoned");
	}
	assert_string_equal(report_text("threads|%d|regions|0|name", NR_THREADS + 1), "first");
}

static void only_end_the_parents(void *unused)
{
	END("parent");
	exit(EXIT_SUCCESS);
}

static void record_own(void *unused)
{
	BEGIN("child");
	fault_pages(2 * PAGES);
	END("child");
	only_end_the_parents(NULL);
}

static void fork_in_a_region(void)
{
	pid_t child;

	BEGIN("parent");
	in_child(only_end_the_parents, NULL);
	require(count_files("papi_hl_output/*") == 1 && !count_files("papi_hl_output/*.json"));
	in_child(record_own, NULL);
	/* This kind runs no fork handlers. */
	child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	if (!child)
		record_own(NULL);
	assert_child_succeeds(child);
	BEGIN("later");
	fault_pages(PAGES);
	END("later");
	END("parent");
}

static void a_child_reports_only_its_own_regions(void **state)
{
	int nr_children = 0;

	run_program(FAULTS, fork_in_a_region);
	assert_int_equal(count_files("papi_hl_output/*"), 3);
	for (int i = 0; i < 3; i++) {
		load_report("papi_hl_output/*", i);
		if (strcmp(report_text(REGION "0|name"), "child") != 0) {
			assert_faults(PAGES, REGION "1|" FAULTS);
			continue;
		}
		nr_children++;
		assert_faults(2 * PAGES, REGION "0|" FAULTS);
		assert_false(report_has(REGION "1") || report_has("threads|1"));
	}
	assert_int_equal(nr_children, 2);
}

static void use_odd_names(void)
{
	static const char *const names[] = { "a\"b\\c\n\x01", "", "größe 𝛑",
					     "\xff\xc3(\xed\xa0\x80\xc0\xaf\xe2\x82" };

	for (int i = 0; i < NR_OF(names); i++) {
		BEGIN(names[i]);
		END(names[i]);
	}
}

static void names_stay_text(void **state)
{
	record(FAULTS, use_odd_names);
	assert_string_equal(report_text(REGION "0|name"), "a\\\"b\\\\c\\u000a\\u0001");
	assert_string_equal(report_text(REGION "1|name"), "");
	assert_string_equal(report_text(REGION "2|name"), "größe 𝛑");
	assert_string_equal(report_text(REGION "3|name"),
			    "\\\\xff\\\\xc3(\\\\xed\\\\xa0\\\\x80\\\\xc0\\\\xaf\\\\xe2\\\\x82");
}

static void one_region(void)
{
	BEGIN("one");
	END("one");
}

static void a_sloppy_list_gives_what_a_clean_one_does(void **state)
{
	static const char *const sloppy[] = {
		"\xef\xbb\xbf " CLOCK " ,,\t" FAULTS
		":u = instant ,software/config=5,config1=0/,\r\n",
		"PERF::task-clock=Delta\r\nperf::Page-Faults:U=INSTANT\nSOFTWARE/Config=5, CONFIG1=0/",
		"\"" CLOCK ",\xc2\xa0" FAULTS ":u=instant,software/config=5,config1=0/\"",
	};
	char *clean;

	record(CLOCK "," FAULTS ":u=instant,software/config=5,config1=0/", one_region);
	assert_true(report_has(REGION "0|software/config=5,config1=0/"));
	clean = report_shape();
	for (int i = 0; i < NR_OF(sloppy); i++) {
		char *shape;

		record(sloppy[i], one_region);
		shape = report_shape();
		assert_string_equal(shape, clean);
		assert_string_equal(report_text("event_definitions|" FAULTS ":u|type"), "instant");
		free(shape);
	}
	free(clean);
}

static void a_label_names_its_event_in_the_report(void **state)
{
	record("page-faults/name=MyFaults/u,software/config=5,name='a,b:c'/=instant,"
	       "minor-faults/name=MyFaults/,task-clock/name=cycles/",
	       nest_and_read);
	assert_faults(PAGES, REGION "2|MyFaults");
	assert_faults(5 * PAGES, REGION "2|a,b:c");
	/* These two labels are taken. */
	assert_faults(PAGES, REGION "2|minor-faults/name=MyFaults/");
	assert_true(report_has(REGION "2|task-clock/name=cycles/"));
	record("page-faults/name=reason/,minor-faults/name=region_count/", nest_and_read);
	assert_faults(PAGES, REGION "2|page-faults/name=reason/");
	assert_faults(PAGES, REGION "2|minor-faults/name=region_count/");
}

static void a_sum_over_types_of_core_is_one_item(void **state)
{
	record("a/event=1,umask=2/+b/event=1,umask=3/,{cs,faults}u," FAULTS, one_region);
	assert_string_equal(report_text("kpapi|dropped_events|0|name"),
			    "a/event=1,umask=2/+b/event=1,umask=3/");
	assert_non_null(strstr(report_text("kpapi|dropped_events|1|reason"), "follow a group"));
	assert_false(report_has("kpapi|dropped_events|2|name"));
}

static void a_group_in_braces_gives_each_of_its_events(void **state)
{
	record("{ minor-faults, nonsense, page-faults=delta },{task-clock}:u", nest_and_read);
	assert_faults(PAGES, REGION "2|MINOR-FAULTS");
	assert_faults(PAGES, REGION "2|PAGE-FAULTS");
	assert_true(report_has(REGION "2|TASK-CLOCK:u"));
	assert_string_equal(report_text("kpapi|dropped_events|0|name"), "nonsense");
	assert_false(report_has("kpapi|dropped_events|1|name"));
}

static void dropped_events_are_explained(void **state)
{
	record("NO_SUCH," FAULTS ",perf::page-faults,half/open," CLOCK, one_region);
	assert_non_null(strstr(report_text("kpapi|dropped_events|0|reason"), "NO_SUCH"));
	assert_non_null(strstr(report_text("kpapi|dropped_events|1|reason"), "twice"));
	assert_string_equal(report_text("kpapi|dropped_events|2|name"), "half/open");
	assert_true(report_has(REGION "0|" FAULTS) && report_has(REGION "0|" CLOCK));
}

static void with_no_usable_event_a_default_applies(void **state)
{
	bool has_cycles;

	init_papi(NULL);
	has_cycles = !PAPI_query_event(PAPI_TOT_CYC);
	record("NO_SUCH", nest_and_read);
	assert_true(report_number(REGION "2|%s", has_cycles ? "PAPI_TOT_CYC" : CLOCK) > 0);
	assert_int_equal(report_has("event_definitions|" CLOCK), !has_cycles);
}

static void *work_once(void *unused)
{
	one_region();
	return NULL;
}

static void hand_out_work(void)
{
	one_region();
	in_thread(work_once, NULL);
	BEGIN("step");
	in_thread(work_once, NULL);
	END("step");
}

static void a_worker_names_the_first_threads_open_region(void **state)
{
	record(FAULTS, hand_out_work);
	assert_false(report_has("threads|1|within|0"));
	assert_int_equal(report_number("threads|2|within|0"), 1);
}

static void repeat_calls(void)
{
	char name[16];

	BEGIN("main");
	for (int i = 0; i < 300; i++) {
		snprintf(name, sizeof(name), "step %d", i % 100);
		BEGIN(name);
		BEGIN("work");
		fault_pages(i % 100 ? 1 : PAGES);
		END("work");
		END(name);
	}
	END("main");
	for (int i = 0; i < 2; i++) {
		BEGIN("main");
		require(!PAPI_hl_stop() && PAPI_hl_region_end("main") == PAPI_ECLOST);
	}
	BEGIN("main");
}

static void totals_sum_the_calls_of_each_path(void **state)
{
	static const char *const lists[] = { FAULTS, FAULTS ",perf::MINOR-FAULTS=instant" };

	setenv("PAPI_HL_TOTALS", "1", 1);
	for (int i = 0; i < NR_OF(lists); i++) {
		record(lists[i], repeat_calls);
		assert_string_equal(report_text("kpapi|totals"), "true");
		assert_int_equal(report_number(REGION "0|region_count"), 1);
		assert_faults(3 * PAGES, REGION "2|" FAULTS);
		assert_string_equal(report_text(REGION "199|name"), "step 99");
		assert_int_equal(report_number(REGION "200|parent_region_id"), 199);
		assert_int_equal(report_number(REGION "200|region_count"), 3);
		assert_faults(3, REGION "200|" FAULTS);
		/* The calls that lost their counts, and the one that is open, are kept apart. */
		assert_int_equal(report_number(INCOMPLETE "201|region_count"), 2);
		assert_non_null(strstr(report_text(INCOMPLETE "201|reason"), "PAPI_hl_stop"));
		assert_false(report_has(INCOMPLETE "201|" FAULTS) || report_has(REGION "201"));
		assert_string_equal(report_text(INCOMPLETE "202|reason"),
				    "the region was never ended");
	}
	/* The mean of the levels at three ends, each a round of 1,099 faults after the other. */
	assert_between(report_number(REGION "2|perf::MINOR-FAULTS"), 2 * PAGES + 99,
		       2 * PAGES + 400);
}

static void change_directory(void)
{
	one_region();
	require(!chdir("/"));
}

static void the_output_directory_is_made_where_the_program_was(void **state)
{
	setenv("PAPI_OUTPUT_DIRECTORY", "a//b c/", 1);
	run_program(FAULTS, change_directory);
	assert_int_equal(
		count_files("a/b c/papi_hl_output/rank_[0-9][0-9][0-9][0-9][0-9][0-9].json"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		report_test(regions_nest_repeat_and_are_read),
		report_test(multiplexing_events_that_fit_changes_no_count),
		report_test(a_zero_leaves_multiplexing_off),
		report_test(instant_applies_to_one_event),
		report_test(a_ratio_is_never_subtracted),
		report_test(real_time_agrees_with_the_clock),
		report_test(depth_has_no_limit_and_names_may_share_a_buffer),
		report_test(mistakes_are_named_and_closed_regions_kept),
		report_test(a_stop_frees_the_counters_and_spoils_only_open_regions),
		report_test(regions_outlive_a_shutdown),
		report_test(threads_may_exit_early_or_never),
		report_test(a_child_reports_only_its_own_regions),
		report_test(names_stay_text),
		report_test(a_sloppy_list_gives_what_a_clean_one_does),
		report_test(a_label_names_its_event_in_the_report),
		report_test(a_sum_over_types_of_core_is_one_item),
		report_test(a_group_in_braces_gives_each_of_its_events),
		report_test(dropped_events_are_explained),
		report_test(with_no_usable_event_a_default_applies),
		report_test(a_worker_names_the_first_threads_open_region),
		report_test(totals_sum_the_calls_of_each_path),
		report_test(the_output_directory_is_made_where_the_program_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
