// SPDX-License-Identifier: BSD-3-Clause
/* Building, starting and reading the event sets with which one thread measures its regions. */
#include <papi_ext.h>
#include <stdlib.h>
#include <string.h>

#include "api/meter/groups.h"
#include "base/state.h"
#include "sets/fork.h"
#include "base/error.h"
#include "sets/eventset.h"
#include "base/lock.h"
#include "plan_events.h"
#include "thread_sets.h"
#include "sets/discard.h"

void papi_thread_sets_init(struct thread_sets *sets, const struct plan *plan)
{
	*sets = (struct thread_sets){ .plan = plan, .generation = papi_generation() };
	for (int i = 0; i < MAX_PLANNED_SETS; i++)
		sets->handles[i] = PAPI_NULL;
}

static bool is_left_out(const struct thread_sets *sets, int event)
{
	return sets->left_out && sets->left_out[event];
}

static bool is_counted_in(const struct thread_sets *sets, int event, int index)
{
	return sets->plan->events[event].set_index == index && !is_left_out(sets, event);
}

static void take_back_left_out(struct thread_sets *sets, int index)
{
	for (int i = 0; sets->left_out && i < sets->plan->nr_events; i++) {
		if (sets->plan->events[i].set_index != index)
			continue;
		free(sets->left_out[i]);
		sets->left_out[i] = NULL;
	}
}

void papi_thread_sets_close(struct thread_sets *sets)
{
	papi_lock_sets();
	for (int i = 0; i < MAX_PLANNED_SETS && sets->generation == papi_generation(); i++)
		papi_discard_set(&sets->handles[i]);
	for (int i = 0; i < sets->plan->nr_sets; i++)
		take_back_left_out(sets, i);
	free(sets->left_out);
	free(sets->mpx_totals);
	papi_thread_sets_init(sets, sets->plan);
	papi_unlock();
}

/* A thread that has had to leave events out counts the rest one by one, in the plan's order. */
static int build_set(struct thread_sets *sets, int index, int *set)
{
	const struct plan *plan = sets->plan;
	int err = papi_plan_create_set(&plan->sets[index], set);
	const char *culprit;

	sets->is_one_by_one &= ~(1U << index);
	sets->is_one_by_one |= sets->left_out ? 1U << index : 0;
	if (!err && !sets->left_out)
		err = papi_groups_fill_set(&plan->counted, plan->sets[index].component, 0, *set,
					   &culprit);
	for (int i = 0; sets->left_out && i < plan->nr_events && !err; i++) {
		if (is_counted_in(sets, i, index))
			err = PAPI_add_named_event(*set, plan->events[i].name);
	}
	if (err)
		papi_discard_set(set);
	return err;
}

/* The time in which the counters of @planned take turns: the thread's own, or the node's. */
static long long multiplexing_nsec(const struct planned_set *planned)
{
	return planned->scope == PAPIX_SCOPE_THREAD ? PAPI_get_virt_nsec() : PAPI_get_real_nsec();
}

/*
 * An sde event that is not registered reads as -1, which must not be subtracted as if it were a
 * count; and a sensor that has gone would fail the read of the whole set. So tell the component to
 * give NO_NUMBER for such an event.
 */
static int require_numbers(const struct thread_sets *sets, int index, int handle)
{
	const struct plan *plan = sets->plan;
	const struct member *member;
	struct eventset *set;
	int err = papi_set_enter(handle, &set);

	if (err)
		return err;
	member = set->members;
	for (int i = 0; i < plan->nr_events && set->counters->ops->require_number; i++) {
		unsigned int flags =
			NUMBER_IS_OPTIONAL | (plan->events[i].is_double ? NUMBER_IS_DOUBLE : 0);

		if (!is_counted_in(sets, i, index))
			continue;
		if (!member->is_derived)
			set->counters->ops->require_number(set->counters, member->counters[0],
							   flags);
		member++;
	}
	papi_unlock();
	return PAPI_OK;
}

static int try_start(struct thread_sets *sets, int index)
{
	const struct planned_set *planned = &sets->plan->sets[index];
	int *set = &sets->handles[index];
	int err = *set == PAPI_NULL ? build_set(sets, index, set) : PAPI_OK;

	if (!err && planned->multiplexed && !sets->mpx_totals) {
		sets->mpx_totals = calloc(sets->plan->nr_columns, sizeof(long long));
		err = sets->mpx_totals ? PAPI_OK : papi_fail_nomem();
	}
	/* require_numbers() comes last, because PAPI_start() may open new counters. */
	err = err ?: PAPI_start(*set) ?: require_numbers(sets, index, *set);
	if (err)
		return err;
	if (planned->multiplexed)
		sets->last_nsec[index] = multiplexing_nsec(planned);
	sets->running |= 1U << index;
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
static bool find_left_out(struct thread_sets *sets, int index)
{
	const struct plan *plan = sets->plan;
	int nr_left_out = 0;

	sets->left_out = sets->left_out ?: calloc(plan->nr_events, sizeof(*sets->left_out));
	for (int i = 0; sets->left_out && i < plan->nr_events; i++) {
		if (plan->events[i].set_index != index || !start_alone(plan, &plan->events[i]))
			continue;
		sets->left_out[i] = strdup(papi_last_message());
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

int papi_thread_sets_start(struct thread_sets *sets, int index)
{
	struct saved_error first_error;
	int err = try_start(sets, index);

	if (!err || !may_blame_an_event(&sets->plan->sets[index], err))
		return err;
	papi_error_save(&first_error);
	papi_discard_set(&sets->handles[index]);
	take_back_left_out(sets, index);
	if (find_left_out(sets, index) && !try_start(sets, index))
		return PAPI_OK;
	papi_discard_set(&sets->handles[index]);
	take_back_left_out(sets, index);
	return papi_error_restore(&first_error);
}

void papi_thread_sets_stop(struct thread_sets *sets, int index)
{
	if (sets->running & 1U << index)
		PAPI_stop(sets->handles[index], NULL);
	sets->running &= ~(1U << index);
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
 * little about the time between them, and could even give a negative value. So each read also
 * resets the set, and each interval's unscaled count and missed time are added to running totals.
 * Those totals can be subtracted, and the report scales each region by its own coverage.
 */
static int read_multiplexed(struct thread_sets *sets, int index, int nr_events, long long *columns)
{
	const struct planned_set *planned = &sets->plan->sets[index];
	long long *totals = sets->mpx_totals + planned->column;
	/* NOLINTNEXTLINE(clang-analyzer-core.VLASize): a running set has an event */
	long long estimates[nr_events], now, nsec;
	double coverage[nr_events];
	int err;

	memset(estimates, 0, sizeof(estimates));
	err = PAPIX_accum_with_coverage(sets->handles[index], estimates, coverage);
	if (err)
		return err;
	now = multiplexing_nsec(planned);
	nsec = now - sets->last_nsec[index];
	sets->last_nsec[index] = now;
	for (long i = 0; i < nr_events; i++)
		add_interval(totals + i * NR_MPX_COLUMNS, estimates[i], coverage[i],
			     nsec > 0 ? nsec : 1);
	memcpy(columns, totals, sizeof(*columns) * NR_MPX_COLUMNS * nr_events);
	return PAPI_OK;
}

/* Read the @nr_events members of a set into @columns, side by side. */
static int read_members(struct thread_sets *sets, int index, int nr_events, long long *columns)
{
	if (sets->plan->sets[index].multiplexed)
		return read_multiplexed(sets, index, nr_events, columns);
	return PAPI_read(sets->handles[index], columns);
}

/* Read a set that was built one event at a time, and move each event to its own columns. */
static int read_and_spread(struct thread_sets *sets, int index, long long *row)
{
	const struct plan *plan = sets->plan;
	size_t width = plan->sets[index].multiplexed ? NR_MPX_COLUMNS : 1;
	long long columns[plan->nr_columns], *next = columns;
	int nr_events = 0, err;

	for (int i = 0; i < plan->nr_events; i++)
		nr_events += is_counted_in(sets, i, index);
	err = read_members(sets, index, nr_events, columns);
	for (int i = 0; i < plan->nr_events && !err; i++) {
		const struct planned_event *event = &plan->events[i];

		if (is_counted_in(sets, i, index)) {
			memcpy(row + event->column, next, width * sizeof(*row));
			next += width;
		} else if (event->set_index == index) {
			memset(row + event->column, 0, width * sizeof(*row));
			row[event->column] = NO_NUMBER;
			papi_failf(PAPI_ENOEVNT, "%s", sets->left_out[i]);
		}
	}
	return err;
}

int papi_thread_sets_read(struct thread_sets *sets, int index, long long *row)
{
	const struct planned_set *planned = &sets->plan->sets[index];

	if (sets->is_one_by_one & 1U << index)
		return read_and_spread(sets, index, row);
	return read_members(sets, index, planned->nr_events, row + planned->column);
}
