#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi record on the guest's counters. Run as root; it records as alice.
. tests/harness/tap.sh
enter_scratch_dir

chmod 777 .
workload=/opt/papi/guest-tests/workload

# record ARGUMENTS: leaves what it said in "said", and the report as the last run.
record() {
	su alice -c "PATH=$PATH papi record $*" 2>said
	run papi report --top 0
}

# column NUMBER NAME: of the first row that ends in NAME, without its punctuation.
column() {
	awk -v at="$1" -v name="$2" '$NF == name { gsub(/[,.%]/, "", $at); print $at; exit }' out
}

splits_75_to_25() {
	between 730 "$(column 1 three_quarters)" 770 && between 230 "$(column 1 one_quarter)" 270
}

if ! has_pmu; then
	record "$workload spins 5000000 split"
	check "without a PMU, record says that it samples a clock" grep -q 'software.*TASK-CLOCK' said
	check "and so does the report" prints '^Warning: .*software.*TASK-CLOCK'
	check "which has the samples" prints 'workload +three_quarters$'
	done_testing
	exit
fi

record "-c 100003 $workload spins 5000000 split"
sed -n '1,8s/^/# /p' out
check "cycles are the default" prints '^Recorded: .* of PAPI_TOT_CYC, .*without precise sampling'
check "75% and 25% are reported so" splits_75_to_25
check "with their lines" prints '^7[3-6]\.[0-9]% .* workload\.c:[0-9]+ +workload +three_quarters$'
check "and no warning" omits '^Warning'

# Each rank prints the KiB of its recorder's rings and counter pages. With one of the guest's CPUs
# for its share, that is little more than 8,192 samples take.
cat >rank <<'SCRIPT'
awk '/^[0-9a-f]+-/ { counts = /\/dev\/papi$|perf_event/ } counts && /^Size/ { sum += $2 }
	END { print sum }' /proc/$PPID/smaps
SCRIPT
su alice -c "for rank in 0 1; do
	PATH=$PATH PMI_RANK=\$rank PMI_SIZE=2 PMI_JOBID=1 papi record -e page-faults -o ranks sh rank &
done; wait" >sizes 2>said
check "a rank's rings take only its share of the node" between 500 "$(sort -n sizes | tail -n 1)" 700
run papi report ranks
check "the ranks' recordings are merged" prints '^Ranks: +2 on 1 host'

# The emulated arm64 interrupts only at the next tick, and so merges closer overflows.
[ "$GUEST_PMU" != arm ] || { done_testing; exit; }

# A unit is 1,000,000 branches. Related tasks may swap their partial periods.
record "-e PAPI_BR_INS -c 20011 $workload spins 1000000 threads 2 fork open $workload-first.so" \
	"close open $workload-second.so exec $workload spins 1000000 split"
check "threads are sampled" between 96 "$(column 2 in_thread)" 104
check "so is a child's library, unloaded since" between 47 "$(column 2 in_first)" 53
check "and one that is gone with an exec" between 47 "$(column 2 in_second)" 53
check "and the program after it" between 147 "$(column 2 three_quarters)" 153

limit=/proc/sys/kernel/perf_event_max_sample_rate
share=/proc/sys/kernel/perf_cpu_time_max_percent
set_sample_rate() {
	# The kernel takes a rate only while it has a share of time to hold it to.
	echo 99 >$share && echo "$1" >$limit && echo 0 >$share
}
rate=$(cat $limit)
set_sample_rate 250
record "-c 10007 $workload spins 2000000 split"
set_sample_rate "$rate"
check "throttling is said at once" grep -q 'throttled the sampling [1-9]' said
check "and in the report" prints '^Warning: .*throttled the sampling [1-9]'

# With its recorder stopped, the command overflows any buffer.
cat >flood <<END
kill -STOP \$PPID; $workload faults 1000 split; kill -CONT \$PPID
END
record "-e page-faults --buffer 64 sh flood"
check "lost samples are said at once" grep -Eq ' [34],[0-9]{3} samples were lost' said
check "and in the report" prints '^Warning: +[34],[0-9]{3} samples were lost'

# Two runs of one program with one pid. Each lasts until it is in the recording.
cat >reuse <<END
for turn in 1 2; do
	echo 4999 >/proc/sys/kernel/ns_last_pid
	$workload faults 50 split await seen &
	until [ \$(grep -c '^process.5000.workload' papi.data) = \$turn ]; do sleep 0.1; done
	touch seen; wait; rm seen
done
END
timeout 120 papi record -e page-faults sh reuse 2>said
run papi report --top 0
check "a reused pid is another process" test "$(count '% +[0-9]+ +5000 +workload$')" = 2
done_testing
