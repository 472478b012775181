# SPDX-License-Identifier: BSD-3-Clause
# Finds the vendors' headers. A GPU component is compiled only if its headers are found.

GPU_ROOTS := PAPI_CUDA_ROOT PAPI_NVML_ROOT PAPI_ROCMSMI_ROOT PAPI_AMDSMI_ROOT \
	     PAPI_ROCP_SDK_ROOT PAPI_ROCM_ROOT
GPU_CHOICE := $(O)/obj/lib/components/gpu/choice.txt

# The roots are saved in GPU_CHOICE. Otherwise "sudo make install", which clears the environment,
# would silently rebuild the library without the GPU components.
$(foreach root,$(GPU_ROOTS),$(eval $(root) ?= \
	$(patsubst $(root)=%,%,$(filter $(root)=%,$(file <$(GPU_CHOICE))))))

# The include folder that holds the header $1, in the first of the roots $2 that has that header.
header_folder = $(patsubst %/$1,%,$(firstword $(wildcard $(foreach root,$2, \
	$(root)/include/$1 $(root)/extras/CUPTI/include/$1 $(root)/targets/*/include/$1))))

# A root that the user sets replaces the defaults, so PAPI_CUDA_ROOT=none leaves a component out.
cuda_roots := $(or $(PAPI_CUDA_ROOT),/usr/local/cuda /usr)
NVML_INCLUDE := $(call header_folder,nvml.h,$(or $(PAPI_NVML_ROOT),$(cuda_roots)))
CUDA_INCLUDE := $(call header_folder,cuda.h,$(cuda_roots))
CUPTI_INCLUDE := $(if $(CUDA_INCLUDE),$(call header_folder,cupti_range_profiler.h,$(cuda_roots)))
ROCM_SMI_INCLUDE := $(call header_folder,rocm_smi/rocm_smi.h, \
	$(or $(PAPI_ROCMSMI_ROOT),$(PAPI_ROCM_ROOT),/opt/rocm /usr))
AMD_SMI_INCLUDE := $(call header_folder,amd_smi/amdsmi.h, \
	$(or $(PAPI_AMDSMI_ROOT),$(PAPI_ROCM_ROOT),/opt/rocm /usr))
# rocp_sdk is always built. Where these headers are, its own declarations are checked against them.
ROCP_SDK_INCLUDE := $(call header_folder,rocprofiler-sdk/counter_config.h, \
	$(or $(PAPI_ROCP_SDK_ROOT),$(PAPI_ROCM_ROOT),/opt/rocm /usr))
HSA_INCLUDE := $(if $(ROCP_SDK_INCLUDE),$(call header_folder,hsa/hsa_ext_amd.h, \
	$(PAPI_ROCP_SDK_ROOT) $(PAPI_ROCM_ROOT) /opt/rocm /usr))

GPU_LEFT_OUT := $(if $(NVML_INCLUDE),,nvml) $(if $(CUPTI_INCLUDE),,cuda) \
		$(if $(ROCM_SMI_INCLUDE),,rocm_smi) $(if $(AMD_SMI_INCLUDE),,amd_smi)
GPU_UNBUILT := $(foreach name,$(GPU_LEFT_OUT),lib/components/$(name).c lib/components/$(name)/%)

# /usr/include must not come before a cross compiler's own headers.
gpu_folders := $(sort $(NVML_INCLUDE) $(CUDA_INCLUDE) $(CUPTI_INCLUDE) $(ROCM_SMI_INCLUDE) \
	$(AMD_SMI_INCLUDE) $(if $(HSA_INCLUDE),$(ROCP_SDK_INCLUDE) $(HSA_INCLUDE)))
GPU_CPPFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(gpu_folders))) \
		$(addprefix -idirafter ,$(filter /usr/include,$(gpu_folders)) lib/components/gpu/shims) \
		$(GPU_LEFT_OUT:%=-DWITHOUT_%) $(if $(HSA_INCLUDE),-DWITH_ROCP_SDK_HEADERS)

GPU_OBJECTS := $(patsubst %.c,$(O)/obj/%.o,$(wildcard lib/components/nvml.c \
	lib/components/rocm_smi.c lib/components/amd_smi.c lib/components/cuda/*.c \
	lib/components/rocp_sdk/check_declarations.c lib/components/gpu/left_out.c))
$(GPU_OBJECTS): private OWN_CPPFLAGS = $(LIB_CPPFLAGS) $(GPU_CPPFLAGS)
$(GPU_OBJECTS): $(GPU_CHOICE)

gpu_needs_nvml := nvml.h; set PAPI_CUDA_ROOT or PAPI_NVML_ROOT
gpu_needs_cuda := the CUPTI headers of CUDA 12.6 or later; set PAPI_CUDA_ROOT
gpu_needs_rocm_smi := rocm_smi/rocm_smi.h; set PAPI_ROCMSMI_ROOT
gpu_needs_amd_smi := amd_smi/amdsmi.h; set PAPI_AMDSMI_ROOT
gpu_choice := $(strip $(foreach root,$(GPU_ROOTS),$(root)=$($(root))) $(GPU_CPPFLAGS))

.PHONY: gpu-choice-changed gpu-cppflags

$(GPU_CHOICE): $(if $(subst $(strip $(file <$(GPU_CHOICE))),,$(gpu_choice)),gpu-choice-changed)
	$(Q)mkdir -p $(@D)
	$(Q)echo '$(gpu_choice)' >$@
	$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@: $(foreach name,$(GPU_LEFT_OUT),; \
		echo '  NOTE    the $(name) component is left out: it needs $(gpu_needs_$(name))'))

# For the tests and the linter.
gpu-cppflags:
	@echo '$(GPU_CPPFLAGS)'
