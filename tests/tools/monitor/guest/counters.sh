#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi monitor with hardware counters: a job's counts beside the job's own, and all that can happen
# to the counters meanwhile. The jobs run on CPU 1.
# shellcheck disable=SC2016,SC2034,SC2086
. tests/harness/tap.sh
. tests/harness/guest.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir
. "$TOP/tests/tools/monitor/guest/cgroups.inc"

# A turn has two instructions. The shell and su, on their way into the job, add under a million.
turns=100000000
work="$TOP/guest-tests/known_work alone $turns 0"
coverage='node_coverage_ratio{name="PAPI_TOT_INS"}'
six=r00c0,r0076,r00c2,r00c3,r00c4,r00c8

has_work() {
	shows "$(of_job "$1" events_total)" "v >= $2 * 2 * $turns && v < $2 * 2.02 * $turns"
}

watches() {
	cat "/proc/$monitor"/fdinfo/* | grep -c '^inotify'
}

start_monitor
nr_watches=$(watches)
begin_job 1 1 >/dev/null
in_job 1 "$work"
next_page
check "a job's instructions are within 1% of its loop's" has_work 1 1
check "and exact" shows "$(of_job 1 missed_seconds_total)" 'v == 0'
check "the socket and the node have them too" shows 'socket_events_total{socket="0",name="PAPI_TOT_INS"}' \
	"v > 2 * $turns && v == $(sample 'node_events_total{name="PAPI_TOT_INS"}')"

in_job 1 "papi stat --json -o counts -e $six sh -c 'until [ -e gate ]; do :; done'" &
counting=$!
check "a job that counts itself blinds the monitor" soon "$(of_job 1 coverage_ratio)" 'v < 0.1'
check "which then has no count or metric for it" \
	eval 'lacks "$(of_job 1 events_total)" && lacks "$(of_job 1 value ipc)"'
check "nor an IPC for the node" lacks 'node_value{name="ipc"}'
begin_job 5 0 >/dev/null
check "but still counts the other CPU's job" soon "$(of_job 5 coverage_ratio)" 'v == 1'
end_job 5 >/dev/null
check "the job's user is known" soon 'job_info{job_id="1",user="bob"}' 'v == 1'
stop_monitor
start_monitor
check "a monitor that starts meanwhile has its whole list" soon "$(of_job 1 coverage_ratio PAPI_FP_OPS)" 'v < 0.1'
: >gate
wait $counting
run cat counts
check "the job's own counts are exact" test "$(count '"coverage": 1.0,')" = 6
check "afterwards the monitor counts again" soon "$(of_job 1 coverage_ratio)" 'v == 1'
check "it has not guessed at what it missed" shows "$(of_job 1 events_total)" "v < 2.2 * $turns"
end_job 1 >/dev/null

mkdir -m 755 bobs roots
chown bob bobs
ln -s ../roots bobs/papi-job-1
chown -h bob bobs/papi-job-1
epilog 1 "$PWD/bobs"
check "the epilog follows no link to where the user cannot write" \
	eval 'fails_with "as bob: Permission denied" && test -z "$(ls roots)"'
rm bobs/papi-job-1
epilog 1 "$PWD/bobs"
run su bob -c "$(which papi) report bobs/papi-job-1"
check "the job's user can open the summary" prints '^PAPI_TOT_INS +2[01][0-9],[0-9,]* .*\(partial\)'
run su alice -c "$(which papi) report bobs/papi-job-1"
check "no other user can" fails_with 'Permission denied'

begin_job 2 1 >/dev/null
begin_job 3 1 >/dev/null
next_page
in_job 3 "$work"
end_job 3 >/dev/null
check "a CPU that two jobs share is neither's" \
	eval 'lacks "$(of_job 3 events_total)" && shows "$(of_job 2 missed_seconds_total)" "v > 0"'
check "the one that stays is counted again" soon "$(of_job 2 coverage_ratio)" 'v == 1'
check "without the other's work" shows "$(of_job 2 events_total)" 'v < 1000000'
taskset 2 $work
next_page
check "the work of a process outside the job shows as foreign" \
	shows 'job_all_user_seconds_total{job_id="2"}' "v > 0.05 + 2 * $(sample 'job_own_user_seconds_total{job_id="2"}')"
missed=$(sample "$(of_job 2 missed_seconds_total)")
echo 0-1 >"$scope/job_2/cpuset.cpus"
check "the interval in which a job gains a CPU is missed, since the CPU was not its own throughout" \
	soon "$(of_job 2 missed_seconds_total)" "v > $missed + 0.01"
end_job 2 >/dev/null

# survives NAME: after a disturbance, the counting goes on from the same totals.
survives() {
	check "$1: the monitor counts again" soon "$(of_job 4 coverage_ratio)" 'v == 1'
	check "$1: the time is missed" shows 'node_missed_seconds_total{name="PAPI_TOT_INS"}' "v > $missed"
	missed=$(sample 'node_missed_seconds_total{name="PAPI_TOT_INS"}')
	in_job 4 "$work"
	next_page
	rounds=$((rounds + 1))
	check "$1: the job's total has no jump" has_work 4 $rounds
}

begin_job 4 1 >/dev/null
missed=$(sample 'node_missed_seconds_total{name="PAPI_TOT_INS"}') rounds=0

echo 0 >/sys/devices/system/cpu/cpu1/online
next_page
check "an offline CPU is not missed" soon "$coverage" 'v == 1'
echo 1 >/sys/devices/system/cpu/cpu1/online
soon 'job_cpus{job_id="4"}' 'v == 1' >/dev/null
survives hotplug

papi revoke --user alice cpu
check "after a revoke the monitor is blind" soon "$coverage" 'v == 0'
check "and says why, once" eventually logged 1 'PAPI_TOT_INS .*left out: .*papi grant'
papi grant --user alice cpu
survives revoke

ask --release
check "the module unloads after --release" rmmod papi
check "the monitor goes on without it" soon 'monitor_left_out{name="PAPI_TOT_INS"}' 'v == 1'
check "and has no count" lacks 'node_events_total{name="PAPI_TOT_INS"}'
ask --check -e PAPI_TOT_INS
check "not even root's monitor competes with users then" fails_with 'left out: .*module'
ask --once -i 0.01 -e PAPI_TOT_INS --give-way no
check "unless it is told to" prints '^papi_node_events_total.* [1-9]'
reload
papi grant --user alice cpu,uncore
survives reload
end_job 4 >/dev/null
check "no watch on a job's cgroup is left" eventually eval '[ "$(watches)" = $nr_watches ]'
check "no counter has ever gone down" never_fell
stop_monitor

# Twice as many events as there are counters. The summary's count would be half the work if it were not scaled.
rm run/state.json
start_monitor -e "PAPI_TOT_INS,${six#r00c0,},r00c1,r00c5,r00c6,r00c7,r00c9,r00ca"
begin_job 6 1 >/dev/null
in_job 6 "$work"
end_job 6 >/dev/null
epilog 6 "$PWD/bobs"
run papi report bobs/papi-job-6
sed -n 's/^PAPI_TOT_INS/# &/p' out
check "a multiplexed list's summary is scaled up, and marked as an estimate" \
	eval 'prints "^PAPI_TOT_INS +(1[6-9]|2[0-4])[0-9],[0-9]{3},[0-9]{3} .*estimate" && omits partial'
stop_monitor

mkdir small
mount -t tmpfs -o size=64k,mode=777 none small
start_monitor --influx-file small/papi.influx
check "on a full disk, the old file goes" eventually eval \
	'! cat /dev/zero >>small/filler && test ! -e small/papi.influx && grep -q "No space left" log'
rm small/filler
check "and a new one comes once there is room" eventually test -s small/papi.influx
stop_monitor
check "the monitor ends cleanly" succeeded
umount small
papi revoke --user alice
done_testing
