#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi_cost, papi_multiplex_cost and papi_clockres
. tests/harness/tap.sh
enter_scratch_dir

statistics_are_ordered() {
	awk '/^min cycles/ { low = min = $4 } /^max cycles/ { max = $4 }
	     /^mean cycles/ { seen++; if ($4 < min || $4 > max) bad++ }
	     /^[0-9]+% cycles/ { if ($4 < low || $4 > max) bad++; low = $4 }
	     END { exit bad || !seen }' out
}

histogram_total() {
	awk -F : '/^Performing start/ { exit } /^ *[0-9]+:/ { stars += length($2) }
		  END { print stars }' out
}

run papi_cost -t 50 -p -s -d -b 5 -e perf::TASK-CLOCK -e perf::FAULTS
for call in start/stop read read_ts accum reset; do
	check "$call is timed" prints "^Total cost for PAPI_$call \(2 counters\) over 50 iterations$"
done
check "means and percentiles lie in the range" statistics_are_ordered
check "-b sets the bins" [ "$(count '^ *[0-9]+:')" = $((5 * $(count '^Total cost'))) ]
check "the histogram has every sample" [ "$(histogram_total)" = 50 ]
check "-s has ten columns" prints '^(  [0-9]+[[:space:]]){10}$'

run papi_cost -t 1 -s -d -p
if has_pmu; then
	check "one sample deviates by nothing" [ "$(value 'std deviation')" = 0.000000 ]
else
	check "the default events need a PMU" fails_with 'cannot count PAPI_TOT_CYC: .'
fi

table() {
	awk -F '\t' '!/^#/ { printf "%d:%d:%d:%d ", $1, NF, ($3 > 0), ($7 > 0) }' "$1"
}

run papi_multiplex_cost -m 2 -x 3 -t 5
for name in startstop read read_ts accum reset; do
	check "papi_$name.dat has a full row per size" \
		[ "$(table "papi_$name.dat")" = '2:9:1:1 3:9:1:1 ' ]
done
run papi_multiplex_cost -x 1 -t 5 -s
check "-s leaves the software columns empty" [ "$(table papi_read.dat)" = '1:9:1:0 ' ]
run papi_multiplex_cost -m 3 -x 2
check "an empty range is refused" fails_with '-m 3 is above -x 2'
run papi_multiplex_cost -s -k
check "so is skipping everything" fails_with 'nothing to measure'
check "and neither touches the files" [ "$(table papi_read.dat)" = '1:9:1:0 ' ]
sh -c 'trap "" XFSZ; ulimit -f 0; exec papi_multiplex_cost -x 2 -t 5' 2>&1 | cat >err
check "a file that cannot be written is named" grep -q 'cannot write .*papi_startstop.dat' err
check "and stays as it was" [ "$(table papi_startstop.dat)" = '1:9:1:0 ' ]

run papi_clockres -t 5000
for timer in real_cyc real_usec virt_cyc virt_usec; do
	check "$timer advances" prints "^PAPI_get_$timer: min [0-9.]+  max [1-9]"
	check "$timer has a resolution" prints "^PAPI_get_$timer : +[0-9.]+   [< ] *[0-9.]+$"
done
done_testing
