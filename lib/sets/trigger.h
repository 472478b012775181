/* SPDX-License-Identifier: BSD-3-Clause */
/* Arming a set's events for overflow, profiling or sampling. */
#ifndef PAPI_SETS_TRIGGER_H
#define PAPI_SETS_TRIGGER_H

#include "eventset.h"

/* The capacity of the ring for handlers and profiles: how many overflows can wait for a signal. */
#define SIGNALLED_SAMPLES 256

/* Accepts NULL. */
void papi_trigger_free(struct trigger *trigger);

/* Is any member armed with a trigger of this kind? Async-signal-safe. */
bool papi_set_has_trigger(const struct eventset *set, enum trigger_kind kind);

/*
 * Arm the member @event_code with @wanted, or disarm it if the period of @wanted is 0. @wanted
 * comes from malloc(), and this function owns it from now on, also on failure. Call it between
 * papi_set_begin_change() and papi_set_end_change().
 */
int papi_set_arm(struct eventset *set, int event_code, struct trigger *wanted);

/*
 * Fail if the set has a handler or a profile, but does not simply count its owner; or if it has a
 * stream that it cannot write to.
 */
int papi_set_check_triggers(const struct eventset *set);

#endif
