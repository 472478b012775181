#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi_command_line. Its work touches 16 MiB and loops 1,131,072 times.
. tests/harness/tap.sh
enter_scratch_dir

pages=$((16384 / $(awk '/^KernelPageSize/ { print $2; exit }' /proc/self/smaps)))
tab=$(printf '\t')

run papi_command_line perf::FAULTS NO_SUCH_EVENT perf::TASK-CLOCK
check "a good event is announced" prints '^Successfully added: perf::FAULTS$'
check "a bad one is too, with status 0" prints '^Failed adding: NO_SUCH_EVENT$'
check "its error is given" [ "$(value because)" = 'No such event on this machine' ]
check "and its cause" prints '^   \\-> .*NO_SUCH_EVENT'
check "each page faults once" between $pages "$(value perf::FAULTS)" $((pages + 20))
check "the value after a bad event is its own" prints "^perf::TASK-CLOCK : ${tab}[0-9]{6,} "
check "exact counts are not marked" omits estimate

run papi_command_line -x perf::FAULTS
check "-x prints hexadecimal" prints "${tab}0X[0-9A-F]+$"
check "of the same value" between $pages $(($(value perf::FAULTS))) $((pages + 20))
run papi_command_line -u perf::FAULTS
check "-u marks the value" prints "${tab}[0-9]+\(u\)$"
run papi_command_line
check "no events is said" prints '^No events specified!$'

run papi_command_line PAPI_TOT_INS
if has_pmu; then
	check "a round is a few instructions" between 4000000 "$(value PAPI_TOT_INS)" 20000000
else
	check "instructions are refused without a PMU" prints '^Failed adding: PAPI_TOT_INS$'
fi
done_testing
