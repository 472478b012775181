#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi stat -p on a process with many threads, and on one that keeps forking. It needs no PMU, so
# tests/tools/papi/run runs it on the host too. The hard limit on descriptors must be 8,192 or more.
PATH=$PATH:/opt/papi/guest-tests
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

# attach KIND NUMBER LIMIT: run papi stat -p with its default events, after "ulimit LIMIT".
# Its command lets the workload finish.
attach() {
	mkfifo go said
	awkward_work "$1" "$2" 0<go 1>said &
	target=$!
	sleep 1000 >go &
	holder=$!
	exec 4<said
	read -r _ <&4
	run sh -c "ulimit $3; papi stat -p $target sh -c 'kill $holder; cat <&4'; status=\$?; times; exit \$status"
	kill "$holder" 2>/dev/null
	exec 4<&-
	wait
	rm go said
}

# The CPU time of the last run in milliseconds, from the second line of "times".
milliseconds() {
	tail -n 1 out | tr ms '  ' | awk '{ printf "%d\n", 1000 * (60 * ($1 + $3) + $2 + $4) }'
}

attach threads 250 '-Sn 1024'
few=$(milliseconds)
attach threads 1000 '-Sn 1024'
check "-p attaches to 1,000 threads under the usual soft limit" reports '^perf::PAGE-FAULTS .* 100.0%$'
check "and counts the 10 page faults of each" between 10000 "$(counted perf::PAGE-FAULTS)" 12500
echo "# CPU time: $few ms for 250 threads, and $(milliseconds) ms for 1,000"
check "in linear time" test "$(milliseconds)" -le $((8 * few + 200))

attach threads 200 '-n 100'
check "a hard limit that is too low is named" \
	fails_with 'count 201 threads: .*about [0-9]+ file descriptors, and the hard limit is 100;'

for round in 1 2 3 4 5; do
	attach spawner 50 '-Sn 1024'
	check "-p attaches to a process that keeps forking ($round)" reports '^perf::PAGE-FAULTS .* 100.0%$'
done
done_testing
