/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes background sets give way to a flexible set on a thread. The caller of each function that
 * takes a set holds that set's mutex.
 */
#ifndef PAPI_RESCHEDULER_H
#define PAPI_RESCHEDULER_H

#include <linux/perf_event.h>

struct papi_set;

/* A part of each set. */
struct papi_rescheduler {
	struct perf_event *event; /* NULL if the set has none */
	bool is_missing; /* the set needs one and has none, and so has suspended the background sets */
	bool bans; /* the set runs uncore counters, and so no set may have one */
};

/* Call before a core counter's event is created. The add must then fail if this does. */
int papi_rescheduler_prepare_add(struct papi_set *set);
/* Call before a start, which must then fail if this does. */
int papi_rescheduler_prepare_start(struct papi_set *set);
/* Frees the hardware counters on the target's CPU. Call once the set's counters want them. */
void papi_rescheduler_make_way(const struct papi_set *set);
void papi_rescheduler_set_has_stopped(struct papi_set *set);
/* Call after each removal and failed add, because a rescheduler is not in any quota. */
void papi_rescheduler_forget_if_empty(struct papi_set *set);

/* Whether reschedulers would pause the set, so that it must start under papi_rescheduler_ban(). */
bool papi_rescheduler_needs_ban(const struct papi_set *set);
/*
 * Releases all reschedulers, and lets no set get one until every ban has been lifted. The caller holds
 * no set's mutex. Fails only if the caller is killed, and then needs no lift.
 */
int papi_rescheduler_ban(void);
void papi_rescheduler_lift_ban(void);

/* PAPI_MAKE_WAY_UNCORE. Returns a descriptor, which bans reschedulers until it is closed. */
int papi_rescheduler_open_ban(int cpu);

#endif
