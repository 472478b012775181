/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Profiling sessions. A GPU has only one profiler, so all event sets that count on that GPU share a
 * session. Whenever any of those sets is started, read or stopped, the current profiler range ends,
 * and every running set gets that range's counts.
 */
#ifndef PAPI_CUDA_SESSION_H
#define PAPI_CUDA_SESSION_H

#include "base/error.h"
#include "metrics.h"

/*
 * The metrics that one event set counts on one GPU. Guarded by the session's mutex while running.
 */
struct gpu_set {
	int device;
	int nr_metrics;
	const struct metric *metrics[MAX_COUNTERS];
	/* Totals of additive metrics; otherwise the last range's value. */
	double values[MAX_COUNTERS];
	struct saved_error loss; /* why counts were lost; the code is PAPI_OK if none were */
	bool running;
	struct gpu_set *next;
};

/* Every function here except papi_cuda_gpu_set_read() needs the library lock. */
int papi_cuda_sessions_init(int nr_devices);
void papi_cuda_sessions_shutdown(void);

/* Fails in a forked child, which cannot use its copies of the parent's sessions. */
int papi_cuda_sessions_check(void);

/*
 * Remember the current context when an event is added. Programs make a context current to add its
 * events, but that context may no longer be current at PAPI_start().
 */
void papi_cuda_note_context(int device);

/* Release the GPUs whose last set was stopped during a graph capture, if the capture is over. */
void papi_cuda_sessions_tidy(void);

/* During a graph capture, a start or a read fails with PAPI_ECNFLCT, and no count is lost. */
int papi_cuda_gpu_set_start(struct gpu_set *gpu_set);
int papi_cuda_gpu_set_read(struct gpu_set *gpu_set, double *values);
void papi_cuda_gpu_set_stop(struct gpu_set *gpu_set);

#endif
