#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Each run of papi stat -r gets the same standard input.
# shellcheck disable=SC2016
. tests/harness/tap.sh
enter_scratch_dir

repeat() {
	timeout 60 papi stat -r 3 -e FAULTS -o counts "$@" >out 2>err
}

thrice() {
	test "$(cat out)" = "$(printf '%s\n' "$1" "$1" "$1")"
}

seq 200000 >in
sum=$(cksum <in)

repeat cksum <in
check "a file is rewound" thrice "$sum"
{ read -r _ && repeat head -n 1; } <in
check "to where it was" thrice 2
seq 200000 | repeat cksum
check "a pipe is repeated" thrice "$sum"
perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_STREAM, 0); if (fork) { close A; open STDIN, "<&B"; exec @ARGV }
	print A "$_\n" for 1 .. 200000' papi stat -r 3 -e FAULTS -o counts cksum >out
check "and a socket" thrice "$sum"
true | repeat wc -c
check "and an empty pipe" thrice 0
yes | repeat head -n 1
check "and an endless one" thrice y
seq 200000 | repeat sh -c 'test -e later && exec cksum; touch later; head -c 100000 >/dev/null; echo "$0"' "$sum"
check "a later run may read further than the first" thrice "$sum"

mkfifo silent
exec 3<>silent
repeat echo ran <&3
check "a pipe that stays silent holds nothing up" thrice ran
exec 3<&-
seq 3 | { repeat sleep 0.05 && cat >out; }
check "a command that reads nothing leaves the input" test "$(cat out)" = "$(seq 3)"

seq 200000 | TMPDIR=/nonexistent repeat cksum
status=$?
check "without room for a copy, there is no second run" fails_with 'run 2 is not made.*standard input'
check "but the first has all its input" test "$(cat out)" = "$sum"
done_testing
