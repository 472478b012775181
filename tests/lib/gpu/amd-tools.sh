#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# The metrics of AMD's GPUs, from the real AMD SMI and ROCm SMI on the files of amd-tree.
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
	run env PARTITION="$bits" "$tree" "$AMD_SMI/run" "$BUILD/bin/papi_command_line" \
		amd_smi:::gfx_activity:device=1
	check "the partition keeps its other events" prints 'device=1 : 	36'
	stat_energy "$bits" "${rocm_7[@]}"
	check "so does rocm_smi, which serves without AMD SMI" amd_energy rocm_smi
	run env PARTITION="$bits" "$tree" "${rocm_7[@]}" papi_command_line rocm_smi:::busy_percent:device=1
	check "there too, the partition keeps its other events" prints 'device=1 : 	37'
done
done_testing
