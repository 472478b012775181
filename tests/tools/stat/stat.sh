#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What papi stat counts, and how it reports that.
# shellcheck disable=SC2016
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

faults=perf::PAGE-FAULTS

run papi stat -e $faults known_work alone 1 1000
fixed=$(($(counted $faults) - 1000))
check "the command is counted from its exec" between 20 "$fixed" 400
run papi stat -e $faults known_work family 1 5000
check "with its threads and children" near $((fixed + 20000)) "$(counted $faults)" 150
attach_to_waiting 1 5000 -e $faults
check "-p counts old threads and new" near 25000 "$(counted $faults)" 150
check "and names the process" reports '^Counts of process [0-9]+, in user mode'

run papi stat echo hello
check "the command has standard output to itself" test "$(cat out)" = hello
check "the default has the time" reports '^perf::TASK-CLOCK +[0-9,]+ +ns +100.0%$'
if papi list --names PAPI_TOT_INS >/dev/null 2>&1; then
	check "and instructions" reports '^PAPI_TOT_INS'
else
	check "and says that it has only software events" reports 'counting software events only'
	run papi stat --json true
	check "in JSON too" holds err '.notes[0] | test("software events only")'
	run papi stat -e PAPI_TOT_INS touch ran
	check "but an event that was asked for is not dropped" fails_with 'no hardware counters'
fi
check "there is no colour off a terminal" test "$(grep -c "$(printf '\033')" err)" = 0
run env TERM=xterm script -qec 'papi stat true' /dev/null
check "there is on one" prints "$(printf '\033')\[1mEVENT"

run papi stat --json -e io:::wchar,io:::syscw -e net:::lo:rx:bytes,io:::wchar,$faults \
	sh -c 'printf 12345; env printf 678; :'
check "components mix, and a repeated event is there once" holds err \
	'[.events[].name] == ["io:::wchar", "io:::syscw", "net:::lo:rx:bytes", "perf::PAGE-FAULTS"]'
check "I/O is the command's and its children's" holds err '[.events[:2][].count] == [8, 2]'
check "the node's events are marked" holds err '[.events[].scope] == ["target", "target", "node", "target"]'
run papi stat -e sde:::some::event true
check "an event that would count papi itself is refused" fails_with 'from outside a program'
run papi stat -a -e io:::wchar true
check "and so is a process's with -a" fails_with 'belongs to a process'
run papi stat -e 'software/config=2,config1=0/,FAULTS' --json true
check "a comma between slashes does not split a name" grep -q 'software/config=2,config1=0/' err

# It writes 10, 20 and 60 bytes. The shell's read takes no write call.
growing='read -r n rest <sizes; printf "%${n}s" "" >/dev/null; printf "%-8s\n" "$rest" >sizes'
echo 10 20 60 >sizes
run papi stat -r 3 --json -e io:::wchar sh -c "$growing"
check "-r gives each run, the mean and the sample's deviation" holds err \
	'.runs == 3 and (.events[0] | .runs == [19, 29, 69] and .count == 39 and (.stddev - 26.4575 | fabs) < 0.001)'
echo 10 20 60 >sizes
run papi stat -r 3 -e io:::wchar sh -c "$growing"
check "the table has it as a share of the mean" reports '^io:::wchar +39 +bytes +67.84% +100.0%$'
run papi stat -r 2 --json -o repeated.json -m cpu true
keys='[paths | map(strings) | join(".")] | unique'
check "JSON keeps the keys of its first version" test "$(jq -n --slurpfile now repeated.json \
	--slurpfile old "$TOP/tests/fixtures/stat_v1.json" "(\$old[0] | $keys) - (\$now[0] | $keys) | length")" = 0

# Each write waits for one more interval to be printed.
stepping='until [ -e "$0" ]; do sleep 0.01; done; for n in 1 2 3; do printf 1234567; lines=$(grep -c . "$0"); until [ "$(grep -c . "$0")" -gt "$lines" ]; do sleep 0.01; done; done >/dev/null'
run papi stat -I 20 --json -o steps -e $faults sh -c "known_work alone 1 3000; $stepping" steps
check "-I prints a document a line, as it goes" test "$(grep -c '^{"version": 1,.*}$' steps)" -ge 4
jq -s . steps >all
check "the intervals join up" holds all '(map(.seconds) | add) - .[-1].time | fabs < 1e-6'
run papi stat -I 10 -e io:::wchar sh -c 'for n in 1 2 3 4 5; do printf 1234567; sleep 0.02; done'
check "and their counts add up to the whole" test "$(counted io:::wchar)" = 35

echo precious >kept
run papi stat -o kept -e NO_SUCH_EVENT touch ran
run papi stat -o kept ./missing
printf '#!/missing/interpreter\n' >orphan && chmod +x orphan
run papi stat -o kept ./orphan
check "a missing interpreter is named" exits_with 127 'interpreter is missing'
check "a failure leaves the output file alone" test "$(cat kept)" = precious
run papi stat -o no/such/folder touch ran
check "a file that cannot be made is an error" fails_with 'cannot write no/such/folder'
check "after an error the command has not run" test ! -e ran
run papi stat -o kept --json -e $faults true "$(printf 'a"\\\033[2J\377')"
check "-o replaces the file, and arguments stay text" holds kept '.command[1] == "a\"\\\u001b[2J\ufffd"'
run papi stat -e $faults true "$(printf '\033[2J')"
check "on a terminal too" reports "^Counts of 'true \?\[2J'"
run papi stat -o - -e $faults echo first
check "-o - follows the command's output" test "$(head -n 1 out) $(count "^$faults")" = "first 1"
run papi stat -o /dev/full true
check "lost output is an error" fails_with 'cannot write /dev/full'

run papi stat -e PAPI_TOT_INX true
check "a mistyped preset gets the closest name" fails_with '(Did you mean|papi:) PAPI_TOT_INS'
run papi stat -e tot_cyc true
check "so does one without its prefix" fails_with '(Did you mean|papi:) PAPI_TOT_CYC'
run papi stat -e page_fualts:u true
check "and a native event, with its modifier" fails_with '^Did you mean perf::PAGE-FAULTS:u\?$'
run papi stat -e io:::wchra true
check "and another component's" fails_with '^Did you mean io:::wchar\?$'
run papi stat -e zzzzzzzz true
check "but not what resembles nothing" test "$status $(grep -c 'Did you' err)" = "1 0"
run papi satt true
check "a mistyped command gets one" exits_with 2 '^Did you mean stat\?$'

while IFS='|' read -r arguments complaint; do
	# shellcheck disable=SC2086
	run papi stat $arguments
	check "stat $arguments is refused" exits_with 2 "$complaint"
done <<END
--json|say what to count
-r 0 true|-r needs a whole number
-r 2 -a|needs a command
-r 2 -I 100 true|exclude each other
-a -p $$|exclude each other
-I 1 true|-I needs a whole number from 10
-p $$,x|-p needs a whole number
-e , true|empty name
END
run papi stat -p 2147483647
check "a process that is not there is named" fails_with 'no process 2147483647'
done_testing
