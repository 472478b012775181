// SPDX-License-Identifier: BSD-3-Clause
/* Built against an installed tree. Succeeds if it counts some of its own CPU time. */
#include <papi_ext.h>
#include <stdio.h>

#define BUSY_NS 2000000

int main(void)
{
	long long nanoseconds = 0, until;
	int set = PAPI_NULL;

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
	    PAPI_add_named_event(set, "perf::TASK-CLOCK") || PAPI_start(set)) {
		fprintf(stderr, "%s\n", PAPIX_last_error());
		return 1;
	}
	until = PAPI_get_virt_nsec() + BUSY_NS;
	while (PAPI_get_virt_nsec() < until)
		;
	return PAPI_stop(set, &nanoseconds) || nanoseconds < BUSY_NS / 2;
}
