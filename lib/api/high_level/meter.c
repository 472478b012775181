// SPDX-License-Identifier: BSD-3-Clause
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
	for (int i = 0; i < MAX_GROUPS; i++)
		meter->sets[i] = PAPI_NULL;
}

void papi_meter_close(struct meter *meter)
{
	papi_lock_sets();
	for (int i = 0; i < MAX_GROUPS && meter->generation == papi_generation(); i++)
		papi_discard_set(&meter->sets[i]);
	free(meter->shares);
	papi_meter_init(meter, meter->plan);
	papi_unlock();
}

static int build_set(const struct plan *plan, int index, int *set)
{
	int err = papi_group_create_set(&plan->groups[index], set);

	for (int i = 0; i < plan->nr_events && !err; i++) {
		if (plan->events[i].group == index)
			err = PAPI_add_named_event(*set, plan->events[i].name);
	}
	if (err)
		papi_discard_set(set);
	return err;
}

/*
 * An sde event that is not registered reads as -1, which must not be subtracted as a count. A
 * plain plan's rows are subtracted without a look at them, so there a missing number fails the read.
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
		unsigned int flags = (plan->plain ? 0 : NUMBER_IS_OPTIONAL) |
				     (plan->events[i].is_double ? NUMBER_IS_DOUBLE : 0);

		if (plan->events[i].group != index)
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
	const struct group *group = &meter->plan->groups[index];
	int *set = &meter->sets[index];
	int err = *set == PAPI_NULL ? build_set(meter->plan, index, set) : PAPI_OK;

	if (!err && group->multiplexed) {
		free(meter->shares);
		meter->shares = calloc(group->nr_events, NR_SHARE_COLUMNS * sizeof(long long));
		err = meter->shares ? PAPI_OK : papi_fail_nomem();
	}
	/* After the start, which may open new counters. */
	err = err ?: PAPI_start(*set) ?: require_numbers(meter->plan, index, *set);
	if (err)
		return err;
	if (group->multiplexed)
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

static void add_share(long long *share, long long estimate, double coverage, long long nsec)
{
	share[SHARE_ENABLED_NSEC] += nsec;
	if (coverage >= 1) {
		share[SHARE_COUNTED] += estimate;
		return;
	}
	share[SHARE_COUNTED] += (long long)((double)estimate * coverage + 0.5);
	/* Rounded so that an estimate never passes for exact. */
	share[SHARE_MISSED_NSEC] += nsec - (long long)((double)nsec * coverage);
}

/*
 * The difference of two estimates since the start says little of the time between
 * them, and may be negative. So each stretch between two boundaries is measured
 * by itself, and a region is scaled by the coverage of its own stretches.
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
		add_share(meter->shares + i * NR_SHARE_COLUMNS, estimates[i], coverage[i],
			  nsec > 0 ? nsec : 1);
	memcpy(columns, meter->shares, sizeof(*columns) * NR_SHARE_COLUMNS * nr_events);
	meter->last_cpu_nsec = PAPI_get_virt_nsec();
	return PAPI_reset(set);
}

int papi_meter_read(struct meter *meter, int index, long long *row)
{
	const struct group *group = &meter->plan->groups[index];

	if (!group->multiplexed)
		return PAPI_read(meter->sets[index], row + group->column);
	return read_multiplexed(meter, meter->sets[index], group->nr_events, row + group->column);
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
	subtract_integers(row, begin, plan->groups[0].column);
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
				plan->groups[event->group].multiplexed ? NR_SHARE_COLUMNS : 1);
	}
}
