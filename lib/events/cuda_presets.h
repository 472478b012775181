/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The presets of the cuda component. Those of device 0 have the codes in
 * <papi_cuda_std_event_defs.h>, and those of further devices follow them. The functions of preset.h
 * pass such codes and names on to the functions here, which have the same rules for locking.
 */
#ifndef PAPI_EVENTS_CUDA_PRESETS_H
#define PAPI_EVENTS_CUDA_PRESETS_H

#include <papi_cuda_std_event_defs.h>

#include "preset.h"

#define FIRST_CUDA_PRESET PAPI_CUDA_FP16_FMA
#define NR_CUDA_PRESETS (PAPI_CUDA_FP8_OPS_idx - PAPI_CUDA_FP16_FMA_idx + 1)

const struct preset *papi_cuda_preset_at(int code);
bool papi_cuda_preset_find(const char *name, int *code);
int papi_cuda_preset_resolve(int code, const struct definition **definition);
void papi_cuda_presets_shutdown(void);

/* The index of the cuda component. */
int papi_cuda_presets_component(void);

#endif
