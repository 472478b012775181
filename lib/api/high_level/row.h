/* SPDX-License-Identifier: BSD-3-Clause */
/* The values in a row, whose columns plan.h describes. */
#ifndef PAPI_API_HIGH_LEVEL_ROW_H
#define PAPI_API_HIGH_LEVEL_ROW_H

#include <string.h>

#include "events/counters.h"
#include "plan.h"

/* The column of a floating-point event holds the bits of a double. */
static inline double papi_as_double(long long bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline long long papi_double_bits(double value)
{
	long long bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline bool papi_is_number(const struct planned_event *event, const long long *row)
{
	long long value = row[event->column];

	return value != NO_NUMBER &&
	       (!event->is_double || __builtin_isfinite(papi_as_double(value)));
}

/* Turn the readings in @row into the values since @begin. The functions below take such values. */
void papi_row_subtract(const struct plan *plan, long long *row, const long long *begin);

/* @cycle_nsec comes from papi_cycle_length(). */
static inline long long papi_row_nsec(const struct plan *plan, const long long *row,
				      double cycle_nsec)
{
	return plan->time_from_cycles ? (long long)((double)row[COLUMN_CYCLES] * cycle_nsec) :
					row[COLUMN_NSEC];
}

/* The share of the time for which the event was counted: 1 unless it is multiplexed. */
static inline double papi_row_coverage(const struct plan *plan, const long long *row,
				       const struct planned_event *event)
{
	const long long *totals = row + event->column;

	if (!plan->sets[event->set_index].multiplexed || !totals[MPX_MISSED_NSEC])
		return 1;
	return (double)(totals[MPX_ENABLED_NSEC] - totals[MPX_MISSED_NSEC]) /
	       (double)totals[MPX_ENABLED_NSEC];
}

/* The event's value, scaled up by its coverage. */
double papi_row_value(const struct plan *plan, const long long *row,
		      const struct planned_event *event);

#endif
