// SPDX-License-Identifier: BSD-3-Clause
/* With the module loaded, a user can still count all that perf_event_paranoid allows. */
#include <stdlib.h>
#include <unistd.h>

#include "guest.h"

#define TURNS 1000000LL

static int set_paranoia(int level)
{
	return root_shell("echo %d >/proc/sys/kernel/perf_event_paranoid", level);
}

static int open_perf(void **state)
{
	return set_paranoia(0) ?: init_papi(state);
}

static int shut_perf(void **state)
{
	shut_papi_down(state);
	return set_paranoia(3);
}

static bool module_has_own_set(void)
{
	return !root_shell("papi sets | grep -q ' tid:%d '", getpid());
}

static void the_module_serves_the_sets_that_it_can(void **state)
{
	assert_string_equal(PAPIX_backend(NULL), "device");
	assert_between(measure(set_of("PAPI_TOT_INS"), TURNS), 2 * TURNS, 2 * TURNS + 2000);
	assert_true(module_has_own_set());
}

static void all_domains_include_kernel_mode(void **state)
{
	long long count;
	int set;

	assert_true(PAPI_get_component_info(0)->available_domains & PAPI_DOM_KERNEL);
	assert_ok(PAPI_set_domain(PAPI_DOM_ALL));
	assert_ok(PAPI_start(set = set_of("PAPI_TOT_INS")));
	fault_pages(100);
	assert_ok(PAPI_stop(set, &count));
	assert_true(count > 100 * 500);
}

static void a_set_moves_to_perf_at_the_event_that_needs_it(void **state)
{
	int set = set_of("PAPI_TOT_INS", "perf::INSTRUCTIONS:k");
	long long counts[2];

	assert_false(module_has_own_set());
	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, counts));
	assert_true(counts[0] > 100 && counts[0] < 100 * 100 && counts[1] > 100 * 500);

	assert_ok(PAPI_remove_named_event(set, "perf::INSTRUCTIONS:k"));
	assert_between(measure(set, TURNS), 2 * TURNS, 2 * TURNS + 2000);
	assert_true(module_has_own_set());
}

static void a_whole_cpu_can_be_counted(void **state)
{
	int set = bound_set();

	assert_true(PAPI_get_component_info(0)->cpu);
	run_on_cpu(0);
	assert_ok(set_cpu(set, 0));
	assert_between(measure(add_all(set, "PAPI_TOT_INS"), TURNS), 2 * TURNS, 3 * TURNS);
}

static void uncore_events_can_be_counted(void **state)
{
	assert_true(measure(set_of("msr/tsc/:cpu=0"), TURNS) > 1000);
}

static void a_refusal_by_both_names_the_modules_remedy(void **state)
{
	assert_int_equal(set_paranoia(2), 0);
	assert_code(PAPI_add_named_event(empty_set(), "perf::INSTRUCTIONS:k"), PAPI_EPERM);
	assert_reason("papi grant");
}

static void a_forced_back_end_has_no_fallback(void **state)
{
	PAPI_shutdown();
	setenv("PAPI_BACKEND", "device", 1);
	init_papi(state);
	unsetenv("PAPI_BACKEND");
	assert_code(PAPI_add_named_event(empty_set(), "perf::INSTRUCTIONS:k"), PAPI_EPERM);
}

static void assert_limit_is_named(const char *name, int usual, bool inherit)
{
	int set = bound_set(), err;

	assert_ok(inherit ? set_inherit(set) : PAPI_OK);
	assert_int_equal(root_shell("echo 0 >/sys/module/papi/parameters/%s", name), 0);
	err = PAPI_add_event(set, PAPI_TOT_INS);
	assert_int_equal(root_shell("echo %d >/sys/module/papi/parameters/%s", usual, name), 0);
	assert_code(err, PAPI_ENOMEM);
	assert_reason(name);
}

static void a_refusal_names_the_one_limit_that_was_hit(void **state)
{
	setenv("PAPI_BACKEND", "device", 1);
	PAPI_shutdown();
	init_papi(state);
	unsetenv("PAPI_BACKEND");
	assert_ok(PAPI_query_event(PAPI_TOT_INS));
	assert_limit_is_named("max_user_sets", 8192, false);
	assert_limit_is_named("max_user_counters", 262144, false);
	assert_limit_is_named("max_user_inherited", 32768, true);
	assert_limit_is_named("max_user_kib", 1048576, false);
}

static int add_with_no_quota(int set, int code, const char *name, int usual)
{
	int err;

	assert_int_equal(root_shell("echo 0 >/sys/module/papi/parameters/%s", name), 0);
	err = PAPI_add_event(set, code);
	assert_int_equal(root_shell("echo %d >/sys/module/papi/parameters/%s", usual, name), 0);
	return err;
}

/* The quota gives PAPI_ENOMEM, but unlike a real lack of memory it does not apply to perf. */
static void a_new_set_beyond_the_quota_goes_to_perf(void **state)
{
	int set = bound_set();

	assert_ok(add_with_no_quota(set, PAPI_TOT_INS, "max_user_sets", 8192));
	assert_false(module_has_own_set());
	assert_between(measure(set, TURNS), 2 * TURNS, 2 * TURNS + 2000);
}

static void a_set_that_outgrows_the_quota_moves_to_perf(void **state)
{
	int set = set_of("PAPI_TOT_INS");

	assert_true(module_has_own_set());
	assert_ok(add_with_no_quota(set, PAPI_TOT_CYC, "max_user_counters", 262144));
	assert_false(module_has_own_set());
	assert_int_equal(PAPI_num_events(set), 2);
}

#define open_perf_test(function) cmocka_unit_test_setup_teardown(function, open_perf, shut_perf)

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		open_perf_test(the_module_serves_the_sets_that_it_can),
		open_perf_test(all_domains_include_kernel_mode),
		open_perf_test(a_set_moves_to_perf_at_the_event_that_needs_it),
		open_perf_test(a_new_set_beyond_the_quota_goes_to_perf),
		open_perf_test(a_set_that_outgrows_the_quota_moves_to_perf),
		open_perf_test(a_whole_cpu_can_be_counted),
		open_perf_test(a_refusal_by_both_names_the_modules_remedy),
		open_perf_test(a_forced_back_end_has_no_fallback),
		papi_test(a_refusal_names_the_one_limit_that_was_hit),
	};
	const struct CMUnitTest x86[] = { open_perf_test(uncore_events_can_be_counted) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (!pmu_is("arm") && cmocka_run_group_tests(x86, NULL, NULL));
}
