/* SPDX-License-Identifier: BSD-3-Clause */
/* Arming a set's events for overflow, profiling or sampling. */
#ifndef PAPI_SETS_TRIGGER_H
#define PAPI_SETS_TRIGGER_H

#include "eventset.h"

/* Overflows that can wait while the signal is blocked. */
#define SIGNALLED_SAMPLES 256

/* Accepts NULL. */
void papi_trigger_free(struct trigger *trigger);

/* Safe in a handler. */
bool papi_set_has_trigger(const struct eventset *set, enum trigger_kind kind);

/*
 * During a change of the set, give an event @wanted, a trigger from malloc()
 * that this takes over. With a period of 0 it disarms the event.
 */
int papi_set_arm(struct eventset *set, int event_code, struct trigger *wanted);

/* Can the set's options go with its triggers? */
int papi_set_check_triggers(const struct eventset *set);

#endif
