/* SPDX-License-Identifier: BSD-3-Clause */
/* What the PAPI 5 calls, the rate calls and the region calls have in common. */
#ifndef PAPI_API_HIGH_LEVEL_SHARED_H
#define PAPI_API_HIGH_LEVEL_SHARED_H

/* Initialise the library and call PAPI_thread_init(), unless the program has done so. */
int papi_init_with_threads(void);

/*
 * A thread cannot measure rates and regions at once. Each kind of call stops the other kind's sets,
 * with one of these, before it starts its own.
 */
void papi_rates_yield(void);
void papi_regions_yield(void);

#endif
