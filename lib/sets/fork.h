/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A forked child must drop its parent's event sets and thread records without touching the
 * parent's counters. fork() does that in a handler. _Fork() and clone() run no handlers, so the
 * child does it at its first call that locks the library in order to use sets or threads.
 */
#ifndef PAPI_SETS_FORK_H
#define PAPI_SETS_FORK_H

/* Install the fork handlers, unless that is done. The caller holds the library lock. */
int papi_watch_forks(void);

/* As papi_lock() and papi_enter(). In a new child these also free all of the parent's sets. */
void papi_lock_sets(void);
int papi_enter_sets(void);

#endif
