// SPDX-License-Identifier: BSD-3-Clause
/* The virtual timer's reckoning, on made-up pages: no guest has two types of core. */
#include <stdlib.h>

#include "check.h"
#include "backends/device/device.h"

#define LONG_AGO 1000000000000000LL

static void only_a_placed_counter_vouches_for_the_time(void **state)
{
	struct papi_page *page = calloc(3, sizeof(*page));
	struct device_counters *device = calloc(1, sizeof(*device));

	device->page = page;
	device->nr_parts = 2;
	page->tick_length = 1;
	page->cpu_stamp = 1;
	page->cpu_time = LONG_AGO;
	page->cpu_lifetime = UINT64_MAX;
	page->slots[0].flags = PAPI_SLOT_IDLE;

	page->slots[1].index = 1;
	assert_between(papi_device_thread_time(&device->cpu.counters), LONG_AGO, 2 * LONG_AGO);
	page->slots[1].index = 0;
	assert_int_equal(papi_device_thread_time(&device->cpu.counters), 0);

	page->slots[0].index = 1;
	page->cpu_lifetime = 0;
	assert_int_equal(papi_device_thread_time(&device->cpu.counters), 0);
	free(device);
	free(page);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_placed_counter_vouches_for_the_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
