// SPDX-License-Identifier: BSD-3-Clause
/* Init, shutdown, errors, timers and components. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

static void calls_before_init_answer_or_fail(void **state)
{
	int set = PAPI_NULL, code = PAPI_TOT_INS;
	char name[PAPI_MAX_STR_LEN];
	PAPI_event_info_t info;
	PAPI_option_t option;
	void *pointer;
	const int need_init[] = {
		PAPI_create_eventset(&set),
		PAPI_event_name_to_code("PAPI_TOT_INS", &code),
		PAPI_add_named_event(0, "PAPI_TOT_INS"),
		PAPI_query_event(code),
		PAPI_get_event_info(code, &info),
		PAPI_enum_event(&code, PAPI_ENUM_FIRST),
		PAPI_thread_init(NULL),
		PAPI_register_thread(),
		PAPI_unregister_thread(),
		PAPI_list_threads(NULL, &code),
		PAPI_get_thr_specific(0, &pointer),
		PAPI_set_thr_specific(0, NULL),
		PAPI_get_opt(PAPI_CLOCKRATE, NULL),
		PAPI_set_domain(PAPI_DOM_USER),
		PAPI_set_granularity(PAPI_GRN_THR),
		PAPI_num_hwctrs(),
	};

	for (int i = 0; i < NR_OF(need_init); i++)
		assert_code(need_init[i], PAPI_ENOINIT);
	assert_reason("PAPI_library_init");

	PAPI_shutdown();
	assert_int_equal(PAPI_is_initialized(), PAPI_NOT_INITED);
	assert_int_equal(PAPI_get_opt(PAPI_LIB_VERSION, NULL), PAPI_VERSION);
	assert_ok(PAPI_get_opt(PAPI_DEBUG, &option));
	assert_ok(PAPI_set_debug(PAPI_QUIET));
	assert_code(PAPI_set_debug(9), PAPI_EINVAL);
	assert_ok(PAPI_event_code_to_name(PAPI_TOT_CYC, name));
	assert_string_equal(name, "PAPI_TOT_CYC");
	assert_int_equal(PAPI_get_component_index("perf_event"), 0);
	assert_string_equal(PAPI_get_component_info(0)->short_name, "perf");
	assert_null(PAPI_get_component_info(PAPI_num_components()));
	assert_null(PAPIX_backend(NULL));
	assert_ok(PAPI_lock(PAPI_USR1_LOCK) | PAPI_unlock(PAPI_USR1_LOCK));
}

static void init_wants_its_own_version_and_may_be_repeated(void **state)
{
	int set;

	assert_code(PAPI_library_init(PAPI_VERSION_NUMBER(7, 1, 0, 0)), PAPI_EINVAL);
	assert_reason("built for PAPI 7.1");
	assert_code(PAPI_library_init(PAPI_VER_CURRENT | 0x100), PAPI_EINVAL);
	assert_int_equal(PAPI_is_initialized(), PAPI_NOT_INITED);
	init_papi(state);
	set = empty_set();
	init_papi(state);
	assert_int_equal(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED);
	assert_int_equal(PAPI_num_events(set), 0);

	setenv("PAPI_ALLOW_STOLEN", "1", 1);
	init_papi(state);
	assert_string_equal(getenv("PAPI_ALLOW_STOLEN"), "stolen");
	unsetenv("PAPI_ALLOW_STOLEN");
	assert_code(PAPI_num_events(set), PAPI_ENOEVST);
}

static void shutdown_frees_everything_and_forgets_codes(void **state)
{
	int descriptors = count_descriptors(), code = 0;
	char name[PAPI_MAX_STR_LEN];

	for (int i = 0; i < 3; i++) {
		init_papi(state);
		code = code_of("perf::TASK-CLOCK");
		assert_ok(PAPI_start(set_of("perf::TASK-CLOCK", "perf::FAULTS")));
		PAPI_shutdown();
		PAPI_shutdown();
	}
	assert_int_equal(count_descriptors(), descriptors);
	assert_code(PAPI_event_code_to_name(code, name), PAPI_ENOEVNT);
}

static void init_with_bad_back_end(void *argument)
{
	setenv("PAPI_BACKEND", "magic", 1);
	assert_code(PAPI_library_init(PAPI_VER_CURRENT), PAPI_EINVAL);
	assert_reason("\"magic\", but must be device or perf");
	unsetenv("PAPI_BACKEND");
	init_papi(NULL);
}

static void a_bad_back_end_fails_the_init_and_no_more(void **state)
{
	in_child(init_with_bad_back_end, NULL);
}

static void init_without_cpu_component(void *by_environment)
{
	int set = PAPI_NULL, code = PAPI_NATIVE_MASK;

	if (by_environment)
		setenv("PAPI_DISABLE_COMPONENTS", " perf_event:nothing,", 1);
	else
		assert_ok(PAPI_disable_component_by_name("perf_event"));
	init_papi(NULL);
	assert_code(PAPI_disable_component(0), PAPI_ENOINIT);
	assert_int_equal(PAPI_get_component_info(0)->disabled, PAPI_ECMP_DISABLED);
	assert_true(strlen(PAPI_get_component_info(0)->disabled_reason) > 0);
	assert_code(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0), PAPI_ENOCMP);
	assert_ok(PAPI_create_eventset(&set));
	assert_code(PAPI_add_event(set, PAPI_TOT_INS), PAPI_ENOEVNT);
	assert_code(PAPI_add_named_event(set, "perf::TASK-CLOCK"), PAPI_ENOEVNT);
	assert_reason("is disabled");
	assert_true(!by_environment || strstr(PAPIX_warning(0), "\"nothing\""));
}

static void a_disabled_component_keeps_its_index_and_says_why(void **state)
{
	assert_code(PAPI_disable_component_by_name("nothing"), PAPI_ENOCMP);
	in_child(init_without_cpu_component, NULL);
	in_child(init_without_cpu_component, "by the environment");
}

static void every_code_has_its_text_and_no_other_has(void **state)
{
	for (int code = 0; code > -PAPI_NUM_ERRORS; code--)
		assert_true(strlen(PAPI_strerror(code)) > 0);
	assert_null(PAPI_strerror(-PAPI_NUM_ERRORS));
	assert_null(PAPI_strerror(1));
	assert_null(PAPI_strerror(INT32_MIN));
}

static void *fail_otherwise(void *argument)
{
	require(!*PAPIX_last_error());
	require(PAPI_get_component_index("elsewhere") < 0 &&
		strstr(PAPIX_last_error(), "elsewhere"));
	return NULL;
}

static void each_thread_has_its_own_last_error(void **state)
{
	assert_code(PAPI_get_component_index("here %s"), PAPI_ENOCMP);
	in_thread(fail_otherwise, NULL);
	assert_reason("\"here %s\"");
}

static void make_errors(void *output)
{
	require(dup2(*(int *)output, STDERR_FILENO) >= 0);
	setenv("PAPI_USER_EVENTS_FILE", "/no/such/file", 1);
	init_papi(NULL);
	PAPI_start(7);
	require(lseek(STDERR_FILENO, 0, SEEK_CUR) == 0);

	PAPI_perror("mine");
	PAPI_shutdown();
	setenv("PAPI_VERBOSE", "1", 1);
	init_papi(NULL);
}

static void the_library_prints_only_when_asked(void **state)
{
	int output = memfd_create("stderr", 0);
	char text[2048] = "";

	in_child(make_errors, &output);
	assert_true(pread(output, text, sizeof(text) - 1, 0) > 0);
	assert_ptr_equal(strstr(text, "mine: No such event set: there is no such"), text);
	assert_non_null(strstr(text, "PAPI Warning: PAPI_USER_EVENTS_FILE"));
	close(output);
}

static bool sleep_is_real_but_not_virtual(void)
{
	long long real = PAPI_get_real_usec(), used = PAPI_get_virt_usec();
	long long cycles = PAPI_get_real_cyc(), used_cycles = PAPI_get_virt_cyc();

	usleep(300000);
	assert_true(PAPI_get_real_usec() - real >= 300000);
	return PAPI_get_virt_usec() - used < 150000 &&
	       PAPI_get_real_cyc() - cycles > 2 * (PAPI_get_virt_cyc() - used_cycles);
}

static void real_time_passes_in_sleep_and_virtual_time_in_work(void **state)
{
	long long real, used;

	/* A guest takes a stall of its busy host for time that it has used. */
	for (int attempt = 1; !sleep_is_real_but_not_virtual(); attempt++)
		assert_true(attempt < 3);
	used = PAPI_get_virt_nsec();
	real = PAPI_get_real_nsec();
	spin(10000000);
	assert_true(PAPI_get_virt_nsec() - used > 1000000 && PAPI_get_real_nsec() - real > 1000000);
}

#define uninitialised_test(function) cmocka_unit_test_teardown(function, shut_papi_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		uninitialised_test(calls_before_init_answer_or_fail),
		uninitialised_test(init_wants_its_own_version_and_may_be_repeated),
		uninitialised_test(shutdown_frees_everything_and_forgets_codes),
		uninitialised_test(a_bad_back_end_fails_the_init_and_no_more),
		uninitialised_test(a_disabled_component_keeps_its_index_and_says_why),
		uninitialised_test(every_code_has_its_text_and_no_other_has),
		uninitialised_test(each_thread_has_its_own_last_error),
		uninitialised_test(the_library_prints_only_when_asked),
		uninitialised_test(real_time_passes_in_sleep_and_virtual_time_in_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
