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

static bool is_left_out(const struct meter *meter, int event)
{
	return meter->left_out && meter->left_out[event];
}

static bool is_counted_in(const struct meter *meter, int event, int index)
{
	return meter->plan->events[event].set_index == index && !is_left_out(meter, event);
}

static void take_back_left_out(struct meter *meter, int index)
{
	for (int i = 0; meter->left_out && i < meter->plan->nr_events; i++) {
		if (meter->plan->events[i].set_index != index)
			continue;
		free(meter->left_out[i]);
		meter->left_out[i] = NULL;
	}
}

void papi_meter_close(struct meter *meter)
{
	papi_lock_sets();
	for (int i = 0; i < MAX_PLANNED_SETS && meter->generation == papi_generation(); i++)
		papi_discard_set(&meter->sets[i]);
	for (int i = 0; i < meter->plan->nr_sets; i++)
		take_back_left_out(meter, i);
	free(meter->left_out);
	free(meter->mpx_totals);
	papi_meter_init(meter, meter->plan);
	papi_unlock();
}

static int build_set(const struct meter *meter, int index, int *set)
{
	const struct plan *plan = meter->plan;
	int err = papi_plan_create_set(&plan->sets[index], set);

	for (int i = 0, last_group = 0; i < plan->nr_events && !err; i++) {
		/* A thread that has had to leave events out counts the rest one by one. */
		int group = meter->left_out ? 0 : plan->events[i].group;

		if (!is_counted_in(meter, i, index))
			continue;
		if (!group)
			err = PAPI_add_named_event(*set, plan->events[i].name);
		else if (group != last_group)
			err = papi_plan_add_group(plan, group, *set);
		last_group = group;
	}
	if (err)
		papi_discard_set(set);
	return err;
}

/*
 * An sde event that is not registered reads as -1, which must not be subtracted as if it were a
 * count; and a sensor that has gone would fail the read of the whole set. So tell the component to
 * give NO_NUMBER for such an event.
 */
static int require_numbers(const struct meter *meter, int index, int handle)
{
	const struct plan *plan = meter->plan;
	const struct member *member;
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	member = set->members;
	for (int i = 0; i < plan->nr_events && set->counters->ops->require_number; i++) {
		unsigned int flags =
			NUMBER_IS_OPTIONAL | (plan->events[i].is_double ? NUMBER_IS_DOUBLE : 0);

		if (!is_counted_in(meter, i, index))
			continue;
		if (!member->is_derived)
			set->counters->ops->require_number(set->counters, member->counters[0],
							   flags);
		member++;
	}
	papi_unlock();
	return PAPI_OK;
}

static int try_start(struct meter *meter, int index)
{
	const struct planned_set *planned = &meter->plan->sets[index];
	int *set = &meter->sets[index];
	int err = *set == PAPI_NULL ? build_set(meter, index, set) : PAPI_OK;

	if (!err && planned->multiplexed) {
		free(meter->mpx_totals);
		meter->mpx_totals = calloc(planned->nr_events, NR_MPX_COLUMNS * sizeof(long long));
		err = meter->mpx_totals ? PAPI_OK : papi_fail_nomem();
	}
	/* require_numbers() comes last, because PAPI_start() may open new counters. */
	err = err ?: PAPI_start(*set) ?: require_numbers(meter, index, *set);
	if (err)
		return err;
	if (planned->multiplexed)
		meter->last_cpu_nsec = PAPI_get_virt_nsec();
	meter->running |= 1U << index;
	return PAPI_OK;
}

static int start_alone(const struct plan *plan, const struct planned_event *event)
{
	int set = PAPI_NULL, err = papi_plan_create_set(&plan->sets[event->set_index], &set);

	err = err ?: PAPI_add_named_event(set, event->name) ?: PAPI_start(set);
	papi_discard_set(&set);
	return err;
}

/* Note the events that do not even start alone. Returns true if some fail and some work. */
static bool find_left_out(struct meter *meter, int index)
{
	const struct plan *plan = meter->plan;
	int nr_left_out = 0;

	meter->left_out = meter->left_out ?: calloc(plan->nr_events, sizeof(*meter->left_out));
	for (int i = 0; meter->left_out && i < plan->nr_events; i++) {
		if (plan->events[i].set_index != index || !start_alone(plan, &plan->events[i]))
			continue;
		meter->left_out[i] = strdup(papi_last_message());
		nr_left_out++;
	}
	return nr_left_out && nr_left_out < plan->sets[index].nr_events;
}

/* Can @err be the fault of one event? A shortage of memory, files or hardware counters is not. */
static bool may_blame_an_event(const struct planned_set *planned, int err)
{
	if (planned->nr_events == 1 || err == PAPI_EISRUN || err == PAPI_ENOMEM)
		return false;
	return planned->component ||
	       (err != PAPI_ECLOST && err != PAPI_ECNFLCT && err != PAPI_ESYS);
}

int papi_meter_start(struct meter *meter, int index)
{
	struct saved_error first_error;
	int err = try_start(meter, index);

	if (!err || !may_blame_an_event(&meter->plan->sets[index], err))
		return err;
	papi_error_save(&first_error);
	papi_discard_set(&meter->sets[index]);
	take_back_left_out(meter, index);
	if (find_left_out(meter, index) && !try_start(meter, index))
		return PAPI_OK;
	papi_discard_set(&meter->sets[index]);
	take_back_left_out(meter, index);
	return papi_error_restore(&first_error);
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
	/* NOLINTNEXTLINE(clang-analyzer-core.VLASize): a running set has an event */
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

static int count_events(const struct meter *meter, int index)
{
	int count = 0;

	if (!meter->left_out)
		return meter->plan->sets[index].nr_events;
	for (int i = 0; i < meter->plan->nr_events; i++)
		count += is_counted_in(meter, i, index);
	return count;
}

/* The @nr_read events that were read lie side by side. Move each to its own columns. */
static void spread(const struct meter *meter, int index, int nr_read, long long *row)
{
	const struct planned_set *planned = &meter->plan->sets[index];
	size_t width = planned->multiplexed ? NR_MPX_COLUMNS : 1;

	for (int i = meter->plan->nr_events - 1; i >= 0; i--) {
		const struct planned_event *event = &meter->plan->events[i];

		if (is_counted_in(meter, i, index)) {
			memmove(row + event->column, row + planned->column + --nr_read * width,
				width * sizeof(*row));
		} else if (event->set_index == index) {
			memset(row + event->column, 0, width * sizeof(*row));
			row[event->column] = NO_NUMBER;
			papi_failf(PAPI_ENOEVNT, "%s", meter->left_out[i]);
		}
	}
}

int papi_meter_read(struct meter *meter, int index, long long *row)
{
	const struct planned_set *planned = &meter->plan->sets[index];
	int nr_events = count_events(meter, index), set = meter->sets[index];
	int err = planned->multiplexed ?
			  read_multiplexed(meter, set, nr_events, row + planned->column) :
			  PAPI_read(set, row + planned->column);

	if (!err && nr_events < planned->nr_events)
		spread(meter, index, nr_events, row);
	return err;
}
