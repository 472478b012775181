#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The classic utilities print the error lines of upstream's, on the same stream. The lines are those
# of the installed programs of PAPI 7.0 and 7.2; tests/harness/rig/peer fetches them.
. tests/harness/tap.sh
enter_scratch_dir

has_line() {
	[ "$status" = "$1" ] && grep -Fxq -e "$3" "$2"
}

twice='perf::TASK-CLOCK perf::TASK-CLOCK'
while IFS='|' read -r command wanted stream line; do
	# shellcheck disable=SC2086
	run $command
	check "$command: $line" has_line "$wanted" "$stream" "$line"
done <<END
papi_event_chooser NATIVE NO_SUCH|1|err|Event NO_SUCH can't be found
papi_event_chooser NATIVE $twice|1|err|Event perf::TASK-CLOCK can't be counted with others -8
papi_avail -e NO_SUCH|1|out|Sorry, an event by the name 'NO_SUCH' could not be found.
papi_native_avail -e NO_SUCH|1|out|Sorry, an event by the name 'NO_SUCH' could not be found.
papi_native_avail -i|1|out|Invalid argument for -i
papi_native_avail -sde|1|out|Invalid argument for -sde
papi_native_avail --bogus|1|out|--bogus is not supported
papi_native_avail -sde /missing|1|err|Error!  Unable to read file '/missing'.
papi_command_line NO_SUCH|0|out|Failed adding: NO_SUCH
papi_command_line NO_SUCH|0|out|No events specified!
papi_xml_event_info NO_SUCH|1|err|Error: unknown event: NO_SUCH
papi_xml_event_info $twice|1|err|Error: event perf::TASK-CLOCK cannot be counted with others
papi_xml_event_info -z|1|err|Error: unknown option: -z
papi_cost -e NO_SUCH|1|err|PAPI_add_event
papi_multiplex_cost -m 3 -x 2|1|err|Error! Min # of Events > Max # of Events
papi_multiplex_cost -s -k|1|err|No tests to run.
env PAPI_BACKEND=bogus papi_decode|1|err|Error with PAPI_library_init!
env PAPI_BACKEND=bogus papi_mem_info|1|err|Error! PAPI_library_init
END

run papi_xml_event_info -c 99
check "a component out of range" fails_with '^Error: component index 99 out of bounds \(0\.\.[0-9]+\)$'
run papi_event_chooser
check "the chooser's usage" fails_with '^Usage: papi_event_chooser NATIVE\|PRESET evt1 evt2'
done_testing
