/* SPDX-License-Identifier: BSD-3-Clause */
/* CUPTI's counter availability image, which says what counters a GPU really has. */
#ifndef PAPI_CUDA_AVAILABILITY_H
#define PAPI_CUDA_AVAILABILITY_H

#include <stdbool.h>
#include <stdint.h>

struct availability {
	uint8_t *image; /* for free(), or NULL */
	bool was_asked;
};

/*
 * Ask the GPU @ordinal, unless that has been done. That may create a context for a moment. It is no
 * error if no image comes: it needs the permission to profile, a GPU that nobody is profiling, and
 * a moment without a graph capture. Needs the library lock.
 */
int papi_cuda_ask_availability(int ordinal, struct availability *availability);

#endif
