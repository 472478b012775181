#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi report on the results of papi stat: the arithmetic, and what it says is missing.
# shellcheck disable=SC2016
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

fixture=$TOP/tests/fixtures/stat_run_v1

# Four real ranks get known figures. Rank R is on node R % 2, takes R + 1 seconds, and writes
# 100 * (R + 1) bytes in 2 calls. It sees 1,000 * (R + 1) bytes on its node's network.
mkdir metrics
cat >metrics/own.json <<'END'
{ "version": 1, "metrics": [
  { "name": "per_write", "formula": "{io:::wchar} / {io:::syscw}" },
  { "name": "received", "formula": "{net:::lo:rx:bytes} / seconds" },
  { "name": "mixed", "formula": "{net:::lo:rx:bytes} / {io:::wchar}" } ] }
END
launch 4 env PAPI_METRIC_DIR=metrics papi stat -o real -e io:::wchar,io:::syscw,net:::lo:rx:bytes true

# make_run NAME [FILTER]: the jq filter changes each rank further.
make_run() {
	mkdir "$1"
	for file in real/*; do
		jq '(.kpapi.rank + 1) as $n | .kpapi.host = "node\(.kpapi.rank % 2)" | .seconds = $n |
			.events[0].count = 100 * $n | .events[1].count = 2 | .events[2].count = 1000 * $n |
			.metrics[0].value = 50 * $n | .metrics[1].value = 1000 | .metrics[2].value = 10 | '"${2:-.}" \
			"$file" >"$1/${file##*/}"
	done
}

make_run plain
check "a count has its total and its spread" report_holds plain '.complete and (.events[0] | .count == 1000 and .exact and
	.spread == { ranks: 4, min: 100, min_rank: 0, mean: 250, max: 400, max_rank: 3, imbalance: 1.6 })'
check "the run lasts as long as its slowest rank" holds out \
	'.seconds == 4 and .times[0].spread.mean == 2.5 and .slowest[0].rank == 3 and .slowest[0].host == "node1"'
check "a node's event counts once for each node, from its longest rank" holds out '.events[2] | .count == 7000 and .spread.ranks == 2'
check "metrics come from the totals, without the metric file" holds out '[.metrics[].value] == [125, 1750, 7]'
check "and are spread over ranks, over nodes, or not at all" holds out '[.metrics[].spread.ranks] == [4, 2, null]'
run papi report plain
check "the table has the same" prints '^io:::wchar +1,000 +bytes +100 +0 +250 +400 +3 +1.60 +100.0%$'
check "and marks the node's event" prints '^net:::lo:rx:bytes +7,000 .*once for each node'
run papi report --csv plain
check "the rows of --csv add up to the totals" test "$(awk -F , '{ sum[$4] += $5 }
	END { print sum["io:::wchar"], sum["net:::lo:rx:bytes"], sum["seconds"] }' out)" = '1000 7000 10'
run papi report --html page.html plain
check "the page has a chart of each rank's count" grep -q 'title="rank 3: 400"' page.html

make_run all_cpus '.target = "cpus"'
check "with -a, every count is once for each node" report_holds all_cpus '.events[0].count == 700'
make_run own_cpus '.target = "cpus" | .cpus = [.kpapi.rank]'
check "but not if -C gives each rank other CPUs" report_holds own_cpus '[.events[0, 2].count] == [1000, 7000]'
check "a node's metric is still spread over the nodes" holds out '[.metrics[].spread.ranks] == [4, 2, null]'
run papi report own_cpus
check "the report names those CPUs" prints '^Counts of CPUs 0-3, '
check "and does not say that they count once for each node" prints '^io:::wchar .*100.0%$'
make_run same_cpus '.target = "cpus" | .cpus = [2, 5]'
run papi report same_cpus
check "ranks with the same CPUs count them once" test "$(count '^Counts of CPUs 2,5, |^io:::wchar +700 .*once for each CPU')" = 2
make_run overlap '.target = "cpus" | .cpus = [.kpapi.rank, 9]'
check "CPUs that are counted twice make the total inexact" report_holds overlap \
	'(.events[0].exact | not) and .warnings == ["ranks 2-3: some CPUs are counted by another rank too, so the totals have them twice"]'
make_run processes '.target = "processes" | .pids = [100 - .kpapi.rank % 2]'
run papi report processes
check "so it is with the processes of -p" test "$(count '^Counts of processes 99 100, |^io:::wchar +700 .*once for each process')" = 2
make_run levels '.events[2].level = true'
check "levels are averaged" report_holds levels '.events[2].count == 3500 and .metrics[1].value == null'
make_run repeats '.runs = 2 | .seconds_runs = [.seconds - 1, .seconds + 1] | .events[] |= (.runs = [.count - 1, .count + 1])'
check "the repeats of ranks add up" report_holds repeats '.events[0].runs == [996, 1004] and .seconds_runs == [3, 5] and .metrics[0].runs[0] == 249'

make_run shared 'if .kpapi.rank == 2 then .events[0] += { coverage: 0.25, exact: false } else . end'
check "a total has its worst rank's coverage" report_holds shared \
	'(.events[0] | .coverage == 0.25 and .worst_at == "rank 2" and (.exact | not)) and (.metrics[0].exact | not)'
make_run failed 'if .kpapi.rank == 1 then .events[0] += { count: null, error: "why", coverage: 0, exact: false } | .exit_code = 3 else . end'
check "a count that a rank lacks is partial, and gives no metric" report_holds failed \
	'(.events[0] | .count == 800 and .partial and .lacking_ranks == "1") and .metrics[0].value == null and .exit_code == 3'
check "the rank is named, with the reason" test "$(grep -Ec 'rank 1: (io:::wchar was not counted: why|.* status 3)' err)" = 2
make_run gaps && rm gaps/rank_000003.json && head -c 700 plain/rank_000001.json >gaps/rank_000001.json
check "missing and damaged ranks make the totals partial" report_holds gaps \
	'.missing_ranks == "3" and (.complete | not) and (.skipped | length) == 1 and (.events[0] | .count == 400 and .partial)'
check "and the metrics" holds out '.metrics[0].partial'
check "both are named" test "$(grep -Ec 'rank 3 is missing|skipping gaps/rank_000001.json' err)" = 2
run papi report gaps
check "the table marks the total itself" prints '^io:::wchar +>400 .*\(partial\)$'
make_run mixed 'if .kpapi.rank > 1 then .kpapi += { run: "earlier", start_nsec: 1 } else . end'
check "files of another run are left out" report_holds mixed '.ranks == 2 and .other_runs[0].files == 2'
make_run hostile '.command = ["<script>"] | .kpapi.host = "<b>" | .events[0].name = "<i>" | .notes = ["<img>\u001b"]'
run papi report --html page.html hostile
check "names stay text" test "$status $(grep -Ec '<(script|img)>|><[bi]><' page.html) $(grep -c "$(printf '\033')" err)" = '0 0 0'

check "a stored run opens, with its journal" report_holds "$fixture" \
	'.cut_short_ranks == "1" and .events[0].spread.max == 2000 and .events[0].count == 3000'
check "a result of the first release opens" report_holds "$TOP/tests/fixtures/stat_v1.json" '.complete and .events[0].runs == [764825, 678223]'
papi stat --per-thread --json -o one.json -e FAULTS known_work family 1 1
run papi report one.json
check "one result is shown as papi stat shows it" prints '^THREAD +TID +NAME +FAULTS'
run papi report --html one.json plain
check "a page does not replace a result" fails_with 'one.json is a result of papi stat'
{ printf '\357\273\277' && sed 's/$/\r/' one.json; } >windows.json
check "a file that Windows has saved is the same" report_holds windows.json ".events[0].count == $(jq '.events[0].count' one.json)"
jq -S . one.json >sorted.json
check "and so is one with sorted keys" report_holds sorted.json '(.parts | length) == 4'
jq 'to_entries | reverse | from_entries' one.json >reversed.json
check "or with keys in another order" report_holds reversed.json '(.parts | length) == 4'
papi stat -I 10 --json -o steps.json -e io:::wchar sh -c 'for n in 1 2 3; do printf 1234567; sleep 0.02; done' >/dev/null
check "intervals are added up" report_holds steps.json '.complete and .events[0].count == 21 and .seconds > 0.06'
head -c -20 steps.json >torn.json
check "and count as cut short without the last" report_holds torn.json '.cut_short and .events[0].count > 0'
jq '.version = 2' one.json >later.json
run papi report later.json
check "a later format is refused" fails_with 'needs a newer papi'
done_testing
