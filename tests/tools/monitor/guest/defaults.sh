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
