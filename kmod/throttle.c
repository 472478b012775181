// SPDX-License-Identifier: GPL-2.0-only
/*
 * The perf core limits each event's overflows between two timer ticks. It throttles an event that
 * reaches the limit, which means that it stops the event until the next tick. This file makes up
 * for two cases in which that goes wrong:
 *
 * - A nohz_full CPU that runs one thread has no tick, so every event there reaches the limit sooner
 *   or later, however slowly it overflows.
 * - On some kernels, 6.12 among them, the tick resumes only the leaders of groups. A throttled
 *   member would stay stopped until its thread's next context switch.
 */
#include <linux/tick.h>

#include "counter.h"
#include "perf_internals.h"
#include "set.h"
#include "throttle.h"
#include "workqueue.h"

/* Long enough for a tick to come first, so that the kernel's limit still holds. */
#define RESUME_DELAY_JIFFIES 2

static void resume_members(struct work_struct *work)
{
	struct papi_set *set = container_of(work, struct papi_set, unthrottler.resume.work);
	struct papi_counter *counter;
	u32 i;

	mutex_lock(&set->mutex);
	for_each_counter(set, i, counter) {
		if (set->running && counter->action && !papi_counter_leads(counter))
			papi_event_unthrottle(counter->event);
	}
	mutex_unlock(&set->mutex);
}

static void queue_resume(struct irq_work *work)
{
	struct papi_unthrottler *unthrottler = container_of(work, struct papi_unthrottler, queue);

	queue_delayed_work(papi_workqueue, &unthrottler->resume, RESUME_DELAY_JIFFIES);
}

void papi_throttle_init(struct papi_set *set)
{
	init_irq_work(&set->unthrottler.queue, queue_resume);
	INIT_DELAYED_WORK(&set->unthrottler.resume, resume_members);
}

void papi_throttle_exit(struct papi_set *set)
{
	/* Only a set with one of these can have had a counter with an overflow action. */
	if (!set->ring && !set->histogram && !set->connection)
		return;
	irq_work_sync(&set->unthrottler.queue);
	cancel_delayed_work_sync(&set->unthrottler.resume);
}

bool papi_throttle_note_overflow(struct papi_counter *counter, struct perf_event *event)
{
	if (papi_event_is_throttled(event)) {
		if (event == counter->event && !papi_counter_leads(counter))
			irq_work_queue(&counter->set->unthrottler.queue);
		return true;
	}
	/*
	 * A housekeeping CPU advances jiffies, so they stand in for this CPU's tick. RHEL 8 does not
	 * tell modules which CPUs are tickless. On one that has its tick, this at most doubles the
	 * limit.
	 */
	if (tick_nohz_full_enabled())
		papi_event_count_overflows_in(event, jiffies);
	return false;
}
