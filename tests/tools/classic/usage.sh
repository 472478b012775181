#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What all the classic utilities do with their command line.
. tests/harness/tap.sh
enter_scratch_dir

for name in avail clockres command_line component_avail cost decode error_codes event_chooser \
	hardware_avail mem_info multiplex_cost native_avail version xml_event_info; do
	run "papi_$name" --help
	check "papi_$name has help" prints "^Usage: papi_$name "
	run "papi_$name" --no-such-flag
	check "papi_$name names a bad flag" fails_with no-such-flag
done

for number in 0 -5 12x '' 99999999999999999999; do
	run papi_cost -t "$number"
	check "'$number' is no number of iterations" fails_with "-t needs .* not '$number'"
done

run papi_avail -e
check "a missing argument is an error" fails_with 'requires an argument'
run papi_avail PAPI_TOT_CYC
check "a stray operand is an error" fails_with "unexpected argument 'PAPI_TOT_CYC'"
run sh -c 'papi_version >/dev/full'
check "lost output is an error" fails_with 'cannot write the output'
done_testing
