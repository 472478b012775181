/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The samples that a counter's separate sampler has missed. Call these only for a counter that has
 * such a sampler, with the set's mutex held.
 */
#ifndef PAPI_SAMPLER_H
#define PAPI_SAMPLER_H

#include <linux/types.h>

struct papi_counter;

struct papi_missed_samples {
	u64 samples; /* since the last start */
	u64 count_at_start, waited_at_start;
};

void papi_sampler_begin_run(struct papi_counter *counter);

/* Bring @counter->missed.samples up to date, if the set is running. */
void papi_sampler_find_missed(struct papi_counter *counter);

#endif
