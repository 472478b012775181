// SPDX-License-Identifier: BSD-3-Clause
/* Newer kernels let a PMU leave while its events are in use, and then take it away from them. */
#include "guest.h"

#define PARAMETERS "/sys/module/papi_test_pmus/parameters/"

static void a_pmu_that_leaves_is_an_error(void **state)
{
	long long value;
	int set;

	allow("uncore");
	set = set_of("test_uncore/event=7/:cpu=0");
	assert_ok(PAPI_start(set));
	assert_int_equal(root_shell("taskset 1 sh -c 'echo 42 >" PARAMETERS "work'"), 0);
	assert_ok(PAPI_read(set, &value));
	assert_int_equal(value, 42);

	assert_int_equal(root_shell("echo 1 >" PARAMETERS "unplug"), 0);
	assert_code(PAPI_read(set, &value), PAPI_ECLOST);
	assert_reason("PMU");
	assert_code(PAPI_stop(set, &value), PAPI_ECLOST);
	assert_true(PAPI_start(set) != PAPI_OK || PAPI_stop(set, &value) == PAPI_ECLOST);
	assert_ok(PAPI_cleanup_eventset(set));
}

int main(void)
{
	const struct CMUnitTest tests[] = { privileged_test(a_pmu_that_leaves_is_an_error) };

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
