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
	'[.metrics[].group] | unique == ["branch", "cache", "cpu", "energy", "flops", "gpu", "ipc", "memory", "tlb", "topdown", "writes"]'
grep -oh 'PAPI_[A-Z0-9_]*' "$TOP"/lib/metrics/built_in/*.json | sort -u >used
papi list --all --names 'PAPI_*' | sort >presets
check "all their presets exist" test -s used -a -z "$(comm -23 used presets)"

cp "$TOP/tests/fixtures/metrics_v2.json" own/tree.json
measure -m tree
check "a term comes from the first block for this machine that has it" holds values '.units == 4'
check "min, max, variables and conditions work" holds values '.limited == 3 and .chosen == 2 and .guarded == null'
check "a named event has its name in the result" holds result 'any(.events[]; .name == "minor.faults" and .count > 0)'
check "a metric without a term for this CPU says so" reports 'absent is left out: no suitable events are known for this processor'
check "an optional one is omitted silently" test "$(grep -c quiet err)" = 0
check "a share above its threshold is the bottleneck before a larger one" holds result \
	'.bottleneck | .path == ["rest", "small"] and .value == 30 and .exact and .sample == "perf::TASK-CLOCK"'
run env PAPI_METRIC_DIR= papi report result
check "a stored result needs no metric file" prints '^  small +30.0 .*<== bottleneck'
check "and suggests a command that a shell takes" prints "^To find the place: papi record -e perf::TASK-CLOCK -- sh -c 'printf 12345; printf 1234567'\$"
check "a metric without a value says why" prints '^guarded .*no value'
run papi report --html page.html result
check "a file's advice stays text on the page" grep -q 'Write &#60;b&#62;more' page.html
measure -m quiet
check "an optional metric that is asked for by name says why not" fails_with '"quiet" can be measured here; no suitable'
measure -m rest
check "there is no verdict while a missing share may be larger" holds result 'has("bottleneck") | not'
measure -m large
check "nor while one may be a problem, and the known ones are none" holds result 'has("bottleneck") | not'
measure -e software/config=1,name=minor.faults/ -m labelled
check "a formula keeps its event if another has the same label" holds result \
	'(.metrics[0].formula | contains("{minor.faults} = {software/config=5")) and (.events | map(.name) | unique | length == 2)'
measure -m ' "units",;limited '
check "a list of metrics is split like one of events" holds result '[.metrics[].name] == ["units", "limited"]'
echo '{"version": 1, "metrics": [{"name": "units", "formula": "{perf::PAGE-FAULT*}"}]}' >own/globs.json
measure -e perf::PAGE-FAULTS:u=1 -m globs
check "a glob leaves out the user's other events" holds result '.metrics[0].value == .events[1].count'
measure -m globs,tree
check "two metrics of one name are an error" fails_with 'globs and tree both have a metric units'
rm own/globs.json
echo '{"version": 2, "metrics": [{"name": "loop", "formula": "a"}], "cpus": [{"ids": "*", "terms": {"a": "b", "b": "a"}}]}' >own/tree.json
measure -m loop
check "circular terms are an error" fails_with 'circular'
rm own/tree.json

# A set has room for fewer events than these, so they take two passes.
many=$(seq -f 'software/config=2,name=a%g/' -s , 200)
run papi stat --json -o result --rerun -e "$many" -m cpu sh -c '[ -e once ] && sleep 0.5; touch once'
# shellcheck disable=SC2016
check "a rate of --rerun has the time of its own pass" holds result \
	'.passes == 2 and (.events[] | select(.name == "perf::TASK-CLOCK")) as $clock | $clock.pass == 2 and
	 ($clock.count / 1e9 / .metrics[0].value | . > 0.5) and .seconds < $clock.count / 1e9 / .metrics[0].value'
run papi stat --json -o result --rerun -e "$many" sh -c '[ -e twice ] && exit 3; touch twice'
check "a pass that fails alone is partial" holds result '[.events[] | [.pass, .partial]] | unique == [[1, false], [2, true]]'
many=$(seq -f 'software/config=2,name=a%g/' -s , 400)
run papi stat --json -o result --rerun -e "$many" sh -c 'echo >>runs; wc -l <runs | grep -qx 3'
check "and so is each of several that fail" holds result \
	'[.events[] | [.pass, .partial]] | unique == [[1, true], [2, true], [3, false]]'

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
{"version": 3, "metrics": []}|needs "version": 1 or 2
{"version": 1}|needs "metrics"
{"version": 1, "metrics": [{"name": "m"}]}|metric 1 needs "formula"
{"version": "1", "metrics": []}|"version": 1 or 2, without quotes
{"version": 1, "metrics": [{"name": "m", "formula": "A", "unit": 1}]}|metric 1: "unit" must be text
{"version": 1, "metrics": ["m"]}|metric 1 needs "name"
{"version": 1, "metrics": [{"name": "a,b", "formula": "A"}]}|a name has only
=A +|a number, a name
=(A|a closing parenthesis
=A)|an opening parenthesis
={A|"}" is missing
=perf::CYCLES|needs \\{braces\\}
=1,5 * A|an operator is missing.* at ",5
=A \u2212 B|not ASCII
=A /\u00a0B|not ASCII
={ }|a number, a name
=2 / seconds|it has no event
=$(printf '(%.0s' $(seq 5000))|more than 32 deep
=A if B|without an "else"
=a = A|lacks its ";"
=min(A, )|a number, a name
{"version": 2, "metrics": [{"name": "m", "formula": "A", "threshold": "5"}]}|"threshold" must be a number
{"version": 2, "metrics": [{"name": "m", "formula": "A", "advice": "x", "parent": "m"}]}|no earlier metric
{"version": 2, "metrics": [{"name": "m", "formula": "A"}], "cpus": {}}|"cpus" must be a list
{"version": 2, "metrics": [{"name": "m", "formula": "A"}], "cpus": [{"terms": {}}]}|item 1 of "cpus" needs "ids"
{"version": 2, "metrics": [{"name": "m", "formula": "A"}], "cpus": [{"ids": "*", "terms": {"t": 6}}]}|"t" must be text
{"version": 2, "metrics": [{"name": "m", "formula": "A"}], "cpus": [{"ids": "*", "terms": {"t": "1 +"}}]}|t: a number, a name
{"version": 2, "metrics": [{"name": "m", "formula": "A"}], "cpus": [{"ids": "*", "events": {"e": "r00c0"}}]}|pmu/term=value/
END
printf '%s\n' '{"version": 1, "metrics": [{"name": "m", "formula": "{\u001bc}"}]}' >own/bad.json
measure -m bad
check "a file's control characters stay off the terminal" fails_with 'm: \?c: '
run env PAPI_METRIC_DIR=/no/such papi list --metrics
check "a missing folder is named" reports '/no/such is skipped'
done_testing
