/* SPDX-License-Identifier: BSD-3-Clause */
/* A range of CUPTI's range profiler: it counts all of a CUDA context's work from begin to end. */
#ifndef PAPI_CUDA_RANGE_H
#define PAPI_CUDA_RANGE_H

#include "metrics.h"

struct range {
	CUpti_RangeProfiler_Object *profiler; /* NULL unless the range is counting */
	uint8_t *data; /* CUPTI's counter data image, of @size bytes */
	size_t size;
	bool is_empty; /* CUPTI has recorded nothing, and lost nothing */
};

/* The CUDA context must be current and idle. After any failure the range is not counting. */
int papi_cuda_range_begin(struct range *range, CUcontext context, const struct config *config);
int papi_cuda_range_end(struct range *range);
void papi_cuda_range_abandon(struct range *range);

#endif
