// SPDX-License-Identifier: BSD-3-Clause
/* A library registers a counter with libsde, and a program reads that counter through PAPI. */
#include <papi.h>
#include <sde_lib.h>

static void *steps;

static void collatz_init(void)
{
	papi_handle_t library = papi_sde_init("collatz");

	papi_sde_create_counter(library, "STEPS", PAPI_SDE_RO | PAPI_SDE_DELTA, &steps);
	papi_sde_describe_counter(library, "STEPS", "Numbers halved or tripled");
}

static void collatz(long number)
{
	for (; number > 1; number = number % 2 ? 3 * number + 1 : number / 2)
		papi_sde_inc_counter(steps, 1);
}

int main(void)
{
	int set = PAPI_NULL;
	long long count;

	collatz_init();
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
	    PAPI_add_named_event(set, "sde:::collatz::STEPS") || PAPI_start(set)) {
		PAPI_perror("cannot count");
		return 1;
	}
	collatz(27);
	if (PAPI_stop(set, &count))
		return 1;
	printf("27 reaches 1 in %lld steps\n", count);
	return 0;
}
