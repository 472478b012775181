// SPDX-License-Identifier: BSD-3-Clause
/* Running out of descriptors is an error that passes, and never "there is no such thing". */
#include <sys/resource.h>

#include "check.h"

static void allow_descriptors(bool allowed)
{
	struct rlimit limit;

	require(!getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = allowed ? limit.rlim_max : 0;
	require(!setrlimit(RLIMIT_NOFILE, &limit));
}

#define WITHOUT_DESCRIPTORS(call)           \
	({                                  \
		__typeof__(call) result;    \
		allow_descriptors(false);   \
		result = (call);            \
		allow_descriptors(true);    \
		assert_reason("ulimit -n"); \
		result;                     \
	})

static void init_fails_and_can_be_repeated(void **state)
{
	assert_code(WITHOUT_DESCRIPTORS(PAPI_library_init(PAPI_VER_CURRENT)), PAPI_ESYS);
	assert_code(PAPI_is_initialized(), PAPI_NOT_INITED);
	init_papi(state);
	set_of("perf::PAGE-FAULTS");
}

static void an_event_is_found_later(void **state)
{
	int code;

	assert_code(WITHOUT_DESCRIPTORS(PAPI_event_name_to_code("software/config=2/", &code)),
		    PAPI_ESYS);
	code_of("software/config=2/");
}

static void a_component_is_not_disabled_for_good(void **state)
{
	int code;

	assert_code(WITHOUT_DESCRIPTORS(PAPI_event_name_to_code("stealtime:::TOTAL", &code)),
		    PAPI_ESYS);
	code_of("stealtime:::TOTAL");
}

static void half_a_description_of_the_machine_is_not_kept(void **state)
{
	assert_null(WITHOUT_DESCRIPTORS(PAPI_get_hardware_info()));
	assert_true(PAPI_get_hardware_info()->totalcpus > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(init_fails_and_can_be_repeated, shut_papi_down),
		papi_test(an_event_is_found_later),
		papi_test(a_component_is_not_disabled_for_good),
		papi_test(half_a_description_of_the_machine_is_not_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
