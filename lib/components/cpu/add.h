/* SPDX-License-Identifier: BSD-3-Clause */
/* Adding the cpu component's events to a back end's counters. */
#ifndef PAPI_CPU_ADD_H
#define PAPI_CPU_ADD_H

#include "backends/backend.h"

/*
 * Append a counter for each of @specs. An event that needs a companion can be added only to empty
 * counters; otherwise nothing is added, and the result is MUST_REOPEN.
 */
int papi_cpu_add_specs(struct cpu_counters *counters, const struct counter_spec *specs,
		       int nr_specs, bool sibling_runs);

#endif
