#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi stat against perf stat, and papi doctor while perf holds counters. As root, with host files.
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

# So that two runs of a program do the very same.
echo 0 >/proc/sys/kernel/randomize_va_space
events=instructions:u,branches:u
known_work=/opt/papi/guest-tests/known_work
papi=$(command -v papi)

# agree TOLERANCE COMMAND...
agree() {
	tolerance=$1
	shift
	# perf adds to the environment, which the loader reads through.
	[ -e environment ] || env -i perf stat -o /dev/null -e $events /usr/bin/env >environment
	env -i perf stat -x ' ' -o perf.txt -e $events "$@" >/dev/null
	for backend in device perf; do
		[ $backend = device ] || mv /dev/papi /dev/hidden
		# shellcheck disable=SC2046
		run env -i $(cat environment) "$papi" stat -e $events "$@"
		[ $backend = device ] || mv /dev/hidden /dev/papi
		for event in instructions:u branches:u; do
			check "$backend back end: $event of ${1##*/} $2" near \
				"$(awk -v event=$event '$2 == event { print $1 }' perf.txt)" \
				"$(counted $event)" "$tolerance"
		done
	done
}

agree 0 $known_work alone 10000000 100
agree 0 /bin/gzip -c /bin/dash
# Whether a join has to wait differs from run to run.
agree 2000 $known_work family 10000000 100

pinned() {
	yes instructions:D | head -n "$1" | paste -sd ,
}

run perf stat -o /dev/null -C 1 -e "$(pinned 2)" papi doctor
check "doctor finds counters that are held on one CPU" prints '^note +counters +only 4 of 6 counters are free on CPU 1'
run perf stat -o /dev/null -a -e "$(pinned 6)" sh -c 'papi stat -e PAPI_TOT_INS true; papi doctor'
check "and fails if all are" grep -Eq '^fail +counters +only 0 of 6' out
check "where stat gives no number" grep -Eq '^PAPI_TOT_INS +- +0.0% +\(not counted: multiplexing never scheduled' err
run perf stat -o /dev/null -C 1 -e "$(pinned 6)" papi stat -a -e PAPI_TOT_INS taskset 2 $known_work alone 10000000 1
check "an idle CPU does not hide a busy one that has no free counter" \
	grep -Eq '^PAPI_TOT_INS +[0-9,]+ +0.0% +\(partial\) \(lowest coverage on CPU 1\)' err
done_testing
