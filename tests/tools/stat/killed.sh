#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What papi stat keeps when it is killed, or cannot write.
# shellcheck disable=SC2016
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

bytes='-e io:::wchar'
# It writes 1,234 bytes, and then lasts as long as papi does.
lasting='printf "%1234s" "" >/dev/null; : >"$0"; exec tail --pid=$PPID -s 0.05 -f /dev/null'
counted_all='.events[0].count == 1234 and .cut_short'

# These take 5 seconds, so they run beside the other tests.
mkdir slow && echo precious >slow/file
papi stat "$bytes" --json -o slow/file sh -c "$lasting" slow.started &
slow=$!
papi stat "$bytes" -r 3 --json -o repeats sh -c 'test -e once || { printf 123 >once; exit; }; '"$lasting" second.started &
repeats=$!
mkdir own
papi stat "$bytes" --json -o own/%r sh -c 'until test -e own/0; do sleep 0.1; done' &
own=$!

for signal in TERM INT HUP; do
	env --default-signal papi stat "$bytes" --json -o "$signal" sh -c "$lasting" "$signal.started" 2>err &
	eventually test -e "$signal.started"
	kill -s "$signal" $!
	wait $! 2>/dev/null
	status=$?
	check "after SIG$signal the counts are saved, and marked" holds "$signal" "$counted_all and .signal == $status - 128"
done

papi stat "$bytes" --json -o stubborn sh -c "trap '' TERM; $lasting" stubborn.started &
eventually test -e stubborn.started
kill -TERM $!
check "they are saved at the signal, if the command outlasts it" timeout 3 sh -c 'until test -e stubborn; do sleep 0.05; done'
kill -KILL $!
check "with all that it had done" holds stubborn "$counted_all and .running"
papi stat "$bytes" sh -c "trap '' TERM; $lasting" printed.started 2>printed &
eventually test -e printed.started
kill -TERM $!
check "or printed, if there is no file" eventually grep -Eq '^io:::wchar +1,234' printed
kill -KILL $!

cat >signals <<'END'
$SIG{TERM} = sub { $count++ };
open(my $mark, ">", $ARGV[0]);
select(undef, undef, undef, 0.05) until $count;
select(undef, undef, undef, 0.05) for 1 .. 8;
exit(10 + $count);
END
for whom in papi group; do
	setsid papi stat "$bytes" --json -o "$whom" perl signals "$whom.started" 2>err &
	eventually test -e "$whom.started"
	# With papi stopped, the command has handled the group's signal before papi can send another.
	if [ $whom = group ]; then kill -STOP $! && kill -TERM -$! && sleep 0.1 && kill -CONT $!; else kill -TERM $!; fi
	wait $!
	check "a SIGTERM to $whom reaches the handler once, whose status stays" test $? = 11
	check "and the run counts as cut short" holds "$whom" '.cut_short and .exit_code == 11'
done

launch 3 papi stat "$bytes" -o job sh -c 'printf "%1234s" "" >/dev/null; case $SLURM_PROCID in
	1) until grep -q "coun[t]...1234" job/rank_000001.journal; do sleep 0.1; done; kill -KILL $PPID ;;
	2) kill -KILL $PPID ;;
	esac' 2>/dev/null
check "after SIGKILL a rank's journal has its counts" report_holds job \
	'.cut_short_ranks == "1-2" and (.complete | not) and (.events[0] | .count == 2468 and .partial)'
check "a rank that had saved none is named" grep -q 'rank 2: killed or still running, with no counts' err
printf '{"version": 1, "kpapi": {"ru' >>job/rank_000001.journal
check "a torn last line is passed over" report_holds job '.events[0].count == 2468 and .skipped == []'

mkdir early && echo precious >early/file
for options in -r1 -I5000; do
	run papi stat "$bytes" $options -o early/file sh -c 'kill -KILL $PPID' 2>/dev/null
	check "with $options, an early SIGKILL leaves the earlier file alone" test "$(cat early/file) $(files_in early)" = 'precious file'
done

# As on a full disk, no file can grow. Standard error is a pipe.
full='ulimit -f 0; exec papi stat -e io:::wchar "$@" sh -c "printf 12345 >/dev/null"'
{ sh -c "$full" sh --json -o early/file 2>&1; echo "status $?"; } | cat >err
check "a failed write leaves the earlier file alone" test "$(cat early/file) $(files_in early)" = 'precious file'
check "and is an error, after which the counts are printed" test "$(grep -Ec 'cannot write early/file|^io:::wchar +5 |status 1' err)" = 3
run papi stat "$bytes" -o gone/ sh -c 'printf 12345 >/dev/null; rm -r gone'
check "so they are if the run directory is gone" fails_with '^io:::wchar +5 '

# unread COMMAND...: run it with a standard output whose reader has gone.
unread() {
	run perl -e 'pipe(R, W); close R; open STDOUT, ">&W"; $SIG{PIPE} = "IGNORE"; exec @ARGV' "$@"
}

for options in -r1 -I10; do
	unread papi stat "$bytes" $options -o - sh -c 'sleep 0.05; exit 7'
	check "with $options, a broken pipe is one error, and the command's status stays" \
		test "$status $(grep ^papi: err)" = '7 papi: cannot write standard output: Broken pipe'
done
unread papi report "$TOP/tests/fixtures/stat_run_v1"
check "a report names that cause too" fails_with 'cannot write the output: Broken pipe$'

eventually grep -q cut_short slow/file && eventually test -e repeats
kill -KILL $slow $repeats
check "after SIGKILL a file has the counts of 5 seconds" holds slow/file "$counted_all and .seconds > 4"
check "and nothing is left beside it" test "$(files_in slow)" = file
wait $own
check "a result replaces its own checkpoint, also where earlier files are kept" test "$(files_in own) $(jq .cut_short own/0)" = '0 false'
check "with -r it has the runs that were finished" holds repeats '.cut_short and .runs == 1 and .events[0].count == 3'
done_testing
