// SPDX-License-Identifier: BSD-3-Clause
/* The capability fields of a component without hardware counters, with io as the example. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"

static const PAPI_component_info_t *info_of(const char *component)
{
	const PAPI_component_info_t *info =
		PAPI_get_component_info(PAPI_get_component_index(component));

	assert_non_null(info);
	return info;
}

static void events_that_all_count_at_once_can_be_multiplexed(void **state)
{
	int set = set_of("io:::wchar"), fd = open("/dev/null", O_WRONLY);
	long long before, after;

	assert_true(info_of("io")->num_mpx_cntrs >= info_of("io")->num_cntrs);
	assert_false(info_of("io")->kernel_multiplex);
	assert_true(info_of("perf_event")->kernel_multiplex);
	assert_ok(PAPI_set_multiplex(set));
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_read(set, &before));
	assert_int_equal(write(fd, "12345", 5), 5);
	assert_ok(PAPI_stop(set, &after));
	assert_int_equal(after - before, 5);
	close(fd);
}

static void the_overflow_signal_is_the_one_that_the_component_sends(void **state)
{
	assert_int_equal(info_of("perf_event")->hardware_intr_sig, SIGRTMIN + 2);
	assert_int_equal(info_of("io")->hardware_intr_sig, SIGPROF);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(events_that_all_count_at_once_can_be_multiplexed),
		papi_test(the_overflow_signal_is_the_one_that_the_component_sends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
