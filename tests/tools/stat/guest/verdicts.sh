#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The top-down tree of papi stat and of regions on known loops, beside perf's, and the command that
# each verdict suggests. Run as root, in a guest with one of the model's recent cores.
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

PATH=$PATH:/opt/papi/guest-tests
level_1='retiring bad_speculation frontend_bound backend_bound'

# run_perf LOOP: leave perf's shares in perf.txt. The perf of Debian 12 has no metrics for Zen 4, so
# there it counts the events, and awk has AMD's formulas.
run_perf() {
	if [ "$GUEST_PMU" = intel ]; then
		perf stat --all-user -M TopdownL1 -o perf.txt bare_bottlenecks 1 "$1"
		return
	fi
	perf stat --all-user -x ';' -o counts.txt -e r76,rc1,r07aa,r1000001a0,r100001ea0 bare_bottlenecks 1 "$1"
	awk -F ';' '/^[0-9]/ { n[++i] = $1 } END { slots = 6 * n[1] / 100
		printf "# %.1f %% retiring\n# %.1f %% bad_speculation\n", n[2] / slots, (n[3] - n[2]) / slots
		printf "# %.1f %% frontend_bound\n# %.1f %% backend_bound\n", n[4] / slots, n[5] / slots
	}' counts.txt >perf.txt
}

# These two give a share in tenths of a percent.
perf_share() {
	sed -n "s/.*[ #]\([0-9]*\)\.\([0-9]\) % *\(tma_\)\{0,1\}$1\( .*\)\{0,1\}\$/\1\2/p" perf.txt |
		sed -n '1s/^0*\(.\)/\1/p'
}

papi_share() {
	awk -v name="$1" '$1 == name { printf "%.0f\n", 10 * $2 }' err
}

while read -r loop verdict function; do
	# The first run only warms the caches, which the model indexes by linear address.
	run_perf "$loop" </dev/null
	run_perf "$loop" </dev/null
	run papi stat -m "$(echo "$level_1" | tr ' ' ,)" bare_bottlenecks 1 "$loop" </dev/null
	check "$loop: level 1 is exact" test "$(grep -c estimate err)" = 0
	for share in $level_1; do
		check "$loop: $share is what perf finds" near "$(perf_share "$share" | grep . || echo -100)" \
			"$(papi_share "$share")" 20
	done

	run papi stat -m topdown bare_bottlenecks 1 "$loop" </dev/null
	check "$loop: the tree marks $verdict" reports "^  $verdict .*<== bottleneck"
	check "$loop: a sentence says so" reports "^The bottleneck is [a-z_]* > $verdict, with"
	command=$(sed -n 's/^To find the place: //p' err)
	sh -c "$command" 2>said </dev/null
	run papi report papi.data
	check "$loop: $command finds $function" prints "^ *([6-9][0-9]|100)\.[0-9]% .* $function"
done <<END
chase memory_bound chase
stream memory_bound stream
fma light_operations multiply_add
branches branch_mispredicts branch_at_random
divide core_bound loop_of_vdivss
END

run papi stat --rerun -m topdown,memory bare_bottlenecks 1 stream
check "--rerun has no estimates" test "$status $(grep -c estimate err)" = "0 0"
check "and says how many runs it took" reports 'from [2-5] runs that each counted some events'
check "the stream has 2 * 8 MiB" near 17 "$(counted core_dram_bytes)" 1
check "and 16 operations for each line" reports '^arithmetic_intensity +0\.2[45]'
check "the verdict is the same" reports '^  memory_bound .*<== bottleneck'

run papi roofline -t 1 --rerun bare_bottlenecks 1 stream
check "papi roofline places the stream at its intensity" reports '^bare_bottlenecks +1 +[-0-9.e]+ +0\.[12][0-9]* '

# Most calls are shorter than a turn of multiplexing, which Zen 4 needs for level 2.
for backend in device perf; do
	rm -rf papi_hl_output
	PAPI_BACKEND=$backend PAPI_METRICS=topdown known_bottlenecks 256 chase fma branches divide
	run papi report papi_hl_output
	for verdict in 'chase .*memory_bound' 'fma .*light_operations' 'branches .*branch_mispredicts' \
		'divide .*core_bound'; do
		check "$backend back end: the region $verdict" prints "^$verdict\$"
	done
done
check "the longest region has its tree" prints '<== bottleneck'
check "and a command" prints '^To find the place: papi record -e .* -- known_bottlenecks$'
check "only Zen 4 has estimates" test "$(grep -q '~' out && echo amd || echo intel)" = "$GUEST_PMU"

rm -rf papi_hl_output
PAPI_MULTIPLEX=0 PAPI_METRICS=topdown known_bottlenecks 256 branches
run papi report papi_hl_output
check "PAPI_MULTIPLEX=0 keeps level 1 exact" omits '~'
check "which still gives a verdict" prints '^branches .*(bad_speculation|branch_mispredicts)$'
[ "$GUEST_PMU" != amd ] || check "and says why the rest is left out" reports 'memory_bound.* left out: .*do not fit'

# Each process wants one of the four counters of Zen 4's memory controller.
rm -rf papi_hl_output
launch 6 env PAPI_METRICS=memory known_bottlenecks 4 stream
run papi report papi_hl_output
check "six ranks count their traffic" prints 'core_dram_bytes'
check "with no incomplete region" omits 'Incomplete'
done_testing
