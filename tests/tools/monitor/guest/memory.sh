#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi monitor on two sockets with two CPUs each, whose memory controllers serve the CPUs of both.
. tests/harness/tap.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir
. "$TOP/tests/tools/monitor/guest/cgroups.inc"

start_monitor -e PAPI_TOT_INS -m dram_bytes,package_energy
begin_job 1 2-3 >/dev/null
check "a socket has its memory traffic" soon 'socket_coverage_ratio{socket="1",name="dram_bytes"}' 'v == 1'
check "a job on that whole socket has its energy" soon "$(of_job 1 coverage_ratio package_energy)" 'v == 1'
check "but not its memory traffic" lacks "$(of_job 1 coverage_ratio dram_bytes)"
end_job 1 >/dev/null
begin_job 2 0-3 >/dev/null
check "a job on the whole node has the traffic" soon "$(of_job 2 coverage_ratio dram_bytes)" 'v == 1'
end_job 2 >/dev/null
stop_monitor
done_testing
