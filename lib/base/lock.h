/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The library lock guards the tables of sets, threads and events, the components, and libpfm4.
 * Reads, resets, and the fast paths of start and stop do without it; see sets/handle.h.
 *
 * The lock is recursive. While a thread holds it, the library's own signals are deferred (see
 * signals.h) and the thread cannot be cancelled. fork() holds the lock, so that a child finds the
 * tables consistent. Code that uses sets or thread records takes the lock through sets/fork.h.
 */
#ifndef PAPI_BASE_LOCK_H
#define PAPI_BASE_LOCK_H

void papi_lock(void);
void papi_unlock(void);

#endif
