# SPDX-License-Identifier: BSD-3-Clause
# What the jobs on recordings share. Source this file from the top of the tree.
# shellcheck shell=bash disable=SC2016

# shellcheck source=scripts/common.sh
. scripts/common.sh
. tests/harness/tap.sh

sources=$PWD/tests/tools/record
unset DEBUGINFOD_URLS

# build OUTPUT [FLAGS...]
build() {
	"${compiler:-cc}" -D_GNU_SOURCE -O1 -pthread -o "$@" "$sources/workload.c" -ldl
}

# report_has [JQ_OPTION...] FILTER: the filter is true of the last report.
report_has() {
	succeeded && holds out "$@"
}

# has FUNCTION FAULTS: its code and its stack may take a few more.
has() {
	report_has --arg name "$1" --argjson faults "$2" \
		'[.functions[] | select(.function == $name).samples] | add - $faults | . >= 0 and . < 5'
}

warns() {
	report_has --arg pattern "$1" 'any(.warnings[]; test($pattern))'
}

# launch RANKS COMMAND...: start the ranks of a new run as Open MPI does, and wait for them.
launch() {
	local rank name=$RANDOM.$RANDOM

	for ((rank = 0; rank < $1; rank++)); do
		OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=$1 OMPI_COMM_WORLD_LOCAL_SIZE=$1 \
			PMIX_NAMESPACE=$name "${@:2}" &
	done
	wait
}
