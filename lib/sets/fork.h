/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Event sets across a fork.
 *
 * A child gets copies of the parent's sets, whose descriptors still refer to the parent's counters
 * and whose counter pages are not mapped. The child must never use those sets: a stop would end the
 * parent's measurement, and a fast read would crash. Two mechanisms see to that.
 *
 * First, the handle table and the generation are in pages with MADV_WIPEONFORK, which the kernel
 * zeroes in the child however the process forked. So from the child's first instruction every
 * handle is invalid and every fast path is closed, at no cost to those paths.
 *
 * Second, the child frees the parent's sets and the records of the parent's other threads, and
 * begins a new generation. After fork() a pthread_atfork() handler does that at once, and closes
 * the sets' descriptors. The handlers hold the library lock over the fork, so the tables are
 * consistent. _Fork() and clone() run no handlers. Such a child cleans up at its first
 * papi_lock_sets() or papi_enter_sets(), which recognise it by a generation of 0.
 */
#ifndef PAPI_SETS_FORK_H
#define PAPI_SETS_FORK_H

/* Install the fork handlers, unless that is done. The caller holds the library lock. */
int papi_watch_forks(void);

/*
 * papi_lock() and papi_enter() for code that uses sets or thread records. In a child that has not
 * yet cleaned up, these also free the parent's sets and thread records.
 */
void papi_lock_sets(void);
int papi_enter_sets(void);

#endif
