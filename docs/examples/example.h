/* SPDX-License-Identifier: BSD-3-Clause */
/* Error checking and a workload, shared by the examples. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <papi_ext.h>
#include <stdio.h>
#include <stdlib.h>

/* PAPI's errors are negative. PAPIX_last_error() gives the cause and the remedy. */
#define CHECK(call) check(call, #call)

static inline int check(int result, const char *call)
{
	if (result < 0) {
		fprintf(stderr, "%s: %s\n", call, PAPIX_last_error());
		exit(EXIT_FAILURE);
	}
	return result;
}

/* Create an empty set and bind it to component 0, the CPU. Only a bound set accepts options. */
static inline int cpu_set(void)
{
	int set = PAPI_NULL;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	CHECK(PAPI_create_eventset(&set));
	CHECK(PAPI_assign_eventset_component(set, 0));
	return set;
}

static __attribute__((noinline, unused)) void work(long steps)
{
	static volatile long total;

	while (steps--)
		total += steps;
}

#endif
