/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Launch gates. The GPU counts nothing between the end of one profiler range and the start of the
 * next. For that time the CUDA context's gate is closed, and blocks the kernel launches, copies and
 * memsets of other threads, which would otherwise go uncounted.
 */
#ifndef PAPI_CUDA_GATE_H
#define PAPI_CUDA_GATE_H

#include "profiler.h"

/* All fields are guarded by the mutex in gate.c. */
struct gate {
	struct gate *next;
	CUcontext context;
	int nr_calls_inside; /* driver calls that have entered and not yet returned */
	bool closed;
	bool saw_kernel_launch; /* since the gate was last closed */
};

/*
 * Adding and removing need the library lock. Adding fails if another tool has subscribed to CUPTI's
 * callbacks, so that launches cannot be blocked; the gate must be removed even then.
 */
int papi_cuda_gate_add(struct gate *gate, CUcontext context);
void papi_cuda_gate_remove(struct gate *gate);

/*
 * Close the gate, and wait for the driver calls that are inside. Only one thread at a time may
 * close a gate, and that thread's own driver calls still pass. Returns true if a kernel launch was
 * seen since the previous close.
 */
bool papi_cuda_gate_close(struct gate *gate);
void papi_cuda_gate_open(struct gate *gate);

/*
 * A watcher keeps CUPTI's callbacks while there is no gate, so that a start knows of the graph
 * captures that began before it. Each event set is a watcher. These need the library lock.
 */
void papi_cuda_watcher_add(void);
void papi_cuda_watcher_remove(void);

/* Give CUPTI's callbacks up for good. There must be no gate. */
void papi_cuda_gates_shutdown(void);

/* In a forked child: drop the parent's gates, without calling CUPTI. */
void papi_cuda_gates_forget(void);

#endif
