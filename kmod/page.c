// SPDX-License-Identifier: GPL-2.0-only
#include "arch.h"
#include "counter.h"
#include "hook.h"
#include "page.h"
#include "page_guard.h"
#include "page_time.h"
#include "perf_internals.h"
#include "set.h"

static bool takes_turns(const struct papi_set *set)
{
	return !papi_set_is_pinned(set);
}

static struct perf_event *anchor_create(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = true,
		.exclude_kernel = true,
		.exclude_guest = true,
	};

	return perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
}

/* Returns whether the mapping of a page would let user space read counters. */
static int page_allow_user_reads(struct papi_counter_page *page)
{
	struct perf_event *anchor;

	if (!PAPI_ARCH_NEEDS_ANCHOR)
		return true;

	anchor = anchor_create();
	if (IS_ERR(anchor))
		return PTR_ERR(anchor) == -ENOMEM ? -ENOMEM : false;
	page->anchor = anchor;
	/* An event has an index only if the administrator allowed rdpmc when it was made. */
	return papi_event_has_mapping_callbacks(anchor) && papi_event_user_index(anchor);
}

/* Returns whether the page can be kept true, or -ENOMEM. */
static int page_add_guard(struct papi_set *set)
{
	struct perf_event *guard;

	if (!papi_hook_is_kprobe())
		return true;
	guard = papi_page_guard_create(set);
	if (IS_ERR(guard))
		return PTR_ERR(guard) == -ENOMEM ? -ENOMEM : false;
	set->page.guard = guard;
	return true;
}

int papi_page_init(struct papi_set *set)
{
	struct papi_counter_page *page = &set->page;
	int err;

	page->mask = papi_arch_counter_mask();
	if (!page->mask ||
	    !(papi_set_is_kernels(set) ? papi_hook_works() : papi_hook_serves_users()))
		return 0;
	if (takes_turns(set) && !papi_arch_tick_khz())
		return 0;
	if (!papi_set_is_kernels(set)) {
		err = page_allow_user_reads(page);
		if (err > 0)
			err = page_add_guard(set);
		if (err <= 0)
			return err;
	}

	err = papi_buffer_alloc(&page->buffer, set->quota,
				struct_size(page->shared, slots, set->capacity));
	if (err) {
		/* page_guard.c relies on it that a set with a guard has a page. */
		if (page->guard)
			perf_event_release_kernel(page->guard);
		page->guard = NULL;
		return err == -EDQUOT && takes_turns(set) ? 0 : err;
	}
	page->shared = page->buffer.memory;
	page->is_always_true = !papi_hook_is_kprobe();
	if (!papi_set_is_kernels(set))
		papi_page_time_init(page->shared);
	return 0;
}

void papi_page_exit(struct papi_set *set)
{
	if (set->page.guard)
		perf_event_release_kernel(set->page.guard);
	papi_buffer_free(&set->page.buffer);
	if (set->page.anchor)
		perf_event_release_kernel(set->page.anchor);
}

void papi_page_mapped(struct papi_counter_page *page, struct mm_struct *mm)
{
	if (page->anchor)
		papi_event_mapped(page->anchor, mm);
}

void papi_page_unmapped(struct papi_counter_page *page, struct mm_struct *mm)
{
	if (page->anchor)
		papi_event_unmapped(page->anchor, mm);
}

/* Throttling stops a sampling counter, and PEBS reloads it, without telling the hook. */
static bool is_followed(const struct papi_counter *counter)
{
	return counter->class == PAPI_PMU_CORE && counter->action == PAPI_ACTION_NONE;
}

static __always_inline u32 slot_index(const struct papi_counter *counter, struct perf_event *event)
{
	if (!is_followed(counter) || !papi_event_is_counting(event))
		return 0;
	if (papi_set_is_kernels(counter->set))
		return papi_arch_kernel_index(event);
	return papi_arch_user_index(event);
}

/*
 * The thread is on a core of @pmu's type. The counters of other types cannot
 * move until it leaves, and then some slot of this type loses its index.
 */
static void mark_other_core_types(struct papi_set *set, const struct pmu *pmu)
{
	struct papi_counter *counter;
	bool idle;
	u32 i;

	for_each_counter(set, i, counter) {
		idle = is_followed(counter) && papi_event_pmu(counter->event) != pmu &&
		       papi_event_is_inactive(counter->event);
		set->page.shared->slots[i].flags = idle ? PAPI_SLOT_IDLE : 0;
		if (idle)
			set->page.shared->slots[i].count = papi_event_count(counter->event);
	}
}

static __always_inline u32 turn_flags(const struct papi_counter *counter,
				      const struct perf_event *event)
{
	bool waits = !papi_event_is_counting(event) && papi_event_is_enabled(event);

	return waits && is_followed(counter) ? PAPI_SLOT_WAITING : 0;
}

static void publish_turn(struct papi_counter *counter, struct perf_event *event,
			 struct papi_slot *slot, bool was_off)
{
	slot->flags = turn_flags(counter, event);
	if (was_off || !slot->index)
		papi_page_time_turn(slot, event, papi_event_is_counting(event));
}

/*
 * Runs on the counted CPU with interrupts off, so only an NMI can come between
 * these stores. If that reloaded the counter, they are stale: do them again.
 * A mere reload leaves the times alone, since it may have caught them half written.
 */
void papi_page_publish(struct papi_counter *counter, struct perf_event *event)
{
	struct papi_set *set = counter->set;
	struct papi_page *page = set->page.shared;
	struct papi_slot *slot = &page->slots[counter->index];
	bool was_off = !slot->index;
	u32 sequence;

	WRITE_ONCE(page->sequence, page->sequence + 1);
	do {
		sequence = READ_ONCE(page->sequence);
		barrier();
		slot->index = slot_index(counter, event);
		slot->start = papi_event_raw_value(event);
		slot->count = papi_event_count(event);
		slot->mask = set->page.mask;
		if (takes_turns(set))
			publish_turn(counter, event, slot, was_off);
		else if (set->hybrid && counter->class == PAPI_PMU_CORE)
			mark_other_core_types(set, papi_event_pmu(event));
		barrier();
	} while (READ_ONCE(page->sequence) != sequence);
	if (was_off && slot->index && page->tick_length) {
		if (takes_turns(set))
			papi_page_time_stamp_set(page, event);
		else
			papi_page_time_stamp_cpu(&set->page);
	}
	WRITE_ONCE(page->sequence, sequence + 1);
}

void papi_page_publish_guarded(struct papi_counter *counter, struct perf_event *event)
{
	struct papi_set *set = counter->set;

	if (!set->page.guard || !papi_event_is_counting(event) || papi_page_guard_engage(set))
		papi_page_publish(counter, event);
}

static bool slot_times_are_true(const struct papi_slot *slot, const struct perf_event *event)
{
	struct papi_slot now;

	papi_page_time_turn(&now, event, slot->index);
	return slot->enabled == now.enabled && slot->running == now.running;
}

/* An ioctl's read advances an event's count and its raw value alike; a reload does not. */
static __always_inline bool was_reloaded(const struct papi_slot *slot, struct perf_event *event)
{
	return papi_event_count(event) - slot->count !=
	       ((papi_event_raw_value(event) - slot->start) & slot->mask);
}

/* Would a reader of the slot get what the perf core knows? */
static bool slot_is_true(const struct papi_slot *slot, const struct papi_counter *counter)
{
	struct perf_event *event = counter->event;

	if (slot->index != slot_index(counter, event))
		return false;
	if (takes_turns(counter->set) && slot->flags != turn_flags(counter, event))
		return false;
	if (!slot->index && !slot->flags)
		return true;
	if (slot->index ? was_reloaded(slot, event) : slot->count != papi_event_count(event))
		return false;
	return !takes_turns(counter->set) || slot_times_are_true(slot, event);
}

static void withdraw_slot(struct papi_slot *slot)
{
	WRITE_ONCE(slot->index, 0);
	WRITE_ONCE(slot->flags, 0);
}

static void withdraw_slots(struct papi_set *set)
{
	u32 i;

	for (i = 0; set->page.shared && i < set->nr_counters; i++)
		withdraw_slot(&set->page.shared->slots[i]);
}

/* Makes an interrupted reader or writer start again. The count stays odd during a write. */
static void force_retry(struct papi_page *page)
{
	WRITE_ONCE(page->sequence, page->sequence + 2);
}

static void forget_cpu_time(struct papi_set *set)
{
	if (set->page.shared && !set->flags && set->task)
		papi_page_time_forget(&set->page, set->task);
}

void papi_page_repair(struct papi_counter *counter)
{
	struct papi_set *set = counter->set;
	struct papi_slot *slot = &set->page.shared->slots[counter->index];

	if (slot_is_true(slot, counter))
		return;
	withdraw_slot(slot);
	/* An NMI may have caught the driver between two stores of an update. */
	if (in_nmi()) {
		force_retry(set->page.shared);
		return;
	}
	/* The scheduler's sum is fresh only just after a context switch, which this is not. */
	forget_cpu_time(set);
	papi_page_publish(counter, counter->event);
}

void papi_page_withdraw(struct papi_set *set)
{
	withdraw_slots(set);
	force_retry(set->page.shared);
}

void papi_page_starting(struct papi_set *set)
{
	forget_cpu_time(set);
	if (set->page.guard)
		perf_event_enable(set->page.guard);
}

/* The hook says nothing of a counter until its first turn. Only its own thread may. */
void papi_page_started(struct papi_set *set)
{
	struct papi_counter *counter;
	u32 i;

	if (!set->page.shared || !takes_turns(set) || set->task != current)
		return;
	for_each_counter(set, i, counter) {
		local_irq_disable();
		papi_page_publish_guarded(counter, counter->event);
		local_irq_enable();
	}
}

void papi_page_clear(struct papi_set *set)
{
	if (set->page.guard)
		perf_event_disable(set->page.guard);
	withdraw_slots(set);
}

static __always_inline int read_slots(struct papi_set *set, u64 *counts, bool check)
{
	const struct papi_page *page = set->page.shared;
	const struct papi_slot *slot;
	struct perf_event *event;
	u32 sequence, index, i;

	do {
		sequence = READ_ONCE(page->sequence);
		/* The writer is what this interrupted, so waiting would be for ever. */
		if (sequence & 1)
			return -EAGAIN;
		barrier();
		for (i = 0; i < set->nr_counters; i++) {
			slot = &page->slots[i];
			event = set->counters[i]->event;
			index = READ_ONCE(slot->index);
			/* An NMI can also fall between a driver's stop and its call to the hook. */
			if (!index || papi_event_is_stopped(event))
				return -EAGAIN;
			counts[i] =
				slot->count +
				((papi_arch_read_counter(index - 1) - slot->start) & slot->mask);
			if (check &&
			    (index != papi_arch_kernel_index(event) || was_reloaded(slot, event)))
				return -EAGAIN;
		}
		barrier();
	} while (READ_ONCE(page->sequence) != sequence);
	return 0;
}

/* A kernel reader needs no guard, because it can compare the slots with their events itself. */
int papi_page_read_checked(struct papi_set *set, u64 *counts)
{
	struct papi_counter *counter;
	unsigned long flags;
	int err;
	u32 i;

	if (!set->page.shared)
		return -EOPNOTSUPP;
	err = read_slots(set, counts, true);
	if (!err || in_nmi())
		return err;
	local_irq_save(flags);
	if (READ_ONCE(set->running) && !(READ_ONCE(set->page.shared->sequence) & 1)) {
		for_each_counter(set, i, counter)
			papi_page_repair(counter);
		err = read_slots(set, counts, true);
	}
	local_irq_restore(flags);
	return err;
}

int papi_page_read_local(struct papi_set *set, u64 *counts)
{
	return read_slots(set, counts, false);
}
