#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# GPUs in the tools, under amd-tree and with the stand-ins for NVIDIA's libraries.
. tests/harness/tap.sh
enter_scratch_dir

run papi_hardware_avail
check "papi_hardware_avail counts NVIDIA's GPUs" prints '^NVIDIA +\(3\)'
check "and AMD's" prints '^AMD/ATI +\(2\)'
check "it names them" test "$(count '^Name +: (NVIDIA [AH]100|gfx90a)')" = 5
check "it describes them" test "$(value 'Compute unit count') $(value 'Compute capability')" = "104 75.76"

run papi_component_avail
check "papi_component_avail starts all three" \
	test "$(sed -n '/^Active/,$p' out | grep -Ec '^Name: +(nvml|cuda|rocm_smi) ')" = 3
check "it warns of the GPUs that are left out" test "$(grep -c 'warning: .* is left out' err)" = 2
check "and no library has printed" test "$(wc -l <err)" = 2

run env STAND_IN_UNAVAILABLE=sm__ctas_launched_total.sum papi_native_avail -i ctas_launched
check "papi_native_avail lists each device's metrics" \
	test "$(count 'cuda:::sm__ctas_launched.sum:device=[01]')" = 2
check "but not one that the GPU has no counter for" omits ctas_launched_total.sum

# documents_hold FILE FILTER: the filter is true of the JSON documents there, as one array.
documents_hold()
{
	grep -v '^papi: warning' "$1" >documents && holds documents --slurp "$2"
}

finding()
{
	documents_hold out "any(.[0].findings[]; .check == \"$1\" and .status == \"$2\" and (.text | test(\"$3\")))"
}

run papi doctor --json
check "papi doctor finds that nvml works" finding nvml ok '^46 events'
check "and cuda" finding cuda ok '^[0-9]{4} events'
check "and rocm_smi" finding rocm_smi ok '^63 events'
run env STAND_IN_ADMIN_ONLY=1 PAPI_ROCMSMI_LIB=/missing.so papi doctor --json
check "it tries whether this user may count" finding cuda note NVreg_RestrictProfilingToAdminUsers
check "it notes a GPU whose component is disabled" finding rocm_smi note /missing.so

# The NVIDIA GPU uses 2.5 J, and the first of AMD's 2000 steps of 15.3 uJ.
export STAND_IN_ENERGY=$PWD/energy
use_energy='echo 2500 >new && mv new energy && printf "\270\013" |
	dd of=/sys/class/drm/card0/device/gpu_metrics bs=1 seek=24 conv=notrunc status=none'
run papi stat --json -m gpu -e nvml:::NVIDIA_H100_80GB_HBM3:device_0:temperature sh -c "$use_energy"
check "papi stat gives the energy of a command's run" documents_hold err \
	'[.[0].metrics[] | select(.unit == "J") | .value] == [2.5, 0.0306]'
check "and a level as it stands" documents_hold err 'any(.[0].events[]; .count == 44 and .level)'

total=nvml:::NVIDIA_H100_80GB_HBM3:device_0:total_energy_consumption
printf 'CPU,*\nEVENT,USED,NOT_DERIVED,%s\n' "$total" >own.csv
run env PAPI_USER_EVENTS_FILE=own.csv papi stat --json -e USED sh -c 'echo 2600 >new && mv new energy'
check "a user's event over a total gives its change too" documents_hold err '.[0].events[0].count == 100'

rm energy
run papi stat --json -I 100 -m nvidia_energy sh -c 'echo 700 >new && mv new energy && sleep 0.4'
check "its intervals add up" documents_hold err '[.[] | select(.time) | .events[0].count] | add == 700'

run papi stat -e cuda:::dram__bytes_read.sum true
check "it says why it cannot count a cuda event" fails_with 'from outside a program; mark a region'

blocks=cuda:::sm__ctas_launched
run env PAPI_EVENTS="$blocks.sum,$blocks.sum.per_second,$blocks.max=instant" "$BUILD/gpu-tests/regions"
cat papi_hl_output/*.json >out
check "a region has the kernels of those inside it" documents_hold out \
	"[.[0].threads[].regions[][\"$blocks.sum\"]] == [\"12\", \"8\"]"
check "a ratio, which would cover only its end, is left out" \
	grep -q 'covers only the time since the last read' out
check "unless the reading at the end is asked for" documents_hold out \
	"[.[0].threads[].regions[][\"$blocks.max\"]] == [\"0\", \"2\"]"

# Python is not built with the sanitizer, so its runtime has to be preloaded. A launch uses 1 mJ.
run env LD_PRELOAD="$LD_PRELOAD $(cc -print-file-name=libasan.so)" ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" \
	PYTHONPATH="$TOP/bindings/python" PAPI_DIR="$BUILD" /usr/bin/python3 -B "$TOP/tests/lib/gpu/python.py"
check "Python counts a kernel's blocks and a GPU's energy" prints '^blocks 8, energy 2.501, in a region 4$'

rm -r papi_hl_output
run env PAPI_EVENTS="$blocks.sum" "$BUILD/gpu-tests/regions" later
check "a region inside a graph capture leaves the capture whole" test "$status" = 0
cat papi_hl_output/*.json >out
check "the regions around it count, with the graph's launch" documents_hold out \
	"[.[0].threads[].regions[][\"$blocks.sum\"]] == [\"4\", \"3\"]"
check "and the report says why that region has no count" grep -q 'capturing a CUDA graph' out

# The library looks for such a file when it is loaded.
mkdir -p /sys/bus/pci/drivers/nvidia/0000:17:00.0
echo 0x2330 >/sys/bus/pci/drivers/nvidia/0000:17:00.0/device
rm -r papi_hl_output
run env PAPI_EVENTS="$blocks.sum" "$BUILD/gpu-tests/regions" first
check "so does the program's first region" test "$status" = 0
cat papi_hl_output/*.json >out
check "and the next one counts" documents_hold out "[.[0].threads[].regions[][\"$blocks.sum\"]] == [\"3\"]"

run papi_avail -a
check "papi_avail lists the presets of cuda" test "$(count '^PAPI_CUDA_')" = 6
done_testing
