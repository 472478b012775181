#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The utilities that describe the machine and the library.
. tests/harness/tap.sh
enter_scratch_dir

cache=/sys/devices/system/cpu/cpu0/cache

run papi_version
check "the version is 7.2" [ "$(cat out)" = 'PAPI Version: 7.2.0.0' ]

run papi_error_codes
check "a code has its text" prints '^Error code   -7: No such event on this machine$'
check "all codes are listed" [ "$(count '^Error code ')" = 29 ]
check "and counted" prints '^There are 29 error codes defined$'

run papi_component_avail
compiled=$(sed -n '/^Compiled-in components:$/,/^Active components:$/p' out | grep -c ^Name:)
active=$(sed -n '/^Active components:$/,$p' out | grep -c ^Name:)
check "the CPU component is compiled in and active" [ "$(count '^Name:   perf_event ')" = 2 ]
check "each of the inactive has a reason" \
	[ "$(count '^   \\-> Disabled: .')" = $((compiled - active)) ]
check "each of the active has counts" \
	[ "$(count 'Native: [0-9]+, Preset: [0-9]+, Counters: [0-9]+$')" = "$active" ]
run papi_component_avail -d
check "-d adds versions" [ "$(count ' Version:')" = $((compiled + active)) ]

run papi_mem_info
check "the caches' sizes are the kernel's" \
	[ "$(awk '/Total size/ && $3 { print $3 "K" }' out)" = "$(cat $cache/*/size 2>/dev/null)" ]
if grep -q '^TLB size' /proc/cpuinfo; then
	check "a TLB holds small pages" prints '^  Page Size: +4 KB$'
fi

run papi_hardware_avail
memory=$(awk '/^Numa Node .* Memory/ { sum += $6 } END { print sum }' out)
total=$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)
check "there is one CPU device" [ "$(count '^[^ ]+ +\(1\)$')" = 1 ]
check "each type has a status" [ "$(count '^ \\-> Status: .')" = 3 ]
check "the nodes hold the memory" between $((total - $(value 'Numa regions'))) "$memory" "$total"
check "the nodes hold the CPUs" \
	[ "$(sed -n 's/^Numa Node .* Threads *://p' out | wc -w)" = "$(grep -c ^processor /proc/cpuinfo)" ]
done_testing
