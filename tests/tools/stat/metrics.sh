#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Metric files.
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

mkdir own
cp "$TOP/tests/fixtures/metrics_v1.json" own/writes.json
export PAPI_METRIC_DIR="$PWD/own"

measure() {
	run papi stat --json -o result "$@" sh -c 'printf 12345; printf 1234567'
	[ "$status" != 0 ] || jq '.seconds as $s | .metrics | map({ (.name): .value }) | add + { $s }' result >values
}

measure -m writes
check "the first formula that can be counted is used" holds values '.per_write == 6'
check "precedence and association are the usual" holds values '.arithmetic == 8.625'
check "a * sums the events that match" holds values '.summed == 12'
check "a division by 0 gives no value" holds values 'has("undefined") and .undefined == null'
check "seconds are the elapsed time" holds values '(.rate * .s - 12 | fabs) < 1e-6'
check "a metric that cannot be had is left out aloud" reports 'absent is left out: NO_SUCH_EVENT'
measure -m per_write
check "one metric can be asked for" holds result '[.metrics[].name, .events[].name] == ["per_write", "io:::wchar", "io:::syscw"]'
measure -e io:::syscw,io:::wchar
check "without -m, those that follow from the events are shown" holds values '.per_write == 6 and (has("summed") | not)'
measure -r 2 -m per_write
check "-r gives their deviation" holds result '.metrics[0] | .runs == [6, 6] and .stddev == 0'
measure -m absent
check "it is an error if nothing of a name can be had" fails_with 'nothing of "absent" can be measured'
measure -m cahce
check "a mistyped group gets a suggestion" fails_with '^Did you mean cache\?$'

run papi list --metrics --all --json
check "the built-in files load" test ! -s err
check "and have the documented groups" holds out \
	'[.metrics[].group] | unique == ["branch", "cache", "cpu", "energy", "flops", "gpu", "ipc", "tlb", "writes"]'
grep -oh 'PAPI_[A-Z0-9_]*' "$TOP"/tools/papi/metrics/built_in/*.json | sort -u >used
papi list --all --names 'PAPI_*' | sort >presets
check "all their presets exist" test -s used -a -z "$(comm -23 used presets)"

mkdir -p config/papi/metrics
printf '\357\273\277{"version": 1,\r\n"metrics": [{"name": "mine", "formula": "FAULTS"}]}\r\n' >config/papi/metrics/cpu.json
run env XDG_CONFIG_HOME="$PWD/config" papi list --metrics --names cpu
check "a user's file, as Windows saves it, replaces the group of its name" test "$(xargs <out)" = "cpu mine"

echo '{"version": 1, "metrics": [{"name": "typed", "formula": "{ io:::wchar } * 2", "unit": null}]}' >own/typed.json
measure -m typed
check "blanks in braces and a null unit make no difference" holds result '.metrics[0] | .value == 24 and .unit == ""'

while IFS='|' read -r text complaint; do
	case $text in
	=*) echo "{\"version\": 1, \"metrics\": [{\"name\": \"good\", \"formula\": \"FAULTS\"}, {\"name\": \"m\", \"formula\": \"${text#=}\"}]}" ;;
	*) echo "$text" ;;
	esac >own/bad.json
	run papi list --metrics --names
	check "a bad file is named and skipped: $complaint" reports "own/bad.json is skipped: .*$complaint"
	check "as a whole, and alone" test "$(count '^good$') $(count '^per_write$')" = "0 1"
done <<END
{"version": 1,|line 2
{"version": 2, "metrics": []}|needs "version": 1
{"version": 1}|needs "metrics"
{"version": 1, "metrics": [{"name": "m"}]}|metric 1 needs "formula"
{"version": "1", "metrics": []}|"version": 1, without quotes
{"version": 1, "metrics": [{"name": "m", "formula": "A", "unit": 1}]}|metric 1: "unit" must be text
{"version": 1, "metrics": ["m"]}|metric 1 needs "name"
{"version": 1, "metrics": [{"name": "a,b", "formula": "A"}]}|a name has only
=A +|a number, a name
=(A|"\\)" is missing
=A)|"\\(" is missing
={A|"}" is missing
=perf::CYCLES|needs \\{braces\\}
=1,5 * A|an operator is missing
=A \u2212 B|not ASCII
=A /\u00a0B|not ASCII
={ }|a number, a name
=2 / seconds|it has no event
=$(printf '(%.0s' $(seq 5000))|nested too deeply
END
printf '%s\n' '{"version": 1, "metrics": [{"name": "m", "formula": "{\u001bc}"}]}' >own/bad.json
measure -m bad
check "a file's control characters stay off the terminal" fails_with 'm is left out: \?c: '
run env PAPI_METRIC_DIR=/no/such papi list --metrics
check "a missing folder is named" reports '/no/such is skipped'
done_testing
