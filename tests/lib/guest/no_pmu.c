// SPDX-License-Identifier: BSD-3-Clause
/* A machine without hardware counters. tests/lib/api shows that software events count there. */
#include <string.h>

#include "guest.h"

static void no_hardware_event_is_available_and_each_says_why(void **state)
{
	static const char *const names[] = { "PAPI_TOT_INS",	  "PAPI_FP_OPS", "PAPI_HW_INT",
					     "perf::CYCLES",	  "r00c0",	 "cpu/event=0xc0/",
					     "INST_RETIRED:ANY_P" };
	int code = PAPI_PRESET_MASK;
	PAPI_event_info_t info;

	assert_code(PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL), PAPI_ENOEVNT);
	for (int i = 0; i < NR_OF(names); i++) {
		assert_code(PAPI_add_named_event(empty_set(), names[i]), PAPI_ENOEVNT);
		assert_reason("no hardware counters");
	}
	assert_ok(PAPI_get_event_info(PAPI_TOT_INS, &info));
	assert_int_equal(info.count, 0);
}

static void only_software_events_are_listed(void **state)
{
	int code = PAPI_NATIVE_MASK, set = empty_set(), count = 0;
	char name[PAPI_MAX_STR_LEN];

	for (int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST); !err;
	     err = PAPI_enum_event(&code, PAPI_ENUM_EVENTS), count++) {
		assert_ok(PAPI_event_code_to_name(code, name));
		assert_true(!strncmp(name, "perf::", 6) && !strstr(name, "_HW_"));
		assert_ok(PAPI_add_event(set, code));
	}
	assert_true(count > 10);
}

static void the_component_tells_what_still_works(void **state)
{
	const PAPI_component_info_t *info = PAPI_get_component_info(0);

	assert_int_equal(info->disabled, PAPI_OK);
	assert_int_equal(info->num_cntrs + info->num_preset_events, 0);
	assert_false(info->fast_counter_read || info->precise_intr);
	assert_true(info->attach && info->inherit && info->kernel_multiplex);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(no_hardware_event_is_available_and_each_says_why),
		papi_test(only_software_events_are_listed),
		papi_test(the_component_tells_what_still_works),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
