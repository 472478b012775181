/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The library lock guards everything that is not on a counting path: the tables of sets,
 * threads and events, the components, and libpfm4. It is recursive. While a thread holds it,
 * the library's own signals are deferred and the thread cannot be cancelled. fork() holds it,
 * so that a child finds those tables consistent. Taking it has no other effect.
 */
#ifndef PAPI_BASE_LOCK_H
#define PAPI_BASE_LOCK_H

void papi_lock(void);
void papi_unlock(void);

#endif
