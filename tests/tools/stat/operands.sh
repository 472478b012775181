#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What papi report makes of its operands: lists, directories, pipes, and files that it cannot read.
# shellcheck disable=SC2016
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

# Rank R writes 100 * (R + 1) bytes.
writes='printf "%$((100 * (SLURM_PROCID + 1)))s" "" >/dev/null'
bytes='-e io:::wchar'

gives() {
	succeeded && holds out "$1"
}

run papi report
check "without a result, the defaults are named" fails_with 'there is no papi.data, papi_stat_output or papi_hl_output here'
mkdir papi_hl_output && cp "$TOP/tests/fixtures/region_report_v1.json" papi_hl_output/rank_000000.json
run papi report
check "regions are the default if there is nothing else" prints '^papi_hl_output: [0-9]+ regions'
launch 2 papi stat "$bytes" true
run papi report
check "a newer result takes their place" prints '^Counts of'

mkdir own
launch 3 papi stat "$bytes" --json -o own/x.%r sh -c "$writes"
echo notes >own/README
run papi report --json own/x.*
check "the files of ranks are merged" gives '.complete and .ranks == 3 and .events[0].count == 600'
check "and so is their directory" report_holds own '.complete and .ranks == 3 and .events[0].count == 600'
run papi report --json own/x.2 own/x.0
check "a rank that the list lacks is missing" gives '.missing_ranks == "1" and (.events[0] | .count == 400 and .partial)'
: >empty
run papi report --json own/x.[01] empty
check "an empty file is named" gives '.missing_ranks == "2" and .skipped[0].file == "empty"'
launch 2 papi stat "$bytes" --json -o own/x.%r sh -c "$writes"
check "the files of a larger, earlier run are left out" report_holds own '.ranks == 2 and .events[0].count == 300 and .other_runs[0].files == 3'
launch 2 sh -c 'for name in a b; do papi stat -e io:::wchar --json -o $name.%r true; done'
run papi report a.? b.?
check "two programs of a launch are not mixed" fails_with 'a.0 and b.0 are both of rank 0'
papi stat "$bytes" --json -o before printf 1 >out
papi stat "$bytes" --json -o after true
run papi report before after
check "nor are serial runs" fails_with 'before and after are separate runs.*papi diff'
run papi report a.0 "$TOP/tests/fixtures/recording_v1.data"
check "nor kinds" fails_with 'a.0 is a result of papi stat, but .* is a recording'
run papi report a.0 "$TOP/tests/fixtures/stat_v1.json"
check "nor results that name no rank" fails_with 'stat_v1.json names no rank'
run papi report a.0 own
check "a directory stands alone" fails_with 'own is a directory'
mkdir home && touch home/thesis
launch 2 papi stat "$bytes" -o home sh -c "$writes"
check "the directory that -o named leads to the run in it" report_holds home '.events[0].count == 300'

run sh -c 'cat before | papi report --json /dev/stdin'
check "a result can come through a pipe" gives '.events[0].count == 1'
run sh -c 'papi report --html /dev/stdout before | cat'
check "and a page can go to one" prints '</html>'

mkdir text csv
launch 2 papi stat "$bytes" -o text/%r.json true
launch 2 papi stat "$bytes" --csv -o csv/%r true
papi stat "$bytes" -I 10 -o intervals sleep 0.03
papi stat "$bytes" --json -o - echo said >shared
papi report --json papi_hl_output >saved.json 2>err
while read -r path complaint; do
	run papi report "$path"
	check "report says what is wrong with $path" fails_with "$complaint"
	[ "$path" != saved.json ] || continue
	run papi diff before "$path"
	check "and so does diff" fails_with "$complaint"
done <<END
text/1.json cannot read text/1.json: it is a table.*--json
text cannot read text/0.json: it is a table.*--json
intervals it is a table.*--json
csv/1 it is CSV.*--json
csv it is CSV.*--json
shared other text before the JSON.*-o
empty cannot read empty: the file is empty
own/README it is not a recording of papi record, nor .*JSON of papi stat
saved.json the output of papi report --json, which only papi diff reads
END
done_testing
