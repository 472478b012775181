// SPDX-License-Identifier: BSD-3-Clause
/* Arithmetic on the rows that plan.h describes. */
#include "row.h"

static void subtract_integers(long long *row, const long long *begin, int count)
{
	for (int i = 0; i < count; i++)
		row[i] = (long long)((unsigned long long)row[i] - (unsigned long long)begin[i]);
}

void papi_row_subtract(const struct plan *plan, long long *row, const long long *begin)
{
	subtract_integers(row, begin, plan->time_from_cycles ? COLUMN_NSEC : COLUMN_NSEC + 1);
	for (int i = 0; i < plan->nr_events; i++) {
		const struct planned_event *event = &plan->events[i];
		int at = event->column;

		if (event->instant)
			continue;
		if (row[at] == NO_NUMBER || begin[at] == NO_NUMBER)
			row[at] = NO_NUMBER;
		else if (event->is_double)
			row[at] = papi_double_bits(papi_as_double(row[at]) -
						   papi_as_double(begin[at]));
		else
			subtract_integers(
				row + at, begin + at,
				plan->sets[event->set_index].multiplexed ? NR_MPX_COLUMNS : 1);
	}
}

double papi_row_value(const struct plan *plan, const long long *row,
		      const struct planned_event *event)
{
	double coverage = papi_row_coverage(plan, row, event);
	long long value = row[event->column];

	if (event->is_double)
		return papi_as_double(value);
	if (coverage <= 0)
		return 0;
	return (event->is_unsigned ? (double)(unsigned long long)value : (double)value) / coverage;
}
