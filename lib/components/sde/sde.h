/* SPDX-License-Identifier: BSD-3-Clause */
/* Software-defined events: those that a library has registered with libsde. */
#ifndef PAPI_LIB_SDE_H
#define PAPI_LIB_SDE_H

#include "events/component.h"
#include "interface.h"

struct sde_counter {
	uint32_t id;
	struct sde_view *view;
	/* Atomic, field by field: the core's last reading for itself, and the last one of any kind. */
	struct sde_reading peeked, latest;
	bool latest_is_peek;
	bool needs_number; /* see require_number() in struct counters_ops */
	unsigned int number_flags;
	enum sde_outcome summed_as; /* by PAPI_accum() since the start; SDE_NO_VALUE at first */
	struct trigger *trigger;
	long long origin, due; /* counts of an incremented event; overflow.c's mutex guards them */
	unsigned int nr_pending; /* overflows that the handler has yet to hear of */
	void *site;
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
