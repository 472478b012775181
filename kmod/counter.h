/* SPDX-License-Identifier: GPL-2.0-only */
/* One counter of a set, and the perf events behind it. The caller holds the set's mutex. */
#ifndef PAPI_COUNTER_H
#define PAPI_COUNTER_H

#include <linux/papi.h>
#include <linux/perf_event.h>

#include "background.h"
#include "pmu.h"
#include "sampler.h"

struct papi_set;

struct papi_counter {
	struct papi_set *set;
	struct perf_event *event;
	struct perf_event *sampler; /* a second event that takes the samples, for IBS; or NULL */
	/*
	 * The first counter of the group, which may be this one. Only a leader's event is enabled
	 * and disabled, and a leader is destroyed after the other counters of its group.
	 */
	struct papi_counter *leader;
	/*
	 * In an exact or a CPU-wide set, the counters that are added without a grouping flag share
	 * one group for each PMU. True if this counter takes part in that.
	 */
	bool gathers;
	/* Only the driver can compute the count; see papi_arch_is_metric_of(). */
	bool is_read_by_driver;
	/*
	 * An energy PMU has room for any number of events, so they are pinned in every set. Since Linux
	 * 6.2 a flexible event would miss a moment whenever a thread with pinned events gets the CPU.
	 */
	bool is_energy;
	/* what @event was created with; the perf core changes its own copy */
	struct perf_event_attr attr;
	enum papi_pmu_class class;
	/* The position in the set, and so of the slot in the page. */
	u32 index;
	/* The PAPI_RIGHT_* that this counter needs. */
	u32 rights;
	u32 modes; /* PAPI_ADD_USER and the like */
	u32 precision;
	u32 action;
	u32 first_region, nr_regions;

	struct papi_background background;
	/*
	 * For a flexible set on a thread: 0, or the fingerprint of the CPU-wide events beside which all
	 * of the set's counters on this PMU have been seen to fit. Gates read it without the mutex.
	 */
	u32 fits_beside;

	u32 status; /* PAPI_LOST_* */
	struct papi_missed_samples missed;
	u64 time_off; /* of a leader: counter_time_off() at the last start */

	/* Incremented by the overflow handler, on many CPUs at once if the set is inherited. */
	atomic64_t overflows, dropped, throttles;
	/* Of a leader. Since Linux 6.16, throttling one counter pauses its whole group. */
	bool group_was_throttled;

	/*
	 * Written by exec_watch.c. A thread "escapes" when its exec of a privileged program ends
	 * its events: @target_escaped is for the target, and @escaped_children counts other
	 * threads.
	 */
	bool target_escaped;
	atomic_t escaped_children;
	bool ended_evicted; /* also from exec_watch.c: the event was evicted when the target exited */

	struct rcu_head rcu;
};

static inline bool papi_counter_leads(const struct papi_counter *counter)
{
	return counter->leader == counter;
}

/* Fails unless @rights cover all that @request needs. */
struct papi_counter *papi_counter_create(struct papi_set *set, const struct papi_ioc_add *request,
					 u32 rights);
void papi_counter_destroy(struct papi_counter *counter);

/* Before its leader is destroyed: make a gathered member of a stopped set a group of one. */
void papi_counter_leave_group(struct papi_counter *counter);

/* Before a start: clear the last run's status and overflow tallies, and begin a whole period. */
void papi_counter_begin_run(struct papi_counter *counter);
void papi_counter_start(struct papi_counter *counter);
void papi_counter_stop(struct papi_counter *counter);

/*
 * Fill in all of @value but the count and the times. Call this after reading those, so that a loss
 * just before the read cannot be missed.
 */
void papi_counter_read_status(struct papi_counter *counter, struct papi_value *value);

/* The number of living threads, other than the target, that have inherited the counter. */
u32 papi_counter_count_children(struct papi_counter *counter);

#endif
