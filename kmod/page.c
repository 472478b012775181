// SPDX-License-Identifier: GPL-2.0-only
/*
 * The writer's side of the counter page, and the reader for kernel code. <linux/papi_maps.h> has
 * the layout and the reader for user space.
 *
 * A thread can read a hardware counter with one instruction, but must know which hardware counter
 * is its own, and how that raw value relates to the event's count. The perf core changes both
 * whenever it moves or reloads a counter: at a context switch, when another user's event arrives,
 * or when the hardware counter wraps. Each slot of the page holds the present answer for one
 * counter:
 *
 *	index   the hardware counter's number plus 1, or 0 if the reader may not use it
 *	count   the event's count at the driver's last update
 *	start   the hardware counter's raw value at that update
 *
 * The driver announces each move by a call that hook.c hooks, and the hook calls
 * papi_page_publish() to rewrite the slot.
 *
 * The page's sequence count makes this a seqlock, with one simplification: the writer always runs
 * on the reader's CPU, having interrupted the reader or switched it out. So compiler barriers are
 * enough on both sides, and a reader in user mode never finds a write half done; it only has to
 * start over if the sequence count has changed. A kernel reader in an NMI can interrupt the writer,
 * and fails if the sequence count is odd. Writers can nest too, because an NMI can reload a
 * counter.
 *
 * Other CPUs write to the page only while the set's events are disabled, and then only to clear the
 * slots and the thread's clock.
 *
 * A slot without index and flags is always safe: it sends the reader to PAPI_IOC_READ. So a reader
 * learns of a stop, an eviction or a revoke. If the hook is a kprobe, which can miss calls,
 * page_guard.c finds the slots that have gone stale. Software events have no hardware counter, and
 * page_software.c fills their slots.
 */
#include "arch.h"
#include "counter.h"
#include "hook.h"
#include "page.h"
#include "page_guard.h"
#include "page_software.h"
#include "page_time.h"
#include "perf_internals.h"
#include "set.h"

static bool is_multiplexed(const struct papi_set *set)
{
	return !papi_set_is_pinned(set);
}

struct perf_event *papi_page_create_anchor(void)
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

/* Returns whether mapping the page would let user space read hardware counters, or -ENOMEM. */
static int page_allow_user_reads(struct papi_counter_page *page)
{
	struct perf_event *anchor;

	if (!PAPI_ARCH_NEEDS_ANCHOR)
		return true;

	anchor = papi_page_create_anchor();
	if (IS_ERR(anchor))
		return PTR_ERR(anchor) == -ENOMEM ? -ENOMEM : false;
	page->anchor = anchor;
	/*
	 * The anchor has a user index only if the administrator allowed rdpmc when the anchor was
	 * created.
	 */
	return papi_event_has_mapping_callbacks(anchor) && papi_event_user_index(anchor);
}

/* Adds a guard if the hook needs one. Returns whether the page will be reliable, or -ENOMEM. */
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
	    !(papi_set_is_for_kernel(set) ? papi_hook_works() : papi_hook_serves_users()))
		return 0;
	/* The reader of a multiplexed set needs the times too, and so a steady tick counter. */
	if (is_multiplexed(set) && !papi_arch_tick_khz())
		return 0;
	if (!papi_set_is_for_kernel(set)) {
		err = page_allow_user_reads(page);
		if (err > 0)
			err = page_add_guard(set);
		if (err <= 0)
			return err;
	}

	err = papi_buffer_alloc(&page->buffer, set->quota,
				struct_size(page->shared, slots, set->capacity));
	if (err) {
		/* page_guard.c assumes that a set with a guard has a page. */
		if (page->guard)
			perf_event_release_kernel(page->guard);
		page->guard = NULL;
		/* At the user's memory limit, a multiplexed set goes without a page. */
		return err == -EDQUOT && is_multiplexed(set) ? 0 : err;
	}
	page->shared = page->buffer.memory;
	page->has_reliable_hook = !papi_hook_is_kprobe();
	if (!papi_set_is_for_kernel(set))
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

/*
 * Whether the hook is called each time that the driver moves or reloads @counter. Only then may its
 * slot have an index. PEBS reloads a precise counter without a call of the hook. Throttling stops a
 * counter without one too, but the overflow handler sees that and calls papi_page_invalidate(). The
 * slot then stays without an index until the next start, so that readers learn of the loss.
 */
static __always_inline bool hook_sees_every_move(const struct papi_counter *counter)
{
	return counter->class == PAPI_PMU_CORE && !counter->precision &&
	       !counter->is_read_by_driver && !READ_ONCE(counter->leader->group_was_throttled);
}

static __always_inline u32 slot_index(const struct papi_counter *counter, struct perf_event *event)
{
	if (!hook_sees_every_move(counter) || !papi_event_is_counting(event))
		return 0;
	if (papi_set_is_for_kernel(counter->set))
		return papi_arch_kernel_index(event);
	return papi_arch_user_index(event);
}

/*
 * For a set on a hybrid CPU, whose thread is on a core of @pmu's type. The counters for the other
 * types of core stand still, so their slots get PAPI_SLOT_IDLE and their counts, and the reader
 * need not ask the kernel. When the thread leaves this core, the slots of @pmu lose their indexes,
 * so the reader cannot miss the change. An evicted counter is not marked, so that the reader does
 * ask.
 */
static void mark_other_core_types(struct papi_set *set, const struct pmu *pmu)
{
	struct papi_counter *counter;
	bool idle;
	u32 i;

	for_each_counter(set, i, counter) {
		if (counter->class != PAPI_PMU_CORE)
			continue;
		idle = hook_sees_every_move(counter) && papi_event_pmu(counter->event) != pmu &&
		       papi_event_is_inactive(counter->event);
		set->page.shared->slots[i].flags = idle ? PAPI_SLOT_IDLE : 0;
		if (idle)
			set->page.shared->slots[i].count = papi_event_count(counter->event);
	}
}

static __always_inline u32 waiting_flag(const struct papi_counter *counter,
					const struct perf_event *event)
{
	bool waits = !papi_event_is_counting(event) && papi_event_is_enabled(event);

	return waits && hook_sees_every_move(counter) ? PAPI_SLOT_WAITING : 0;
}

/*
 * @was_off says that the slot had no index before this write. The times are written only when the
 * counter gets on or off the PMU. A reload leaves them alone, because its NMI may have interrupted
 * the perf core halfway through an update of the event's times.
 */
static void publish_multiplexed(struct papi_counter *counter, struct perf_event *event,
				struct papi_slot *slot, bool was_off)
{
	slot->flags = waiting_flag(counter, event);
	if (was_off || !slot->index)
		papi_page_time_update_slot(slot, event, papi_event_is_counting(event));
}

static __always_inline void write_hardware_slot(struct papi_slot *slot,
						struct papi_counter *counter,
						struct perf_event *event, bool was_off)
{
	struct papi_set *set = counter->set;

	slot->index = slot_index(counter, event);
	slot->start = papi_event_raw_value(event);
	slot->count = papi_event_count(event);
	slot->mask = set->page.mask;
	if (is_multiplexed(set))
		publish_multiplexed(counter, event, slot, was_off);
	else if (set->hybrid && counter->class == PAPI_PMU_CORE)
		mark_other_core_types(set, papi_event_pmu(event));
}

/*
 * Runs on the counted CPU with interrupts off, so only an NMI can come between these stores. If the
 * NMI reloads a counter, its nested call changes the sequence count, and the values that this call
 * had loaded may be stale. The loop then writes the slot again.
 */
void papi_page_publish(struct papi_counter *counter, struct perf_event *event)
{
	struct papi_set *set = counter->set;
	struct papi_page *page = set->page.shared;
	struct papi_slot *slot = &page->slots[counter->index];
	bool was_off = !slot->index;
	u32 sequence;

	/*
	 * Two of a context switch's three calls find the counter stopped: the removal, and the
	 * reload before the start. Unless the slot has times or flags, its index alone tells that.
	 */
	if (counter->class == PAPI_PMU_CORE && papi_event_is_stopped(event) && !set->hybrid &&
	    !is_multiplexed(set)) {
		if (!was_off) {
			WRITE_ONCE(slot->index, 0);
			papi_page_force_retry(page);
		}
		return;
	}

	/* The compiler barriers pair with those of read_slots() and of the user's reader. */
	WRITE_ONCE(page->sequence, page->sequence + 1);
	do {
		sequence = READ_ONCE(page->sequence);
		barrier();
		if (counter->class == PAPI_PMU_SOFTWARE)
			papi_page_software_write(slot, counter, event);
		else
			write_hardware_slot(slot, counter, event, was_off);
		barrier();
	} while (READ_ONCE(page->sequence) != sequence);
	if (was_off && slot->index && page->tick_length) {
		if (is_multiplexed(set))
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

static bool slot_times_are_current(const struct papi_slot *slot, const struct perf_event *event)
{
	struct papi_slot now;

	papi_page_time_update_slot(&now, event, slot->index);
	return slot->enabled == now.enabled && slot->running == now.running;
}

/*
 * Whether the driver has given the hardware counter a new raw value since @slot was written. A read
 * by the perf core advances the event's count and its raw value by the same amount, and so leaves
 * the slot valid; a reload changes the difference between the two.
 */
static __always_inline bool was_reloaded(const struct papi_slot *slot, struct perf_event *event)
{
	return papi_event_count(event) - slot->count !=
	       ((papi_event_raw_value(event) - slot->start) & slot->mask);
}

/*
 * Whether a reader of @slot would get the values that the perf core has, or be sent to the kernel.
 */
static bool slot_is_current(const struct papi_slot *slot, const struct papi_counter *counter)
{
	struct perf_event *event = counter->event;

	/* Only a context switch outdates a software event's slot, and the guard clears it then. */
	if (counter->class == PAPI_PMU_SOFTWARE)
		return true;
	if (slot->index != slot_index(counter, event))
		return false;
	if (is_multiplexed(counter->set) && slot->flags != waiting_flag(counter, event))
		return false;
	if (!slot->index && !slot->flags)
		return true;
	if (slot->index ? was_reloaded(slot, event) : slot->count != papi_event_count(event))
		return false;
	return !is_multiplexed(counter->set) || slot_times_are_current(slot, event);
}

static void invalidate_slot(struct papi_slot *slot)
{
	WRITE_ONCE(slot->index, 0);
	WRITE_ONCE(slot->flags, 0);
}

static void invalidate_slots(struct papi_set *set)
{
	u32 i;

	for (i = 0; set->page.shared && i < set->nr_counters; i++)
		invalidate_slot(&set->page.shared->slots[i]);
}

/* Only the page of a pinned set on a thread has the thread's clock. */
static void forget_cpu_time(struct papi_set *set)
{
	if (set->page.shared && !set->flags && set->task)
		papi_page_time_forget(&set->page, set->task);
}

void papi_page_repair(struct papi_counter *counter)
{
	struct papi_set *set = counter->set;
	struct papi_slot *slot = &set->page.shared->slots[counter->index];

	if (slot_is_current(slot, counter))
		return;
	invalidate_slot(slot);
	/*
	 * An NMI may have interrupted the driver halfway through an update of the event, so the
	 * event's values cannot be published now. The slot stays without an index until the next
	 * check.
	 */
	if (in_nmi()) {
		papi_page_force_retry(set->page.shared);
		return;
	}
	/*
	 * The thread's clock can be stamped only just after a context switch, so leave it invalid.
	 */
	forget_cpu_time(set);
	papi_page_publish(counter, counter->event);
}

void papi_page_invalidate(struct papi_set *set)
{
	invalidate_slots(set);
	papi_page_force_retry(set->page.shared);
}

void papi_page_starting(struct papi_set *set)
{
	papi_page_software_starting(set);
	forget_cpu_time(set);
	if (set->page.guard)
		perf_event_enable(set->page.guard);
}

/*
 * In a multiplexed set, the hook is first called for a counter when that counter gets on the PMU.
 * Until then its empty slot would send the reader to the kernel, so publish every slot once now. A
 * running set's page may be written only on the counted thread's CPU, so this is skipped when
 * another thread starts the set.
 */
void papi_page_started(struct papi_set *set)
{
	struct papi_counter *counter;
	u32 i;

	if (!set->page.shared || !is_multiplexed(set) || set->task != current)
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
	invalidate_slots(set);
}

/*
 * The seqlock's read side, as in <linux/papi_maps.h>. With @check, each slot is also compared with
 * its event, in case the hook has missed a call.
 */
static __always_inline int read_slots(struct papi_set *set, u64 *counts, bool check)
{
	const struct papi_page *page = set->page.shared;
	const struct papi_slot *slot;
	struct perf_event *event;
	u32 sequence, index, i;

	/* The compiler barriers pair with those of papi_page_publish(). */
	do {
		sequence = READ_ONCE(page->sequence);
		/* This reader has interrupted the writer, so waiting would deadlock. */
		if (sequence & 1)
			return -EAGAIN;
		barrier();
		for (i = 0; i < set->nr_counters; i++) {
			slot = &page->slots[i];
			event = set->counters[i]->event;
			index = READ_ONCE(slot->index);
			/*
			 * An NMI can come after the driver has stopped the counter, but before the
			 * hook.
			 */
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

/*
 * A kernel reader needs no guard, because it can compare the slots with their events itself. If a
 * slot is stale, repair it and read again, unless this is an NMI or has interrupted a write.
 */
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
