#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The default list of papi monitor fits this processor without rotation, also beside the NMI watchdog
# and with reserved counters.
. tests/harness/tap.sh
. tests/harness/guest.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir
# shellcheck disable=SC2034
INTERVAL=1 POLL_SECONDS=1

base='PAPI_TOT_INS PAPI_TOT_CYC'
case $GUEST in
skylake) alone="$base PAPI_FP_OPS" watched="$base core_dram_bytes" ;;
spr) alone="$base PAPI_FP_OPS core_dram_bytes package_energy dram_energy" watched=$alone ;;
zen4)
	alone="$base PAPI_FP_OPS core_dram_bytes dram_bytes package_energy"
	watched="$base PAPI_FP_OPS dram_bytes package_energy"
	;;
# The emulated Neoverse N1 lacks the event of core_dram_bytes.
arm64) alone=$base ;;
hybrid) alone=$base watched=$base ;;
esac

# counts NAMES: the node has these totals and no others, and has missed nothing of them.
counts() {
	start_monitor
	stop_monitor
	rm run/state.json
	sed -n 's/^papi_node_missed_seconds_total{name="\(.*\)"} /\1=/p' page | xargs >out
	echo "# $(cat out)"
	[ "$(cat out)" = "$(echo "$1 " | sed 's/ /=0 /g; s/ $//')" ]
}

check "all of the list is counted all the time" counts "$alone"
# Debian's kernel for arm64 has no such watchdog.
if [ "$GUEST_PMU" != arm ]; then
	echo 1 >/proc/sys/kernel/nmi_watchdog
	check "beside the NMI watchdog too" counts "$watched"
	echo 0 >/proc/sys/kernel/nmi_watchdog
fi

# The group needs counters that the monitor has, and gets them almost at once.
perf_counts() {
	perf stat -x ' ' -o out -e '{r00c0:u,r00c4:u,r00c5:u,r00c2:u}' \
		/opt/papi/guest-tests/known_work alone 100000000 0
	sed -n 's/^[0-9<]/# &/p' out
	awk '$2 == "r00c0:u" { ok = $1 > 1.9e8 && $1 < 2.1e8 && $4 >= 95 } END { exit !ok }' out
}

perf_samples() {
	perf record -q -N -B --no-bpf-event -c 5000000 -e r00c0:u -o perf.data \
		/opt/papi/guest-tests/known_work alone 100000000 0
	between 38 "$(perf script -i perf.data -F ip | wc -l)" 40
}

if [ "$GUEST" = skylake ] || [ "$GUEST" = zen4 ]; then
	start_monitor
	check "perf stat counts beside the monitor" perf_counts
	check "perf record samples beside it" perf_samples
	check "and the monitor comes back" soon 'node_coverage_ratio{name="PAPI_TOT_INS"}' 'v == 1'
	stop_monitor
	rm run/state.json
fi

reload reserved_counters=2
check "and with reserved counters" counts "$alone"

# Print the functions that other CPUs make CPU 1 call in some seconds. Those of the scheduler, and
# of switching the trace on, are left out.
trace_calls() (
	cd /sys/kernel/debug/tracing || exit
	echo 1 >events/csd/csd_function_entry/enable
	sleep 5
	echo 0 >events/csd/csd_function_entry/enable
	sed -n 's/.*func=\([a-z_]*\).*/\1/p' per_cpu/cpu1/trace | grep -vE 'sched_ttwu|nohz_csd|sync_core'
)

# The intervals in a span that includes the trace are an upper bound.
is_interrupted_once() {
	before=$(grep -c '^papi_elapsed.*=node' lines)
	trace_calls >calls
	intervals=$(($(grep -c '^papi_elapsed.*=node' lines) - before + 1))
	echo "# in at most $intervals intervals: $(sort calls | uniq -c | xargs)"
	between 1 "$(grep -c read_on_counting_cpu calls)" $intervals && [ "$(wc -l <calls)" -le $((intervals + 5)) ]
}

if [ "$GUEST" = skylake ]; then
	taskset -p 1 $$ >/dev/null
	INTERVAL=0.1 start_monitor --influx-file - >lines
	check "a CPU gets one interrupt in each interval" is_interrupted_once
	taskset 2 papi stat -e r00c4,r00c5,r01c4 sh -c 'until [ -e gate ]; do :; done' 2>/dev/null &
	counting=$!
	check "a user's set blinds the monitor" soon 'node_coverage_ratio{name="PAPI_FP_OPS"}' 'v < 0.6'
	check "but not for its first two events" eval "shows 'node_coverage_ratio{name=\"PAPI_TOT_INS\"}' 'v == 1' &&
		shows 'node_coverage_ratio{name=\"ipc\"}' 'v == 1'"
	: >gate
	wait $counting
	stop_monitor
fi
done_testing
