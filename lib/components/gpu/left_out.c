// SPDX-License-Identifier: BSD-3-Clause
/*
 * Placeholders for the GPU components that were not built. A placeholder keeps the component's
 * index, and tells users why the component is disabled.
 */
#include "events/component.h"
#include "base/error.h"
#include "gpu.h"

#define LEFT_OUT(which, text, header, root)                                             \
	static int which##_init(void)                                                   \
	{                                                                               \
		return papi_fail(PAPI_ENOSUPP, "this libpapi was built without " header \
					       "; build it again with " root " set");   \
	}                                                                               \
	struct component papi_##which##_component = {                                   \
		.name = #which,                                                         \
		.short_name = #which,                                                   \
		.description = (text),                                                  \
		.ops = &(const struct component_ops){ .init = which##_init },           \
	}

#ifdef WITHOUT_nvml
LEFT_OUT(nvml, NVML_DESCRIPTION, "nvml.h", "PAPI_CUDA_ROOT");
#endif

#ifdef WITHOUT_cuda
LEFT_OUT(cuda, CUDA_DESCRIPTION, "the headers of CUDA 12.6 or later", "PAPI_CUDA_ROOT");
const struct gpu_type papi_cuda_gpus = { .count = cuda_init };
#endif

#ifdef WITHOUT_rocm_smi
LEFT_OUT(rocm_smi, ROCM_SMI_DESCRIPTION, "rocm_smi.h", "PAPI_ROCMSMI_ROOT");
#endif

#ifdef WITHOUT_amd_smi
LEFT_OUT(amd_smi, AMD_SMI_DESCRIPTION, "amdsmi.h", "PAPI_AMDSMI_ROOT");
#endif
