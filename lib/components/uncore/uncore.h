/* SPDX-License-Identifier: BSD-3-Clause */
/* Counters of PMUs that belong to no thread: a back end's set for each CPU that is named. */
#ifndef PAPI_UNCORE_H
#define PAPI_UNCORE_H

#include "backends/backend.h"

extern struct component papi_uncore_component;

struct uncore_group {
	struct cpu_counters *counters;
	unsigned char counter_of[MAX_COUNTERS]; /* which of ours each of its own adds to */
};

struct uncore_counters {
	struct counters counters;
	struct set_options options;
	const struct backend *backend;
	struct uncore_group *groups;
	int nr_groups;
};

/* Fill in the start of a zeroed block from malloc(), which closing the counters frees. */
void papi_uncore_counters_init(struct uncore_counters *uncore, const struct backend *backend,
			       const struct set_options *options);

/* Count @part on @cpu, and add that to the last counter. */
int papi_uncore_add_part(struct uncore_counters *uncore, const char *name,
			 const struct cpu_part *part, int cpu);

int papi_uncore_read(struct counters *counters, long long *out, const long long *base);

/* Fail, with the remedy, if there is no back end or it keeps this user from that PMU. */
int papi_uncore_check_access(uint32_t type);

#endif
