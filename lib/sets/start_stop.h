/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the other files need of start_stop.c, which explains starting, stopping and parking. The
 * caller holds the library lock.
 */
#ifndef PAPI_SETS_START_STOP_H
#define PAPI_SETS_START_STOP_H

#include "eventset.h"

/* Switch the counters off, whether the set is parked or running, and leave the set in SET_IDLE. */
void papi_set_switch_off(struct eventset *set);

/*
 * Switch off the calling thread's parked set of @component, if it has one. Returns false if the
 * thread's active set of @component is running instead.
 */
bool papi_switch_off_own_parked_set(const struct component *component);

/*
 * Make sure that the set still has a thread to count. An attached set needs no owner. If another
 * set's owner has exited, the calling thread becomes the owner, and the set must then be
 * unpublished and idle. For an inherited or CPU-wide set, which cannot change its owner, the call
 * fails instead.
 */
int papi_set_check_target(struct eventset *set);

/* The owner of @set is exiting. Close the fast path, and stop whatever needs that thread. */
void papi_set_lose_owner(struct eventset *set);

/* Read PAPI_PARK from the environment. */
void papi_counting_init(void);

/* In a forked child: none of the parent's sets is running here. */
void papi_counting_forget(void);

#endif
