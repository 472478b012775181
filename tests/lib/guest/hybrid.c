// SPDX-License-Identifier: BSD-3-Clause
/* Two types of core, played by tests/harness/kmod/papi_test_pmus.c. */
#include <stdio.h>
#include <unistd.h>

#include "guest.h"
#include "test_pmus.h"

static void work_on_both(void *argument)
{
	work_on(0, 1000);
	work_on(1, 20);
	work_on(0, 3);
}

static void run(int set, long long *values)
{
	assert_ok(PAPI_start(set));
	work_on_both(NULL);
	assert_ok(PAPI_stop(set, values));
}

static void a_preset_is_the_sum_over_the_core_types(void **state)
{
	long long values[2];
	int set = set_of("PAPI_TOT_INS", "PAPI_TOT_CYC");

	for (int i = 0; i < 2; i++) {
		run(set, values);
		assert_int_equal(values[0], 1023);
		assert_int_equal(values[1], 1023);
	}
}

static void native_events_name_one_type_or_several(void **state)
{
	long long values[2];

	run(set_of("test_big/event=1/", "test_little/event=0x101/"), values);
	assert_int_equal(values[0], 1003);
	assert_int_equal(values[1], 20);
	run(set_of("test_big/event=1/+test_little/r2/", "r00c0"), values);
	assert_int_equal(values[0], 1023);
	assert_int_equal(values[1], 1023);
	assert_code(PAPI_query_named_event("test_big/event=1/+test_big/event=2/"), PAPI_ENOEVNT);
}

static void each_type_has_its_own_counters_to_fill(void **state)
{
	int set;

	run_on_cpu(0);
	set = set_of("test_little/event=1/", "test_little/event=2/", "test_big/event=1/");
	assert_code(PAPI_add_named_event(set, "test_little/event=3/"), PAPI_ECNFLCT);
	assert_code(PAPI_add_event(set, PAPI_TOT_INS), PAPI_ECNFLCT);
	add_all(set, "test_big/event=2/");
	assert_int_equal(measure(set, 1), 0);
}

/* A counter's time on the other type of core is not time that it missed. */
static void inherited_counts_are_not_scaled_up(void **state)
{
	int set = bound_set();
	long long count;

	assert_ok(set_inherit(set));
	assert_code(PAPI_add_named_event(set, "test_big/event=1/"), PAPI_ECOMBO);
	assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
	burn_ms(300);
	in_child(work_on_both, NULL);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 1023, 1023 * 1.1);
}

static void a_cpu_wide_set_uses_that_cpus_type(void **state)
{
	int set = bound_set();
	long long count;

	allow("cpu");
	assert_ok(set_cpu(set, 1));
	assert_code(PAPI_add_named_event(set, "test_big/event=1/"), PAPI_ENOEVNT);
	run(add_all(set, "PAPI_TOT_INS"), &count);
	assert_int_equal(count, 20);
}

static void ignore(int set, void *address, long long vector, void *context)
{
}

static void a_pmu_without_interrupts_refuses_overflow(void **state)
{
	int set = set_of("test_big/event=1/");
	long long count;

	assert_true(PAPI_overflow(set, code_of("test_big/event=1/"), 1000, 0, ignore) < 0);
	assert_reason("kernel cannot");
	run(set, &count);
	assert_int_equal(count, 1003);
}

/* The module cannot try whether it fits, and promises nothing. */
static void a_type_whose_cpus_are_offline_takes_no_event(void **state)
{
	int set = bound_set(), result;

	run_on_cpu(0);
	assert_int_equal(switch_second_cpu(0), 0);
	result = PAPI_add_named_event(set, "test_little/event=1/");
	assert_int_equal(switch_second_cpu(1), 0);
	assert_true(result < 0 || !on_device());
	assert_ok(PAPI_cleanup_eventset(set));
	add_all(set, "test_little/event=1/");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_preset_is_the_sum_over_the_core_types),
		papi_test(native_events_name_one_type_or_several),
		papi_test(each_type_has_its_own_counters_to_fill),
		papi_test(inherited_counts_are_not_scaled_up),
		privileged_test(a_cpu_wide_set_uses_that_cpus_type),
		papi_test(a_pmu_without_interrupts_refuses_overflow),
		papi_test(a_type_whose_cpus_are_offline_takes_no_event),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
