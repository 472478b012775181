// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading the counts and times of a whole set from the perf core.
 *
 * perf_event_read_value() takes two mutexes for each event, and interrupts the event's CPU once for
 * each. Here the counters that share a perf context are read together, under that context's lock
 * and with at most one interrupt. That is several times cheaper, disturbs the target less, and
 * gives times that are all of the same instant.
 */
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "counter.h"
#include "page_software.h"
#include "perf_internals.h"
#include "read.h"
#include "set.h"

/* Adjacent counters of a set whose events are in one context. */
struct batch {
	struct perf_event_context *context;
	struct papi_counter *const *counters;
	struct papi_value *values;
	u32 count;
};

/* The CPU on which the batch's events are counting, or -1. The caller holds the context's lock. */
static int batch_cpu(const struct batch *batch)
{
	u32 i;

	for (i = 0; i < batch->count; i++) {
		if (papi_event_is_active(batch->counters[i]->event))
			return papi_event_cpu(batch->counters[i]->event);
	}
	return -1;
}

/*
 * The caller holds the context's lock. @is_local says that the active events are on this CPU; their
 * slots in the counter page are then renewed too.
 */
static void read_locked(const struct batch *batch, bool is_local)
{
	bool is_scheduled = papi_context_is_scheduled(batch->context);
	u64 clock = is_scheduled ? local_clock() : 0, now;
	struct papi_value *value = batch->values;
	struct perf_event *event;
	u32 i;

	for (i = 0; i < batch->count; i++, value++) {
		event = batch->counters[i]->event;
		if (is_local && papi_event_is_active(event)) {
			papi_event_update_count(event);
			papi_page_software_renew(batch->counters[i]);
		}
		now = papi_context_time(event);
		if (is_scheduled)
			now += clock - papi_context_stamp(event);
		/*
		 * An event on another CPU cannot be updated, so give the times that match its
		 * count.
		 */
		if (!is_local && papi_event_is_active(event))
			now = papi_event_stamp(event);
		value->count = papi_event_count(event);
		papi_event_times_at(event, now, &value->time_enabled, &value->time_running);
	}
}

/*
 * The target may have moved on to another CPU. The perf core then updated the counts when the
 * target left this one, which was after the read began, so they are recent enough.
 */
static void read_on_counting_cpu(void *data)
{
	const struct batch *batch = data;
	unsigned long flags;

	papi_context_lock_irqsave(batch->context, &flags);
	read_locked(batch, batch_cpu(batch) == smp_processor_id());
	papi_context_unlock_irqrestore(batch->context, flags);
}

static void read_batch(struct batch *batch)
{
	bool is_done;
	int cpu;

	/* The call fails only if the CPU has gone offline, which has taken the events off it. */
	do {
		papi_context_lock(batch->context);
		cpu = batch_cpu(batch);
		is_done = cpu < 0 || cpu == smp_processor_id();
		if (is_done)
			read_locked(batch, cpu >= 0);
		papi_context_unlock(batch->context);
	} while (!is_done && smp_call_function_single(cpu, read_on_counting_cpu, batch, true));
}

/*
 * Only the perf core can add up an event's inherited copies. And an uncore driver moves its events
 * to another context when a CPU goes offline, which only the perf core's own mutexes prevent.
 */
static bool can_be_batched(const struct papi_counter *counter)
{
	return !(counter->set->flags & PAPI_SET_INHERIT) && counter->class != PAPI_PMU_UNCORE;
}

/* The batch that begins with the counter at position @first. */
static struct batch batch_from(struct papi_set *set, u32 first, struct papi_value *values)
{
	struct perf_event_context *ctx = papi_event_context(set->counters[first]->event);
	u32 end = first + 1;

	while (end < set->nr_counters && set->counters[end]->class != PAPI_PMU_UNCORE &&
	       papi_event_context(set->counters[end]->event) == ctx)
		end++;
	return (struct batch){ ctx, set->counters + first, values + first, end - first };
}

/*
 * A member gets its leader's times, which have been read before. Its own would differ, because an
 * exiting child dissolves its copy of the group and then removes the events one by one. Estimates
 * from different times would spoil the ratios that a group is meant to keep.
 */
static void read_alone(const struct papi_counter *counter, struct papi_value *values)
{
	const struct papi_value *of_leader = &values[counter->leader->index];
	struct papi_value *value = &values[counter->index];

	value->count =
		perf_event_read_value(counter->event, &value->time_enabled, &value->time_running);
	value->time_enabled = of_leader->time_enabled;
	value->time_running = of_leader->time_running;
}

void papi_read_counts(struct papi_set *set, struct papi_value *values)
{
	struct batch batch;
	u32 i = 0;

	lockdep_assert_held(&set->mutex);

	while (i < set->nr_counters) {
		if (can_be_batched(set->counters[i])) {
			batch = batch_from(set, i, values);
			read_batch(&batch);
			i += batch.count;
		} else {
			read_alone(set->counters[i++], values);
		}
	}
}
