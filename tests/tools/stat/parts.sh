#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi stat by thread, and as CSV. The guests test CPUs and sockets, which need more rights.
# shellcheck disable=SC2016
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

faults=perf::PAGE-FAULTS
adds_up='([.parts[].events[0].count] | add) == .events[0].count'

run papi stat --per-thread --json -e $faults,io:::wchar known_work family 1 5000
check "--per-thread has each thread and child from its start" holds err \
	'[.parts[1:][].events[0].count | . >= 5000 and . < 5100] == [true, true, true]'
check "in the order of their starts" holds err '[.parts[] | .tid == .pid] == [true, true, false, false]'
check "they add up to the total" holds err "$adds_up"
check "other components have only a total" holds err '(.events | length) == 2 and (.parts[0].events | length) == 1'
run sh -c 'ulimit -n 64; exec "$@"' sh papi stat --per-thread --json -e $faults awkward_work forks 200
check "a thread that has exited holds no descriptor" holds err '(.parts | length) == 201 and .events[0].exact'
run papi stat --per-thread -m cpu sh -c 'trap "echo handled" USR1; kill -USR1 $$; known_work alone 1 1; exit 3'
check "signals and the exit status pass the tracer" test "$status $(cat out)" = '3 handled'
check "a row has the name of the thread's last program" grep -Eq '^ +1 +[0-9]+ +known_work +[0-9,]+ +100.0%$' err
check "and there are metrics by thread" grep -Eq '^THREAD +TID +NAME +cpus_used$' err
run papi stat --per-thread -e $faults sh -c '(sleep 0.2; echo first; kill -CONT $$) & kill -STOP $$; echo second'
check "so does job control" test "$(cat out)" = "$(printf 'first\nsecond')"
run papi stat --per-thread -I 10 --json -e $faults sh -c 'known_work alone 1 3000; sleep 0.05'
jq -s '[.[].parts[] | select(.thread == 1).events[0].count] | add' err >sum
check "with -I a thread's last counts are reported once" between 3000 "$(cat sum)" 3500
attach_to_waiting 1 5000 --per-thread --json -e $faults
check "with -p a new thread counts for its creator" holds err \
	"[.parts[].events[0].count / 5000 | round] == [2, 1, 1, 1] and $adds_up"

run papi stat --csv -e 'io:::wchar,software/config=2,name==SUM(1)/' sh -c 'printf 12345 >/dev/null'
check "--csv has the common columns" reports '^rank,thread,region,event,value,coverage,unit,host,kind,status,'
check "and a row for each count" reports "^0,,,io:::wchar,5,1,bytes,$(uname -n),event,exact,"
check "a label stays text" reports "^0,,,\"'=SUM\\(1\\)\",[0-9]+,"
run papi stat --csv -e task-clock true
check "a metric has a row, however its event is spelled" awk -F , '{ value[$4] = $5 }
	END { exit !(value["cpus_used"] > 0 && (value["task-clock"] / 1e9 / value["seconds"] / value["cpus_used"] - 1) ^ 2 < 1e-12) }' err
run papi stat --csv true
check "on standard error, notes are rows too" test -z "$(tail -n +2 err | grep -v '^0,')"
run papi stat --csv --per-thread -o threads.csv -e $faults known_work family 1 5000
check "with parts, a sum over the rows counts nothing twice" between 20000 \
	"$(awk -F , '$9 == "event" { sum += $5 } END { print sum }' threads.csv)" 20700
run papi stat --csv -I 10 -e $faults sh -c 'until grep -q FAULTS err; do sleep 0.01; done'
check "intervals have one header" test "$(grep -c '^rank' err)" = 1 -a "$(grep -c $faults err)" -gt 1

while IFS='|' read -r arguments wanted complaint; do
	# shellcheck disable=SC2086
	run papi stat $arguments true
	check "stat $arguments is refused" exits_with "$wanted" "$complaint"
done <<END
--per-cpu|2|need -a or -C
--per-thread -a|2|for a command or -p
--per-thread -r 2|2|exclude each other
-a --per-cpu --per-socket|2|exclude each other
--csv --json|2|exclude each other
-C 0 -p $$|2|-p and -C exclude
-C 0,|2|a list of CPUs
-C 0-|2|a list of CPUs
-C 0x1|2|a list of CPUs
-C 0-99999999999999999999|1|no CPU 99999999999999999999;
--per-thread -e io:::wchar|1|none of these events
END
done_testing
