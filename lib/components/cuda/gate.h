/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Nothing is counted between one range and the next. A gate holds back, for that
 * time, the work that other threads would give to the context.
 */
#ifndef PAPI_CUDA_GATE_H
#define PAPI_CUDA_GATE_H

#include "profiler.h"

/* All is guarded by the mutex in gate.c. */
struct gate {
	struct gate *next;
	CUcontext context;
	int nr_passing;
	bool closed;
	bool has_passed_kernel; /* since it was last closed */
};

/*
 * These two need the library's lock. Adding fails if launches cannot be held because another tool
 * has CUPTI's callbacks; the gate must be removed even then.
 */
int papi_cuda_gate_add(struct gate *gate, CUcontext context);
void papi_cuda_gate_remove(struct gate *gate);

/*
 * One thread at a time. It waits for those in the gate, and may itself pass.
 * Returns whether a kernel was seen to be launched since the last time.
 */
bool papi_cuda_gate_close(struct gate *gate);
void papi_cuda_gate_open(struct gate *gate);

/* In a child. */
void papi_cuda_gates_forget(void);

#endif
