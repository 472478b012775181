/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The codes of the cuda component's presets, which count on device 0. For another device, add the
 * preset by name, as in "PAPI_CUDA_FP32_FMA:device=1".
 */
#ifndef PAPI_CUDA_STD_EVENT_DEFS_H
#define PAPI_CUDA_STD_EVENT_DEFS_H

#include "papiStdEventDefs.h"

enum {
	PAPI_CUDA_FP16_FMA_idx = PAPI_MAX_PRESET_EVENTS,
	PAPI_CUDA_BF16_FMA_idx,
	PAPI_CUDA_FP32_FMA_idx,
	PAPI_CUDA_FP64_FMA_idx,
	PAPI_CUDA_FP_FMA_idx,
	PAPI_CUDA_FP8_OPS_idx,
};

#define PAPI_CUDA_FP16_FMA (PAPI_CUDA_FP16_FMA_idx | PAPI_PRESET_MASK) /* 16-bit FMAs */
#define PAPI_CUDA_BF16_FMA (PAPI_CUDA_BF16_FMA_idx | PAPI_PRESET_MASK) /* the same counter */
#define PAPI_CUDA_FP32_FMA (PAPI_CUDA_FP32_FMA_idx | PAPI_PRESET_MASK) /* 32-bit FMAs */
#define PAPI_CUDA_FP64_FMA (PAPI_CUDA_FP64_FMA_idx | PAPI_PRESET_MASK) /* 64-bit FMAs */
#define PAPI_CUDA_FP_FMA (PAPI_CUDA_FP_FMA_idx | PAPI_PRESET_MASK) /* all of those */
#define PAPI_CUDA_FP8_OPS (PAPI_CUDA_FP8_OPS_idx | PAPI_PRESET_MASK) /* FP8 tensor operations */

#endif
