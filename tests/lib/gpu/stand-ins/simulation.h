/* SPDX-License-Identifier: BSD-3-Clause */
/* What the stand-ins for the CUDA driver and for CUPTI's target side share. */
#ifndef PAPI_TEST_SIMULATION_H
#define PAPI_TEST_SIMULATION_H

#include <pthread.h>
#include <string.h>

#include <cupti_callbacks.h>

#include "stand_in.h"

#define NR_GPUS 3

#define MAY_FAIL()                                                               \
	do {                                                                     \
		if (cuda_state.failing && !strcmp(cuda_state.failing, __func__)) \
			return cuda_state.result;                                \
	} while (0)

struct work {
	double fmas, blocks, bytes;
};

/* Launches are asynchronous: work is counted by the range that is open when it is done. */
struct CUctx_st {
	int device;
	unsigned long long id; /* 0 once it is destroyed */
	struct work pending;
	struct work *range;
	struct CUstream_st *capturing;
};

struct CUstream_st {
	CUcontext context;
	bool is_blocking, is_invalid;
	struct work captured;
};

extern __thread CUcontext *top_context;

/* What any call that waits for the context does to a capture. Returns true if there was one. */
bool break_capture(CUcontext context);
void do_pending_work(CUcontext context);
void call_subscriber(CUpti_CallbackData *call);
void lose_profiler(CUcontext context);

#endif
