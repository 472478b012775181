// SPDX-License-Identifier: GPL-2.0-only
#include <linux/math64.h>
#include <linux/sched/clock.h>

#include "arch.h"
#include "page_time.h"
#include "perf_internals.h"

/* These take interrupts and stolen time out of a thread's time, which a reader cannot. */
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

/* The scheduler's sum is up to a tick old, except just after it has switched to the thread. */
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

/* As the core reckons them, so that the page and the ioctl can take turns within an interval. */
void papi_page_time_turn(struct papi_slot *slot, const struct perf_event *event, bool placed)
{
	slot->enabled = papi_event_time_enabled(event) - papi_event_stamp(event);
	slot->running = papi_event_time_running(event);
	if (placed)
		slot->running -= papi_event_stamp(event);
	else if (papi_event_is_active(event))
		slot->running += papi_context_time(event) - papi_event_stamp(event);
}
