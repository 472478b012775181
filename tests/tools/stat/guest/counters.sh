#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi stat on hardware events, as an ordinary user. A turn is two instructions and one branch.
PATH=$PATH:/opt/papi/guest-tests
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

# Where the stack lies changes what the loader's string functions do.
slack=500

run papi stat -e PAPI_TOT_INS known_work alone 1000000 1
fixed=$(($(counted PAPI_TOT_INS) - 2000000))
check "what is not the loop is small, and so not papi's" between 1000 "$fixed" 1000000
run papi stat -m ipc known_work alone 9000000 1
check "a loop is counted" near $((fixed + 18000000)) "$(counted PAPI_TOT_INS)" $slack
check "events that fit are exact" reports '^PAPI_TOT_INS +[0-9,]+ +100.0%$'
check "a metric brings its events" reports '^ipc +(1.00|0.99) +Instructions'

# Starting the threads and the child takes some thousands.
run papi stat -e PAPI_TOT_INS known_work family 9000000 1
check "threads and children are counted" near $((fixed + 72000000)) "$(counted PAPI_TOT_INS)" 50000
run papi stat --per-thread -e PAPI_TOT_INS known_work family 9000000 1
check "--per-thread has the loop of each thread and child" test "$(tr -d , <err |
	awk '$3 == "known_work" && $1 > 0 && $4 >= 18000000 && $4 < 18010000 && $5 == "100.0%"' | wc -l)" = 3
check "and the same total" near $((fixed + 72000000)) "$(counted PAPI_TOT_INS)" 50000
attach_to_waiting 9000000 1 -e PAPI_TOT_INS
check "-p counts old threads and new" near 90000000 "$(counted PAPI_TOT_INS)" 50000

many=$(seq -s , 1 12 | sed 's/[0-9][0-9]*/INSTRUCTIONS:period=&/g')
run papi stat -e "$many" known_work alone 100000000 1
check "more events than counters take turns, and say so" \
	test "$(grep -Ec '^INSTRUCTIONS:period=[0-9]+ +[0-9,]+ +[1-9]?[0-9]\.[0-9]% +\(estimate\)$' err)" = 12
# Only with icount does the host's load not pass for the guest's time.
if [ "$GUEST_ICOUNT" = 1 ]; then
	for number in 1 12; do
		check "estimate $number is within 5%" \
			near 200000000 "$(counted INSTRUCTIONS:period=$number)" 10000000
	done
fi

# The work alternates between user mode and page faults, so estimates from different turns differ.
bursts='for turn in 1 2 3 4 5 6; do known_work alone 8000000 2000; done'
# Neoverse N1 has no event for FLOPs.
[ "$GUEST_PMU" = arm ] && metrics=ipc || metrics=ipc,flops
run papi stat -e "$many" -m "$metrics" sh -c "$bursts"
check "the events of a metric take their turns together" reports '^ipc +1.00 .*estimate'

# agree EVENT EVENT: their counts differ by at most 0.1%.
agree() {
	near "$(counted "$1")" "$(counted "$2")" $(($(counted "$1") / 1000))
}
run papi stat -e "$many,{instructions,cycles},{INSTRUCTIONS:u,instructions}" sh -c "$bursts"
check "so do the events in braces" agree instructions cycles
check "also if one of them is in two groups" agree instructions INSTRUCTIONS:u
run papi stat -e "{$many}" true
check "a group that cannot fit is refused" fails_with 'cannot count \{INSTR.*split the group'

run papi stat -k true
check "-k says which right it needs" fails_with 'kernel mode: .*(grant --user .USER kernel|paranoid)'
run papi stat -a true
check "and so does -a" fails_with 'whole CPUs: .*(grant --user .USER cpu|paranoid)'
run papi stat -p 1 true
check "another user's process is refused" fails_with 'cannot count the process'
done_testing
