// SPDX-License-Identifier: BSD-3-Clause
/* Asking a GPU which counters it has; see availability.h. */
#include <stdlib.h>

#include "availability.h"
#include "base/error.h"
#include "capture.h"

static int ask_current_context(uint8_t **image)
{
	PARAMS(params, Profiler_GetCounterAvailability, pCounterAvailabilityImage);
	int err = PAPI_OK;

	if (papi_cuda_captures_bar())
		return PAPI_OK;
	if (!papi_cupti.cuptiProfilerGetCounterAvailability(&params)) {
		params.pCounterAvailabilityImage =
			calloc(1, params.counterAvailabilityImageSize + 1);
		if (!params.pCounterAvailabilityImage)
			err = papi_fail_nomem();
		else if (papi_cupti.cuptiProfilerGetCounterAvailability(&params))
			free(params.pCounterAvailabilityImage);
		else
			*image = params.pCounterAvailabilityImage;
	}
	papi_cuda_captures_allow();
	return err;
}

int papi_cuda_get_availability(int ordinal, uint8_t **image)
{
	CUdevice device, current;
	CUcontext context;
	int err = PAPI_OK;

	*image = NULL;
	if (papi_cuda_is_capturing() || papi_cu.cuDeviceGet(&device, ordinal))
		return PAPI_OK;
	if (!papi_cu.cuCtxGetDevice(&current) && current == device)
		return ask_current_context(image);
	if (papi_cu.cuDevicePrimaryCtxRetain(&context, device))
		return PAPI_OK;
	if (!papi_cu.cuCtxPushCurrent(context)) {
		err = ask_current_context(image);
		papi_cu.cuCtxPopCurrent(&context);
	}
	papi_cu.cuDevicePrimaryCtxRelease(device);
	return err;
}
