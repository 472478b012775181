/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The program's graph captures. Waiting for a CUDA context invalidates any stream capture in it,
 * whichever thread began that capture and in whatever mode. So the component does not touch a GPU
 * during a capture, and no capture begins while the component does. A capture can span contexts,
 * so all this holds for the whole process.
 */
#ifndef PAPI_CUDA_CAPTURE_H
#define PAPI_CUDA_CAPTURE_H

#include "profiler.h"

/* Take note of a driver call, at its entry or its exit. May block the begin of a capture. */
void papi_cuda_captures_follow(const CUpti_CallbackData *call);

/* Is there a capture whose begin papi_cuda_captures_follow() has seen? */
bool papi_cuda_is_capturing(void);

/*
 * Keep captures from beginning, until papi_cuda_captures_allow(). Fails with PAPI_ECNFLCT if one is
 * in progress. The context that the caller wants to use must be current.
 */
int papi_cuda_captures_bar(void);
void papi_cuda_captures_allow(void);

int papi_cuda_fail_capturing(void);

/* Call when the driver's calls are no longer followed, since the end of a capture would be missed. */
void papi_cuda_captures_drop(void);
/* The same in a forked child. */
void papi_cuda_captures_forget(void);

#endif
