// SPDX-License-Identifier: BSD-3-Clause
/* Meters and the definitions of metrics, with software events. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "meters.h"

#define FAULTS "perf::PAGE-FAULTS"
#define PAGES 1000
/* Faults of the calls themselves, and of a sanitizer's shadow memory. */
#define SLACK 300

static char folder[] = "/tmp/papi-meter-XXXXXX", file[64];

static int write_metric_file(void **state)
{
	FILE *stream;

	require(mkdtemp(folder));
	snprintf(file, sizeof(file), "%s/own.json", folder);
	stream = fopen(file, "w");
	require(stream);
	fputs("{\"version\": 1, \"metrics\": ["
	      "{\"name\": \"kilofaults\", \"formula\": \"NO_SUCH_EVENT\"},"
	      "{\"name\": \"kilofaults\", \"formula\": \"faults / 1e3\", \"unit\": \"k\"},"
	      "{\"name\": \"fault_rate\", \"formula\": \"faults / seconds\"},"
	      "{\"name\": \"impossible\", \"formula\": \"NO_SUCH_EVENT\"}]}",
	      stream);
	return fclose(stream) || setenv("PAPI_METRIC_DIR", folder, 1);
}

static int remove_metric_file(void **state)
{
	return unlink(file) || rmdir(folder);
}

static void metrics_have_values_units_and_coverage(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("OWN", "cpus_used");
	PAPIX_value_t faults, rate;

	assert_non_null(strstr(value_named(meter, "kilofaults").reason, "not been read"));
	for (int run = 0; run < 2; run++) {
		assert_ok(PAPIX_meter_start(meter));
		fault_pages(PAGES);
		assert_ok(PAPIX_meter_stop(meter));
		fault_pages(PAGES);
		faults = value_named(meter, "faults");
		assert_between(faults.count, PAGES, PAGES + SLACK);
	}
	assert_true(faults.flags == PAPIX_VALUE_INTEGER && !faults.metric && faults.coverage == 1);
	assert_near(value_named(meter, "kilofaults").value, faults.value / 1e3, 1e-12);
	assert_string_equal(value_named(meter, "kilofaults").unit, "k");
	rate = value_named(meter, "fault_rate");
	assert_near(rate.value, faults.value / rate.seconds, 1e-12);
	assert_true(rate.coverage == 1 && !rate.reason);
	assert_string_equal(rate.metric->group, "own");
	PAPIX_meter_destroy(meter);
}

static void a_metric_that_cannot_be_had_says_why(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("own");
	PAPIX_value_t value = value_named(meter, "impossible");
	int count = PAPIX_meter_num_values(meter);

	assert_true(isnan(value.value) && value.flags & PAPIX_VALUE_LEFT_OUT);
	assert_non_null(strstr(value.reason, "NO_SUCH_EVENT"));
	assert_code(PAPIX_meter_add_metric(meter, "impossible"), PAPI_ENOSUPP);
	assert_reason("NO_SUCH_EVENT");
	assert_code(PAPIX_meter_add_metric(meter, "unheard_of"), PAPI_ENOEVNT);
	assert_code(PAPIX_meter_add_event(meter, "{perf::TASK-CLOCK,NO_SUCH_EVENT}"), PAPI_ENOEVNT);
	assert_ok(PAPIX_meter_add_metric(meter, "own"));
	assert_int_equal(PAPIX_meter_num_values(meter), count);
	PAPIX_meter_destroy(meter);
}

static void events_imply_metrics_under_any_of_their_names(void **state)
{
	PAPIX_meter_t *meter = meter_of_events(FAULTS);

	assert_ok(PAPIX_meter_add_implied_metrics(meter));
	assert_int_equal(PAPIX_meter_num_values(meter), 3);
	assert_string_equal(value_at(meter, 1).metric->formula, "faults / 1e3");
	PAPIX_meter_destroy(meter);
}

static void a_query_finds_the_alternative_that_works(void **state)
{
	assert_true(PAPIX_num_metrics() > 4);
	assert_null(PAPIX_get_metric(PAPIX_num_metrics()));
	assert_null(PAPIX_get_metric(-1));
	assert_string_equal(PAPIX_get_metric(0)->formula, "NO_SUCH_EVENT");
	assert_int_equal(PAPIX_query_metric(0), 1);
	assert_code(PAPIX_query_metric(3), PAPI_ENOEVNT);
	assert_code(PAPIX_query_metric(PAPIX_num_metrics()), PAPI_EINVAL);
}

static void write_bytes(int count)
{
	static const char bytes[100];
	int fd = open("/dev/null", O_WRONLY);

	require(write(fd, bytes, count) == count && !close(fd));
}

/* The io component gives totals of the whole process, which no start resets. */
static void a_reset_begins_the_next_interval(void **state)
{
	/* The debug kernel has no I/O accounting. */
	bool has_io = !access("/proc/self/io", R_OK);
	PAPIX_meter_t *meter = meter_of_events(FAULTS, has_io ? "io:::wchar" : NULL);

	write_bytes(50);
	assert_ok(PAPIX_meter_start(meter));
	write_bytes(7);
	fault_pages(PAGES);
	assert_ok(PAPIX_meter_read(meter, 0));
	write_bytes(3);
	assert_ok(PAPIX_meter_read(meter, PAPIX_METER_RESET));
	assert_between(value_at(meter, 0).count, PAGES, PAGES + SLACK);
	assert_true(!has_io || value_at(meter, 1).count == 10);
	write_bytes(5);
	assert_ok(PAPIX_meter_read(meter, 0));
	assert_between(value_at(meter, 0).count, 0, SLACK);
	assert_true(!has_io || value_at(meter, 1).count == 5);
	PAPIX_meter_destroy(meter);
}

struct helper_thread {
	pthread_t thread;
	pthread_barrier_t barrier;
	int tid;
};

static void *fault_when_told(void *argument)
{
	struct helper_thread *helper = argument;

	helper->tid = (int)syscall(SYS_gettid);
	pthread_barrier_wait(&helper->barrier);
	pthread_barrier_wait(&helper->barrier);
	fault_pages(PAGES);
	return NULL;
}

static void start_helper(struct helper_thread *helper)
{
	pthread_barrier_init(&helper->barrier, NULL, 2);
	require(!pthread_create(&helper->thread, NULL, fault_when_told, helper));
	pthread_barrier_wait(&helper->barrier);
}

static void finish_helper(struct helper_thread *helper)
{
	pthread_barrier_wait(&helper->barrier);
	require(!pthread_join(helper->thread, NULL));
}

static void a_process_includes_earlier_and_later_threads(void **state)
{
	PAPIX_meter_t *meter = meter_of_events(FAULTS);
	struct helper_thread earlier, later;

	start_helper(&earlier);
	assert_ok(PAPIX_meter_add_target(meter, PAPIX_TARGET_PROCESS, 0, PAPIX_TARGET_INHERIT));
	assert_code(PAPIX_meter_add_target(meter, PAPIX_TARGET_THREAD, earlier.tid, 0),
		    PAPI_ECNFLCT);
	assert_int_equal(PAPIX_meter_num_parts(meter), 2);
	assert_ok(PAPIX_meter_start(meter));
	start_helper(&later);
	finish_helper(&earlier);
	finish_helper(&later);
	fault_pages(PAGES);
	assert_ok(PAPIX_meter_stop(meter));
	assert_between(value_at(meter, 0).count, 3 * PAGES, 3 * (PAGES + SLACK));
	PAPIX_meter_destroy(meter);
}

static void a_thread_is_not_counted_twice(void **state)
{
	PAPIX_meter_t *meter = meter_of_events(FAULTS);
	struct helper_thread helper;

	start_helper(&helper);
	assert_ok(PAPIX_meter_add_target(meter, PAPIX_TARGET_THREAD, helper.tid, 0));
	assert_code(PAPIX_meter_add_target(meter, PAPIX_TARGET_PROCESS, 0, 0), PAPI_ECNFLCT);
	assert_int_equal(PAPIX_meter_num_parts(meter), 1);
	finish_helper(&helper);
	PAPIX_meter_destroy(meter);
}

static void a_part_that_ends_after_the_stop_keeps_its_counts(void **state)
{
	PAPIX_meter_t *meter = meter_of_events(FAULTS);
	struct helper_thread helper;

	start_helper(&helper);
	assert_ok(PAPIX_meter_add_target(meter, PAPIX_TARGET_THREAD, helper.tid, 0));
	assert_ok(PAPIX_meter_start(meter));
	finish_helper(&helper);
	assert_ok(PAPIX_meter_stop(meter));
	assert_ok(PAPIX_meter_end_part(meter, 0));
	assert_between(value_at(meter, 0).count, PAGES, PAGES + SLACK);
	PAPIX_meter_destroy(meter);
}

static void *meter_own_faults(void *meter)
{
	require(!PAPIX_meter_start(meter));
	fault_pages(PAGES);
	require(!PAPIX_meter_stop(meter));
	return NULL;
}

static void a_target_stays_itself_whoever_starts_the_meter(void **state)
{
	PAPIX_meter_t *targeted = meter_of_events(FAULTS), *untargeted = meter_of_events(FAULTS);
	pthread_t thread;

	assert_ok(PAPIX_meter_add_target(targeted, PAPIX_TARGET_THREAD, 0, 0));
	require(!pthread_create(&thread, NULL, meter_own_faults, targeted) &&
		!pthread_join(thread, NULL));
	assert_between(value_at(targeted, 0).count, 0, SLACK);
	meter_own_faults(untargeted);
	require(!pthread_create(&thread, NULL, meter_own_faults, untargeted) &&
		!pthread_join(thread, NULL));
	assert_between(value_at(untargeted, 0).count, PAGES, PAGES + SLACK);
	PAPIX_meter_destroy(targeted);
	PAPIX_meter_destroy(untargeted);
}

static void a_part_can_join_and_end_while_the_meter_runs(void **state)
{
	PAPIX_meter_t *meter = meter_of_events(FAULTS);
	struct helper_thread helper;
	PAPIX_value_t value;
	PAPIX_part_t part;
	int index = 1;

	assert_ok(PAPIX_meter_start(meter));
	start_helper(&helper);
	assert_ok(PAPIX_meter_add_target(meter, PAPIX_TARGET_THREAD, helper.tid, 0));
	finish_helper(&helper);
	assert_ok(PAPIX_meter_end_part(meter, index));
	assert_code(PAPIX_meter_end_part(meter, index), PAPI_EINVAL);
	for (unsigned int flags = 0; flags <= PAPIX_METER_RESET; flags++) {
		assert_ok(PAPIX_meter_read(meter, flags));
		assert_ok(PAPIX_meter_value_of_parts(meter, &index, 1, 0, &value, sizeof(value)));
		assert_between(value.count, PAGES, PAGES + SLACK);
		assert_true(value_at(meter, 0).count >= value.count);
	}
	assert_ok(PAPIX_meter_read(meter, 0));
	assert_between(value_at(meter, 0).count, 0, SLACK);
	assert_ok(PAPIX_meter_part(meter, index, &part, sizeof(part)));
	assert_true(part.id == helper.tid && part.flags == PAPIX_PART_HAS_ENDED);
	assert_ok(PAPIX_meter_value_of_parts(meter, &index, 1, 0, &value, sizeof(value)));
	assert_true(isnan(value.value) && value.reason);
	PAPIX_meter_destroy(meter);
}

static void do_nothing(void *unused)
{
}

static void calls_out_of_order_are_refused(void **state)
{
	pid_t gone = start_child(do_nothing, NULL);
	PAPIX_meter_t *meter;
	PAPIX_value_t value;

	assert_child_succeeds(gone);
	assert_code(PAPIX_meter_create(&meter, 0x80), PAPI_EINVAL);
	assert_ok(PAPIX_meter_create(&meter, 0));
	assert_code(PAPIX_meter_start(meter), PAPI_EINVAL);
	assert_ok(PAPIX_meter_add_event(meter, FAULTS));
	assert_code(PAPIX_meter_read(meter, 0), PAPI_ENOTRUN);
	assert_code(PAPIX_meter_add_target(meter, PAPIX_TARGET_NODE, 0, 0), PAPI_EINVAL);
	assert_code(PAPIX_meter_add_target(meter, PAPIX_TARGET_PROCESS, gone, 0), PAPI_ENOTRUN);
	assert_code(PAPIX_meter_add_target(meter, PAPIX_TARGET_THREAD, gone, 0), PAPI_ENOTRUN);
	assert_code(PAPIX_meter_select_pass(meter, 1), PAPI_EINVAL);
	assert_ok(PAPIX_meter_start(meter));
	assert_code(PAPIX_meter_start(meter), PAPI_EISRUN);
	assert_code(PAPIX_meter_add_metric(meter, "own"), PAPI_EISRUN);
	assert_code(PAPIX_meter_value(meter, 1, &value, sizeof(value)), PAPI_ENOEVNT);
	assert_code(PAPIX_meter_value_of_parts(meter, &(int){ 1 }, 1, 0, &value, sizeof(value)),
		    PAPI_EINVAL);
	assert_code(PAPIX_meter_start(NULL), PAPI_EINVAL);
	PAPIX_meter_destroy(meter);
	PAPIX_meter_destroy(NULL);
}

/* The new set gets the handle that the meter's set had. */
static void use_stale_meter(void *meter)
{
	int set = PAPI_NULL;

	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	require(!PAPI_create_eventset(&set) && !PAPI_add_named_event(set, FAULTS));
	require(PAPIX_meter_read(meter, 0) == PAPI_ENOEVST);
	PAPIX_meter_destroy(meter);
	require(PAPI_num_events(set) == 1);
}

static void a_meter_of_before_a_fork_or_shutdown_touches_no_set(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("own");

	assert_ok(PAPIX_meter_start(meter));
	in_child(use_stale_meter, meter);
	assert_ok(PAPIX_meter_read(meter, 0));
	PAPI_shutdown();
	assert_string_equal(value_named(meter, "kilofaults").metric->group, "own");
	use_stale_meter(meter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(metrics_have_values_units_and_coverage),
		papi_test(a_metric_that_cannot_be_had_says_why),
		papi_test(events_imply_metrics_under_any_of_their_names),
		papi_test(a_query_finds_the_alternative_that_works),
		papi_test(a_reset_begins_the_next_interval),
		papi_test(a_process_includes_earlier_and_later_threads),
		papi_test(a_thread_is_not_counted_twice),
		papi_test(a_part_that_ends_after_the_stop_keeps_its_counts),
		papi_test(a_target_stays_itself_whoever_starts_the_meter),
		papi_test(a_part_can_join_and_end_while_the_meter_runs),
		papi_test(calls_out_of_order_are_refused),
		papi_test(a_meter_of_before_a_fork_or_shutdown_touches_no_set),
	};

	return cmocka_run_group_tests(tests, write_metric_file, remove_metric_file);
}
