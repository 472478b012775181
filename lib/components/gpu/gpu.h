/* SPDX-License-Identifier: BSD-3-Clause */
/* What the rest of the library knows of GPUs. Nothing here needs a vendor's header. */
#ifndef PAPI_GPU_H
#define PAPI_GPU_H

#include <papi.h>
#include <stdbool.h>

#include "base/compiler.h"

#define NVML_DESCRIPTION "Power, clocks, temperature and memory of NVIDIA GPUs"
#define CUDA_DESCRIPTION "Hardware counters of NVIDIA GPUs"
#define ROCM_SMI_DESCRIPTION "Power, clocks, temperature and memory of AMD GPUs"
#define AMD_SMI_DESCRIPTION "Power, activity, temperature and memory of AMD GPUs"

/*
 * The device queries for one vendor's GPUs. They are called with the library lock held, but
 * possibly before PAPI_library_init().
 */
struct gpu_type {
	/* Returns the number of GPUs (> 0), or an error whose message says why there is none. */
	int (*count)(void);
	/* Get an attribute of the GPU @id, which must be less than count(). */
	int (*get)(int id, PAPI_dev_attr_e attr, void *value);
};

extern const struct gpu_type papi_cuda_gpus, papi_amd_gpus;

/* A may_own() for a component whose events need their prefix. */
static inline bool papi_owns_only_prefixed(const char *name maybe_unused)
{
	return false;
}

/*
 * The reading for a @value that a vendor's library has computed: its bits, or the nearest integer.
 */
static inline long long papi_gpu_reading(double value, bool as_double)
{
	const union {
		double real;
		long long bits;
	} both = { value };

	return as_double ? both.bits : (long long)(value < 0 ? value - 0.5 : value + 0.5);
}

/* Intern @text: *@kept is a copy that is never freed. Needs the library lock. */
int papi_keep_text(const char *text, const char **kept);

#endif
