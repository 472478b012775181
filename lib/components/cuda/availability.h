/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_CUDA_AVAILABILITY_H
#define PAPI_CUDA_AVAILABILITY_H

#include <stdint.h>

/*
 * Get CUPTI's counter availability image, which says what counters the GPU @ordinal really has.
 * @image is for free(), or NULL if the GPU does not tell just now. That is no error: the image
 * needs a context, the permission to profile, and a GPU that nobody is profiling. Needs the library
 * lock.
 */
int papi_cuda_get_availability(int ordinal, uint8_t **image);

#endif
