// SPDX-License-Identifier: BSD-3-Clause
/* Hardware events where a program cannot read counters itself, so that each read asks the kernel. */
#include <limits.h>

#include "guest.h"

#define TURNS 100000LL

/* QEMU's POWER counters take in the kernel too, so look for a run that nothing interrupted. */
static long long least_between_reads(int set, unsigned long turns)
{
	long long before[2], after[2], least = LLONG_MAX;

	for (int i = 0; i < 9; i++) {
		assert_ok(PAPI_read(set, before));
		spin(turns);
		assert_ok(PAPI_read(set, after));
		if (after[0] - before[0] < least)
			least = after[0] - before[0];
	}
	return least;
}

static void the_component_says_so(void **state)
{
	assert_string_equal(PAPIX_backend(NULL), on_device() ? "device" : "perf");
	assert_false(PAPI_get_component_info(0)->fast_counter_read);
}

static void assert_two_a_turn(int set)
{
	assert_ok(PAPI_start(set));
	assert_int_equal(least_between_reads(set, 1 + TURNS) - least_between_reads(set, 1),
			 2 * TURNS);
}

static void instructions_are_exact(void **state)
{
	assert_two_a_turn(set_of("PAPI_TOT_INS", "PAPI_TOT_CYC"));
}

static void cycles_are_exact(void **state)
{
	assert_two_a_turn(set_of("PAPI_TOT_CYC", "PAPI_TOT_INS"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(the_component_says_so),
		papi_test(instructions_are_exact),
		papi_test(cycles_are_exact),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
