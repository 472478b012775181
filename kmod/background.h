/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Background sets, whose hardware counters give way to all other sets. The caller of each function
 * that takes a set or a counter holds that set's mutex.
 */
#ifndef PAPI_BACKGROUND_H
#define PAPI_BACKGROUND_H

#include <linux/list.h>
#include <linux/perf_event.h>

struct papi_counter;
struct papi_set;

/* A part of each counter. Only the counters of CPU-wide sets use it. */
struct papi_background {
	bool is_reserved; /* pinned, as one of the module parameter reserved_counters */
	struct perf_event *gate; /* of a core group's leader; see gate.c */

	/* These are for a leader, and are guarded by the mutex of its place; see background.c. */
	struct list_head node;
	bool is_aside; /* disabled, although the set runs */
	u64 aside_since, time_aside;
};

void papi_background_init(void);

/*
 * Call before a new counter's event is created. @leader is NULL unless the counter is to be a
 * member. Fails with -ENOSPC if a reserved group would outgrow the reservation.
 */
int papi_background_prepare(struct papi_counter *counter, const struct papi_counter *leader);
/* Call after the event has been created. */
int papi_background_add_gate(struct papi_counter *counter);
/* Undoes both calls, or the first alone. Call before the event is released. */
void papi_background_release(struct papi_counter *counter);

/* Call before a start, which must then fail if this does. */
int papi_background_prepare_start(struct papi_set *set);
/* Frees the counters that a set on a thread may need. Call once set->running is true. */
void papi_background_make_way(const struct papi_set *set);
/* Call when the set has no counters left. */
void papi_background_forget(struct papi_set *set);

/*
 * Call for each counter before it starts, and after it stops. The start returns true if the counter
 * is a background leader: it is then enabled here, and not by the caller.
 */
bool papi_background_start(struct papi_counter *counter);
void papi_background_stop(struct papi_counter *counter);

/* Nanoseconds for which the counter gave way while its event's enabled time stood still. */
u64 papi_background_time_aside(struct papi_counter *counter);

/* Whether a background group of @pmu is enabled on @cpu. The answer may be stale. */
bool papi_background_is_on(int cpu, const struct pmu *pmu);
/* papi_gate_fingerprint_if_counting() for such a group, or 0 if there is none. */
u32 papi_background_fingerprint(int cpu, const struct pmu *pmu);

#endif
