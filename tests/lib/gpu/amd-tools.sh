#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# AMD's GPUs in the tools and in regions: the real AMD SMI and ROCm SMI on the files of amd-tree,
# and the stand-in for rocprofiler-sdk.
. tests/harness/tap.sh
enter_scratch_dir

tree=$TOP/tests/lib/gpu/amd-tree

# amd_energy COMPONENT: the last papi stat took 2000 steps of 15.3 uJ from two events of COMPONENT.
amd_energy()
{
	holds out "[.metrics[] | select(.unit == \"J\") | .value] == [0.0306] and
		([.events[].name | select(startswith(\"$1:::\"))] | length) == 2"
}

# stat_energy PARTITION COMMAND...: run papi stat, under COMMAND, while the first GPU uses energy.
stat_energy()
{
	run env PARTITION="$1" "$tree" "${@:2}" "$BUILD/bin/papi" stat --json -o /dev/stdout -m gpu \
		sh -c 'printf "\270\013" |
			dd of=/sys/class/drm/card0/device/gpu_metrics bs=1 seek=24 conv=notrunc status=none'
}

rocm_7=(env LD_LIBRARY_PATH="$ROCM_7/lib")
stat_energy '' env PAPI_ROCMSMI_LIB="$ROCM_7/lib/librocm_smi64.so" "$AMD_SMI/run"
check "with both libraries, -m gpu takes the energy from AMD SMI alone" amd_energy amd_smi
for bits in 1 $((1 << 28)); do
	stat_energy "$bits" "$AMD_SMI/run"
	check "amd_smi counts a board with the partition bits $bits once" amd_energy amd_smi
	stat_energy "$bits" "${rocm_7[@]}"
	check "so does rocm_smi, which serves without AMD SMI" amd_energy rocm_smi
done
run env PARTITION=1 "$tree" "${rocm_7[@]}" papi_command_line rocm_smi:::busy_percent:device=1
check "the partition keeps its other events" prints 'device=1 : 	37'

# count_regions [VARIABLE=VALUE...]
count_regions()
{
	rm -rf papi_hl_output
	run "$tree" env "$@" "$BUILD/gpu-tests/amd_regions"
	cat papi_hl_output/*.json >out
}

# All instances of the stand-in's SQ_WAVES count 528 for a unit of work.
has_waves()
{
	holds out "[.threads[].regions[][\"$1\"]] == [\"$((12 * 528))\", \"$((8 * 528))\"]"
}

count_regions PAPI_EVENTS=rocp_sdk:::SQ_WAVES,rocp_sdk:::L2CacheHit
check "regions count although HSA has started before the first" has_waves rocp_sdk:::SQ_WAVES
check "a ratio, which would cover the earlier regions too, is left out" \
	grep -q 'over all the time since the first region' out
count_regions PAPI_EVENTS=rocm:::SQ_WAVES:device=0
check "rocm is the same" has_waves rocm:::SQ_WAVES:device=0
count_regions PAPI_EVENTS=io:::rchar,SQ_WAVES:device=0
check "an event without a prefix is too late, and the report says so" grep -q PAPI_ROCP_SDK_EARLY=1 out
count_regions PAPI_EVENTS=SQ_WAVES:device=0 PAPI_ROCP_SDK_EARLY=1
check "that remedy works" has_waves SQ_WAVES:device=0

run env LD_DEBUG=files PAPI_EVENTS=rocp_sdk:::SQ_WAVES "$tree" papi_version
check "a program without HSA does not register for the job's regions" omits 'calling init.*libhsa'

# The stand-in takes the place of /dev/kfd only if it is loaded at the start.
preloaded=("$tree" env LD_PRELOAD="$LD_PRELOAD $PAPI_ROCP_SDK_LIB")
run "${preloaded[@]}" papi doctor
check "papi doctor finds that rocp_sdk works" prints '^ok +rocp_sdk +33 events'
run "${preloaded[@]}" STAND_IN_ADMIN_ONLY=1 papi doctor
check "or that the user lacks the capability" prints CAP_PERFMON
run "${preloaded[@]}" papi_native_avail -i rocp_sdk:::TCC_MISS:device=1
check "papi_native_avail shows the dimensions" prints ':DIMENSION_XCC=0'
done_testing
