/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Turning the counters' readings into the members' values: formulas, estimates and floors. Every
 * function is async-signal-safe.
 *
 * @deltas is the readings less their base: a count for each counter and, if the counters are timed,
 * then their times, as read_fn describes.
 */
#ifndef PAPI_SETS_EVALUATE_H
#define PAPI_SETS_EVALUATE_H

#include "eventset.h"

/* @count * @enabled / @running, without overflow in the product. 0 if the counter never ran. */
long long papi_scale(long long count, long long enabled, long long running);

/* A @floor_sequence that turns the floors off. Any odd value does, as it means "in a reset". */
#define NO_FLOORS 1U

/*
 * Compute each member's value. @floor_sequence is the result of papi_floors_sequence() from before
 * the caller read the base, or NO_FLOORS.
 */
void papi_set_values(const struct eventset *set, const long long *deltas,
		     unsigned int floor_sequence, long long *values);

/* As papi_set_values(), and also compute each member's coverage. Either output may be NULL. */
void papi_set_evaluate(const struct eventset *set, const long long *deltas,
		       unsigned int floor_sequence, long long *values, double *coverage);

/* Counts below this limit cannot overflow a sum with the weights of papi_set_find_weights(). */
#define WEIGHTED_COUNT_BITS 52

/*
 * If the set has at most MAX_UNROLLED counters, and each member is a sum of their counts with small
 * weights, fill in @weights as struct set_layout describes, and return it. Else return NULL.
 * @weights is zeroed, and has room for MAX_UNROLLED weights for each member.
 */
const long long *papi_set_find_weights(const struct eventset *set, long long *weights);

/*
 * Has a counter missed part of the interval, although the program did not multiplex the set? The
 * values are then estimates, which only the calls that return a coverage may give.
 */
enum loss papi_set_find_loss(const struct eventset *set, const long long *deltas);

/* Fail with PAPI_ECLOST, as the calls without a coverage must after a @loss. */
int papi_set_fail_loss(const struct eventset *set, enum loss loss);
/* The two in one. */
int papi_set_check_no_loss(const struct eventset *set, const long long *deltas);

/* The acquire pairs with the last store of papi_floors_clear(), which follows the new base. */
static inline unsigned int papi_floors_sequence(const struct eventset *set)
{
	return load_acquire(set->run.floors.sequence);
}

/*
 * A reset calls papi_floors_suspend() before it moves the base, so that no read applies a floor of
 * the old interval to a count of the new one. A reset and a start call papi_floors_clear() once the
 * new base is in place.
 */
void papi_floors_suspend(struct eventset *set);
void papi_floors_clear(struct eventset *set);

/* A base of zeros. Pass it to a read_fn to get the raw readings. */
extern library_local const long long papi_zero_base[MAX_READINGS_PER_COUNTER * MAX_COUNTERS];

#endif
