/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The internals of the sde component, which reads the events that libraries register with libsde.
 */
#ifndef PAPI_LIB_SDE_H
#define PAPI_LIB_SDE_H

#include "events/component.h"
#include "interface.h"

struct sde_counter {
	uint32_t id;
	struct sde_view *view;
	/*
	 * @peeked is the last reading by read_for_library(), and @latest the last reading of any
	 * kind. Each field is accessed atomically.
	 */
	struct sde_reading peeked, latest;
	bool latest_is_peek;
	bool needs_number; /* see require_number() in struct counters_ops */
	unsigned int number_flags;
	/* Type that PAPI_accum() has added since the start, or SDE_NO_VALUE. */
	enum sde_outcome summed_as;
	struct trigger *trigger;
	/*
	 * Overflows come at @origin plus multiples of the period, and the next one at @due. Guarded
	 * by the mutex in overflow.c.
	 */
	long long origin, due;
	unsigned int nr_pending; /* overflows not yet delivered to the program's handler */
	void *site; /* address of the code whose increment caused the latest overflow */
};

struct sde_counters {
	struct counters counters;
	struct sde_counters *next_armed;
	pid_t tid;
	bool running, armed, paused;
	bool is_level[MAX_COUNTERS];
	struct sde_counter each[MAX_COUNTERS];
};

static inline struct sde_counters *sde_counters_of(struct counters *counters)
{
	return container_of(counters, struct sde_counters, counters);
}

/* Set by the component's init. libsde is never unloaded. */
extern library_local const struct sde_interface *papi_libsde;

/* In counters.c. */
int papi_sde_open(const struct set_options *options, const struct counter_spec *specs, int nr_specs,
		  bool sibling_runs, struct counters **opened);
int papi_sde_add(struct counters *counters, const struct native *native, bool sibling_runs);

/* In overflow.c. */
int papi_sde_overflow_init(void);
int papi_sde_check_trigger(const struct sde_counter *counter);
int papi_sde_arm(struct sde_counters *set);
void papi_sde_disarm(struct sde_counters *set);
void papi_sde_disarm_in_child(struct sde_counters *set);
bool papi_sde_take_sample(struct counters *counters, PAPIX_sample_t *sample);
void papi_sde_pause(struct counters *counters, bool paused);

#endif
