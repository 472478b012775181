/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Following the program's HIP calls through the SDK's callbacks, and waiting for their work. The
 * callbacks are set up at the registration, before HIP can start, so no graph capture goes unseen.
 */
#ifndef PAPI_ROCP_HIP_H
#define PAPI_ROCP_HIP_H

#include "components/gpu/capture.h"
#include "components/gpu/gate.h"
#include "declarations.h"

extern struct captures papi_hip_captures;

/*
 * One gate for all GPUs, since a callback does not say which GPU a call is for. It is its own key.
 */
extern struct gate papi_hip_gate;

/* Call while the SDK initialises the tool. Returns the SDK's status. */
int papi_hip_follow(void);

/*
 * Wait until @gpu has done the work that the program has submitted through HIP. Captures must be
 * barred. Does not start HIP in a program that has submitted nothing.
 */
int papi_hip_wait(const struct rocp_agent *gpu);

#endif
