/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The time for which the kernel has paused uncore counters.
 *
 * Since Linux 6.2, when a thread with pinned events gets a CPU, the perf core disables all PMUs that
 * this CPU serves, and takes its flexible events off and puts them back. Uncore counters miss what
 * happens meanwhile, but their running times go on. A flexible cpu-clock event on the same CPU, a
 * "watch", misses that time too, and there it shows: the count falls behind the running time.
 *
 * A watch is off for only a part of each pause, so the measured time is a lower bound.
 */
#ifndef PAPI_UNCORE_PAUSES_H
#define PAPI_UNCORE_PAUSES_H

#include "backends/backend.h"

/* A list of watches, with at most one for each CPU. They run until the list is closed. */
struct pause_watch {
	struct pause_watch *next;
	struct cpu_counters *clock;
	long long paused_ns; /* as of the latest papi_pauses_measure(); never decreases */
};

/*
 * Find or add the watch for a counter of the PMU @type that a set with @options has opened on @cpu.
 * Stores NULL in @watch if the kernel never pauses that counter.
 */
int papi_pauses_watch(struct pause_watch **list, const struct backend *backend,
		      const struct set_options *options, uint32_t type, int cpu,
		      struct pause_watch **watch);

/*
 * Bring each watch's @paused_ns up to date. Fails if a watch has stopped, as when its CPU has gone
 * offline. Async-signal-safe, and any number of threads may call it at once.
 */
int papi_pauses_measure(struct pause_watch *list);

void papi_pauses_close(struct pause_watch *list);
/* As counters_ops.forget(). */
void papi_pauses_forget(struct pause_watch *list, bool close_descriptors);

#endif
