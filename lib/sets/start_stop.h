/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Starting and stopping. Switching counters on and off costs the kernel tens of
 * thousands of instructions, so a stop only takes a snapshot and leaves them
 * parked, and a start takes a new base. The lock is held for these calls.
 */
#ifndef PAPI_SETS_START_STOP_H
#define PAPI_SETS_START_STOP_H

#include "eventset.h"

/* Really stop the counters, whether the set is parked or running, and leave it idle. */
void papi_set_switch_off(struct eventset *set);

/* Switch off the caller's parked set of @component, if any. False if one is running. */
bool papi_switch_off_own_parked_set(const struct component *component);

/*
 * For a hidden, idle set. If its owner has exited, the caller takes its place; but that fails
 * for an inherited or CPU-wide set that is not attached.
 */
int papi_set_check_target(struct eventset *set);

/* The creator is exiting. */
void papi_set_lose_owner(struct eventset *set);

void papi_counting_init(void);
void papi_counting_forget(void);

#endif
