# SPDX-License-Identifier: BSD-3-Clause

STAND_IN_CUDA := $(O)/lib/libcuda-stand-in.so
STAND_IN_NVML := $(O)/lib/stand-ins/libnvidia-ml.so.1
# It is rocprofiler-sdk too, but a program that is linked with it must look like one that uses HIP.
STAND_IN_ROCM := $(O)/lib/stand-ins/libhsa-runtime64.so.1
STAND_IN_HIP := $(O)/lib/stand-ins/libamdhip64.so.7

$(O)/obj/tests/lib/gpu/%.o: OWN_CPPFLAGS := -Itests/harness/support -Ilib $(GPU_CPPFLAGS)
$(O)/obj/tests/lib/gpu/stand-ins/%.o: OWN_CFLAGS := -fPIC -Wno-unused-parameter -Wno-missing-prototypes \
	-Wno-missing-field-initializers

# Not named libcuda.so.1, which the real CUPTI would load and call into.
$(STAND_IN_CUDA): $(O)/obj/tests/lib/gpu/stand-ins/driver.o $(O)/obj/tests/lib/gpu/stand-ins/cupti.o
$(STAND_IN_CUDA): private OWN_LDLIBS := -L$(PAPI_CUDA_ROOT)/lib -Wl,-rpath,$(PAPI_CUDA_ROOT)/lib \
	-Wl,--no-as-needed -lcupti
$(STAND_IN_NVML): $(O)/obj/tests/lib/gpu/stand-ins/nvml.o
$(STAND_IN_ROCM): $(addprefix $(O)/obj/tests/lib/gpu/stand-ins/,rocprofiler.o kfd.o)
$(STAND_IN_HIP): $(O)/obj/tests/lib/gpu/stand-ins/hip.o $(STAND_IN_ROCM)
$(STAND_IN_CUDA) $(STAND_IN_NVML) $(STAND_IN_ROCM) $(STAND_IN_HIP):
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -o $@ $^ $(OWN_LDLIBS)

$(O)/lib/shallow-bind.so: tests/lib/gpu/stand-ins/shallow_bind.c
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE -shared -fPIC -o $@ $<

$(O)/gpu-tests/%: private OWN_LDLIBS = $(filter %.so %.so.1 %.so.7,$^) -lcmocka -lm -pthread
$(O)/gpu-tests/%: $(O)/obj/tests/lib/gpu/%.o $(TEST_SUPPORT) $(O)/lib/libpapi.so
	$(link)
$(O)/gpu-tests/cuda $(O)/gpu-tests/hardware $(O)/gpu-tests/regions: $(STAND_IN_CUDA)
$(O)/gpu-tests/nvml: $(STAND_IN_NVML)
$(O)/gpu-tests/rocp_sdk $(O)/gpu-tests/amd_regions: $(STAND_IN_HIP) $(STAND_IN_ROCM)

# The same program, on the driver's own library.
$(O)/gpu-tests/real-hardware: private OWN_LDLIBS := -lpapi -l:libcuda.so.1 -lcmocka -pthread
$(O)/gpu-tests/real-hardware: $(O)/obj/tests/lib/gpu/hardware.o $(TEST_SUPPORT) $(O)/lib/libpapi.so
	$(link)

.PHONY: gpu-programs sanitized-gpu test-gpu

gpu-programs: all $(O)/lib/shallow-bind.so \
	$(patsubst tests/lib/gpu/%.c,$(O)/gpu-tests/%,$(wildcard tests/lib/gpu/*.c))

# Starts from the sanitized build's objects, so that only the GPU components are compiled.
sanitized-gpu:
	$(Q)mkdir -p $(O)/gpu
	$(Q)cp -au $(O)/asan/obj $(O)/gpu
	$(Q)rm -f $(GPU_CHOICE:$(O)/%=$(O)/gpu/%)
	$(Q)$(SUBMAKE) -s O=$(O)/gpu WERROR=1 CFLAGS='-O1 -g $(SANITIZE)' gpu-programs

test-gpu: all ## known kernels and readings on this machine's GPUs
	$(Q)scripts/install-packages check
	$(Q)O=$(O) tests/lib/gpu/on-hardware
