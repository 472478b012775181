/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The counter page: what a reader needs to turn a hardware counter's raw value into a count. page.c
 * explains the protocol.
 */
#ifndef PAPI_PAGE_H
#define PAPI_PAGE_H

#include <linux/papi_maps.h>

#include "buffer.h"

struct mm_struct;
struct papi_counter;
struct papi_set;

struct papi_counter_page {
	struct papi_page *shared; /* NULL if the set has no page */
	struct papi_buffer buffer;
	/* The bits that a hardware counter has. */
	u64 mask;
	unsigned long switches; /* the target's number of context switches at the last cpu_stamp */
	/*
	 * On x86, the driver allows rdpmc in a process while one of its events is mapped there, and
	 * must be told of the mapping and the unmapping with the same event. The set's own events
	 * can be removed in between, so this disabled event stands for them.
	 */
	struct perf_event *anchor;
	bool has_reliable_hook; /* there is a page, and its hook cannot miss a call */
	struct perf_event *guard; /* the context-switch event of page_guard.c, or NULL */
};

/*
 * Makes an interrupted reader or writer start over. Adding 2 keeps the sequence count odd if a
 * write is under way.
 */
static inline void papi_page_force_retry(struct papi_page *page)
{
	WRITE_ONCE(page->sequence, page->sequence + 2);
}

/* Create a disabled event of the core PMU on the caller, such as @anchor above. */
struct perf_event *papi_page_create_anchor(void);

/* Also succeeds, leaving the set without a page, if the page would be unreliable or of no use. */
int papi_page_init(struct papi_set *set);
void papi_page_exit(struct papi_set *set);

/*
 * Allow user-mode reads of hardware counters in @mm, and undo that; once for each mapping of the
 * page. The caller holds the mmap_lock of @mm.
 */
void papi_page_mapped(struct papi_counter_page *page, struct mm_struct *mm);
void papi_page_unmapped(struct papi_counter_page *page, struct mm_struct *mm);

/* Rewrite @counter's slot. For the hook: the driver has started, reloaded or removed @event. */
void papi_page_publish(struct papi_counter *counter, struct perf_event *event);

/*
 * papi_page_publish() for a kprobe hook. A user's slot gets an index only if the guard could be
 * engaged, so that the slot will be checked.
 */
void papi_page_publish_guarded(struct papi_counter *counter, struct perf_event *event);

/*
 * Bring the slot of a running set's counter up to date if the hook has missed a move. In an NMI,
 * only clear the slot's index. Call on the counted CPU, with interrupts off.
 */
void papi_page_repair(struct papi_counter *counter);

/*
 * Clear every slot's index, so that the reader asks the kernel until the slots are published again.
 * Call on the counted CPU, with interrupts off.
 */
void papi_page_invalidate(struct papi_set *set);

/* Call before and after the set's events are enabled, with the set's mutex held. */
void papi_page_starting(struct papi_set *set);
void papi_page_started(struct papi_set *set);

/* Clear every slot's index, after the set's events have been disabled. Call on any CPU. */
void papi_page_clear(struct papi_set *set);

/*
 * Read a set of kernel code whose page has a reliable hook. Call on the counted CPU, in any
 * context, with preemption off. Fails with -EAGAIN if a counter is not on the PMU.
 */
int papi_page_read_local(struct papi_set *set, u64 *counts);

/* papi_page_read_local() for any other set. Fails with -EOPNOTSUPP if the set has no page. */
int papi_page_read_checked(struct papi_set *set, u64 *counts);

#endif
