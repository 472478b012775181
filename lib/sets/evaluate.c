// SPDX-License-Identifier: BSD-3-Clause
/* Formulas, estimates, coverage and floors. evaluate.h describes the interface. */
#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "events/preset.h"
#include "evaluate.h"
#include "unrolled.h"

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 wide_t;
#else
typedef long double wide_t;
#endif

/* The largest double below 1: an estimate must not round to "exact". */
#define ALMOST_ALL (1 - 0x1p-53)

/*
 * Beyond the counters' grace, pauses may take one part in this many of an interval. A program that
 * counts both its thread and the uncore must not fail for the odd context switch.
 */
#define PAUSE_TOLERANCE 400

const long long papi_zero_base[MAX_READINGS_PER_COUNTER * MAX_COUNTERS];

long long papi_scale(long long count, long long enabled, long long running)
{
	long long product;
	wide_t scaled;

	if (running >= enabled)
		return count;
	if (running <= 0)
		return 0;
	if (!__builtin_mul_overflow(count, enabled, &product))
		return product / running;
	scaled = (wide_t)count * (wide_t)enabled / (wide_t)running;
	return scaled >= (wide_t)LLONG_MAX ? LLONG_MAX : (long long)scaled;
}

static double share(long long enabled, long long running)
{
	double result;

	if (running >= enabled)
		return 1;
	result = (double)running / (double)enabled;
	return result < 1 ? result : ALMOST_ALL;
}

/* The paused time of the counter @at; 0 if that is within the tolerance. */
static long long paused_time(const struct counters *counters, const long long *deltas, int at)
{
	long long enabled = deltas[counters->nr_counters + at];
	long long paused = deltas[3 * counters->nr_counters + at];

	return paused > counters->pause_grace + enabled / PAUSE_TOLERANCE ? paused : 0;
}

/* A shortcut for a formula that is a weighted sum. False if it is not one, or the sum overflows. */
static force_inline bool add_up(const struct member *member, const long long *counts,
				long long *sum)
{
	const struct definition *definition = member->event.definition;
	long long total = 0, part;

	if (!definition->is_sum)
		return false;
	for (long i = definition->nr_natives - 1; i >= 0; i--) {
		if (unlikely(__builtin_mul_overflow(counts[member->counters[i]],
						    definition->weights[i], &part) ||
			     __builtin_add_overflow(total, part, &total)))
			return false;
	}
	*sum = total;
	return true;
}

/*
 * The value of a derived member. A preset counts events, so its formula is negative only because
 * the terms are read at different instants or estimated separately; the result is clamped to 0. A
 * user event may truly be negative.
 */
static out_of_line long long derive(const struct member *member, const long long *counts)
{
	const struct definition *definition = member->event.definition;
	long long terms[FORMULA_MAX_TERMS], value;

	if (!add_up(member, counts, &value)) {
		for (int i = 0; i < definition->nr_natives; i++)
			terms[i] = counts[member->counters[i]];
		value = papi_formula_evaluate(&definition->formula, terms, definition->hz);
	}
	return value < 0 && papi_preset_at(member->event.code) ? 0 : value;
}

const long long *papi_set_find_weights(const struct eventset *set, long long *weights)
{
	const long long limit = (LLONG_MAX >> WEIGHTED_COUNT_BITS) / FORMULA_MAX_TERMS;
	long long *row = weights;

	if (set->counters->nr_counters > MAX_UNROLLED)
		return NULL;
	for (int i = 0; i < set->nr_members; i++, row += set->counters->nr_counters) {
		const struct member *member = &set->members[i];
		const struct definition *definition = member->event.definition;

		if (member->is_derived && !definition->is_sum)
			return NULL;
		for (int term = 0; term < papi_event_nr_natives(&member->event); term++) {
			long long weight = member->is_derived ? definition->weights[term] : 1;

			if (weight > limit || weight < -limit)
				return NULL;
			row[member->counters[term]] += weight;
		}
	}
	return weights;
}

/* A member's coverage is the lowest of its counters'. */
static double coverage_of(const struct eventset *set, const struct member *member,
			  const long long *deltas)
{
	const long long *enabled = deltas + set->counters->nr_counters;
	const long long *running = enabled + set->counters->nr_counters;
	double least = READ_ONCE(set->counters->why_inexact) ? ALMOST_ALL : 1;

	for (int i = 0; set->counters->timed && i < papi_event_nr_natives(&member->event); i++) {
		double part = share(enabled[member->counters[i]], running[member->counters[i]]);

		least = part < least ? part : least;
	}
	return least;
}

/*
 * Make the sequence count odd. Pairs with the load of the count in raise_floor(): a reader that
 * sees the new base also sees the changed count.
 */
void papi_floors_suspend(struct eventset *set)
{
	if (set->counters->timed)
		__atomic_store_n(&set->run.floors.sequence, set->run.floors.sequence | 1,
				 __ATOMIC_SEQ_CST);
}

void papi_floors_clear(struct eventset *set)
{
	struct floors *floors = &set->run.floors;

	if (!set->counters->timed)
		return;
	papi_floors_suspend(set);
	/*
	 * The new floors are negative, and so below any count. They also differ from those of the
	 * last clear, so the compare-and-swap of a reader from the old interval fails. The release
	 * stores pair with the acquire loads in raise_floor().
	 */
	for (int i = 0; i < set->counters->nr_counters + set->nr_members; i++)
		store_release(floors->values[i], -(long long)floors->sequence);
	store_release(floors->sequence, floors->sequence + 1);
}

/*
 * Returns the higher of @value and the floor at @position, and raises the floor to that. Any number
 * of threads may do this at once. The acquire loads pair with papi_floors_clear().
 */
static force_inline long long raise_floor(const struct floors *floors, int position,
					  unsigned int sequence, long long value)
{
	long long floor = load_acquire(floors->values[position]);

	/* If a start or reset has come since @sequence, the floor belongs to another interval. */
	while (!(sequence & 1) && load_acquire(floors->sequence) == sequence) {
		if (floor >= value)
			return floor;
		if (__atomic_compare_exchange_n(&floors->values[position], &floor, value, false,
						__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
			break;
	}
	return value;
}

/* The values of a set with timed counters: scale each count to the whole interval. */
static out_of_line void estimate(const struct eventset *set, const long long *deltas,
				 unsigned int floor_sequence, long long *values)
{
	const bool *is_level = set->counters->is_level;
	int nr_counters = set->counters->nr_counters;
	long long counts[nr_counters];

	for (int i = 0; i < nr_counters; i++) {
		long long enabled = deltas[nr_counters + i], running = deltas[2 * nr_counters + i];

		/* An exact count needs no floor: no later estimate can be below it. */
		counts[i] = deltas[i];
		if (running < enabled && !(is_level && is_level[i]))
			counts[i] = raise_floor(&set->run.floors, i, floor_sequence,
						papi_scale(deltas[i], enabled, running));
	}
	for (int i = 0; i < set->nr_members; i++) {
		const struct member *member = &set->members[i];
		double covered;

		if (!member->is_derived) {
			values[i] = counts[member->counters[0]];
			continue;
		}
		covered = coverage_of(set, member, deltas);
		/* If a term was never counted, the formula would give a meaningless number. */
		values[i] = covered > 0 ? derive(member, counts) : 0;
		/* A preset that subtracts can fall although none of its terms does. */
		if (set->options.multiplex && papi_preset_at(member->event.code) &&
		    member->event.definition->is_sum)
			values[i] = raise_floor(&set->run.floors, nr_counters + i, floor_sequence,
						values[i]);
	}
}

/*
 * As papi_set_evaluate(), for counters with paused times. A multiplexed counter was paused only in
 * its own turns, so the pauses take a share of each running time.
 */
static out_of_line void evaluate_with_pauses(const struct eventset *set, const long long *deltas,
					     unsigned int floor_sequence, long long *values,
					     double *coverage)
{
	int nr_counters = set->counters->nr_counters;
	long long net[3 * nr_counters], *enabled = net + nr_counters;
	long long *running = enabled + nr_counters;

	assume(nr_counters > 0);
	memcpy(net, deltas, sizeof(net));
	for (int i = 0; i < nr_counters; i++) {
		long long paused = paused_time(set->counters, deltas, i);

		if (paused && paused >= enabled[i])
			running[i] = 0;
		else if (paused)
			running[i] = (long long)((double)running[i] *
						 share(enabled[i], enabled[i] - paused));
	}
	if (values)
		estimate(set, net, floor_sequence, values);
	for (int i = 0; coverage && i < set->nr_members; i++)
		coverage[i] = coverage_of(set, &set->members[i], net);
}

void papi_set_values(const struct eventset *set, const long long *deltas,
		     unsigned int floor_sequence, long long *values)
{
	const struct member *member = set->members, *end = member + set->nr_members;

	if (set->counters->timed) {
		if (unlikely(set->counters->pause_grace))
			evaluate_with_pauses(set, deltas, floor_sequence, values, NULL);
		else
			estimate(set, deltas, floor_sequence, values);
		return;
	}
	for (; member < end; member++, values++) {
		if (!member->is_derived)
			*values = deltas[member->counters[0]];
		else if (unlikely(!add_up(member, deltas, values) || *values < 0))
			*values = derive(member, deltas);
	}
}

void papi_set_evaluate(const struct eventset *set, const long long *deltas,
		       unsigned int floor_sequence, long long *values, double *coverage)
{
	if (unlikely(set->counters->pause_grace)) {
		evaluate_with_pauses(set, deltas, floor_sequence, values, coverage);
		return;
	}
	if (values)
		papi_set_values(set, deltas, floor_sequence, values);
	for (int i = 0; coverage && i < set->nr_members; i++)
		coverage[i] = coverage_of(set, &set->members[i], deltas);
}

enum loss papi_set_find_loss(const struct eventset *set, const long long *deltas)
{
	const struct counters *counters = set->counters;
	const long long *enabled = deltas + counters->nr_counters;
	const long long *running = enabled + counters->nr_counters;

	if (!counters->timed || set->options.multiplex)
		return LOSS_NONE;
	if (READ_ONCE(counters->why_inexact))
		return LOSS_SHARED;
	for (int i = 0; i < set->nr_members; i++) {
		const struct member *member = &set->members[i];

		for (int term = 0; term < papi_event_nr_natives(&member->event); term++) {
			int at = member->counters[term];

			if (enabled[at] - running[at] > (running[at] > 0 ? counters->time_skew : 0))
				return LOSS_SHARED;
			if (counters->pause_grace && paused_time(counters, deltas, at))
				return LOSS_PAUSED;
		}
	}
	return LOSS_NONE;
}

int papi_set_fail_loss(const struct eventset *set, enum loss loss)
{
	const char *why = set->counters ? READ_ONCE(set->counters->why_inexact) : NULL;

	if (loss == LOSS_PAUSED)
		return papi_fail(
			PAPI_ECLOST,
			"the counts are not exact, because the kernel paused the uncore counters whenever a thread with counters of its own got the CPU that serves them; keep such threads off the CPUs in /sys/bus/event_source/devices/PMU/cpumask, or get the estimates from PAPIX_read_with_coverage()");
	if (why)
		return papi_fail(PAPI_ECLOST, why);
	if (set->counters && set->counters->ops->fail_shared)
		return set->counters->ops->fail_shared(set->counters);
	return papi_fail(
		PAPI_ECLOST,
		"other events had the hardware counters for part of the time, so the counts are not exact; multiplex the set, or get the estimates from PAPIX_read_with_coverage()");
}

int papi_set_check_no_loss(const struct eventset *set, const long long *deltas)
{
	enum loss loss = papi_set_find_loss(set, deltas);

	return loss ? papi_set_fail_loss(set, loss) : PAPI_OK;
}
