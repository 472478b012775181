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

/* CUPTI 13 has dropped Volta, so a machine with such a GPU prefers CUPTI 12. */
static const char *const files_for_volta[] = { "libcupti.so.12", "libcupti.so", "libcupti.so.13",
					       NULL };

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

static const struct vendor_cause causes[] = {
	{ CUPTI_ERROR_INSUFFICIENT_PRIVILEGES, PAPI_EPERM,
	  "NVIDIA's driver allows only administrators to use the counters; to allow all users, load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0" },
	{ CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, PAPI_EPERM,
	  "the hypervisor does not allow profiling on this virtual GPU; its administrator can enable profiling for the virtual machine" },
	{ CUPTI_ERROR_HARDWARE_BUSY, PAPI_ECNFLCT,
	  "another profiler has the GPU's counters; if it is DCGM, run \"dcgmi profile --pause\"" },
	{ CUPTI_ERROR_NOT_INITIALIZED, PAPI_ENOSUPP,
	  "CUPTI cannot connect to the driver, which may be too old for this CUPTI" },
	{ CUPTI_ERROR_OUT_OF_MEMORY, PAPI_ENOMEM, "CUPTI is out of memory" },
	{ CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED, PAPI_ENOSUPP,
	  "this kind of virtual GPU has no counters; pass the whole GPU through to the virtual machine" },
	{ CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED, PAPI_ENOSUPP,
	  "confidential computing hides the counters; an administrator can switch that mode off" },
	{ CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED, PAPI_ENOSUPP,
	  "NVIDIA's processors for crypto mining cannot be profiled; use another GPU" },
	{ CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED, PAPI_ENOSUPP,
	  "CUPTI cannot count on this MIG instance; use a whole GPU, which \"nvidia-smi -mig 0\" restores" },
	{ CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED, PAPI_ENOSUPP,
	  "CUPTI cannot count on GPUs that SLI has joined; switch SLI off" },
	{ CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED, PAPI_ENOSUPP,
	  "CUPTI cannot count under this WSL; update Windows and NVIDIA's driver, or run on Linux itself" },
	{ 0 },
};

int papi_cupti_check(CUptiResult result, const char *doing)
{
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
	if (!dladdr(papi_cupti.cuptiGetResultString, &cupti))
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

static bool is_volta(int ordinal)
{
	int major = 0, minor = 0;
	CUdevice device;

	if (papi_cu.cuDeviceGet(&device, ordinal))
		return false;
	papi_cu.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
	papi_cu.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
	return major == 7 && minor < 5;
}

static bool is_refused(CUpti_Profiler_Support_Level level)
{
	return level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
	       level == CUPTI_PROFILER_CONFIGURATION_DISABLED;
}

/* The error that CUPTI has for the mode that is at fault. */
static CUptiResult error_for(const CUpti_Profiler_DeviceSupported_Params *support)
{
	if (support->vGpu == CUPTI_PROFILER_CONFIGURATION_DISABLED)
		return CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES;
	if (is_refused(support->vGpu))
		return CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED;
	if (is_refused(support->sli))
		return CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED;
	if (is_refused(support->confidentialCompute))
		return CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED;
	if (is_refused(support->cmp))
		return CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED;
	return is_refused(support->wsl) ? CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED : CUPTI_SUCCESS;
}

/* If the query itself fails, the GPU gets the benefit of the doubt, and a start shows the truth. */
int papi_cupti_check_device(int ordinal)
{
	PARAMS(support, Profiler_DeviceSupported, api, .api = CUPTI_PROFILER_RANGE_PROFILING);

	if (papi_cu.cuDeviceGet(&support.cuDevice, ordinal) ||
	    papi_cupti.cuptiProfilerDeviceSupported(&support) || !is_refused(support.isSupported))
		return PAPI_OK;
	if (error_for(&support))
		return papi_cupti_check(error_for(&support), "the GPU cannot be profiled");
	if (is_refused(support.architecture) && is_volta(ordinal))
		return papi_fail(
			PAPI_ENOSUPP,
			"this CUPTI is too new for Volta GPUs; set PAPI_CUDA_CUPTI to the libcupti.so.12 of CUDA 12.6 to 12.9");
	return papi_fail(
		PAPI_ENOSUPP,
		"this CUPTI cannot profile the GPU's model; none can for GPUs before Volta");
}

int papi_cupti_load(bool for_volta)
{
	if (for_volta)
		library.files = files_for_volta;
	return papi_vendor_load(&library) ?: load_perfworks();
}

/* CUPTI is never deinitialised, because that would also end other tools' profiling. */
int papi_cupti_start(int nr_devices)
{
	PARAMS(params, Profiler_Initialize, pPriv);
	bool has_volta = false;
	int err;

	for (int i = 0; i < nr_devices; i++)
		has_volta |= is_volta(i);
	err = papi_cupti_load(has_volta);
	return err   ?:
		       papi_cupti_check(papi_cupti.cuptiProfilerInitialize(&params),
					"CUPTI does not start");
}
