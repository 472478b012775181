// SPDX-License-Identifier: BSD-3-Clause
/* Loads and initialises CUPTI, and translates its errors. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "profiler.h"

struct cupti papi_cupti;

#define REQUIRED(name) VENDOR_FUNCTION(papi_cupti, name, false)

static const struct vendor_function functions[] = { CUPTI_FUNCTIONS(REQUIRED){ 0 } };

static struct vendor_library library = {
	.override = "PAPI_CUDA_CUPTI",
	.roots = VENDOR_LIST("PAPI_CUDA_ROOT"),
	.default_roots = VENDOR_LIST("/usr/local/cuda"),
	.files = VENDOR_LIST("libcupti.so", "libcupti.so.13", "libcupti.so.12"),
	.if_absent = "it comes with the CUDA toolkit",
	.if_too_old = "the CUPTI of CUDA 12.6 or later is needed",
	.functions = functions,
	.table = &papi_cupti,
};

int papi_cupti_check(CUptiResult result, const char *doing)
{
	static const struct vendor_cause causes[] = {
		{ CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, PAPI_EPERM,
		  "NVIDIA's driver allows only administrators to use the counters; to allow all users, load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0" },
		{ CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, PAPI_EPERM,
		  "the hypervisor does not allow profiling on this virtual GPU" },
		{ CUPTI_ERROR_HARDWARE_BUSY, PAPI_ECNFLCT,
		  "another profiler has the GPU's counters; if it is DCGM, run \"dcgmi profile --pause\"" },
		{ CUPTI_ERROR_NOT_INITIALIZED, PAPI_ENOSUPP,
		  "CUPTI cannot connect to the driver, which may be too old for this CUPTI" },
		{ CUPTI_ERROR_OUT_OF_MEMORY, PAPI_ENOMEM, "CUPTI is out of memory" },
		{ 0 },
	};
	const char *text = NULL;

	if (!result)
		return PAPI_OK;
	papi_cupti.cuptiGetResultString(result, &text);
	return papi_vendor_fail(causes, (int)result, doing, text);
}

/*
 * Load the PerfWorks libraries from CUPTI's own folder. CUPTI opens them by bare name, so if that
 * folder is not on the loader's path, CUPTI would find none, or those of another release.
 */
static int load_perfworks(void)
{
	const char *host = secure_getenv("PAPI_CUDA_PERFWORKS");
	char path[PATH_MAX];
	const char *slash;
	Dl_info cupti;

	if (host && *host && !dlopen(host, RTLD_NOW))
		return papi_failf(PAPI_ENOSUPP, "PAPI_CUDA_PERFWORKS: %s", dlerror());
	if (!dladdr(papi_cupti.cuptiProfilerHostInitialize, &cupti))
		return PAPI_OK;
	slash = strrchr(cupti.dli_fname, '/');
	if (!slash)
		return PAPI_OK;
	for (const char *const *file = VENDOR_LIST("libnvperf_host.so", "libnvperf_target.so");
	     *file; file++) {
		snprintf(path, sizeof(path), "%.*s/%s", (int)(slash - cupti.dli_fname),
			 cupti.dli_fname, *file);
		if (!dlopen(*file, RTLD_NOW | RTLD_NOLOAD) && !dlopen(path, RTLD_NOW))
			dlerror();
	}
	return PAPI_OK;
}

/* CUPTI is never deinitialised, because that would also end other tools' profiling. */
int papi_cupti_start(void)
{
	PARAMS(params, Profiler_Initialize, pPriv);
	int err = papi_vendor_load(&library) ?: load_perfworks();

	return err   ?:
		       papi_cupti_check(papi_cupti.cuptiProfilerInitialize(&params),
					"CUPTI does not start");
}
