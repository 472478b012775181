// SPDX-License-Identifier: BSD-3-Clause
/* Adding calls of a region to the sums of their events. */
#include "event_sum.h"

#include "row.h"

static void add(struct event_sum *sum, const struct planned_event *event,
		const struct cut_entry *entry)
{
	const long long *columns = entry->row + event->column;
	double coverage = papi_row_coverage(&papi_plan, entry->row, event);
	long double value = (long double)*columns;

	if (papi_plan.sets[event->set_index].multiplexed) {
		sum->missed_nsec += columns[MPX_MISSED_NSEC];
		sum->enabled_nsec += columns[MPX_ENABLED_NSEC];
	}
	if (coverage <= 0) {
		sum->nr_passed_over += entry->nr_calls;
		sum->passed_over_nsec += columns[MPX_ENABLED_NSEC];
		return;
	}
	if (event->is_double || event->is_unsigned || coverage < 1)
		value = papi_row_value(&papi_plan, entry->row, event);
	/* With totals, the row has the mean of an instant event's calls. */
	sum->value += event->instant ? value * entry->nr_calls : value;
	sum->count += *columns;
	sum->nr_calls += entry->nr_calls;
}

void papi_event_sums_add(struct event_sum *sums, const struct cut_entry *entry)
{
	for (int i = 0; entry->row && i < papi_plan.nr_events; i++) {
		if (papi_entry_has_value(entry, &papi_plan.events[i]))
			add(&sums[i], &papi_plan.events[i], entry);
		else if (!sums[i].reason)
			sums[i].reason = entry->reason ?: "a call has no finite value of the event";
	}
}
