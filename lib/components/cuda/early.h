/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_CUDA_EARLY_H
#define PAPI_CUDA_EARLY_H

/* Call when the library is loaded. Takes CUPTI's callbacks if the environment asks for that. */
void papi_cuda_subscribe_early(void);

#endif
