/* SPDX-License-Identifier: BSD-3-Clause */
/* Filling the program's profile buffers. Safe in a handler. */
#ifndef PAPI_SETS_PROFILE_H
#define PAPI_SETS_PROFILE_H

#include "events/counters.h"

/* One overflow at @address, noticed @overshoot events late. */
void papi_profile_hit(struct trigger *trigger, unsigned long long address, long long overshoot);

/* Overflows that a component has tallied itself. */
hits_fn papi_profile_add;

#endif
