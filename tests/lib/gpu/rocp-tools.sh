#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# rocp_sdk in regions and in the tools, under amd-tree and with the stand-in for rocprofiler-sdk.
. tests/harness/tap.sh
enter_scratch_dir

# count_regions [VARIABLE=VALUE...]
count_regions()
{
	rm -rf papi_hl_output
	run env "$@" "$BUILD/gpu-tests/amd_regions"
	cat papi_hl_output/*.json >out
}

# All instances of the stand-in's SQ_WAVES count 528 for a unit of work.
has_waves()
{
	holds out "[.threads[].regions[][\"$1\"]] == [\"$((12 * 528))\", \"$((8 * 528))\"]"
}

count_regions PAPI_EVENTS=rocp_sdk:::SQ_WAVES,rocp_sdk:::L2CacheHit
check "regions count their own kernels, although HIP has started before the first" has_waves rocp_sdk:::SQ_WAVES
check "a ratio, which would cover only its end, is left out" \
	grep -q 'covers only the time since the last read' out
count_regions PAPI_EVENTS=rocm:::SQ_WAVES:device=0
check "rocm is the same" has_waves rocm:::SQ_WAVES:device=0
count_regions PAPI_EVENTS=io:::rchar,SQ_WAVES:device=0
check "an event without a prefix is too late, and the report says so" grep -q PAPI_ROCP_SDK_EARLY=1 out
count_regions PAPI_EVENTS=SQ_WAVES:device=0 PAPI_ROCP_SDK_EARLY=1
check "that remedy works" has_waves SQ_WAVES:device=0

rm -r papi_hl_output
run env PAPI_EVENTS=rocp_sdk:::SQ_WAVES "$BUILD/gpu-tests/amd_regions" capture
check "a first region inside a graph capture leaves the capture whole" test "$status" = 0
cat papi_hl_output/*.json >out
check "the next region counts the graph's launch" \
	holds out "[.threads[].regions[][\"rocp_sdk:::SQ_WAVES\"]] == [\"$((3 * 528))\"]"

run env LD_DEBUG=files PAPI_EVENTS=rocp_sdk:::SQ_WAVES papi_version
check "a program without HSA does not register for the job's regions" omits 'calling init.*libhsa'

# The stand-in takes the place of /dev/kfd only if it is loaded at the start.
preloaded=(env LD_PRELOAD="$LD_PRELOAD $PAPI_ROCP_SDK_LIB")
run "${preloaded[@]}" papi doctor
check "papi doctor finds that rocp_sdk works" grep -Eq '^ok +rocp_sdk +33 events' out
run "${preloaded[@]}" STAND_IN_ADMIN_ONLY=1 papi doctor
check "or that the user lacks the capability" grep -q CAP_PERFMON out
run "${preloaded[@]}" papi_native_avail -i rocp_sdk:::TCC_MISS:device=1
check "papi_native_avail shows the dimensions" prints ':DIMENSION_XCC=0'
done_testing
