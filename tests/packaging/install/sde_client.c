// SPDX-License-Identifier: BSD-3-Clause
/* Built against an installed tree. Succeeds if it reads its own sde counter, and gets its overflows. */
#include <papi_ext.h>
#include <sde_lib.h>
#include <stdio.h>

static volatile int nr_overflows;

static void on_overflow(int set, void *address, long long vector, void *context)
{
	nr_overflows++;
}

int main(void)
{
	int set = PAPI_NULL, code;
	long long count = 0;
	void *counter;

	if (papi_sde_create_counter(papi_sde_init("client"), "STEPS", PAPI_SDE_DELTA, &counter) ||
	    PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
	    PAPI_event_name_to_code("sde:::client::STEPS", &code) || PAPI_add_event(set, code) ||
	    PAPI_overflow(set, code, 10, 0, on_overflow) || PAPI_start(set)) {
		fprintf(stderr, "%s\n", PAPIX_last_error());
		return 1;
	}
	for (int i = 0; i < 42; i++)
		papi_sde_inc_counter(counter, 1);
	return PAPI_stop(set, &count) || count != 42 || nr_overflows != 4;
}
