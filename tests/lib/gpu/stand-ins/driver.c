// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for libcuda. Every kernel is the one in tests/lib/gpu/kernel.h. */
#include <unistd.h>

#include "simulation.h"

struct cuda_state cuda_state;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primaries[NR_GPUS], others[16];
static unsigned long long last_id;
static pid_t owner;

static __thread CUcontext stack[8];
static __thread int depth;
__thread CUcontext *top_context;

#define ENTER()                                            \
	do {                                               \
		if (owner != getpid())                     \
			return CUDA_ERROR_NOT_INITIALIZED; \
		MAY_FAIL();                                \
	} while (0)

#define CURRENT (stack[depth])

#define ENTER_CONTEXT()                                    \
	do {                                               \
		ENTER();                                   \
		if (!CURRENT || !CURRENT->id)              \
			return CUDA_ERROR_INVALID_CONTEXT; \
	} while (0)

CUresult cuInit(unsigned int flags)
{
	rule(!flags);
	cuda_state.nr_inits++;
	MAY_FAIL();
	owner = owner ?: getpid();
	return owner == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
	*text = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access" : NULL;
	return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
	ENTER();
	*count = NR_GPUS;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	ENTER();
	*device = ordinal;
	return ordinal >= 0 && ordinal < NR_GPUS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
	ENTER();
	snprintf(name, length, "%s", device ? "NVIDIA A100" : "NVIDIA H100 80GB HBM3");
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
	ENTER();
	*uuid = (CUuuid){ { [6] = 1, [7] = (char)(0x80 + device), [8] = 1 } };
	return CUDA_SUCCESS;
}

/* The value tells what was asked. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
	ENTER();
	*value = 1000 * device + attribute;
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	ENTER();
	*context = &primaries[device];
	pthread_mutex_lock(&mutex);
	if (!primaries[device].id)
		primaries[device] = (struct CUctx_st){ .device = device, .id = ++last_id };
	cuda_state.nr_retained++;
	pthread_mutex_unlock(&mutex);
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
	rule(owner == getpid());
	rule(__atomic_fetch_sub(&cuda_state.nr_retained, 1, __ATOMIC_RELAXED) > 0);
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
	lose_profiler(&primaries[device]);
	primaries[device] = (struct CUctx_st){ .device = device, .id = ++last_id };
	return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
	ENTER();
	rule(context && context->id && depth < 7);
	stack[++depth] = context;
	top_context = &CURRENT;
	return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
	rule(depth);
	*context = stack[depth--];
	top_context = &CURRENT;
	return CUDA_SUCCESS;
}

CUresult cuCtxCreate(CUcontext *context, unsigned int flags, CUdevice device)
{
	ENTER();
	for (*context = others; (*context)->id; ++*context)
		;
	**context = (struct CUctx_st){ .device = device, .id = ++last_id };
	return cuCtxPushCurrent(*context);
}

CUresult cuCtxDestroy(CUcontext context)
{
	lose_profiler(context);
	context->id = 0;
	return CURRENT == context ? cuCtxPopCurrent(&context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
	ENTER();
	*context = CURRENT;
	return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
	ENTER_CONTEXT();
	*device = CURRENT->device;
	return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
	ENTER();
	*id = context->id;
	return *id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

void do_pending_work(CUcontext context)
{
	pthread_mutex_lock(&mutex);
	if (context->range) {
		context->range->fmas += context->pending.fmas;
		context->range->blocks += context->pending.blocks;
		context->range->bytes += context->pending.bytes;
	}
	context->pending = (struct work){ 0 };
	pthread_mutex_unlock(&mutex);
}

CUresult cuCtxSynchronize(void)
{
	ENTER_CONTEXT();
	if (cuda_state.in_synchronize)
		cuda_state.in_synchronize();
	do_pending_work(CURRENT);
	return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	ENTER_CONTEXT();
	*module = (CUmodule)image;
	return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
	*function = (CUfunction)strstr((const char *)module, name);
	return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned int blocks, unsigned int grid_y,
			unsigned int grid_z, unsigned int threads, unsigned int block_y,
			unsigned int block_z, unsigned int shared, CUstream stream,
			void **parameters, void **extra)
{
	uint64_t between = UINT64_MAX;
	CUpti_CallbackData call = {
		.callbackSite = CUPTI_API_ENTER,
		.functionName = __func__,
		.context = CURRENT,
		.correlationData = &between,
	};

	ENTER_CONTEXT();
	call_subscriber(&call);
	if (cuda_state.in_launch)
		cuda_state.in_launch();
	pthread_mutex_lock(&mutex);
	cuda_state.nr_launches++;
	CURRENT->pending.fmas +=
		1.0 * blocks * threads * FMAS_PER_TURN * *(unsigned int *)parameters[0];
	CURRENT->pending.blocks += blocks;
	CURRENT->pending.bytes += 1.0 * blocks * threads * BYTES_PER_THREAD;
	pthread_mutex_unlock(&mutex);
	call.callbackSite = CUPTI_API_EXIT;
	call.functionReturnValue = &(CUresult){ CUDA_SUCCESS };
	call_subscriber(&call);
	return CUDA_SUCCESS;
}
