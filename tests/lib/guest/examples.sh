#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The manual's examples do what it says. Run as alice.
. tests/harness/tap.sh
enter_scratch_dir

PATH=/opt/papi/examples:$PATH

run /opt/papi/examples/count
check "example: count" prints '^[4-9][0-9]{6} instructions in [4-9][0-9]{6} cycles$'
run demo
check "example: demo names its back end" prints '^Back end: device, because /dev/papi'
check "example: demo counts both orders" prints '^PAPI_TOT_INS( +[1-9][0-9]{7,9}){2}$'
# The emulated arm64 samples only at ticks, about ten times in a run.
if [ "$GUEST_PMU" = arm ]; then
	run papi record sh -c 'for n in 1 2 3 4 5 6 7 8; do heat; done'
else
	run papi record heat
fi
run papi report
check "example: the tour finds heat's hot function" prints '^[6-9][0-9]\.[0-9]% +[0-9]+ +heat +relax$'
run multiplex
check "example: multiplex" prints '^PAPI_TOT_INS +[1-9][0-9]+ +counted +[0-9]+% of the time'
run meter ipc
check "example: meter" prints '^ipc = [01]\.[0-9]{2} $'
run overflow
check "example: overflow" prints '^[3-9] calls in [4-9][0-9]{7} instructions'
run profile
check "example: profile" prints '^text\+0x[0-9a-f]+: [0-9]+ hits'
run sample
check "example: sample" prints '^1?[0-9] overflows, 0 lost'
run /opt/papi/examples/command sh -c 'count; count'
check "example: command" prints '^1[0-9]{7} instructions \(exact\)'
run cpu_wide
check "example: cpu_wide says what it needs" fails_with 'papi grant --user .USER cpu'
run env PAPI_EVENTS=PAPI_TOT_INS,PAPI_TOT_CYC regions
run papi report papi_hl_output
check "example: regions has a report with an IPC" prints '^  step +[0-9]\.[0-9]{2} .* [1-9][0-9]{1,2}(,[0-9]{3}){2} '
done_testing
