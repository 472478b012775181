#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The PMU model and kpapi against perf, so that the two cannot share a mistake. perf gets its
# events by name, from its own copy of the vendors' lists. Run as root.
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

turns=100000
# The chain is twice the L3 of the recent cores.
work="/opt/papi/guest-tests/known_loops $turns 4096"
cpu=0 scope=

# agree PERCENT: each line of standard input has an event of kpapi's, and then pairs of a weight
# and an event of perf's, whose sum should be the same. All must fit the counters at once.
agree() {
	cat >table
	# shellcheck disable=SC2046,SC2086
	taskset -c $cpu perf stat $scope -x ';' -o perf.txt \
		-e "$(awk '{ for (i = 3; i <= NF; i += 2) print $i }' table | paste -sd ,)" $work
	grep '^[0-9<]' perf.txt | awk -F '[; ]+' 'NR == FNR { count[NR] = $1; next }
		{ sum = 0; for (i = 2; i < NF; i += 2) sum += $i * count[++n]; printf "%s %.0f\n", $1, sum }' \
		- table >sums
	for backend in device perf; do
		# shellcheck disable=SC2086
		run env PAPI_BACKEND=$backend taskset -c $cpu papi stat -e "$(cut -d ' ' -f 1 table | paste -sd ,)" $work
		while read -r event wanted; do
			check "$backend back end: $event on CPU $cpu is what perf counts" \
				is_near "$wanted" "$(counted "$event")" "$1"
		done <sums
	done
}

is_near() {
	near "$1" "$2" $(($1 * $3 / 100)) && [ "$1" -ge $((turns / 4)) ]
}

# samples_agree PAPI_EVENT PERIOD PERF_EVENT: in the chase, every load comes from memory.
samples_agree() {
	# shellcheck disable=SC2086
	taskset -c $cpu perf record -q -N -B --no-bpf-event -d -W -c "$2" -e "$3" -o perf.data $work
	perf script -i perf.data -F ip,sym,addr,data_src,weight | grep ' chase' >in_chase
	wanted=$(wc -l <in_chase)
	sed -n '1s/^/# /p' in_chase
	check "perf samples the chase" test "$wanted" -ge 90
	check "and finds its loads in memory, 250 cycles away" \
		near "$wanted" "$(grep -Ec 'LOAD.*RAM.* 250 ' in_chase)" 2
	for backend in device perf; do
		# shellcheck disable=SC2086
		PAPI_BACKEND=$backend taskset -c $cpu papi record -e "$1" -c "$2" $work 2>said
		run papi report --top 0
		check "$backend back end: papi record is precise" prints '^Recorded: .*usually at the exact'
		check "$backend back end: and has as many samples of the chase" \
			near "$wanted" "$(awk '$NF ~ /^chase/ { print $2; exit }' out)" $((wanted / 20))
	done
}

intel_flops() {
	fp=fp_arith_inst_retired
	agree 0 <<-END
		PAPI_SP_OPS 1 $fp.scalar_single:u 4 $fp.128b_packed_single:u 8 $fp.256b_packed_single:u
	END
	agree 0 <<-END
		PAPI_DP_OPS 1 $fp.scalar_double:u 2 $fp.128b_packed_double:u 4 $fp.256b_packed_double:u
	END
}

amd_core() {
	agree 0 <<-END
		PAPI_FP_OPS 1 fp_ret_sse_avx_ops.all:u
	END
	agree 2 <<-END
		PAPI_LD_INS 1 ls_dispatch.ld_dispatch:u 1 ls_dispatch.ld_st_dispatch:u
		PAPI_L1_LDM 1 l2_request_g1.rd_blk_l:u
		PAPI_L2_DCM 1 l2_cache_req_stat.ls_rd_blk_c:u
	END
}

energy() {
	perf stat -a -x ';' -o perf.txt -e power/energy-pkg/ sleep 3.3
	check "perf finds the package's 80 W, across a wrap" \
		near 80 "$(awk -F ';' '/Joules/ { printf "%.0f", $1 * 1e9 / $4 }' perf.txt)" 4
	run papi stat -m package_power sleep 1
	check "and so does papi stat" near 80 "$(counted package_power)" 4
}

case $GUEST in
spr-tools)
	intel_flops
	agree 5 <<-END
		cpu/slots/ 1 {slots:u
		cpu/topdown-be-bound/ 1 topdown-be-bound:u
		cpu/topdown-mem-bound/ 1 topdown-mem-bound:u}
		PAPI_LD_INS 1 mem_inst_retired.all_loads:u
		PAPI_SR_INS 1 mem_inst_retired.all_stores:u
		PAPI_L1_DCM 1 l1d.replacement:u
		PAPI_L3_TCM 1 longest_lat_cache.miss:u
		PAPI_BR_MSP 1 br_misp_retired.cond:u
		r10a4 1 topdown.memory_bound_slots:u
	END
	samples_agree cpu/mem-loads/ 1009 '{cpu/mem-loads-aux/u,cpu/mem-loads/upp}'
	energy
	;;
zen4)
	amd_core
	agree 5 <<-END
		PAPI_TOT_CYC 1 cycles:u
		PAPI_BR_MSP 1 ex_ret_msprd_brnch_instr_dir_msmtch:u
		r100001ea0 1 r100001ea0:u
	END
	samples_agree PAPI_TOT_CYC 200000 cycles:pp
	energy
	# The tools themselves use memory too, so the chain is longer.
	scope=-a work="${work% *} 16384"
	agree 15 <<-END
		amd_umc_0/r10a/:cpu=0 1 amd_umc_0/event=0xa,rdwrmask=1/
		amd_umc_0/r20a/:cpu=0 1 amd_umc_0/event=0xa,rdwrmask=2/
	END
	;;
hybrid | big-cores)
	for cpu in 0 1; do
		pmu=cpu_core list=mem_inst_retired
		[ "$GUEST $cpu" != "hybrid 1" ] || pmu=cpu_atom list=mem_uops_retired
		agree 2 <<-END
			PAPI_TOT_INS 1 $pmu/instructions/u
			PAPI_LD_INS 1 $pmu/$list.all_loads/u
			PAPI_L3_TCM 1 $pmu/longest_lat_cache.miss/u
		END
	done
	;;
skylake)
	intel_flops
	agree 2 <<-END
		PAPI_LD_INS 1 mem_inst_retired.all_loads:u
		PAPI_SR_INS 1 mem_inst_retired.all_stores:u
		PAPI_L1_DCM 1 l1d.replacement:u
	END
	;;
zen1) amd_core ;;
esac
done_testing
