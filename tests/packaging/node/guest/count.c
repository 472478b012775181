// SPDX-License-Identifier: BSD-3-Clause
/* Print how many more instructions a loop of two takes for a million more rounds. Any PAPI will do. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "cannot count: %s\n", PAPI_strerror(result));
		exit(1);
	}
}

static long long count_loop(int set, long rounds)
{
	long long instructions;

	check(PAPI_start(set));
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
	check(PAPI_stop(set, &instructions));
	return instructions;
}

int main(void)
{
	int set = PAPI_NULL;
	long long shorter;

	check(PAPI_library_init(PAPI_VER_CURRENT));
	check(PAPI_create_eventset(&set));
	check(PAPI_add_event(set, PAPI_TOT_INS));
	/* The first calls are looked up by the loader. */
	count_loop(set, 1);
	shorter = count_loop(set, 1000000);
	printf("%lld more instructions\n", count_loop(set, 2000000) - shorter);
	return 0;
}
