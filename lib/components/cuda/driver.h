/* SPDX-License-Identifier: BSD-3-Clause */
/* The functions of the CUDA driver that libpapi loads at run time. cuda.h documents them. */
#ifndef PAPI_CUDA_DRIVER_H
#define PAPI_CUDA_DRIVER_H

#include <cuda.h>

#include "components/gpu/vendor.h"

/* clang-format off */
#define DRIVER_FUNCTIONS(X)		\
	X(cuInit)			\
	X(cuGetErrorString)		\
	X(cuDriverGetVersion)		\
	X(cuDeviceGetCount)		\
	X(cuDeviceGet)			\
	X(cuDeviceGetName)		\
	X(cuDeviceGetUuid)		\
	X(cuDeviceGetAttribute)		\
	X(cuDevicePrimaryCtxRetain)	\
	X(cuDevicePrimaryCtxRelease)	\
	X(cuCtxGetCurrent)		\
	X(cuCtxGetDevice)		\
	X(cuCtxGetId)			\
	X(cuCtxPushCurrent)		\
	X(cuCtxPopCurrent)		\
	X(cuCtxSynchronize)		\
	X(cuStreamIsCapturing)		\
	X(cuThreadExchangeStreamCaptureMode)
/* clang-format on */

struct cuda_driver {
	DRIVER_FUNCTIONS(VENDOR_POINTER)
};

extern struct cuda_driver papi_cu;

/* Load the driver without initialising it. Fails for the toolkit's stub. Needs the library lock. */
int papi_cuda_load_driver(void);

/* Initialise the driver. Returns the number of GPUs (> 0) or an error. Needs the library lock. */
int papi_cuda_count_devices(void);

/* Returns PAPI_OK if @result is success; otherwise fails with the message "@doing: cause". */
int papi_cuda_check(CUresult result, const char *doing);

#endif
