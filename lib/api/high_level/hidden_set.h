/* SPDX-License-Identifier: BSD-3-Clause */
/* The one event set that the PAPI 5 calls and the rate calls keep for each thread. */
#ifndef PAPI_API_HIGH_LEVEL_HIDDEN_SET_H
#define PAPI_API_HIGH_LEVEL_HIDDEN_SET_H

#include <stdbool.h>

enum hidden_mode {
	MODE_IDLE,
	MODE_COUNTERS,
	MODE_FLIPS,
	MODE_FLOPS,
	MODE_IPC,
	MODE_EPC,
};

struct rate_request {
	enum hidden_mode mode;
	int event;
	bool totals; /* PAPI 5's meaning: times and count run from the first call */
};

struct hidden_set {
	int handle; /* kept while idle, since the next start is usually for the same events */
	unsigned int generation;
	int nr_events;
	enum hidden_mode mode;

	/* The rest is for the rates. */
	struct rate_request request;
	int cycles_at, reference_at; /* positions in the set, or -1 */
	long long first_real, first_cpu, last_real, last_cpu; /* nanoseconds */
	long long total;
};

static inline bool papi_hidden_set_has_rate(const struct hidden_set *set)
{
	return set && set->mode != MODE_IDLE && set->mode != MODE_COUNTERS;
}

/* The caller's, or NULL if it has none. A shutdown or a fork leaves it idle. */
struct hidden_set *papi_hidden_set_peek(void);

/* The same, made if need be; NULL, having failed, if there is no memory. */
struct hidden_set *papi_hidden_set_get(void);

/* Make an idle set hold exactly these events. After a failure it holds none. */
int papi_hidden_set_fill(struct hidden_set *set, const int *codes, int number);

/* It is idle afterwards, also if the counts were lost. */
int papi_hidden_set_stop(struct hidden_set *set, long long *values);

#endif
