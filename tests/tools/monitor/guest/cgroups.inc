# SPDX-License-Identifier: BSD-3-Clause
# Jobs in real cgroups, made as slurmstepd makes them. Source this file in the scratch directory.
# shellcheck shell=sh disable=SC2016

scope=/sys/fs/cgroup/system.slice/slurmstepd.scope
[ -e /sys/fs/cgroup/cgroup.procs ] || mount -t cgroup2 none /sys/fs/cgroup
mkdir -p $scope
for level in /sys/fs/cgroup ${scope%/*} $scope; do
	echo +cpuset >"$level/cgroup.subtree_control"
done
# The test and the monitor stay on CPU 0.
taskset -p 1 $$ >/dev/null

# alice is the monitor's user, and bob that of the jobs.
chmod 777 .
printf '%s\n' '#!/bin/sh' 'exec su alice -c "PATH=$PATH; exec $*"' >as_alice
chmod +x as_alice
# shellcheck disable=SC2034
AS_MONITOR=./as_alice INTERVAL=0.25 POLL_SECONDS=0.2
papi grant --user alice cpu,uncore

# begin_job ID CPUS
begin_job() {
	mkdir -p "$scope/job_$1/step_0/slurm" "$scope/job_$1/step_0/user"
	echo "$2" >"$scope/job_$1/cpuset.cpus"
	sleep 100000 &
	echo $! >"$scope/job_$1/step_0/slurm/cgroup.procs"
	soon "job_cpus{job_id=\"$1\"}" 'v > 0'
}

# in_job ID COMMAND: as bob, on all the job's CPUs.
in_job() {
	sh -c 'echo $$ >"$1/step_0/user/cgroup.procs" && taskset -pc "$(cat "$1/cpuset.cpus")" $$ >/dev/null &&
		exec su bob -c "PATH=$PATH; exec $2"' sh "$scope/job_$1" "$2"
}

end_job() {
	# shellcheck disable=SC2046
	kill $(cat "$scope/job_$1"/step_0/*/cgroup.procs)
	for folder in step_0/slurm step_0/user step_0 ''; do
		eventually rmdir "$scope/job_$1/$folder"
	done
	soon "job_cpus{job_id=\"$1\"}" 'v == 0'
}

# of_job ID FAMILY [NAME]: print the name of a job's series.
of_job() {
	echo "job_$2{job_id=\"$1\",name=\"${3:-PAPI_TOT_INS}\"}"
}

# epilog ID DIRECTORY
epilog() {
	run env SLURM_JOB_ID="$1" SLURM_JOB_UID=1001 SLURM_JOB_GID=1001 SLURM_JOB_WORK_DIR="$2" \
		SLURMD_NODENAME=n1 SLURM_NODELIST=n1 papi monitor --config /dev/null --run-directory run --summary
}
