/* SPDX-License-Identifier: BSD-3-Clause */
/* A CPU event as the kernel is asked to count it. */
#ifndef PAPI_BACKENDS_ENCODING_H
#define PAPI_BACKENDS_ENCODING_H

#include <stdint.h>

#include "events/component.h"

/* Types of core in one machine. */
#define MAX_CORE_PMUS 4

/* Newer than some of the kernel headers that we build with. */
#define SW_CGROUP_SWITCHES 11

enum cpu_kind {
	KIND_SOFTWARE,
	KIND_CORE,
	KIND_UNCORE
};

/* As in struct perf_event_attr. */
struct cpu_part {
	uint32_t type;
	uint64_t config[3];
	int core_pmu; /* which type of core it counts on; 0 if there is only one */
};

/* An event's count is the sum of its parts: one for each type of core that it counts on. */
struct cpu_event {
	enum cpu_kind kind;
	int nr_parts; /* 0 if it is only a stem, which needs a unit mask */
	struct cpu_part parts[MAX_CORE_PMUS];
	int domain_on, domain_off; /* by its modifiers */
	int cpu; /* likewise; -1 for none */
	int precision;
	int pfm_index; /* -1 if libpfm4 was not asked */
	const char *description, *units; /* static, or NULL */
};

#endif
