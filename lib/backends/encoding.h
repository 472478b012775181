/* SPDX-License-Identifier: BSD-3-Clause */
/* The encoding of a CPU event: what the kernel is asked to count. */
#ifndef PAPI_BACKENDS_ENCODING_H
#define PAPI_BACKENDS_ENCODING_H

#include <stdint.h>

#include "events/component.h"

/* The most types of core in one machine. A hybrid CPU has a PMU for each type. */
#define MAX_CORE_PMUS 4

/* PERF_COUNT_SW_CGROUP_SWITCHES, which the oldest supported kernel headers lack. */
#define SW_CGROUP_SWITCHES 11

enum cpu_kind {
	KIND_SOFTWARE,
	KIND_CORE,
	KIND_UNCORE
};

/* One kernel counter of an event. @type and @config are as in struct perf_event_attr. */
struct cpu_part {
	uint32_t type;
	uint64_t config[3];
	int core_pmu; /* index for papi_cpu_core_pmu(); 0 if there is only one type of core */
};

/* An event's count is the sum of its parts: one for each type of core that it counts on. */
struct cpu_event {
	enum cpu_kind kind;
	int nr_parts; /* 0 for a stem, which cannot be counted without a unit mask */
	struct cpu_part parts[MAX_CORE_PMUS];
	int domain_on, domain_off; /* the PAPI_DOM_* bits that modifiers such as :u set and clear */
	int cpu; /* the CPU that a modifier names, or -1 */
	/* For an uncore PMU that is named without its number: count on each instance and socket. */
	bool on_all_instances;
	int precision;
	int pfm_index; /* libpfm4's index of the event; -1 if libpfm4 did not encode it */
	const char *description, *units; /* static, or NULL */
};

#endif
