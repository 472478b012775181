#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Each file in a folder of presets or metrics is either used or named with the cause.
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

mkdir presets presets/folder.csv
printf 'CPU,*\nPRESET,PAPI_TLB_SD,NOT_DERIVED,faults\n' |
	tee presets/UPPER.CSV presets/saved.csv.txt presets/.hidden >presets/backup.csv~
printf 'CPU,no_such_cpu\nPRESET,PAPI_HW_INT,NOT_DERIVED,faults\n' >presets/other.csv
printf 'CPU,*\nPRESET,PAPI_CSR_FAL,NOT_DERIVED,NO_SUCH\n' >presets/wrong.csv
run env PAPI_PRESET_DIR=presets papi list --names 'PAPI_*'
check "a table's suffix may be in upper case" prints '^PAPI_TLB_SD$'
check "another suffix is named" reports 'saved.csv.txt is skipped: .* end in .csv'
check "so is a table for another CPU" reports 'other.csv has no block for this CPU'
check "and one that cannot be read" reports 'folder.csv: Is a directory'
check "a bad line is named once" test "$(grep -c 'wrong.csv:2' err)" = 1
check "and nothing else is" test "$(wc -l <err)" = 4

mkdir metrics
echo '{"version": 1, "metrics": [{"name": "mine", "formula": "FAULTS"}]}' |
	tee metrics/own.JSON metrics/own.Json metrics/saved.json.txt metrics/.hidden >metrics/own.json~
run env PAPI_METRIC_DIR=metrics papi list --metrics --names own
check "a metric file's suffix may be in upper case" prints '^mine$'
check "another suffix is named" reports 'saved.json.txt is skipped: .* end in .json'
check "so is a second file of one group" reports 'is skipped: .* is a file of the same group'
check "and nothing else is" test "$(wc -l <err)" = 2
done_testing
