/* SPDX-License-Identifier: GPL-2.0-only */
/* One counter of a set, and the kernel events behind it. The caller holds the set's mutex. */
#ifndef PAPI_COUNTER_H
#define PAPI_COUNTER_H

#include <linux/papi.h>
#include <linux/perf_event.h>

#include "pmu.h"

struct papi_set;

struct papi_counter {
	struct papi_set *set;
	struct perf_event *event;
	struct perf_event *sampler; /* takes the samples where @event cannot; else NULL */
	struct perf_event_attr attr; /* as @event was asked for; the core rewrites its own copy */
	enum papi_pmu_class class;
	u32 index;
	u32 rights;
	u32 modes; /* PAPI_ADD_USER and the like */
	u32 precision;
	u32 action;
	u32 first_region, nr_regions;

	u32 status; /* PAPI_LOST_* */
	u64 time_off; /* see counter_time_off() */

	/* Bumped by the overflow handler, on many CPUs at once if the set is inherited. */
	atomic64_t overflows, dropped, throttles;

	/* Written by exec_watch.c: a privileged program has ended the event, or inherited copies. */
	bool target_escaped;
	atomic_t escaped_children;

	struct rcu_head rcu;
};

/* Fails unless @rights cover all that @request needs. */
struct papi_counter *papi_counter_create(struct papi_set *set, const struct papi_ioc_add *request,
					 u32 rights);
void papi_counter_destroy(struct papi_counter *counter);

/* Forget the last run, before a start. */
void papi_counter_rearm(struct papi_counter *counter);
void papi_counter_start(struct papi_counter *counter);
void papi_counter_stop(struct papi_counter *counter);
void papi_counter_read(struct papi_counter *counter, struct papi_value *value);

/* The living threads, other than the target, that have inherited the counter. */
u32 papi_counter_count_children(struct papi_counter *counter);

#endif
