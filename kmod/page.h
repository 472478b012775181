/* SPDX-License-Identifier: GPL-2.0-only */
/* The counter page: what a reader needs to turn a hardware counter into a count. */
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
	u64 mask;
	unsigned long switches; /* the target's context switches, as of the page's cpu_stamp */
	/* A disabled event for telling the driver of mappings, since counters come and go. */
	struct perf_event *anchor;
	bool is_always_true; /* there is a page, and its hook cannot miss a call */
	struct perf_event *guard; /* for a user's set whose hook can miss; see page_guard.c */
};

/* Succeeds without making a page where one could not be kept true, or not be used. */
int papi_page_init(struct papi_set *set);
void papi_page_exit(struct papi_set *set);

/* Allow user-mode reads in @mm, once for each mapping. The caller holds its mmap_lock. */
void papi_page_mapped(struct papi_counter_page *page, struct mm_struct *mm);
void papi_page_unmapped(struct papi_counter_page *page, struct mm_struct *mm);

/* From the hook: the driver has placed, reloaded or removed @event. */
void papi_page_publish(struct papi_counter *counter, struct perf_event *event);

/* The same for a hook that can miss calls: a user's page gets an index only under the guard. */
void papi_page_publish_guarded(struct papi_counter *counter, struct perf_event *event);

/*
 * Bring the slot of a running counter up to date if the hook has missed a move;
 * in an NMI, only withdraw its index. On the counted CPU, with interrupts off.
 */
void papi_page_repair(struct papi_counter *counter);

/* Send the reader to the kernel until the slots are published again. Same context. */
void papi_page_withdraw(struct papi_set *set);

/* Before and after the set's events are switched on. */
void papi_page_starting(struct papi_set *set);
void papi_page_started(struct papi_set *set);

/* Send every reader to the kernel. The set's events are off. */
void papi_page_clear(struct papi_set *set);

/* Read a kernel set on the CPU where it counts, from any context, with preemption off. */
int papi_page_read_local(struct papi_set *set, u64 *counts);

/* The same for a page that is not always true. Fails with -EOPNOTSUPP if there is none. */
int papi_page_read_checked(struct papi_set *set, u64 *counts);

#endif
