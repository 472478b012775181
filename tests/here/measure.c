// SPDX-License-Identifier: BSD-3-Clause
/* Counting a known amount of work. */
#include <stdlib.h>

#include "here.h"

/* The median of this many runs leaves out one that a migration or a burst of interrupts spoiled. */
#define NR_RUNS 3
#define TURNS_BETWEEN_CLOCKS 1000000

int set_for(const char *check, int code)
{
	int set = PAPI_NULL;

	if (PAPI_query_event(code) == PAPI_ENOEVNT) {
		skip_check(check, "the preset is not available here; papi_avail --why says why");
		return PAPI_NULL;
	}
	if (!has_failed(check, PAPI_create_eventset(&set) ?: PAPI_add_event(set, code)))
		return set;
	drop_set(set);
	return PAPI_NULL;
}

void drop_set(int set)
{
	PAPI_stop(set, NULL);
	PAPI_cleanup_eventset(set);
	PAPI_destroy_eventset(&set);
}

static int compare_counts(const void *a, const void *b)
{
	long long first = *(const long long *)a, second = *(const long long *)b;

	return (first > second) - (first < second);
}

void expect_count(const char *check, int code, work_fn *work, unsigned long amount, double low,
		  double high)
{
	int set = set_for(check, code), err = PAPI_OK;
	long long counts[NR_RUNS];

	if (set == PAPI_NULL)
		return;
	for (int run = 0; run < NR_RUNS && !err; run++) {
		err = PAPI_start(set);
		work(amount);
		err = err ?: PAPI_stop(set, &counts[run]);
	}
	if (!has_failed(check, err)) {
		qsort(counts, NR_RUNS, sizeof(*counts), compare_counts);
		expect_between(check, (double)counts[NR_RUNS / 2] / (double)amount, low, high);
	}
	drop_set(set);
}

long long spin_for(int milliseconds)
{
	long long turns = 0, end = PAPI_get_virt_usec() + 1000LL * milliseconds;

	for (; PAPI_get_virt_usec() < end; turns += TURNS_BETWEEN_CLOCKS)
		spin(TURNS_BETWEEN_CLOCKS);
	return turns;
}
