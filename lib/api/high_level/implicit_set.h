/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The implicit set: the event set that the library creates for a thread that uses PAPI 5's
 * high-level calls or the rate calls, none of which take a handle.
 */
#ifndef PAPI_API_HIGH_LEVEL_IMPLICIT_SET_H
#define PAPI_API_HIGH_LEVEL_IMPLICIT_SET_H

#include <stdbool.h>

/* Which call has started the set. */
enum implicit_mode {
	MODE_IDLE,
	MODE_COUNTERS, /* PAPI_start_counters() */
	MODE_FLIPS,
	MODE_FLOPS,
	MODE_IPC,
	MODE_EPC,
};

struct rate_request {
	enum implicit_mode mode;
	int event;
	/* As in PAPI 5, report times and count since the first call, not the previous one. */
	bool totals;
};

struct implicit_set {
	int handle; /* kept while idle, since the next start is usually for the same events */
	unsigned int generation; /* the generation in which @handle is valid */
	int nr_events;
	enum implicit_mode mode;

	/* The remaining fields are only for the rate calls. */
	struct rate_request request;
	int cycles_at, reference_at; /* positions of PAPI_TOT_CYC and PAPI_REF_CYC, or -1 */
	/* Real and CPU time at the first and the latest call, in nanoseconds. */
	long long first_real, first_cpu, last_real, last_cpu;
	long long total; /* the count since the first call */
};

static inline bool papi_implicit_set_has_rate(const struct implicit_set *set)
{
	return set && set->mode != MODE_IDLE && set->mode != MODE_COUNTERS;
}

/* The calling thread's implicit set, or NULL. A shutdown or a fork makes the set idle. */
struct implicit_set *papi_implicit_set_peek(void);

/*
 * The calling thread's implicit set, created if need be. Records PAPI_ENOMEM and returns NULL if
 * that fails.
 */
struct implicit_set *papi_implicit_set_get(void);

/* Make an idle set hold exactly these events. After a failure the set is empty. */
int papi_implicit_set_fill(struct implicit_set *set, const int *codes, int number);

/* Stop the set. It becomes idle even if PAPI_stop() fails because counts were lost. */
int papi_implicit_set_stop(struct implicit_set *set, long long *values);

#endif
