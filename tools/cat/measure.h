/* SPDX-License-Identifier: BSD-3-Clause */
/* Counting events while the benchmark loops run. */
#ifndef PAPI_CAT_MEASURE_H
#define PAPI_CAT_MEASURE_H

#include "response.h"

/* A pseudo-event whose "count" is the thread's CPU time in nanoseconds. */
#define LATENCIES "latencies"

/* An event under study, with what it counted in each benchmark. */
struct subject {
	const char *event;
	char *error; /* why counting failed, in which case all responses are empty; or NULL */
	struct response responses[NR_BENCHMARKS]; /* indexed like benchmarks[] */
};

void free_responses(struct subject *subject);

/* Which benchmarks to run, and where to send the results. */
struct survey {
	const struct config *config;
	bool chosen[NR_BENCHMARKS];
	/* Called once for each event, after all its benchmarks. @subject is freed afterwards. */
	void (*deliver)(const struct subject *subject, void *context);
	void *context;
	/* Runs @job in @threads parallel threads. May be NULL if config->threads is 1. */
	void (*in_threads)(int threads, void (*job)(int thread, void *argument), void *argument);
};

/* Try to count @event. Returns NULL on success, or else the reason in a static buffer. */
const char *why_not_countable(const char *event);

/* Measure each of @events over the chosen benchmarks, and show a progress bar meanwhile. */
void run_survey(const struct survey *survey, char *const *events, size_t nr_events);

#endif
