#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Finding jobs in made-up trees of each Slurm release's cgroups, and their summaries. Each job holds
# the whole node, because only the node's events need no right.
. tests/harness/tap.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir

bytes=net:::lo:rx:bytes
all=$(</sys/devices/system/cpu/online)
scope=cgroup/system.slice/slurmstepd.scope
sluid=sEKNKTV3WPV500
me=$(id -un)
options=(-e "$bytes" --cgroup-root cgroup --keep-jobs 86400)
unset "${!SLURM@}"

# begin PATH CPUS [PID...]: make a job's cgroup in one step, with a slurmstepd and these tasks.
begin()
{
	mkdir -p draft/step_0/user/task_0 "${1%/*}"
	echo "$2" >draft/cpuset.cpus
	echo "populated ${POPULATED:-1}" >draft/cgroup.events
	echo "${STEPD:-1}" >draft/step_0/cgroup.procs
	printf '%s\n' "${@:3}" | grep . >draft/step_0/user/task_0/cgroup.procs
	mv draft "$1"
}

# end PATH ID
end()
{
	mv "$1" ended && rm -r ended
	soon "job_cpus{job_id=\"$2\"}" 'v == 0'
}

is_running()
{
	soon "job_cpus{job_id=\"$1\"}" 'v > 0'
}

# epilog ID OPTION...
epilog()
{
	SLURM_JOB_ID=$1 SLURM_JOB_UID=$UID SLURM_JOB_GID=$(id -g) SLURM_JOB_WORK_DIR=$PWD/work \
		SLURMD_NODENAME=${NODE:-n1} SLURM_NODELIST=${NODES:-n1} ask --summary "${@:2}"
}

reports()
{
	run papi report --json "$1" && holds out "$2"
}

mkdir -p cgroup work
start_monitor "${options[@]}"

while read -r -u 3 id path name; do
	begin "cgroup/$path" "$all"
	check "$name" is_running "$id"
	end "cgroup/$path" "$id" >/dev/null
done 3<<END
1       cpuset/slurm/uid_$UID/job_1                       cgroup v1
2       cpuset/slurm_n1/uid_4000000001/job_2              v1, with a slurmd for each node
3       system.slice/slurmstepd.scope/job_3               v2, from 22.05 to 25.11
4       system.slice/n1_slurmstepd.scope/job_4            v2, with a slurmd for each node
5       hpc.slice/slurmstepd.scope/job_5                  v2, with CgroupSlice
$sluid  system.slice/slurmstepd.scope/$sluid              26.05, if /proc hides the job's ID
END
check "v1 has the user in the path" shows "job_info{job_id=\"1\",user=\"$me\"}" 'v == 1'
check "one without a name is a number" shows 'job_info{job_id="2",user="4000000001"}' 'v == 1'
check "a job that was seen from its start is exact" \
	shows "job_missed_seconds_total{job_id=\"3\",name=\"$bytes\"}" 'v == 0'

begin cgroup/user.slice/user-1000.slice/slurmstepd.scope/job_6 "$all"
begin "$scope/system" "$all"
begin "$scope/job_7" ''
POPULATED=0 begin "$scope/job_8" "$all"
next_page
check "a user's own cgroups are no jobs" lacks 'job_info{job_id="6"'
check "nor is slurmstepd's" lacks 'job_info{job_id="system"'
check "a job that Slurm has yet to confine holds no CPU" lacks 'job_info{job_id="7"'
check "nor does a cgroup that was left behind" lacks 'job_info{job_id="8"'
age=$(($(ps -o etimes= -p 1) - 1))
echo $$ >"$scope/job_7/step_0/user/task_0/cgroup.procs"
check "with tasks and no cpuset, a job has all CPUs" soon 'job_cpus{job_id="7"}' "v == $(getconf _NPROCESSORS_ONLN)"
check "its tasks ran before it was seen, which is marked" \
	shows "job_missed_seconds_total{job_id=\"7\",name=\"$bytes\"}" 'v > 0'

begin "$scope/job_9" "${all%%[-,]*}"
check "a second job on its CPU blinds it" soon "job_coverage_ratio{job_id=\"7\",name=\"$bytes\"}" 'v == 0'
check "the page says why" shows 'job_shared_cpus{job_id="7"}' 'v == 1'
check "and has no count for it" lacks 'job_bytes_total{job_id="7"'
if [[ $all == 0 ]]; then
	skip "a job on a part of the node has none of the node's events" "there is only one CPU"
else
	check "a job on a part of the node has none of the node's events" lacks 'job_coverage_ratio{job_id="9"'
fi
end "$scope/job_9" 9 >/dev/null
check "alone again, it is counted again" soon "job_coverage_ratio{job_id=\"7\",name=\"$bytes\"}" 'v == 1'
check "the log names the remedy once" logged 1 ConstrainCores
check "a late job has missed the age of its oldest process" \
	shows "job_missed_seconds_total{job_id=\"7\",name=\"$bytes\"}" "v > $age"
SLURM_JOB_SLUID=$sluid epilog 10
check "a job is found by its SLUID" reports work/papi-job-10 '.events[0].exact'

stop_monitor
start_monitor "${options[@]}"
check "no total falls at a restart" never_fell
end "$scope/job_7" 7 >/dev/null
epilog 7
check "the epilog leaves a summary" succeeded
check "that only its owner can open" test "$(stat -c %a work/papi-job-7{,/*} | xargs)" = '700 600'
check "it is marked as partial" reports work/papi-job-7 '.target == "job" and (.events[0] | .partial and .coverage < 1)'
run papi report work/papi-job-7
check "papi report names the job" prints '^Counts of the CPUs of job 7, in user mode:'
check "and says what is missing" grep -q 'another job had the same CPUs' err

NODE=r2n09 NODES='login,r[1-2]n[08-10]' epilog 3
NODE=login NODES='login,r[1-2]n[08-10]' epilog 3
check "each node is a rank, so missing ones are noticed" reports work/papi-job-3 \
	'.hosts == ["login", "r2n09"] and .missing_ranks == "1-4,6" and (.complete | not)'
begin "$scope/job_3" "$all"
is_running 3 >/dev/null
check "a requeued job has one series" test "$(grep -c '^papi_job_info{job_id="3"' page)" = 1
end "$scope/job_3" 3 >/dev/null
epilog 3
check "and keeps its earlier summary" test "$(find work -path '*/papi-job-3*' -name '*.json' | wc -l)" = 3
epilog 4 --summaries "$PWD/site/%u/100%%"
check "a site can choose the place" test -s "site/$me/100%/papi-job-4/rank_000000.json"
check "a job that awaited its epilog during a restart may have had further steps" \
	reports "site/$me/100%/papi-job-4" '.events[0].partial'
mv work kept
epilog 2
check "a directory that the job has deleted stays deleted" eval 'succeeded && test ! -e work'
mv kept work
echo 'intervall = 3' >typo.conf
epilog 2 --config typo.conf
check "a mistake in the settings costs no summary" eval 'exits_with 0 intervall && test -d work/papi-job-2'
epilog 5 --summaries none
check "or have none" eval 'succeeded && test ! -e work/papi-job-5'
epilog 99
check "an unknown job is reported" fails_with 'has seen no step of job 99'
ask --summary
check "so is a call from outside an epilog" fails_with 'sets SLURM_JOB_ID'

# Only root's process can be a slurmstepd.
(exec -a 'slurmstepd: [4711.batch]' sleep 1000) &
titled=$!
at_exit "kill $titled"
eventually grep -q 4711 /proc/$titled/cmdline
STEPD=$titled begin "$scope/sEKNKTV3WPV501" "$all"
check "26.05 has the job's ID in the title of root's slurmstepd" \
	is_running "$( ((EUID)) && echo sEKNKTV3WPV501 || echo 4711)"

stop_monitor
start_monitor "${options[@]}" --keep-jobs 0
check "an ended job leaves the page" eventually has_page_without 'job_info{job_id="1"'
epilog 1
check "but waits for its epilog" reports work/papi-job-1 '.kpapi.job == "1"'
stop_monitor
rm -r run
epilog 2
check "without a monitor, the epilog has nothing to do" eval 'succeeded && test ! -s err'

run papi report "$TOP/tests/fixtures/job_summary_v1"
check "a summary of version 1 opens" prints '^Counts of the CPUs of job 12,'
check "with the totals of its nodes" prints '^perf::PAGE-FAULTS +>37,287 '
done_testing
