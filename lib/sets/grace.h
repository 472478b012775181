/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The grace period after a thread has stopped another thread's set. The owner may at that moment be
 * inside a call on the fast path, which holds neither the lock nor a reference. Whoever then frees
 * or replaces the set's counters must first let that call finish.
 *
 * The caller of these functions holds the library lock.
 */
#ifndef PAPI_SETS_GRACE_H
#define PAPI_SETS_GRACE_H

#include "eventset.h"

/* Call after a stop has closed the fast path. Does nothing if the caller is the set's owner. */
void papi_set_begin_grace(struct eventset *set);

/* Call before a change or a start. Returns at once unless a grace period is under way. */
void papi_set_await_grace(struct eventset *set);

#endif
