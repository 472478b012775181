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
# Estimates depend on time, which the host's load distorts. And arm64 counts no loads or stores.
excused='estimate'
[ "$GUEST_PMU" != arm ] || excused="$excused|PAPI_(LD|SR)_INS"
# Of the emulated processors, only the recent ones mispredict.
case $GUEST in
spr* | zen4 | hybrid | big-cores) ;;
*) excused="$excused|PAPI_BR_MSP for each random" ;;
esac
grep -E '^(not ok|\(ended)' report | grep -Ev "$excused" >failures
check "the other checks pass" none <failures
check "and there are many" test "$(grep -c '^ok - ' report)" -ge 10
check "the command names the report" grep -q "^The report is $PWD/test-here-.*txt" out

mkdir presets
printf 'CPU,*\nPRESET,PAPI_BR_INS,NOT_DERIVED,perf::INSTRUCTIONS\n' >presets/broken.csv
make_report PAPI_PRESET_DIR="$PWD/presets"
check "a broken preset is found" grep -q '^Known counts: not ok - PAPI_BR_INS for each turn: 2' out
check "and fails the command" test "$status" = 1
done_testing
