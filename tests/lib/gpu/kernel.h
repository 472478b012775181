/* SPDX-License-Identifier: BSD-3-Clause */
/* A kernel with a known number of fused multiply-adds. The driver compiles it, so no nvcc is needed. */
#ifndef PAPI_TEST_KERNEL_H
#define PAPI_TEST_KERNEL_H

#include <cuda.h>

#include "check.h"
#include "stand-ins/stand_in.h"

#define FMAS "cuda:::smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
#define BLOCKS "cuda:::sm__ctas_launched.sum"
#define MANY_PASSES "cuda:::sm__throughput.avg.pct_of_peak_sustained_elapsed"

#define THREADS_PER_BLOCK 128

/*
 * Each result feeds the next, and the last is stored unless the address is 0,
 * which the compiler cannot know. So it can neither drop nor merge any.
 */
static const char kernel_text[] =
	".version 7.0\n"
	".target sm_70\n"
	".address_size 64\n"
	".visible .entry multiply_add(.param .u32 turns, .param .f32 seed,\n"
	"			     .param .u64 out)\n"
	"{\n"
	"	.reg .pred more, stores;\n"
	"	.reg .u32 left;\n"
	"	.reg .f32 x, factor;\n"
	"	.reg .u64 address;\n"
	"	ld.param.u32 left, [turns];\n"
	"	ld.param.f32 factor, [seed];\n"
	"	ld.param.u64 address, [out];\n"
	"	mov.f32 x, factor;\n"
	"again:\n"
	"	fma.rn.f32 x, x, factor, factor;\n"
	"	fma.rn.f32 x, x, factor, factor;\n"
	"	fma.rn.f32 x, x, factor, factor;\n"
	"	fma.rn.f32 x, x, factor, factor;\n"
	"	sub.u32 left, left, 1;\n"
	"	setp.ne.u32 more, left, 0;\n"
	"	@more bra again;\n"
	"	setp.ne.u64 stores, address, 0;\n"
	"	@stores st.global.f32 [address], x;\n"
	"	ret;\n"
	"}\n";

static inline CUfunction load_kernel(void)
{
	CUfunction kernel;
	CUmodule module;

	require(!cuModuleLoadData(&module, kernel_text));
	require(!cuModuleGetFunction(&kernel, module, "multiply_add"));
	return kernel;
}

/* In the current context, without waiting. Returns the number of multiply-adds. */
static inline long long launch_on(CUstream stream, CUfunction kernel, unsigned int blocks,
				  unsigned int turns)
{
	float seed = -0.75F;
	CUdeviceptr out = 0;

	require(!cuLaunchKernel(kernel, blocks, 1, 1, THREADS_PER_BLOCK, 1, 1, 0, stream,
				(void *[]){ &turns, &seed, &out }, NULL));
	return 1LL * blocks * THREADS_PER_BLOCK * turns * FMAS_PER_TURN;
}

static inline long long launch(CUfunction kernel, unsigned int blocks, unsigned int turns)
{
	return launch_on(NULL, kernel, blocks, turns);
}

/* Begin to capture a new stream with these @flags, and let it record one launch. */
static inline CUstream begin_capture(unsigned int flags, CUfunction kernel, unsigned int blocks)
{
	CUstream stream;

	require(!cuStreamCreate(&stream, flags));
	require(!cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
	launch_on(stream, kernel, blocks, 1);
	return stream;
}

/* Ends the program if the capture was broken. */
static inline CUgraphExec end_capture(CUstream stream)
{
	CUgraphExec executable;
	CUgraph graph;

	require(!cuStreamEndCapture(stream, &graph) && !cuGraphInstantiate(&executable, graph, 0));
	return executable;
}

/* Make the device's primary context current, as the CUDA runtime would. */
static inline void enter_device(int ordinal)
{
	CUcontext context;
	CUdevice device;

	require(!cuInit(0) && !cuDeviceGet(&device, ordinal));
	require(!cuDevicePrimaryCtxRetain(&context, device) && !cuCtxPushCurrent(context));
}

static inline void leave_device(void)
{
	CUcontext context;
	CUdevice device;

	require(!cuCtxGetDevice(&device) && !cuCtxPopCurrent(&context));
	require(!cuDevicePrimaryCtxRelease(device));
}

#endif
