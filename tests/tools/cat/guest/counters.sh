#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The toolkit against the guests' exact counters. With "all", every benchmark and preset.
configuration=$(realpath tests/fixtures/small_caches.cat_cfg)
. tests/harness/tap.sh
enter_scratch_dir

cp "$configuration" .cat_cfg
benchmarks='-branch -instr'
[ "${1-}" != all ] || benchmarks="$benchmarks -dcr -dcw -ic -flops -vec"

# Each line is an event, and what the emulator makes it count.
case $GUEST_PMU in
amd)
	cat <<-END
		RETIRED_INSTRUCTIONS instructions
		r00c2 all branches
		cpu/event=0xd1/ conditional branches
		r00c4 taken branches
		r0041 nothing
	END
	;;
intel)
	cat <<-END
		INST_RETIRED:ANY_P instructions
		r00c4 all branches
		cpu/event=0xc4,umask=0x01/ conditional branches
		r20c4 taken branches
		r10c4 untaken branches
		r02c4 calls, or returns
		r0149 nothing
	END
	;;
arm)
	cat <<-END
		INST_RETIRED instructions
		r0070 nothing
	END
	;;
esac >truths

sed 's/ .*/ 0/' truths >events
# shellcheck disable=SC2086
run cat_collect -in events -out results -n 1 -quick $benchmarks
check "cat_collect measures the events" test "$status" = 0
run papi analyze results
sed 's/^/# /' out
while read -r event counts; do
	verdict='exact +100.0% +1.00'
	[ "$counts" != nothing ] || verdict='dead +- +-'
	# Where time is counted in instructions, the two cannot be told apart.
	check "$event counts $counts" prints "^$event +$verdict +$counts(, or time)?\$"
done <truths

if [ "$GUEST_PMU" != arm ]; then
	check "the file of a name with slashes has the conditional branches of each loop" \
		test "$(head -n 11 results/cpu%2F*%2F.branch | tr '\n' ' ')" = \
		'2 2 2 2 2.5 2.5 2 2.5 2.5 2 1 '
fi
[ "${1-}" = all ] || { done_testing; exit; }

if [ "$GUEST_PMU" = intel ]; then
	echo 'BR_INST_RETIRED 1' >events
	run cat_collect -in events -out masks -n 1 -instr
	run papi analyze masks
	check "each qualifier is tried" prints '^BR_INST_RETIRED:NOT_TAKEN +exact .* untaken branches$'
fi

run papi analyze --presets -n 1 -b instr,branch
sed 's/^/# /' out
check "PAPI_TOT_INS is right" grep -Eq '^PAPI_TOT_INS +ok ' out
if [ "$GUEST_PMU" != arm ]; then
	check "PAPI_BR_INS is right" grep -Eq '^PAPI_BR_INS +ok ' out
	check "PAPI_BR_TKN, which is derived, is right" grep -Eq '^PAPI_BR_TKN +ok ' out
	check "so are the FLOPs, loads and stores" test "$(count '^PAPI_(FP_OPS|LD_INS|SR_INS) +ok ')" = 3
	check "PAPI_BR_MSP is dead on this model" grep -Eq '^PAPI_BR_MSP +dead ' out
	check "which is a failure" test "$status" = 1
fi
done_testing
