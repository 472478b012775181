#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi_native_avail
. tests/harness/tap.sh
enter_scratch_dir

event='^\| [^ ]'
qualifier='^\|     :'

run papi_native_avail
check "the CPU component has a section" prints '^ Native Events in Component: perf_event$'
check "the task clock is listed" prints '^\| perf::TASK-CLOCK +\|$'
check "the footer counts the boxes" [ "$(value 'Total events reported')" = "$(count "$event")" ]
check "descriptions fill 80 columns" [ "$(count '^\| {12}')" = "$(count '^\| {12}.{66}\|$')" ]
check "qualifiers are listed" prints "${qualifier}u=0 +\|$"

run papi_native_avail -i FAULTS -x MAJOR --noqual
check "-i keeps what matches" prints '^\| perf::MINOR-FAULTS '
check "-i drops the rest" [ "$(count "$event")" = "$(count '^\| [^ ]*FAULTS')" ]
check "-x drops what matches" omits MAJOR
check "--noqual drops qualifiers" omits "$qualifier"

run papi_native_avail -c --noqual -i perf::
check "-c passes the task clock" prints '^\| perf::TASK-CLOCK +\|$'
check "-c explains each failure" [ "$(count '<NA>\|$')" = "$(count '^\| +Not available:')" ]
if has_pmu; then
	check "-c passes instructions" prints '^\| perf::INSTRUCTIONS +\|$'
else
	check "-c passes no hardware event without a PMU" omits '^\| perf::INSTRUCTIONS +\|$'
fi

run papi_native_avail -e perf::TASK-CLOCK
check "-e names the event" [ "$(value 'Event name')" = perf::TASK-CLOCK ]
check "-e lists its qualifiers" prints '^      Info: +:u=0 -- .'
run papi_native_avail -e perf::TASK-CLOCK:u=1
check "-e lists none for a qualified name" omits Qualifiers
run papi_native_avail -e NO_SUCH_EVENT
check "-e fails on an unknown name" fails_with "'NO_SUCH_EVENT' could not be found"
done_testing
