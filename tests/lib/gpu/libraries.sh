#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Finding the vendors' headers and libraries, and the real ones where there is no GPU.
. tests/harness/tap.sh
enter_scratch_dir

power=nvml:::NVIDIA_H100_80GB_HBM3:device_0:power

# reason COMPONENT PATTERN: the last papi_component_avail gave it, and printed nothing else.
reason()
{
	[[ $status == 0 && ! -s err ]] && grep -A 1 "^Name: *$1 " out | grep -Eq "Disabled: $2"
}

loaded()
{
	grep -Eq "calling init: .*$1" err
}

loads_no_vendor()
{
	[[ $status == 0 ]] && loaded libpapi && ! grep -Eq 'libnvidia|libcuda|libcupti|librocm|libamd_smi|libhsa|librocprof' err
}

# Without privileges, so that NVIDIA's libraries cannot try to load their kernel module.
without_gpu()
{
	unshare --map-root-user --mount sh -c 'mount -t tmpfs none /sys/class &&
		mount -t tmpfs none /sys/bus && exec env "$@"' sh "$@"
}

if [[ -e /proc/driver/nvidia ]]; then
	skip "the real libraries without a GPU" "this machine has NVIDIA's driver"
else
	run without_gpu LD_LIBRARY_PATH="$DRIVER/lib:$CUDA_13/lib:$ROCM_5/lib" papi_component_avail
	check "the real NVML without a GPU" reason nvml "NVML does not start: .*module is not loaded"
	check "the real CUDA driver without a GPU" reason cuda "CUDA does not start: the driver finds no GPU"
	check "the real ROCm SMI, which would print, is not asked" reason rocm_smi "there is no AMD GPU"
	check "nor is AMD SMI" reason amd_smi "there is no AMD GPU"
	check "nor rocprofiler-sdk" reason rocp_sdk "there is no AMD GPU"
	run without_gpu PAPI_NVML_MAIN=/missing.so papi doctor
	check "papi doctor says nothing of GPUs where there is none" \
		test "$(count '^ok +library') $(count 'nvml|cuda|roc[mp]|amd_smi|GPU')" = '1 0'
fi

run env LD_DEBUG=libs LD_LIBRARY_PATH="$BUILD/lib/stand-ins" papi_command_line io:::rchar
check "a program with no GPU event looks for no vendor's library" loads_no_vendor

mkdir -p root/lib64 root/extras/CUPTI/lib64 broken/lib
cp "$BUILD/lib/stand-ins/libnvidia-ml.so.1" root/lib64
run env PAPI_NVML_ROOT="$PWD/root" papi_command_line "$power"
check "PAPI_NVML_ROOT finds a library" prints "$power : 	71000"
run env PAPI_NVML_MAIN="$PWD/root/lib64/libnvidia-ml.so.1" papi_command_line "$power"
check "PAPI_NVML_MAIN names one" prints "$power : 	71000"
run env PAPI_CUDA_ROOT="$PWD/broken" LD_LIBRARY_PATH="$PWD/root/lib64" papi_command_line "$power"
check "the loader's path comes after a root without it" prints "$power : 	71000"

run env PAPI_NVML_MAIN=/missing.so PAPI_NVML_ROOT="$PWD/root" PAPI_CUDA_DRIVER=libm.so.6 \
	papi_component_avail
check "a wrong override is an error" reason nvml "PAPI_NVML_MAIN: /missing.so: cannot open"
check "a missing function is named" reason cuda ".*undefined symbol: cuInit; a driver for CUDA 12"

if ldconfig -p | grep -q libnvidia-ml; then
	skip "a missing library" "this machine has one"
else
	echo text >broken/lib/libnvidia-ml.so.1
	run env PAPI_NVML_ROOT="$PWD/broken" papi_component_avail
	check "a library that does not load is named" reason nvml ".*does not load: .*broken/lib/"
	run papi_component_avail
	check "so is a missing one" reason nvml "there is no libnvidia-ml.so.1; .*PAPI_NVML_ROOT"
fi

# The stand-in for the driver brings the real CUPTI along, which cannot start here.
cp "$BUILD/lib/libcuda-stand-in.so" root/lib64/libcuda.so.1
cp root/lib64/libnvidia-ml.so.1 root/extras/CUPTI/lib64/libcupti.so
run env PAPI_CUDA_ROOT="$PWD/root" papi_component_avail
check "a copy that is loaded comes before a root's" \
	prints 'Disabled: CUPTI does not start: CUPTI cannot connect'
run env LD_DEBUG=libs PAPI_CUDA_{DRIVER,CUPTI}="$PWD/root/lib64/libcuda.so.1" \
	papi_command_line cuda:::dram__bytes_read.sum
check "CUPTI's helpers are loaded from beside it" loaded cuda-12/lib/libnvperf_target

# A driver that brings no CUPTI along, and two libraries that only have CUPTI's names.
mkdir -p both/lib
cc -shared -o both/driver.so "$BUILD/obj/tests/lib/gpu/stand-ins/driver.o" \
	-Wl,--defsym=call_subscriber=cuInit,--defsym=lose_profiler=cuInit
cp root/lib64/libnvidia-ml.so.1 both/lib/libcupti.so.12
cp root/lib64/libnvidia-ml.so.1 both/lib/libcupti.so.13
ln -s libcupti.so.13 both/lib/libcupti.so
both=(env PAPI_CUDA_DRIVER="$PWD/both/driver.so" LD_LIBRARY_PATH="$PWD/both/lib")
run "${both[@]}" papi_component_avail
check "the toolkit's own CUPTI is taken" reason cuda '.*both/lib/libcupti.so: undefined'
run "${both[@]}" STAND_IN_VOLTA=1 papi_component_avail
check "but CUPTI 12 for a Volta GPU" reason cuda '.*both/lib/libcupti.so.12: undefined'

# early_on PCI_DEVICE_ID VARIABLE=VALUE...: load libpapi on a machine that has such a GPU.
early_on()
{
	# shellcheck disable=SC2016 # for the inner shell
	run without_gpu sh -c 'gpu=/sys/bus/pci/drivers/nvidia/0000:17:00.0 && mkdir -p $gpu &&
		echo "$0" >$gpu/device && exec env LD_DEBUG=libs "$@" papi_version' "$@"
}

early_on 0x2330 "${both[@]}" PAPI_CUDA_EARLY=1
check "PAPI_CUDA_EARLY=1 loads CUPTI with libpapi" loaded 'both/lib/libcupti.so$'
early_on 0x1db5 "${both[@]}" PAPI_EVENTS=PAPI_CUDA_FP_FMA
check "so do the regions' events, and for a V100 that is CUPTI 12" loaded both/lib/libcupti.so.12
early_on 0x2330 "${both[@]}" PAPI_EVENTS=PAPI_CUDA_FP_FMA PAPI_CUDA_EARLY=0
check "PAPI_CUDA_EARLY=0 prevents that" loads_no_vendor
if [[ ! -e /proc/driver/nvidia ]]; then
	early_on 0x2330 LD_LIBRARY_PATH="$DRIVER/lib:$CUDA_13/lib" PAPI_CUDA_EARLY=1
	check "the real CUPTI bears that without a GPU" prints 'PAPI Version'
else
	skip "the real CUPTI without a GPU" "this machine has NVIDIA's driver"
fi

build()
{
	run make -C "$TOP" O="$PWD/build" WERROR=1 CFLAGS=-O0 "$@"
}

objects=("$PWD"/build/obj/lib/components/{nvml,rocm_smi,cuda/{availability,callbacks,cuda,driver,early,metrics,profiler,range,session}}.o)
build PAPI_CUDA_ROOT="$CUDA_13" PAPI_ROCMSMI_ROOT="$ROCM_7" PAPI_AMDSMI_ROOT="$AMD_SMI" \
	"${objects[@]}"
check "the components compile with the headers of CUDA 13 and ROCm 7" omits NOTE
build "${objects[@]}"
check "make remembers the roots" omits 'CC|NOTE'

left_out=$PWD/build/obj/lib/components/gpu/left_out.o
build PAPI_CUDA_ROOT=none PAPI_ROCMSMI_ROOT=none PAPI_AMDSMI_ROOT=none "$left_out"
check "make says what it leaves out" test "$status$(count 'NOTE .* is left out: it needs')" = 04

run env LIBRARY_PATH="$DRIVER/lib" make -s -C "$TOP" O="$BUILD" \
	CFLAGS=-fsanitize=address,undefined "$BUILD/gpu-tests/real-hardware"
check "the program of make test-gpu links with the real driver" test "$status" = 0
done_testing
