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
struct papi_value;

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
/* Whether the event is to be pinned, although the set has flags. */
bool papi_background_pins(const struct papi_counter *counter);
/* Call after the event has been created. */
int papi_background_add_gate(struct papi_counter *counter);
/* Undoes papi_background_prepare(), and the gate if there is one. Call before the event is released. */
void papi_background_release(struct papi_counter *counter);

/* Whether the node has had a background set on its cores, or has been told that it will. */
bool papi_background_is_expected(void);
/* Whether any core has a background group that gives way. The answer may be stale. */
bool papi_background_exists(void);

/* Takes the background groups off all cores, until each such call has been matched by a resume. */
void papi_background_suspend(void);
void papi_background_resume(void);

/* Takes the background groups off @cpu, unless their gates let them stay. */
void papi_background_pass_gates(int cpu);

/*
 * Call for each counter before it starts, and after it stops. The start returns true if the counter
 * is a background leader: it is then enabled here, and not by the caller.
 */
bool papi_background_start(struct papi_counter *counter);
void papi_background_stop(struct papi_counter *counter);

/* papi_read_counts() for a background set. The enabled times include the time spent aside. */
void papi_background_read(struct papi_set *set, struct papi_value *values);

/* Makes the groups of @cpu and of the uncore give way to CPU-wide events of perf_event_open(). */
void papi_background_look_for_rivals(int cpu);

/* Whether a background group of @pmu is enabled on @cpu. The answer may be stale. */
bool papi_background_is_on(int cpu, const struct pmu *pmu);
/* papi_gate_fingerprint_if_counting() for such a group, or 0 if there is none. */
u32 papi_background_fingerprint(int cpu, const struct pmu *pmu);

#endif
