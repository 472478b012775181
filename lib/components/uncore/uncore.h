/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Counters of uncore PMUs, for the uncore and rapl components. Such a PMU belongs to no thread, and
 * is reached through one of the CPUs that it serves. An event set therefore holds one CPU-wide set
 * of the back end for each CPU that its events name, and sums their readings.
 */
#ifndef PAPI_UNCORE_H
#define PAPI_UNCORE_H

#include "backends/backend.h"
#include "pauses.h"

extern struct component papi_uncore_component;

/* The back end's counters on one CPU. */
struct uncore_cpu_set {
	struct cpu_counters *counters;
	/* For each of @counters, the index of the event set's counter that it adds to. */
	unsigned char counter_of[MAX_COUNTERS];
	struct pause_watch *watch_of[MAX_COUNTERS]; /* NULL for one that is never paused */
};

struct uncore_counters {
	struct counters counters;
	struct set_options options;
	const struct backend *backend;
	struct uncore_cpu_set *cpu_sets;
	int nr_cpu_sets;
	struct pause_watch *watches;
};

/*
 * Initialise @uncore, which must be at the start of a zeroed block from malloc(). Closing the
 * counters frees that block.
 */
void papi_uncore_counters_init(struct uncore_counters *uncore, const struct backend *backend,
			       const struct set_options *options);

/* Count @part on @cpu, and add its count to the event set's last counter. */
int papi_uncore_add_part(struct uncore_counters *uncore, const char *name,
			 const struct cpu_part *part, int cpu);

int papi_uncore_read(struct counters *counters, long long *out, const long long *base);

/* Fail, naming the remedy, if there is no back end or this user may not use the PMU @type. */
int papi_uncore_check_access(uint32_t type);

#endif
