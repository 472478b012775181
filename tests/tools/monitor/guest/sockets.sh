#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi monitor on two sockets with two CPUs each, whose packages draw 80 W.
. tests/harness/tap.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir
. "$TOP/tests/tools/monitor/guest/cgroups.inc"

# watts KIND LABELS WATTS: the mean power of the packages, by their totals, is within 5%.
watts() {
	seconds=$(sample "$1_elapsed_seconds_total${2:+{$2\}}")
	shows "$1_joules_total{${2:+$2,}name=\"package_energy\"}" "v > 0.95 * $3 * $seconds && v < 1.05 * $3 * $seconds"
}

# The emulator is slow with the events of the caches, which the default list has.
start_monitor -e PAPI_TOT_INS -m energy
begin_job 1 2-3 >/dev/null
begin_job 2 1 >/dev/null
in_job 1 "$TOP/guest-tests/known_work alone 20000000 0"
soon 'job_elapsed_seconds_total{job_id="1"}' 'v > 10' >/dev/null
check "the work is on the job's socket" shows 'socket_events_total{socket="1",name="PAPI_TOT_INS"}' \
	'v > 4e7 && v < 4.5e7'
check "the node has the energy of both sockets" watts node '' 160
check "each socket has its own" eval "watts socket 'socket=\"0\"' 80 && watts socket 'socket=\"1\"' 80"
check "a job on a whole socket has that socket's" watts job 'job_id="1"' 80
check "a job on a part of one has none" lacks 'job_coverage_ratio{job_id="2",name="package'
end_job 1 >/dev/null
mkdir -m 777 work
epilog 1 "$PWD/work"
run papi report work/papi-job-1
sed 's/^/# /' out
check "its summary has the power" prints '^package_power +(7[6-9]|8[0-3])\.[0-9]* +W +Mean'
check "and nothing of the other socket" omits PACKAGE0

echo 0 >/sys/devices/system/cpu/cpu2/online
echo 0 >/sys/devices/system/cpu/cpu3/online
next_page
next_page
check "while a socket is offline, the other is counted" \
	soon 'socket_coverage_ratio{socket="0",name="package_energy"}' 'v == 1'
check "and it has no power of 0" eventually has_page_without 'socket_watts{socket="1"'
echo 1 >/sys/devices/system/cpu/cpu3/online
check "it is counted again through another CPU" \
	soon 'socket_watts{socket="1",name="package_power"}' 'v > 70 && v < 90'
check "no counter has gone down" never_fell
stop_monitor
done_testing
