#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi roofline keeps within a real cgroup's CPU quota and memory limit.
. tests/harness/tap.sh
enter_scratch_dir

export XDG_CACHE_HOME="$PWD/cache"
mkdir -p /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup
job=/sys/fs/cgroup/job
at_exit "rmdir $job/step $job; umount /sys/fs/cgroup"
echo +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p $job/step
echo 100000 100000 >$job/cpu.max

# measure_within MEMORY
measure_within() {
	echo "$1" >$job/memory.max
	run sh -c "echo 0 >$job/step/cgroup.procs && exec papi roofline -t 1"
	sed 's/^/# /' out err
}

measure_within 64M
check "a quota of one CPU gives the roofs of one core" prints 'on 1 of its 2 cores'
check "a small memory limit leaves DRAM out" omits '^DRAM'
check "and says so" exits_with 0 'DRAM was left out, which needs [0-9]+ MiB'
check "but not the caches" prints '^L3 '

measure_within 320M
check "incomplete roofs are measured again, with less than the best size" prints '^DRAM '
check "the limit was never reached" grep -qx 'max 0' $job/memory.events

run sh -c 'ulimit -v 100000 && exec taskset 1 papi roofline --measure -t 1'
check "a limit on the address space counts too" exits_with 0 'DRAM was left out'
done_testing
