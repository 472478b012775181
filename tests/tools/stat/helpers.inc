# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=sh
# Helpers for the tests of papi stat. Source it after tap.sh.

# counted EVENT: its count in the table of the last run, summed over any intervals.
counted() {
	tr -d , <err | awk -v event="$1" '$1 == event { sum += $2; seen = 1 }
		$2 == event { sum += $3; seen = 1 } END { if (seen) printf "%.0f\n", sum }'
}

reports() {
	succeeded && grep -Eq -e "$1" err
}

# attach_to_waiting TURNS PAGES OPTION...: run papi stat -p on the waiting workload.
# The command that it runs lets the work begin, and waits for its end.
attach_to_waiting() {
	mkfifo go said
	known_work waiting "$1" "$2" 0<go 1>said &
	waiting=$!
	shift 2
	sleep 1000 >go &
	holder=$!
	exec 4<said
	read -r _ <&4
	run papi stat "$@" -p "$waiting" sh -c "kill $holder; cat <&4"
	kill "$holder" 2>/dev/null
	exec 4<&-
	wait
	rm go said
}

# as_rank RANK SIZE COMMAND...: with the variables of Slurm, in the step $step.
as_rank() {
	rank=$1 size=$2
	shift 2
	env SLURM_JOB_ID=42 SLURM_STEP_ID="${step:-0}" SLURM_PROCID="$rank" SLURM_STEP_NUM_TASKS="$size" "$@"
}

# launch SIZE COMMAND...: run a new step's ranks side by side. $status is the sum of their statuses.
launch() {
	step=$((${step:-0} + 1)) ranks='' status=0
	: >out
	: >err
	for number in $(seq 0 $(($1 - 1))); do
		as_rank "$number" "$@" >>out 2>>err &
		ranks="$ranks $!"
	done
	for number in $ranks; do
		wait "$number"
		status=$((status + $?))
	done
}

# report_holds RESULT FILTER: the jq filter is true of what papi report --json prints.
report_holds() {
	papi report --json "$1" >out 2>err && holds out "$2"
}

# files_in DIRECTORY: its entries, also the hidden ones, on one line.
files_in() {
	find "$1" -mindepth 1 -maxdepth 1 -printf '%f\n' | LC_ALL=C sort | paste -sd ' '
}
