/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Launch gates. A GPU counts nothing while its counters are being set up again. For that time a
 * gate is closed, and blocks the kernel launches, copies and memsets of other threads, which would
 * otherwise go uncounted. The vendor's callbacks at the entry and exit of such calls lead here.
 */
#ifndef PAPI_GPU_GATE_H
#define PAPI_GPU_GATE_H

#include <stdbool.h>

/* All fields are guarded by the mutex in gate.c. */
struct gate {
	struct gate *next;
	const void *key; /* says which calls pass this gate, as a CUDA context does */
	int nr_calls_inside; /* calls that have entered and not yet returned */
	bool closed;
	bool saw_kernel_launch; /* since the gate was last closed */
};

/* Does this function of CUDA or HIP submit work to the GPU? */
bool papi_submits_work(const char *function);

/*
 * At the entry of such a call: wait until the gate with @key, if there is one, is open. Returns
 * true if the call is now inside that gate, and must call papi_gate_leave() at its exit.
 */
bool papi_gate_enter(const void *key);
void papi_gate_leave(bool has_launched_kernel);

/* The callers of the remaining functions hold the library lock, or a shield (see shield.h). */
void papi_gate_add(struct gate *gate, const void *key);
/* Waits for the calls that are inside. */
void papi_gate_remove(struct gate *gate);

/*
 * Close the gate, and wait for the calls that are inside. Only one thread at a time may close a
 * gate, and that thread's own calls still pass. Returns true if a kernel launch was seen since the
 * previous close.
 */
bool papi_gate_close(struct gate *gate);
void papi_gate_open(struct gate *gate);

/* In a forked child: drop the parent's gates. */
void papi_gates_forget(void);

#endif
