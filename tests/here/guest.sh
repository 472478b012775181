#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The report of "make test-here" in a guest, as an ordinary user.
. tests/harness/tap.sh
enter_scratch_dir

make_report()
{
	rm -f test-here-*.txt
	# shellcheck disable=SC2016
	run env "$@" sh -c 'cd "$1" && tests/here/report --brief . "$2"' sh "$TOP" "$PWD"
	cat test-here-*.txt >report
}

reports()
{
	grep -Eq -e "$1" report
}

make_report
sed -n -E 's/^(not ok|# not checked)/# &/p' report
if ! has_pmu; then
	check "a machine without a PMU fails, with the reason" reports '^not ok - this user has hardware counters: .'
	check "and so does the command" test "$status" = 1
	done_testing
	exit
fi

check "the report describes the machine" reports '^== What works here'
check "and names the back end" reports '^# back end: device'
check "instructions are right" reports '^ok - PAPI_TOT_INS for each turn of a loop of 2: 2'
# Only x86's emulated PMU counts FLOPs, loads and misses, and interrupts in time.
[ "$GUEST_PMU" = arm ] || check "every check passes" test "$status" = 0
check "the command names the report" grep -q "^The report is $PWD/test-here-.*txt" out

mkdir presets
printf 'CPU,*\nPRESET,PAPI_TOT_CYC,DERIVED_POSTFIX,N0|5|*|,perf::CYCLES\n' >presets/broken.csv
make_report PAPI_PRESET_DIR="$PWD/presets"
check "a broken preset is found" grep -q '^Known counts: not ok - PAPI_TOT_CYC for each turn: 10' out
check "and fails the command" test "$status" = 1
done_testing
