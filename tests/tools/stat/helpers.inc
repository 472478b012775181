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
