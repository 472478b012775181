#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi analyze finds out what the PMU model's events for arithmetic, caches and branches count.
. tests/harness/tap.sh
enter_scratch_dir

printf 'PTS_PER_%s=2\n' L1 L2 L3 MM >.cat_cfg

# finds BENCHMARKS: each line of standard input has an event, a verdict and what the event counts.
finds() {
	cat >truths
	run papi analyze -n 1 -b "$1" -e "$(cut -d ' ' -f 1 truths | paste -sd ,)"
	sed 's/^/# /' out
	while read -r event verdict counts; do
		check "$event counts $counts" prints "^$event +$verdict .*%  +(1\.0.|0\.9.) +(.*, or )?$counts(, or .*)?\$"
	done <truths
}

case $GUEST in
spr-tools)
	finds instr,branch <<-END
		r81d0 exact loads
		r82d0 exact stores
		r11c5 close mispredicted branches
	END
	finds vec <<-END
		r01c7 exact scalar double-precision operations
		r20c7 exact 256-bit single-precision instructions \(FMA twice\)
		PAPI_FP_OPS exact FP operations
	END
	finds dcw <<-END
		PAPI_L1_DCM exact L1 data misses
		PAPI_L2_STM exact L2 store misses
		PAPI_L3_LDM exact L3 load misses
	END
	;;
zen4)
	finds instr,branch <<-END
		r0129 exact loads
		r0229 exact stores
		r00c3 close mispredicted branches
	END
	finds vec <<-END
		r0f03 exact FP operations
		r0403 exact FP divide and sqrt operations
		r300a exact vector FP multiply instructions
	END
	finds dcr,ic <<-END
		PAPI_L1_LDM exact L1 load misses
		PAPI_L2_ICM exact L2 code misses
		r0844 exact L3 load misses
	END
	;;
esac
done_testing
