/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The time for which the kernel has paused uncore counters.
 *
 * Since Linux 6.2, when a thread with pinned events gets a CPU, the perf core disables all PMUs that
 * this CPU serves, and takes its flexible events off and puts them back. Uncore counters miss what
 * happens meanwhile, but their running times go on. A flexible cpu-clock event on the same CPU
 * misses that time too, and there it shows: the count falls behind the running time.
 *
 * The clock is off for only a part of each pause, so the measured time is a lower bound.
 */
#ifndef PAPI_UNCORE_PAUSES_H
#define PAPI_UNCORE_PAUSES_H

#include "backends/backend.h"

/* The pauses of one uncore counter. */
struct pause_account {
	uint32_t pmu_type;
	int watch; /* the index of the watch on the CPU that serves the counter, or -1 */
	long long running; /* the kernel's running time at the latest read */
	long long paused; /* the part of that time which was charged as paused */
};

struct pause_watches {
	struct pause_watch *watches;
	int count;
	bool has_charged; /* some account, since the latest start */
};

/*
 * Make sure of a watch for the counter of @account->pmu_type that was opened on @cpu, unless the
 * kernel never pauses that counter. @options are those of its set.
 */
int papi_pauses_watch(struct pause_watches *pauses, struct pause_account *account, int cpu,
		      const struct backend *backend, const struct set_options *options);

/*
 * Forget the pauses so far. Returns false if a watch has stopped, as when its CPU went offline and
 * the drivers chose another. The caller then closes all watches, and opens them anew.
 */
bool papi_pauses_restart(struct pause_watches *pauses);

/*
 * Measure the pauses since the previous call. Then pass each account to papi_pauses_charge(), with
 * the running time that its counter has now. Both are async-signal-safe, but not re-entrant.
 */
void papi_pauses_measure(struct pause_watches *pauses);
void papi_pauses_charge(struct pause_watches *pauses, struct pause_account *account,
			long long running);

void papi_pauses_close(struct pause_watches *pauses);
/* As counters_ops.forget(). */
void papi_pauses_forget(struct pause_watches *pauses, bool close_descriptors);

#endif
