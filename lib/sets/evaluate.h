/* SPDX-License-Identifier: BSD-3-Clause */
/* From the counters' readings over an interval to the members' values. Safe in a handler. */
#ifndef PAPI_SETS_EVALUATE_H
#define PAPI_SETS_EVALUATE_H

#include "eventset.h"

/* @count * @enabled / @running, without overflow on the way; 0 if it never ran. */
long long papi_scale(long long count, long long enabled, long long running);

/* No floor applies to the estimates. */
#define NO_FLOORS 1U

/* @floor_sequence is papi_floors_sequence() from before the base was read, or NO_FLOORS. */
void papi_set_values(const struct eventset *set, const long long *deltas,
		     unsigned int floor_sequence, long long *values);

/* The same with their coverage. Either output may be NULL. */
void papi_set_evaluate(const struct eventset *set, const long long *deltas,
		       unsigned int floor_sequence, long long *values, double *coverage);

/* Did a set that is not multiplexed miss some of the interval, as others had the counters? */
bool papi_set_was_shared(const struct eventset *set, const long long *deltas);

/* What the calls that return no coverage then fail with. */
int papi_set_fail_shared(const struct eventset *set);

static inline unsigned int papi_floors_sequence(const struct eventset *set)
{
	return load_acquire(set->run.floors.sequence);
}

/* A reset calls the first before it moves the base. It and a start call the second after that. */
void papi_floors_suspend(struct eventset *set);
void papi_floors_clear(struct eventset *set);

/* The readings that mean "since for ever". */
extern library_local const long long papi_zero_base[3 * MAX_COUNTERS];

#endif
