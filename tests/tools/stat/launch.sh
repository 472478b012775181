#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# How papi stat runs its command: statuses, signals, and what the command inherits.
# shellcheck disable=SC2016
. tests/harness/tap.sh
enter_scratch_dir

# ended_by SIGNAL COMMAND...: a shell's status would not tell a signal from an exit with 128 more.
ended_by() {
	perl -e '$wanted = shift; system @ARGV; exit(($? & 127) != $wanted)' "$@" >out 2>err
}

run papi stat sh -c 'exit 42'
check "the exit status is passed on, after the counts" exits_with 42 '^perf::PAGE-FAULTS'
run papi stat -r 3 sh -c 'test -e once && exit 0; touch once; exit 3'
check "of several runs, the first failure's" exits_with 3 'mean of 3 runs'
check "which is named" grep -q 'run 1 exited with status 3' err
check "a fatal signal is passed on" ended_by 11 papi stat sh -c 'ulimit -c 0; kill -SEGV $$'
check "and named" grep -q 'ended by a signal: Segmentation fault' err
check "it ends the repeats" ended_by 9 \
	papi stat -r 5 --json sh -c 'echo >>runs; [ "$(wc -l <runs)" -lt 3 ] || kill -KILL $$'
check "and that run is left out of the mean" holds err '.runs == 2 and any(.notes[]; test("run 3 was cut"))'

run papi stat no-such-command
check "a missing command gives 127" exits_with 127 'no such command in PATH'
touch plain
run papi stat ./plain
check "a file that may not be run gives 126" exits_with 126 'Permission denied'
run papi stat /
check "and so does a folder" exits_with 126 'Is a directory'
run papi stat echo -r -- --json
check "options end at the command" prints '^-r -- --json$'

state='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; ulimit -n; cat'
odd_start='ulimit -Sn 200; exec env --ignore-signal=CHLD,HUP --block-signal=USR1 "$@"'
echo input | sh -c "$odd_start" sh bash -c "$state" >wanted
echo input >in
run sh -c "$odd_start" sh papi stat -r 2 -o counts bash -c "$state" <in
check "the command inherits signals, descriptors, limits and input as without papi" \
	test "$(cat out)" = "$(cat wanted wanted)"

papi stat sh -c 'trap "exit 7" TERM; touch started; while :; do sleep 0.05; done' >out 2>err &
eventually test -e started
kill -TERM $!
wait $!
status=$?
check "a signal to papi reaches the command, and the counts still come" exits_with 7 '^perf::PAGE-FAULTS'

papi stat -r 2 sh -c 'test -e told && exit; trap "touch told; exit" USR1; touch ready
	while :; do sleep 0.05; done' >out 2>err &
eventually test -e ready
kill -USR1 $!
wait $!
status=$?
touch told
check "SIGUSR1 is passed on, and ends nothing" exits_with 0 'mean of 2 runs'

run papi stat -I 10 -o /dev/full sh -c 'until grep -q "cannot write" err; do sleep 0.05; done; sleep 0.3; exit 3'
check "a failed write does not abandon the command" exits_with 3 'cannot write /dev/full'

cat >interrupts <<'END'
$| = 1;
$SIG{INT} = sub { $count++ };
open(my $mark, ">", "listening");
select(undef, undef, undef, 0.05) until $count;
select(undef, undef, undef, 0.3);
print "interrupts: $count\n";
END
# shellcheck disable=SC2094
{ eventually test -e listening; printf '\003'; eventually grep -q elapsed out; } |
	script -qec 'exec env --default-signal=INT papi stat perl interrupts' /dev/null >out
check "Ctrl-C reaches the command once" grep -q 'interrupts: 1' out

sleep 1000 &
sleeper=$!
papi stat -p $sleeper -I 20 >out 2>first &
eventually grep -q FAULTS first
kill -INT $!
wait $!
status=$?
check "an interrupt ends -p, and not the process" test "$status $(kill -0 $sleeper && echo alive)" = "0 alive"
papi stat -p $sleeper -I 20 >out 2>second &
eventually grep -q FAULTS second
kill $sleeper
wait $!
check "so does the process's end" test $? = 0
done_testing
