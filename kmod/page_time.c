// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two clocks of a counter page. Each is published as a time in nanoseconds, and a stamp: the
 * tick counter's value at that time. The reader adds the ticks that have passed since the stamp.
 *
 * The set's clock is the perf context's, and gives a multiplexed set its enabled and running times.
 * The thread's clock is the scheduler's sum of the thread's CPU time, and is on a pinned set's
 * page.
 */
#include <linux/math64.h>
#include <linux/sched/clock.h>

#include "arch.h"
#include "page_time.h"
#include "perf_internals.h"

/*
 * With these options the scheduler leaves interrupts and stolen time out of a thread's CPU time. A
 * reader of the page cannot do that, so the thread's clock must expire sooner.
 */
#if defined(CONFIG_IRQ_TIME_ACCOUNTING) || defined(CONFIG_PARAVIRT_TIME_ACCOUNTING)
#define CPU_TIME_LIFETIME_MS 1
#else
#define CPU_TIME_LIFETIME_MS 1000
#endif

void papi_page_time_init(struct papi_page *page)
{
	u32 khz = papi_arch_tick_khz();

	if (!khz)
		return;
	page->tick_length = div_u64((u64)NSEC_PER_MSEC << 32, khz);
	page->cpu_lifetime = (u64)khz * CPU_TIME_LIFETIME_MS;
}

static unsigned long context_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

void papi_page_time_forget(struct papi_counter_page *page, struct task_struct *task)
{
	page->switches = context_switches(task);
	WRITE_ONCE(page->shared->cpu_time, 0);
	WRITE_ONCE(page->shared->cpu_stamp, papi_arch_ticks());
}

/*
 * The scheduler's sum can be a timer tick old, except just after a switch to the thread. So the
 * clock is stamped only if the thread has been switched since the last stamp.
 */
void papi_page_time_stamp_cpu(struct papi_counter_page *page)
{
	unsigned long switches = context_switches(current);

	if (switches == page->switches)
		return;
	page->switches = switches;
	page->shared->cpu_time = current->se.sum_exec_runtime;
	page->shared->cpu_stamp = papi_arch_ticks();
}

void papi_page_time_stamp_set(struct papi_page *page, const struct perf_event *event)
{
	page->set_time = papi_context_time(event) + local_clock() - papi_context_stamp(event);
	page->set_stamp = papi_arch_ticks();
}

/*
 * The slot gets offsets from the set's clock, computed as the perf core computes an event's times.
 * So the page and PAPI_IOC_READ agree, and a program may subtract a reading of one from the
 * other's.
 */
void papi_page_time_update_slot(struct papi_slot *slot, const struct perf_event *event,
				bool is_counting)
{
	slot->enabled = papi_event_time_enabled(event) - papi_event_stamp(event);
	slot->running = papi_event_time_running(event);
	if (is_counting)
		slot->running -= papi_event_stamp(event);
	/* The event is being removed, and the perf core has yet to add this last stretch. */
	else if (papi_event_is_active(event))
		slot->running += papi_context_time(event) - papi_event_stamp(event);
}
