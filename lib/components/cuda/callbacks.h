/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * CUPTI's callbacks at the entry and exit of the driver's calls, which serve the launch gates and
 * show the program's graph captures. The CUDA runtime calls the driver, so its calls are covered.
 *
 * The driver has no harmless query that finds every capture. So the component keeps the callbacks
 * from its first event set until the shutdown, although only one tool in a process can have them.
 */
#ifndef PAPI_CUDA_CALLBACKS_H
#define PAPI_CUDA_CALLBACKS_H

#include "components/gpu/capture.h"
#include "components/gpu/gate.h"
#include "profiler.h"

extern struct captures papi_cuda_captures;

/* Like papi_captures_bar(). The context that the caller wants to use must be current. */
int papi_cuda_bar_captures(void);

/*
 * The remaining functions need the library lock.
 *
 * Take the callbacks unless the user forbids that; with @for_good, beyond PAPI_shutdown(). Returns
 * false if they are wanted, but another tool has them.
 */
bool papi_cuda_subscribe(bool for_good);

/*
 * Adding a gate fails if another tool has the callbacks, so that launches cannot be blocked. The
 * gate must be removed even then.
 */
int papi_cuda_gate_add(struct gate *gate, CUcontext context);
void papi_cuda_gate_remove(struct gate *gate);

/* There must be no gate. */
void papi_cuda_callbacks_shutdown(void);

/* In a forked child: drop the parent's gates and captures, without calling CUPTI. */
void papi_cuda_callbacks_forget(void);

#endif
