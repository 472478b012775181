#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi_avail and papi_decode
. tests/harness/tap.sh
enter_scratch_dir

row='^PAPI_[A-Z0-9_]+ +0x800000[0-6][0-9a-f]  '

run papi_avail
available=$(count "${row}Yes")
derived=$(count "${row}Yes   Yes")
check "all presets have a row" [ "$(count "$row(Yes|No ) {3}(Yes|No )  [A-Z]")" = 108 ]
check "the footer adds up the rows" \
	prints "^Of 108 possible events, $available are available, of which $derived (is|are) derived"
check "the banner has the kernel" [ "$(value 'Operating system')" = "$(uname -sr)" ]
check "the banner has the CPUs" [ "$(value 'Total cores')" -ge "$(nproc)" ]
if has_pmu; then
	check "instructions are available" prints '^PAPI_TOT_INS 0x80000032  Yes '
else
	check "nothing is available without a PMU" prints '^No events detected'
fi

for flag in -a -c; do
	run papi_avail $flag
	check "$flag lists the available rows" [ "$(count "$row")" = "$available" ]
	check "$flag has no Avail column" prints '^    Name        Code    Deriv Description'
	check "$flag has its own footer" prints "^Of $available available events, $derived "
done

run papi_avail --why
check "--why explains each unavailable row" \
	[ "$(grep -A 1 -E "${row}No" out | grep -c '^   \\-> .')" = $((108 - available)) ]

run papi_avail --tlb
check "--tlb keeps the four TLB presets" [ "$(count "$row") $(count ^PAPI_TLB_)" = "4 4" ]
run papi_avail --tlb --br
check "filters add up" [ "$(count "$row")" = 13 ]
run papi_avail -d --tlb
check "-d is filtered too" [ "$(count '^PAPI_.*0x8000')" = 4 ]

run papi_avail -e PAPI_CA_ITV
check "-e gives the code" [ "$(value 'Event Code')" = 0x8000000d ]
check "-e marks an unavailable preset" prints '^PRESET event PAPI_CA_ITV is NOT available'
check "-e says why" prints '^   \\-> .'
run papi_avail -e NO_SUCH_EVENT
check "-e fails on an unknown name" fails_with "'NO_SUCH_EVENT' could not be found"

run papi_decode
check "decode starts with its header" \
	[ "$(head -n 1 out)" = 'name,derived,postfix,short_descr,long_descr,note,[native,...]' ]
check "decode has all presets" [ "$(count '^PAPI_[A-Z0-9_]+,[A-Z_]+,[^,]*,"')" = 108 ]
check "decode quotes a comma" prints '^PAPI_L1_TCM,.*,"[^"]+,[^"]+",'
run papi_decode -a
check "decode -a has the available ones" [ "$(count ^PAPI_)" = "$available" ]

cat >events.csv <<EOF
CPU,*
EVENT,ALL_THE_PAGE_FAULTS,DERIVED_ADD,perf::MINOR-FAULTS,perf::MAJOR-FAULTS,LDESC,"a, b",NOTE,"c"
EOF
export PAPI_USER_EVENTS_FILE="$PWD/events.csv"
run papi_avail
check "user events have a table" prints '^  User Defined Events$'
check "a user event has a row" prints '^ALL_THE_PAGE_FAULTS 0xc0000000  Yes   Yes  a, b \(c\)$'
check "the footer includes it" prints "^Of 109 possible events, $((available + 1)) are"
run papi_avail -e ALL_THE_PAGE_FAULTS
check "-e gives its terms" [ "$(count '^ Native Code\[[01]\]: .*-FAULTS')" = 2 ]
check "-e finds it available" omits 'NOT available'

echo 'EVENT,HALF,DERIVED_INFIX,N0/,perf::FAULTS' >>events.csv
run papi_avail
check "a bad line is reported with its place" grep -q 'warning: .*events.csv:3: ' err
check "and the rest still loads" prints '^ALL_THE_PAGE_FAULTS'

printf 'EVENT,ODD,NOT_DERIVED,\033c\n' >>events.csv
run papi_avail -e ODD
check "a warning shows no control character of the file" grep -q 'warning: .*csv:4: .*"?c"' err
check "nor does an error" fails_with 'could not be found: .*csv:4: .*"\?c"'
done_testing
