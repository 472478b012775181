# SPDX-License-Identifier: BSD-3-Clause
# Helpers for the tests of papi monitor, on the host and in guests. Source this file after tap.sh.
# shellcheck shell=sh disable=SC2016,SC2034

monitor=
at_exit '[ -z "$monitor" ] || stop_monitor'

# start_monitor OPTION...: with its files in the folder run, and its messages in the file log. The
# words in $AS_MONITOR, which must end in an exec, come before the command.
start_monitor() {
	${AS_MONITOR-} papi monitor --config /dev/null --run-directory run --interval "${INTERVAL:-0.05}" \
		--listen none --prometheus-file run/papi.prom "$@" 2>>log &
	monitor=$!
	next_page
}

stop_monitor() {
	kill "$monitor"
	wait "$monitor"
	status=$?
	monitor=
}

# ask OPTION...: run a command that talks to the monitor.
ask() {
	run papi monitor --config /dev/null --run-directory run "$@"
}

# sample SERIES: print its value in the file page. The name is written without "papi_".
sample() {
	SERIES="papi_$1 " awk 'index($0, ENVIRON["SERIES"]) == 1 { print $NF }' page
}

# shows SERIES CONDITION: the page has the series, and the awk condition is true of its value v.
shows() {
	echo "$1 is $(sample "$1")"
	sample "$1" | awk "{ v = \$1 + 0; ok = ($2) } END { exit !(NR == 1 && ok) }"
}

lacks() {
	[ -s page ] && ! grep -F -e "papi_$1" page
}

# Copy the monitor's file to page, and add it to the file pages.
take_page() {
	cat run/papi.prom >page && cat page >>pages
}

is_newer_page() {
	take_page && [ "$(sample monitor_last_reading_timestamp_seconds)" != "$1" ]
}

# Wait for an interval that has ended after this call. The first change may be from an earlier one.
next_page() {
	for _ in 1 2; do
		cat run/papi.prom >page 2>/dev/null
		eventually is_newer_page "$(sample monitor_last_reading_timestamp_seconds)" || return
	done
}

has_page_with() {
	take_page && shows "$@" >/dev/null
}

# soon SERIES CONDITION: wait for a page that shows this.
soon() {
	eventually has_page_with "$@" || shows "$@"
}

has_page_without() {
	take_page && lacks "$1" >/dev/null
}

# No counter has gone down from one of the pages that were taken to the next.
never_fell() {
	awk '/^papi_[a-z_]*_total/ {
		value = $NF + 0
		$NF = ""
		if ($0 in last && value < last[$0]) { print $0, "fell from", last[$0], "to", value; fell = 1 }
		seen += $0 in last
		last[$0] = value
	} END { exit fell || !seen }' pages
}

# logged TIMES PATTERN
logged() {
	cp log err
	[ "$(grep -Ec -e "$2" log)" = "$1" ]
}
