/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Delivering overflows to handlers and profiles. The caller holds the library lock, unless a
 * function's comment says otherwise.
 */
#ifndef PAPI_SETS_OVERFLOW_H
#define PAPI_SETS_OVERFLOW_H

#include "eventset.h"

/*
 * Before the counters of an armed set start: install the signal handler, and either start the
 * polling timer or discard the samples of the last run.
 */
int papi_triggers_begin(struct eventset *set);

/* After the counters have stopped: delete the timer, and put the last hits in the profiles. */
void papi_triggers_end(struct eventset *set);

/*
 * Add the hits that the kernel has tallied to the program's profile buffers. Returns false
 * if another caller is doing that. Needs no lock, and is async-signal-safe.
 */
bool papi_triggers_update_profiles(struct eventset *set);

/*
 * Have a timer poll @trigger for the rest of this run of its set. A component calls this when it
 * finds that it cannot signal the overflows of an event.
 */
int papi_trigger_poll(struct trigger *trigger);

/* The settings of the timer that polls triggers: the options PAPI_DEF_ITIMER and _ITIMER_NS. */
void papi_overflow_get_timer(PAPI_itimer_option_t *timer);
int papi_overflow_set_timer(const PAPI_itimer_option_t *timer);

void papi_overflow_shutdown(void);

#endif
