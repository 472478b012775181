#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi list, and what papi doctor finds on any machine.
. tests/harness/tap.sh
enter_scratch_dir

run papi list
check "all components are listed" test "$(count '^(perf::PAGE-FAULTS|io:::wchar|net:::lo:rx:bytes) ')" = 3
check "but no placeholder of a modifier" omits '^[^ ]*=0 '
run papi list 'NEEDED NO i/o'
check "descriptions are searched, in either case" prints '^perf::MINOR-FAULTS +perf_event +Page faults that'
run papi list --names write storage
check "every pattern must match" test "$(xargs <out)" = "io:::write_bytes io:::cancelled_write_bytes"
run papi list --names '?char'
check "a glob matches the name, without its prefix too" test "$(xargs <out)" = "io:::rchar io:::wchar"
run papi list --json -c io
check "-c keeps to one component" holds out \
	'(.events | length) == 7 and all(.events[]; .source == "io" and .available) and .events[0].unit == "bytes"'
run papi list --all --json 'PAPI_*'
check "--all has every preset, with a reason for those that are missing" holds out \
	'(.events | length) == 108 and any(.events[]; .reason) and all(.events[]; .available != has("reason"))'
printf 'CPU,*\nEVENT,MINE,NOT_DERIVED,perf::FAULTS,LDESC,"my \033[2J own"\n' >events.csv
run env PAPI_USER_EVENTS_FILE=events.csv papi list mine
check "a user's events are listed, as text" prints '^MINE +user +my \?\[2J own$'
run papi list wchra
check "no match is a failure, with a suggestion" fails_with '^Did you mean io:::wchar\?$'
run papi list -c nett
check "a mistyped component gets one" fails_with '^Did you mean net\?$'
run env PAPI_DISABLE_COMPONENTS=net papi list -c net
check "a component that does not work says why" fails_with 'does not work here: .*PAPI_DISABLE'

run papi doctor --json
check "doctor's status follows the loop" holds out \
	".software and .hardware == ($status == 0) and .hardware == any(.findings[]; .check == \"loop\" and .status == \"ok\")"
run env PAPI_BACKEND=magic papi doctor
check "it finds a bad variable" test "$status $(count 'fix: unset PAPI_BACKEND$')" = "1 1"
for answer in EPERM ENOSYS kill; do
	run without_perf $answer papi doctor --json
	check "and a seccomp filter that answers $answer" holds out 'any(.findings[]; .cause == "seccomp")'
done
run without_perf allow papi doctor --json
check "but blames none that allows the call" holds out 'all(.findings[]; .cause != "seccomp")'
done_testing
