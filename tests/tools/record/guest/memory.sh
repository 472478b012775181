#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi record --memory with the emulated PEBS or IBS. Run as root; it records as alice.
. tests/harness/tap.sh
enter_scratch_dir

chmod 777 .
arrays="/opt/papi/guest-tests/arrays 900"

record() {
	su alice -c "PATH=$PATH papi record $*" 2>said
}

# cell PATTERN HEADING: of the first row that matches, without its punctuation.
cell() {
	row=$1 awk -v heading="$2" '
		$1 == "Cycles" { for (i = 1; i <= NF; i++) if ($i == heading) at = i }
		$0 ~ ENVIRON["row"] { gsub(/[,.%]/, "", $at); print $at; exit }' out
}

# is_served PATTERN LEVEL LEAST_LATENCY MOST_LATENCY: for at least 80% of at least $least loads. The
# kernel evicts some lines when it takes a sample.
is_served() {
	grep -E "$1" out
	between 800 "$(cell "$1" "$2")" 1000 && between "$3" "$(cell "$1" Latency)" "$4" &&
		[ "$(cell "$1" Loads)" -ge "$least" ]
}

period=1009 least=80
if [ "$GUEST_PMU" = amd ]; then
	# IBS also runs in the kernel. With a shorter period, perf's handling of a sample causes the next.
	period=10000 arrays="${arrays% *} 6000"
	# The emulator restarts IBS at a loop's start, so most samples can fall on the loop's counter.
	least=10
	if [ "$PAPI_BACKEND" = perf ]; then
		record "--memory $arrays"
		check "on perf, IBS needs more than the default permission" grep -q 'cannot sample loads.*paranoid' said
		echo 1 >/proc/sys/kernel/perf_event_paranoid
	fi
fi

record "--memory -c $period $arrays"
run papi report
sed -n '1,12s/^/# /p' out
check "the small array is served by the L1" is_served ' variable +arrays +small_array$' L1 0 15
check "and the large one by memory, at its latency" is_served ' variable +arrays +large_array$' RAM 230 250
check "the heap is an object" is_served ' heap .*\[heap\]$' L1 0 15
check "so is a thread's stack" is_served ' stack .*\[stack\]$' L1 0 15
check "and each large allocation" is_served ' 4,19[0-9],[0-9]+ +mapping .*\[anonymous\]$' RAM 230 250
check "also the one beside it" is_served ' 8,39[0-9],[0-9]+ +mapping .*\[anonymous\]$' L1 0 15
check "the function that misses has most of the cycles" between 900 "$(cell '% +arrays +miss$' Cycles)" 1000
check "and the other one hits" is_served '% +arrays +hit$' L1 0 15
check "the line is named" is_served \
	"arrays.c:$(grep -n 'line that misses' "$TOP/tests/tools/record/arrays.c" | cut -d : -f 1) +arrays +miss\$" RAM 230 250

record "--memory -g --stack-size 4 -c $((period * 3)) $arrays"
run papi report --folded
check "loads can have stacks too" prints '^_start;.*;main;miss [1-9][0-9]+$'
check "and none has a wrong caller" test "$(grep -E ';(hit|miss) ' out | grep -Evc '(main|on_stack|\[cut\]);(hit|miss) ')" = 0

# beside_rival OPTIONS: once papi has started, perf's pinned event takes each CPU's IBS sampler.
beside_rival() {
	rm -f papi.data held
	record "$1 -c 100003 /opt/papi/guest-tests/workload await held spins 500000 split" &
	eventually test -e papi.data
	perf record -q -a -o /dev/null -e cycles:Dp -c 60000000 sh -c \
		'touch held; until grep -q ^end papi.data; do sleep 0.2; done'
	wait
	cat said
}

if [ "$GUEST_PMU" = amd ]; then
	beside_rival ''
	check "samples that a rival for IBS prevents get their own advice" grep -q 'lost while another profiler held' said
	check "and not that for a full buffer" eval '! grep -e --buffer said'
	beside_rival --no-precise
	check "which helps" eval '! grep lost said && grep -E "has [1-9][0-9]+ samples" said'
fi
done_testing
