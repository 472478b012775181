/* SPDX-License-Identifier: GPL-2.0-only */
/* Which PMUs the module serves. */
#ifndef PAPI_PMU_H
#define PAPI_PMU_H

#include <linux/perf_event.h>

enum papi_pmu_class {
	/* no such PMU; or a tracepoint, probe, breakpoint, tracer or unknown kind */
	PAPI_PMU_REFUSED,
	PAPI_PMU_SOFTWARE,
	PAPI_PMU_CORE,
	PAPI_PMU_UNCORE,
};

int papi_pmu_init(void);

/* The perf core's own overflow handler, which is not exported; see papi_sample_callchain(). */
perf_overflow_handler_t papi_pmu_default_handler(void);

/*
 * Registers a PMU of this module, which counts nothing. Without @add it must accept no event. With
 * @add its events can be members of a core PMU's CPU-wide groups.
 */
struct pmu *papi_pmu_register(const char *name, int (*init)(struct perf_event *),
			      int (*add)(struct perf_event *, int));
/* Accepts NULL. */
void papi_pmu_unregister(struct pmu *pmu);

/* @type and @config as in struct perf_event_attr. */
enum papi_pmu_class papi_pmu_classify(u32 type, u64 config);

/* Whether the PMU is one such as RAPL's, whose events only read running totals. */
bool papi_pmu_counts_energy(u32 type);

/* Whether the event counts nanoseconds, and overflows by a timer. */
static inline bool papi_pmu_is_clock(u32 type, u64 config)
{
	return type == PERF_TYPE_SOFTWARE &&
	       (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK);
}

#endif
