// SPDX-License-Identifier: BSD-3-Clause
/* What the right "self" must not expose on arm64. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

#define TURNS 100000
#define NR_COMMON_COUNTERS 4
#define ARM_CYCLE_COUNTER 31

static void pass(int number)
{
	_exit(EXIT_SUCCESS);
}

/* The driver may leave the counters open to a thread that has no event. They must be blank then. */
static void require_blank_counters(void *unused)
{
	signal(SIGILL, pass);
	usleep(1000);
	require(!(uint32_t)papix_rdpmc(ARM_CYCLE_COUNTER));
	for (int i = 0; i < NR_COMMON_COUNTERS; i++)
		require(!(uint32_t)papix_rdpmc(i));
}

static void the_next_thread_cannot_read_a_sets_counters(void **state)
{
	int set = set_of("PAPI_TOT_CYC", "PAPI_TOT_INS");
	long long values[2];

	assert_true(PAPI_get_component_info(0)->fast_counter_read);
	assert_ok(PAPI_start(set));
	spin(TURNS);
	in_child(require_blank_counters, NULL);
	assert_ok(PAPI_stop(set, values));
	assert_between(values[1], 2 * TURNS, 3 * TURNS);
}

static void an_a64fxs_energy_and_bus_need_the_uncore_right(void **state)
{
	static const char *const shared[] = { "r1e0", "r3e0", "r3e8", "r316", "r31e", "r308",
					      "r309", "r330", "r350", "r370", "r396", "r503e8" };
	bool is_a64fx = !strcmp(getenv("GUEST"), "a64fx");

	for (int i = 0; i < NR_OF(shared); i++) {
		assert_code(PAPI_add_named_event(empty_set(), shared[i]),
			    is_a64fx ? PAPI_EPERM : PAPI_OK);
		if (is_a64fx)
			assert_reason("$USER uncore");
	}
	assert_ok(PAPI_add_named_event(empty_set(), "r31f"));
	allow("uncore");
	for (int i = 0; i < NR_OF(shared); i++)
		assert_ok(PAPI_add_named_event(empty_set(), shared[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(the_next_thread_cannot_read_a_sets_counters),
		privileged_test(an_a64fxs_energy_and_bus_need_the_uncore_right),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
