/* SPDX-License-Identifier: BSD-3-Clause */
/* Filling the buffers of PAPI_profil() and PAPI_sprofil(). Both calls are async-signal-safe. */
#ifndef PAPI_SETS_PROFILE_H
#define PAPI_SETS_PROFILE_H

#include "events/counters.h"

/*
 * Count one overflow at @address. @overshoot is how far the count had passed the threshold when the
 * overflow was noticed, which PAPI_PROFIL_WEIGHTED uses.
 */
void papi_profile_hit(struct trigger *trigger, unsigned long long address, long long overshoot);

/* Add the hits of one bucket of a histogram that the module keeps; see take_hits(). */
hits_fn papi_profile_add;

#endif
