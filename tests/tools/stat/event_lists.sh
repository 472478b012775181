#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What people type after -e: untidy lists, perf's spellings, and mistakes.
. tests/harness/tap.sh
enter_scratch_dir

# names_are LIST NAMES: papi stat takes the list, and gives its events these names.
names_are() {
	run papi stat --json -o result -e "$1" true
	[ "$status" = 0 ] && holds result "[.events[].name] | join(\" \") == \"$2\""
}

check "blanks after commas are ignored" names_are 'faults, task-clock' 'faults task-clock'
check "so are a byte-order mark, CRLF and empty lines" \
	names_are "$(printf '\357\273\277faults\r\n\r\ntask-clock\r')" 'faults task-clock'
check "modifiers may follow the closing slash" names_are 'software/config=2/u' 'software/config=2/u'
check "name= labels an event" names_are 'software/config=2,name=mine/u,faults/name=too/' 'mine too'

run papi stat -e ' , ' true
check "a list without a name is a usage error" exits_with 2 'empty name'
check "a group in braces gives its events, with its modifiers" \
	names_are '{faults, task-clock}:u,{minor-faults,faults:u}' 'faults:u task-clock:u minor-faults'
run papi stat -e '{faults,task-clock' true
check "a group that is not closed is a usage error" exits_with 2 'end of the group is missing'
run papi stat -e 'faults task-clock' true
check "a missing comma is named" fails_with 'separate the events of a list with commas'

run papi record -o recording -e "$(printf ' faults\r')" true
check "papi record takes an untidy name" test "$status" = 0
run papi record -o recording -e '{faults,task-clock}' true
check "but no group" fails_with 'one event is needed here'
run papi record -o recording -e faults,task-clock true
check "and a list" exits_with 0 'samples of faults.*; .* samples of task-clock'

for typed in perf::PAGE-FAULTS:PMC0 page_fualts:zz page_fualts:uu PAPI_TOT_INX PAPI_L3_DCX; do
	run papi stat -e $typed true
	sed -n '/^Did you mean /{ s///; s/?$//; s/, \| or /\n/g; p; }' err >suggested
	check "whatever is suggested for $typed can be counted" \
		xargs -r -a suggested -I{} papi stat -o /dev/null -e {} true
done
if ! has_pmu; then
	run papi stat -e PAPI_TOT_INX true
	check "a close name that cannot be counted comes with the reason" \
		fails_with 'PAPI_TOT_INS is spelled much like it, but cannot be counted here: .'
fi
done_testing
