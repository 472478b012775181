/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A GPU has one profiler, so the sets that count on it share a session. Whenever
 * one of them starts, reads or stops, a range ends and all of them get its counts.
 */
#ifndef PAPI_CUDA_SESSION_H
#define PAPI_CUDA_SESSION_H

#include "base/error.h"
#include "metrics.h"

/* What one set counts on one GPU. While it runs, the session's mutex guards it. */
struct share {
	int device;
	int nr_metrics;
	const struct metric *metrics[MAX_COUNTERS];
	double values[MAX_COUNTERS]; /* totals if they are additive; else of the last range */
	struct saved_error loss;
	bool running;
	struct share *next;
};

/* All but the read needs the library's lock. */
int papi_cuda_sessions_init(int nr_devices);
void papi_cuda_sessions_shutdown(void);

/* Fails in a child, whose sessions are copies of its parent's. */
int papi_cuda_sessions_check(void);

/* Programs make a context current to add its events, and may not to start them. */
void papi_cuda_note_context(int device);

int papi_cuda_share_start(struct share *share);
int papi_cuda_share_read(struct share *share, double *values);
void papi_cuda_share_stop(struct share *share);

#endif
