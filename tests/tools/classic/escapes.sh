#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Names, descriptions and arguments stay text in the output and the messages of every tool.
. tests/harness/tap.sh
enter_scratch_dir

# ESC, a carriage return, and the C1 control CSI both in UTF-8 and as a bare byte.
hostile=$(printf 'A\033[31m\r\302\233\233Z')
controls=$(printf '[\033\r\233]')

shows_only_text() {
	cat out err >both
	grep -q 'A.*31m.*Z' both && ! LC_ALL=C grep -q "$controls" both
}

# stays_text COMMAND...: the hostile text is its last argument.
stays_text() {
	run "$@" "$hostile"
	check "an argument of \"$*\" stays text" shows_only_text
}

stays_text papi
stays_text papi stat
# A list of metrics is split at a line end.
run papi stat -a -m "$(printf '%s' "$hostile" | tr -d '\r')"
check "a metric's name stays text" shows_only_text
stays_text papi stat -r
stays_text papi stat --json -e perf::TASK-CLOCK true
stays_text papi record
stays_text papi report
stays_text papi analyze
stays_text papi grant --file
stays_text papi_avail
stays_text papi_avail -e
stays_text papi_command_line
stays_text papi_event_chooser NATIVE
stays_text papi_native_avail --sde
stays_text papi_hl_output_writer --source_dir
stays_text cat_collect -out results -branch -in
run papi_version "--$hostile"
check "so does an unknown option" shows_only_text
run papi record -e perf::TASK-CLOCK -o "$hostile" true
check "and the name of a recording" shows_only_text

printf 'CPU,*\nPRESET,PAPI_TLB_DM,NOT_DERIVED,perf::FAULTS,SDESC,"=1+1",LDESC,"%s",NOTE,"@a"\n' \
	"$(printf 'A\033[31m\302\233Z')" >events.csv
export PAPI_USER_EVENTS_FILE=events.csv
for command in papi_avail 'papi_avail -d' 'papi_avail -e PAPI_TLB_DM' 'papi_event_chooser PRESET' \
	'papi list TLB_DM' 'papi list --json TLB_DM' papi_decode; do
	# shellcheck disable=SC2086
	run $command
	check "a description stays text in $command" shows_only_text
done
check "and no CSV cell is a formula" prints "^PAPI_TLB_DM,.*,\"'=1\+1\",.*,\"'@a\","
done_testing
