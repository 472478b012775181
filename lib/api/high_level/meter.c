// SPDX-License-Identifier: BSD-3-Clause
/* Building, starting and reading the event sets with which one thread measures its regions. */
#include <papi_ext.h>
#include <stdlib.h>
#include <string.h>

#include "base/state.h"
#include "sets/fork.h"
#include "base/error.h"
#include "sets/eventset.h"
#include "base/lock.h"
#include "meter.h"
#include "shared.h"

void papi_meter_init(struct meter *meter, const struct plan *plan)
{
	*meter = (struct meter){ .plan = plan, .generation = papi_generation() };
	for (int i = 0; i < MAX_PLANNED_SETS; i++)
		meter->sets[i] = PAPI_NULL;
}

void papi_meter_close(struct meter *meter)
{
	papi_lock_sets();
	for (int i = 0; i < MAX_PLANNED_SETS && meter->generation == papi_generation(); i++)
		papi_discard_set(&meter->sets[i]);
	free(meter->mpx_totals);
	papi_meter_init(meter, meter->plan);
	papi_unlock();
}

static int build_set(const struct plan *plan, int index, int *set)
{
	int err = papi_plan_create_set(&plan->sets[index], set);

	for (int i = 0; i < plan->nr_events && !err; i++) {
		if (plan->events[i].set_index == index)
			err = PAPI_add_named_event(*set, plan->events[i].name);
	}
	if (err)
		papi_discard_set(set);
	return err;
}

/*
 * An sde event that is not registered reads as -1, which must not be subtracted as if it were a
 * count. So tell the component to give NO_NUMBER instead. With a simple plan, the fast path
 * subtracts rows without checking them, so the component must fail the read.
 */
static int require_numbers(const struct plan *plan, int index, int handle)
{
	const struct member *member;
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	member = set->members;
	for (int i = 0; i < plan->nr_events && set->counters->ops->require_number; i++) {
		unsigned int flags = (plan->simple ? 0 : NUMBER_IS_OPTIONAL) |
				     (plan->events[i].is_double ? NUMBER_IS_DOUBLE : 0);

		if (plan->events[i].set_index != index)
			continue;
		if (!member->is_derived)
			set->counters->ops->require_number(set->counters, member->counters[0],
							   flags);
		member++;
	}
	papi_unlock();
	return PAPI_OK;
}

int papi_meter_start(struct meter *meter, int index)
{
	const struct planned_set *planned = &meter->plan->sets[index];
	int *set = &meter->sets[index];
	int err = *set == PAPI_NULL ? build_set(meter->plan, index, set) : PAPI_OK;

	if (!err && planned->multiplexed) {
		free(meter->mpx_totals);
		meter->mpx_totals = calloc(planned->nr_events, NR_MPX_COLUMNS * sizeof(long long));
		err = meter->mpx_totals ? PAPI_OK : papi_fail_nomem();
	}
	/* require_numbers() comes last, because PAPI_start() may open new counters. */
	err = err ?: PAPI_start(*set) ?: require_numbers(meter->plan, index, *set);
	if (err)
		return err;
	if (planned->multiplexed)
		meter->last_cpu_nsec = PAPI_get_virt_nsec();
	meter->running |= 1U << index;
	return PAPI_OK;
}

void papi_meter_stop(struct meter *meter, int index)
{
	if (meter->running & 1U << index)
		PAPI_stop(meter->sets[index], NULL);
	meter->running &= ~(1U << index);
}

/* Add an interval of @nsec nanoseconds to the totals of one multiplexed event. */
static void add_interval(long long *totals, long long estimate, double coverage, long long nsec)
{
	totals[MPX_ENABLED_NSEC] += nsec;
	if (coverage >= 1) {
		totals[MPX_COUNTED] += estimate;
		return;
	}
	totals[MPX_COUNTED] += (long long)((double)estimate * coverage + 0.5);
	/* Rounds up, so that an estimate never appears to be exact. */
	totals[MPX_MISSED_NSEC] += nsec - (long long)((double)nsec * coverage);
}

/*
 * Read a multiplexed set. Subtracting two estimates, each scaled over the whole run, would say
 * little about the time between them, and could even give a negative value. So the set is reset
 * after each read, and each interval's unscaled count and missed time are added to running totals.
 * Those totals can be subtracted, and the report scales each region by its own coverage.
 */
static int read_multiplexed(struct meter *meter, int set, int nr_events, long long *columns)
{
	long long estimates[nr_events], nsec;
	double coverage[nr_events];
	int err = PAPIX_read_with_coverage(set, estimates, coverage);

	if (err)
		return err;
	nsec = PAPI_get_virt_nsec() - meter->last_cpu_nsec;
	for (long i = 0; i < nr_events; i++)
		add_interval(meter->mpx_totals + i * NR_MPX_COLUMNS, estimates[i], coverage[i],
			     nsec > 0 ? nsec : 1);
	memcpy(columns, meter->mpx_totals, sizeof(*columns) * NR_MPX_COLUMNS * nr_events);
	meter->last_cpu_nsec = PAPI_get_virt_nsec();
	return PAPI_reset(set);
}

int papi_meter_read(struct meter *meter, int index, long long *row)
{
	const struct planned_set *planned = &meter->plan->sets[index];

	if (!planned->multiplexed)
		return PAPI_read(meter->sets[index], row + planned->column);
	return read_multiplexed(meter, meter->sets[index], planned->nr_events,
				row + planned->column);
}

static void subtract_integers(long long *row, const long long *begin, int count)
{
	for (int i = 0; i < count; i++)
		row[i] = (long long)((unsigned long long)row[i] - (unsigned long long)begin[i]);
}

static void subtract_double(long long *column, const long long *begin)
{
	double now, before;

	memcpy(&now, column, sizeof(now));
	memcpy(&before, begin, sizeof(before));
	now -= before;
	memcpy(column, &now, sizeof(now));
}

void papi_row_subtract(const struct plan *plan, long long *row, const long long *begin)
{
	subtract_integers(row, begin, plan->sets[0].column);
	for (int i = 0; i < plan->nr_events; i++) {
		const struct planned_event *event = &plan->events[i];
		int at = event->column;

		if (event->instant)
			continue;
		if (row[at] == NO_NUMBER || begin[at] == NO_NUMBER)
			row[at] = NO_NUMBER;
		else if (event->is_double)
			subtract_double(row + at, begin + at);
		else
			subtract_integers(
				row + at, begin + at,
				plan->sets[event->set_index].multiplexed ? NR_MPX_COLUMNS : 1);
	}
}
