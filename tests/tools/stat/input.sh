#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Each run of papi stat -r gets the same input.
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
repeat true </dev/null
status=$?
check "a pipe that is open both ways is refused" fails_with 'descriptor 3 is a pipe.*3<&-'
exec 3<&-
seq 3 | { repeat sleep 0.05 && cat >out; }
check "a command that reads nothing leaves the input" test "$(cat out)" = "$(seq 3)"

bash -c 'timeout 60 papi stat -r 3 -e FAULTS -o counts cat <(seq 2) <(seq 3 4) - <<<5' >out
check "process substitutions are repeated" thrice "$(seq 5)"
seq 200000 | repeat sh -c 'cksum <&7' 7<&0 </dev/null
check "and a pipe on another descriptor" thrice "$sum"
seq 3 | repeat sh -c 'read -r a && read -r b <&7 && read -r c && echo $a$b$c' 7<&0
check "two descriptors of one pipe stay one pipe" thrice 123
{ read -r _ <&7 && repeat sh -c 'read -r line <&7 && echo "$line"'; } 7<in
check "a file on another descriptor is rewound" thrice 2
perl -e '$^F = 99; pipe(R, W); exec @ARGV, fileno(R), fileno(W)' timeout 60 papi stat -r 3 -e FAULTS -o counts \
	bash -c 'echo $$ >&"$1" && read -r -u "$0" token && echo $((token - $$))' >out
check "a pipe with both ends, like make's jobserver, is left alone" thrice 0
seq 200000 | TMPDIR=/nonexistent repeat sh -c 'cksum <&7' 7<&0 </dev/null
status=$?
check "a descriptor whose input cannot be kept is named" fails_with 'run 2 is not made.*/dev/fd/7'

seq 200000 | TMPDIR=/nonexistent repeat cksum
status=$?
check "without room for a copy, there is no second run" fails_with 'run 2 is not made.*standard input'
check "but the first has all its input" test "$(cat out)" = "$sum"
done_testing
