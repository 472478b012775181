// SPDX-License-Identifier: BSD-3-Clause
/* Asking a GPU which counters it has; see availability.h. */
#include <stdlib.h>

#include "availability.h"
#include "base/error.h"
#include "callbacks.h"

static int ask_current_context(struct availability *availability)
{
	PARAMS(params, Profiler_GetCounterAvailability, pCounterAvailabilityImage);
	int err = PAPI_OK;

	if (papi_cuda_bar_captures())
		return PAPI_OK;
	if (!papi_cupti.cuptiProfilerGetCounterAvailability(&params)) {
		params.pCounterAvailabilityImage =
			calloc(1, params.counterAvailabilityImageSize + 1);
		if (!params.pCounterAvailabilityImage)
			err = papi_fail_nomem();
		else if (papi_cupti.cuptiProfilerGetCounterAvailability(&params))
			free(params.pCounterAvailabilityImage);
		else
			availability->image = params.pCounterAvailabilityImage;
	}
	papi_captures_allow(&papi_cuda_captures);
	availability->was_asked = !err;
	return err;
}

static int ask_device(CUdevice device, struct availability *availability)
{
	CUcontext context;
	CUdevice current;
	int err = PAPI_OK;

	if (!papi_cu.cuCtxGetDevice(&current) && current == device)
		return ask_current_context(availability);
	if (papi_cu.cuDevicePrimaryCtxRetain(&context, device))
		return PAPI_OK;
	if (!papi_cu.cuCtxPushCurrent(context)) {
		err = ask_current_context(availability);
		papi_cu.cuCtxPopCurrent(&context);
	}
	papi_cu.cuDevicePrimaryCtxRelease(device);
	return err;
}

/* In the relaxed mode, the memory that this thread allocates breaks no capture on another GPU. */
int papi_cuda_ask_availability(int ordinal, struct availability *availability)
{
	CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
	CUdevice device;
	int err;

	if (availability->was_asked || papi_is_capturing(&papi_cuda_captures) ||
	    papi_cu.cuDeviceGet(&device, ordinal) ||
	    papi_cu.cuThreadExchangeStreamCaptureMode(&mode))
		return PAPI_OK;
	err = ask_device(device, availability);
	papi_cu.cuThreadExchangeStreamCaptureMode(&mode);
	return err;
}
