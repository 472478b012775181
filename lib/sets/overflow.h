/* SPDX-License-Identifier: BSD-3-Clause */
/* Delivering overflows to handlers and profiles. The lock is held for these calls. */
#ifndef PAPI_SETS_OVERFLOW_H
#define PAPI_SETS_OVERFLOW_H

#include "eventset.h"

/* Around each run of a set with triggers; its counters are off. */
int papi_triggers_begin(struct eventset *set);
void papi_triggers_end(struct eventset *set);

/*
 * Add the hits that the kernel has tallied to the program's profile buffers. Returns false
 * if another caller is doing that. Needs no lock, and is async-signal-safe.
 */
bool papi_triggers_update_profiles(struct eventset *set);

/* For a component that cannot interrupt for an event of a running set: let the timer look. */
int papi_trigger_poll(struct trigger *trigger);

/* The timer of emulated overflow: the PAPI_DEF_ITIMER options. */
void papi_overflow_get_timer(PAPI_itimer_option_t *timer);
int papi_overflow_set_timer(const PAPI_itimer_option_t *timer);

void papi_overflow_shutdown(void);

#endif
