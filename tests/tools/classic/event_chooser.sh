#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi_event_chooser and papi_xml_event_info
. tests/harness/tap.sh
enter_scratch_dir

run papi_event_chooser
check "the class is required" fails_with 'NATIVE or PRESET'
run papi_event_chooser PRESET NO_SUCH_EVENT
check "the given events must count" fails_with 'cannot count NO_SUCH_EVENT: .'

run papi_event_chooser NATIVE perf::TASK-CLOCK
check "an event that fits is listed" prints '^perf::MINOR-FAULTS[[:space:]]0x4'
check "the given event is not" omits '^perf::TASK-CLOCK[[:space:]]'
check "the footer counts the events" [ "$(value 'Total events reported')" = "$(count '^ \|')" ]

run papi_avail -c
presets=$(count ^PAPI_)
run papi_event_chooser PRESET
check "an empty set takes any available preset" [ "$(value 'Total events reported')" = "$presets" ]
if has_pmu; then
	run papi_event_chooser PRESET PAPI_TOT_CYC
	check "instructions go with cycles" prints '^PAPI_TOT_INS 0x80000032  '
	check "cycles do not go twice" omits '^PAPI_TOT_CYC'
fi

run papi_xml_event_info -p
check "XML has the available presets" [ "$(count '<event .*name="PAPI_')" = "$presets" ]
check "-p leaves out native events" omits NATIVE
run papi_xml_event_info -c 99
check "-c must name a component" fails_with "-c needs .* not '99'"

run papi_xml_event_info -n -c 0 perf::TASK-CLOCK
check "-c picks one component" [ "$(count '<component ')" = 1 ]
check "XML has an event that fits" prints '<event index="[0-9]+" name="perf::MINOR-FAULTS" desc="'
check "XML lacks the given event" omits '<event .*name="perf::TASK-CLOCK"'

printf 'CPU,*\nPRESET,PAPI_HW_INT,NOT_DERIVED,perf::FAULTS,LDESC,"<a b=""c""> & d"\n' >hostile.csv
run env PAPI_CSV_EVENT_FILE=hostile.csv papi_xml_event_info -p -c 0
check "a user's text stays text in XML" prints 'desc="&lt;a b=&quot;c&quot;&gt; &amp; d"'
# Guests have no xmllint.
[ "${GUEST_PMU-}" ] || check "the XML is well formed" xmllint --noout out
done_testing
