// SPDX-License-Identifier: BSD-3-Clause
/* Multiplex up to 40 of this machine's presets, and print each estimate with its coverage. */
#include "example.h"

#define MAX_EVENTS 40

int main(void)
{
	int set = cpu_set(), codes[MAX_EVENTS], count = 0;
	long long values[MAX_EVENTS];
	double coverage[MAX_EVENTS];
	char name[PAPI_MAX_STR_LEN];

	CHECK(PAPI_set_multiplex(set));
	for (int i = 0; i < PAPI_END_idx && count < MAX_EVENTS; i++) {
		codes[count] = PAPI_PRESET_MASK | i;
		count += PAPI_add_event(set, codes[count]) == PAPI_OK;
	}

	CHECK(PAPI_start(set));
	/* The kernel rotates the events once per timer tick. Run long enough to count them all. */
	for (long long end = PAPI_get_virt_usec() + 1500000; PAPI_get_virt_usec() < end;)
		work(1000000);
	CHECK(PAPI_stop(set, values));
	CHECK(PAPIX_get_coverage(set, coverage));

	for (int i = 0; i < count; i++) {
		CHECK(PAPI_event_code_to_name(codes[i], name));
		printf("%-14s %14lld  counted %3.0f%% of the time\n", name, values[i],
		       100 * coverage[i]);
	}
	return 0;
}
