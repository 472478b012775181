/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading the two ends of an interval, also for staggered counters. All async-signal-safe. */
#ifndef PAPI_SETS_STAGGERED_H
#define PAPI_SETS_STAGGERED_H

#include "base/compiler.h"
#include "events/counters.h"

int papi_staggered_read_end(struct counters *counters, read_fn *read, long long *out,
			    const long long *base);
void papi_staggered_begin(struct counters *counters, read_fn *read, long long *base);

/* Take the reading that ends an interval, as @read would. */
static force_inline int papi_read_interval_end(struct counters *counters, read_fn *read,
					       long long *out, const long long *base)
{
	if (unlikely(counters->staggered))
		return papi_staggered_read_end(counters, read, out, base);
	return read(counters, out, base);
}

/* Make a reading that has just been taken fit to be the @base of an interval. */
static force_inline void papi_begin_interval(struct counters *counters, read_fn *read,
					     long long *base)
{
	if (unlikely(counters->staggered))
		papi_staggered_begin(counters, read, base);
}

#endif
