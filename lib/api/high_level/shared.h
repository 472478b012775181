/* SPDX-License-Identifier: BSD-3-Clause */
/* What the PAPI 5 calls, the rate calls and the region calls have in common. */
#ifndef PAPI_API_HIGH_LEVEL_SHARED_H
#define PAPI_API_HIGH_LEVEL_SHARED_H

/* Initialise the library and its thread ids, unless the program has. */
int papi_init_with_threads(void);

/* Stop, empty and destroy the set, if there is one. The thread's last error stays. */
void papi_discard_set(int *set);

/* Rates and regions take the calling thread's counters from each other. */
void papi_rates_yield(void);
void papi_regions_yield(void);

#endif
