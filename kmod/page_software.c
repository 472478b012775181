// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slots of software events, so that one such event in a set does not send every read to the
 * kernel. Only the page of a user's exact set has them. The hook is called for a software event
 * whenever its thread gets a CPU. From then on the slot stays right in one of two ways:
 *
 * - A clock, such as the task clock, advances with the tick counter (the TSC, or Arm's CNTVCT) for
 *   as long as the thread keeps the CPU. The reader adds the ticks since the slot was written.
 * - Any other event, such as a page fault, is created with a period of 1, so that the perf core
 *   calls the overflow handler after each increment. The handler copies the count to the slot. The
 *   perf core never throttles such events.
 *
 * The hook is not called when a software event is removed. But papi_page_software_starting() sees
 * to it that nothing evicts one. So while the thread is in user mode, its software events are
 * either counting or stopped, and a stop clears the slots.
 */
#include "arch.h"
#include "counter.h"
#include "page_software.h"
#include "perf_internals.h"
#include "set.h"

/*
 * The perf core's clock normally comes from the tick counter too, but it can be slewed, or stand
 * still while a virtual machine is paused. So a reader may extrapolate only for this long.
 */
#define CLOCK_LIFETIME_MS 100

static bool is_clock(const struct papi_counter *counter)
{
	return papi_pmu_is_clock(counter->attr.type, counter->attr.config);
}

static u32 slot_flags(const struct papi_counter *counter, const struct perf_event *event)
{
	const struct papi_set *set = counter->set;

	/* is_copied_to_page() in attr.c must agree on which sets these are. */
	if (set->flags || papi_set_is_for_kernel(set) || !papi_event_is_counting(event))
		return 0;
	/* An event with an action has the caller's period, so the handler misses increments. */
	if (!is_clock(counter))
		return counter->action == PAPI_ACTION_NONE ? PAPI_SLOT_SOFTWARE : 0;
	if (!set->page.shared->tick_length || READ_ONCE(counter->leader->group_was_throttled))
		return 0;
	return PAPI_SLOT_CLOCK;
}

void papi_page_software_write(struct papi_slot *slot, const struct papi_counter *counter,
			      struct perf_event *event)
{
	slot->flags = slot_flags(counter, event);
	if (slot->flags == PAPI_SLOT_CLOCK) {
		/*
		 * Read the ticks after the count, so that a reader can be a little low, but not
		 * high.
		 */
		papi_event_update_count(event);
		slot->start = papi_arch_ticks();
		slot->lifetime = (u64)papi_arch_tick_khz() * CLOCK_LIFETIME_MS;
	}
	slot->count = papi_event_count(event);
}

/*
 * A software event's handler may run with interrupts on, and so after another CPU has released the
 * event and freed its set. Only @counter and @event are sure to exist, being freed by RCU. But a
 * release has to interrupt this CPU to deactivate the event. So the set exists, and
 * counter->index is valid, for as long as interrupts are off and the event is active.
 */
void papi_page_software_count(struct papi_counter *counter, struct perf_event *event)
{
	struct papi_page *page;
	unsigned long flags;

	local_irq_save(flags);
	if (papi_event_is_active(event)) {
		page = counter->set->page.shared;
		WRITE_ONCE(page->slots[counter->index].count, papi_event_count(event));
		papi_page_force_retry(page);
	}
	local_irq_restore(flags);
}

void papi_page_software_renew(struct papi_counter *counter)
{
	if (counter->class == PAPI_PMU_SOFTWARE && counter->set->page.shared)
		papi_page_publish_guarded(counter, counter->event);
}

void papi_page_software_starting(struct papi_set *set)
{
	struct papi_counter *counter;
	u32 i;

	if (!set->page.shared)
		return;
	for_each_counter(set, i, counter) {
		if (counter->class == PAPI_PMU_SOFTWARE)
			papi_event_mark_as_software(counter->event);
	}
	if (set->page.guard)
		papi_event_mark_as_software(set->page.guard);
}
