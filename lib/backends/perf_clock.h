/* SPDX-License-Identifier: BSD-3-Clause */
/* The resolution of the clock from which the kernel takes events' enabled and running times. */
#ifndef PAPI_BACKENDS_PERF_CLOCK_H
#define PAPI_BACKENDS_PERF_CLOCK_H

#include "events/counters.h"

/*
 * Call this for counters that get a hardware event. If they may have to share the PMU, only their
 * times show a loss. A clock that advances only at timer ticks hides any loss between two ticks, so
 * with such a clock the counters are marked as never exact. The caller holds the library lock.
 */
void papi_cpu_check_perf_clock(struct counters *counters);

#endif
