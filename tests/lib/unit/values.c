// SPDX-License-Identifier: BSD-3-Clause
#include <limits.h>

#include "check.h"
#include "sets/evaluate.h"

static void a_count_is_scaled_by_its_times(void **state)
{
	assert_int_equal(papi_scale(1000, 30, 10), 3000);
	assert_int_equal(papi_scale(1000, 30, 30), 1000);
	assert_int_equal(papi_scale(1000, 0, 0), 1000);
	assert_int_equal(papi_scale(0, 30, 0), 0);
}

/* The parts of a hybrid event are read at different instants, so their sum can be more. */
static void a_count_is_never_scaled_down(void **state)
{
	assert_int_equal(papi_scale(1000, 30, 31), 1000);
}

static void a_weeks_count_keeps_every_digit(void **state)
{
	const long long week = 604800000000000;

	assert_int_equal(papi_scale((1LL << 55) + 1, 3 * week, week), 3 * ((1LL << 55) + 1));
	assert_int_equal(papi_scale(1LL << 62, week, 1), LLONG_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_count_is_scaled_by_its_times),
		cmocka_unit_test(a_count_is_never_scaled_down),
		cmocka_unit_test(a_weeks_count_keeps_every_digit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
