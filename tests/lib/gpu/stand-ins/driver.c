// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for libcuda. Every kernel is the one in tests/lib/gpu/kernel.h. */
#include <unistd.h>

#include "simulation.h"

struct cuda_state cuda_state;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primaries[NR_GPUS], others[16];
static int nr_retained[NR_GPUS];
static unsigned long long last_id;
static pid_t owner;

static __thread CUcontext stack[8];
static __thread int depth;
static __thread CUstreamCaptureMode capture_mode;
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

CUresult cuDriverGetVersion(int *version)
{
	*version = CUDA_VERSION;
	return CUDA_SUCCESS;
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
	if (!cuda_state.is_volta && !getenv("STAND_IN_VOLTA"))
		return CUDA_SUCCESS;
	if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
		*value = 7;
	if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
		*value = 0;
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	ENTER();
	*context = &primaries[device];
	pthread_mutex_lock(&mutex);
	/* A new context allocates memory, which a capture allows only to a thread in relaxed mode. */
	if (!nr_retained[device]++ && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED) {
		for (int i = 0; i < NR_GPUS; i++)
			break_capture(&primaries[i]);
	}
	if (!primaries[device].id)
		primaries[device] = (struct CUctx_st){ .device = device, .id = ++last_id };
	cuda_state.nr_retained++;
	pthread_mutex_unlock(&mutex);
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
	rule(owner == getpid());
	pthread_mutex_lock(&mutex);
	rule(nr_retained[device]-- > 0);
	cuda_state.nr_retained--;
	pthread_mutex_unlock(&mutex);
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

static void add_work(struct work *total, const struct work *more)
{
	total->fmas += more->fmas;
	total->blocks += more->blocks;
	total->bytes += more->bytes;
}

void do_pending_work(CUcontext context)
{
	pthread_mutex_lock(&mutex);
	if (context->range)
		add_work(context->range, &context->pending);
	context->pending = (struct work){ 0 };
	pthread_mutex_unlock(&mutex);
}

bool break_capture(CUcontext context)
{
	if (context->capturing)
		context->capturing->is_invalid = true;
	return context->capturing;
}

CUresult cuCtxSynchronize(void)
{
	ENTER_CONTEXT();
	if (cuda_state.in_synchronize)
		cuda_state.in_synchronize();
	if (break_capture(CURRENT))
		return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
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

/* Tell CUPTI's subscriber of the entry to this function; LEAVE() tells of the exit. */
#define ANNOUNCE()                               \
	uint64_t between = UINT64_MAX;           \
	CUpti_CallbackData call = {              \
		.callbackSite = CUPTI_API_ENTER, \
		.functionName = __func__,        \
		.context = CURRENT,              \
		.correlationData = &between,     \
	};                                       \
	ENTER_CONTEXT();                         \
	call_subscriber(&call)

#define LEAVE(result) leave_call(&call, result)

static CUresult leave_call(CUpti_CallbackData *call, CUresult result)
{
	call->callbackSite = CUPTI_API_EXIT;
	call->functionReturnValue = &result;
	call_subscriber(call);
	return result;
}

static void submit(CUstream stream, const struct work *work)
{
	pthread_mutex_lock(&mutex);
	cuda_state.nr_launches++;
	add_work(stream && stream == CURRENT->capturing ? &stream->captured : &CURRENT->pending,
		 work);
	pthread_mutex_unlock(&mutex);
}

CUresult cuLaunchKernel(CUfunction function, unsigned int blocks, unsigned int grid_y,
			unsigned int grid_z, unsigned int threads, unsigned int block_y,
			unsigned int block_z, unsigned int shared, CUstream stream,
			void **parameters, void **extra)
{
	const struct work work = {
		.fmas = 1.0 * blocks * threads * FMAS_PER_TURN * *(unsigned int *)parameters[0],
		.blocks = blocks,
		.bytes = 1.0 * blocks * threads * BYTES_PER_THREAD,
	};

	ANNOUNCE();
	if (cuda_state.in_launch)
		cuda_state.in_launch();
	submit(stream, &work);
	return LEAVE(CUDA_SUCCESS);
}

CUresult cuStreamCreate(CUstream *stream, unsigned int flags)
{
	static struct CUstream_st streams[32];
	static int nr_streams;

	ENTER_CONTEXT();
	rule(nr_streams < 32);
	*stream = &streams[nr_streams++];
	**stream = (struct CUstream_st){ CURRENT, .is_blocking = flags != CU_STREAM_NON_BLOCKING };
	return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
	ANNOUNCE();
	if (stream->context->capturing)
		return LEAVE(CUDA_ERROR_ILLEGAL_STATE);
	stream->is_invalid = false;
	stream->captured = (struct work){ 0 };
	stream->context->capturing = stream;
	return LEAVE(CUDA_SUCCESS);
}

/* A graph, and its executable form, are the work that the stream has captured. */
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
	ANNOUNCE();
	if (stream->context->capturing != stream)
		return LEAVE(CUDA_ERROR_ILLEGAL_STATE);
	stream->context->capturing = NULL;
	*graph = stream->is_invalid ? NULL : (CUgraph)&stream->captured;
	return LEAVE(*graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
	ENTER_CONTEXT();
	rule(stream == CU_STREAM_LEGACY);
	*status = CU_STREAM_CAPTURE_STATUS_NONE;
	return CURRENT->capturing && CURRENT->capturing->is_blocking ?
		       CUDA_ERROR_STREAM_CAPTURE_IMPLICIT :
		       CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
	CUstreamCaptureMode previous = capture_mode;

	ENTER();
	capture_mode = *mode;
	*mode = previous;
	return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
	*executable = (CUgraphExec)graph;
	return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
	ANNOUNCE();
	submit(stream, (const struct work *)executable);
	return LEAVE(CUDA_SUCCESS);
}
