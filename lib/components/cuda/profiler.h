/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The functions of CUPTI, NVIDIA's profiling library, that libpapi loads at run time. CUPTI's host
 * API describes the metrics, and its range profiler counts them.
 */
#ifndef PAPI_CUDA_PROFILER_H
#define PAPI_CUDA_PROFILER_H

#include <stdbool.h>

#include <cupti_callbacks.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "driver.h"

/* clang-format off */
#define CUPTI_FUNCTIONS(X)				\
	X(cuptiGetResultString)				\
	X(cuptiSubscribe)				\
	X(cuptiUnsubscribe)				\
	X(cuptiEnableDomain)				\
	X(cuptiProfilerInitialize)			\
	X(cuptiProfilerDeviceSupported)			\
	X(cuptiProfilerGetCounterAvailability)		\
	X(cuptiDeviceGetChipName)			\
	X(cuptiProfilerHostInitialize)			\
	X(cuptiProfilerHostDeinitialize)		\
	X(cuptiProfilerHostGetBaseMetrics)		\
	X(cuptiProfilerHostGetMetricProperties)		\
	X(cuptiProfilerHostConfigAddMetrics)		\
	X(cuptiProfilerHostGetConfigImageSize)		\
	X(cuptiProfilerHostGetConfigImage)		\
	X(cuptiProfilerHostGetNumOfPasses)		\
	X(cuptiProfilerHostEvaluateToGpuValues)		\
	X(cuptiRangeProfilerEnable)			\
	X(cuptiRangeProfilerDisable)			\
	X(cuptiRangeProfilerGetCounterDataSize)		\
	X(cuptiRangeProfilerCounterDataImageInitialize)	\
	X(cuptiRangeProfilerSetConfig)			\
	X(cuptiRangeProfilerStart)			\
	X(cuptiRangeProfilerStop)			\
	X(cuptiRangeProfilerPushRange)			\
	X(cuptiRangeProfilerPopRange)			\
	X(cuptiRangeProfilerDecodeData)			\
	X(cuptiRangeProfilerGetCounterDataInfo)
/* clang-format on */

struct cupti {
	CUPTI_FUNCTIONS(VENDOR_POINTER)
};

extern struct cupti papi_cupti;

/*
 * Declare the parameter struct of a CUPTI call, with a structSize that ends at the field @last.
 * That is the struct's size in CUDA 12.6, which later releases accept too, so libpapi works with
 * any release whichever headers it was built with.
 */
#define PARAMS(name, type, last, ...)                                                              \
	CUpti_##type##_Params name = {                                                             \
		.structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_##type##_Params, last), __VA_ARGS__ \
	}

/* Call these only once the CUDA driver is loaded: without it, CUPTI 13.2 overflows the stack. */
int papi_cupti_load(bool for_volta);
int papi_cupti_start(int nr_devices);

/* Fail with PAPI_ENOSUPP and the remedy if CUPTI says that it cannot profile the GPU as it is. */
int papi_cupti_check_device(int ordinal);

/* Returns PAPI_OK if @result is success; otherwise fails with the message "@doing: cause". */
int papi_cupti_check(CUptiResult result, const char *doing);

#endif
