#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi stat and papi record tell of work that their counters miss, and of nothing else.
# Run it as root. It needs no PMU, so tests/tools/papi/run runs it on the host too.
# shellcheck disable=SC2016
PATH=$PATH:/opt/papi/guest-tests
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

# Emulation makes everything slower, and the least loss that papi can see greater.
if [ "${GUEST-}" ]; then
	ms=2500 mib=32 many=30
	as_user() { su alice -c "PATH=$PATH; $1"; }
else
	ms=300 mib=256 many=1000
	as_user() { setpriv --reuid=65534 --regid=65534 --clear-groups sh -c "$1"; }
fi

chmod 777 .
for name in plain setuid setgid unreadable capable; do
	cp "$(command -v awkward_work)" $name
done
chmod 4755 setuid && chmod 2755 setgid && chmod 711 unreadable
stat='papi stat -e perf::TASK-CLOCK,perf::PAGE-FAULTS'

# The device itself reports some of the losses, as errors.
has_no_exact_count() {
	[ "$status" = 1 ] && [ "$(grep -Ec '^perf::.*\((partial\)|not counted)' err)" = 2 ]
}

is_exact() {
	[ "$status" = 0 ] && [ "$(grep -Ec '^perf::.* 100.0%$' err)" = 2 ] && ! grep -q '^papi:' err
}

for name in setuid setgid unreadable; do
	run as_user "$stat sh -c './$name spin $ms; true'"
	check "a child that is $name makes the counts partial" has_no_exact_count
done
check "and the cause is named" grep -q 's of CPU time went uncounted: .*setuid' err
run as_user "$stat env ./setuid spin 0"
check "the command's own setuid exec is seen, however short" has_no_exact_count
# Time that a hypervisor takes away raises the coverage.
for _ in 1 2 3; do
	run as_user "$stat sh -c './plain spin $((2 * ms)); ./setuid spin $ms; true'"
	! grep -Eq '^perf::TASK-CLOCK .* (6|7)[0-9]\.[0-9]% ' err || break
done
check "so is a loss of a third" has_no_exact_count
check "whose coverage is about two thirds" grep -Eq '^perf::TASK-CLOCK .* (6|7)[0-9]\.[0-9]% ' err
run as_user "$stat sh -c './plain touch $((mib / 16)); ./setuid spin $ms; true'"
check "and one beside a program with many page faults" has_no_exact_count
run as_user "$stat sh -c '(./setuid spin $ms &) | cat'"
check "and that of an orphan" grep -q 'went uncounted' err
run as_user "sleep 2 & exec $stat sh -c './setuid spin $ms; true'"
check "also if papi has a child from before" has_no_exact_count
run as_user "$stat --json -I 50 sh -c './setuid spin $((2 * ms)); touch ended; sleep 0.2'"
check "-I marks intervals while the loss goes on" test "$(grep -c '"partial": true' err)" -gt 6
mkfifo go && chmod 666 go
run as_user "sh -c 'read -r _ <go; ./setuid spin $ms; echo >go; exec sleep 1000' & sleep 1
	$stat -p \$! sh -c 'echo >go; read -r _ <go'; status=\$?; kill \$!; exit \$status"
check "-p sees a setuid child too" has_no_exact_count
run as_user "$stat -e io:::wchar --json -r 2 sh -c './setuid spin $ms; true'"
check "repeats keep the mark, which only the threads' events and their metric get" \
	test "$(grep -c '"partial": true' err) $(grep -c 'went uncounted' err)" = '3 1'

if command -v setcap >/dev/null && setcap cap_net_raw+ep capable; then
	run as_user "$stat ./capable spin 0"
	check "a command with file capabilities is refused" fails_with 'has file capabilities'
	run as_user "$stat env ./capable spin $ms"
	check "and one that runs such a program is partial" has_no_exact_count
	run $stat ./capable spin 0
	check "root can count it" is_exact
fi

record='papi record -e perf::TASK-CLOCK -c 5000000'
run as_user "$record sh -c './setuid spin $ms; true'"
check "record tells of a setuid child" reports 'went uncounted'
run as_user "$record sh -c './unreadable spin $ms; true'"
check "and of an unreadable one" reports 'went uncounted'
run papi report --json
check "the report has the warning" prints 'went uncounted'
check "and no total" prints '"count": null'

for command in true "./plain touch $mib" "./plain populate $mib" "./plain clones $mib" \
	"./plain forks $many" "./plain pingpong ${many}00" "./plain threads $many </dev/null" \
	"dd if=/dev/zero of=/dev/null bs=${mib}M count=1" \
	"dd if=/dev/zero of=/dev/null bs=1 count=${many}00" \
	"sh -c 'for n in \$(seq $many); do ./plain spin 0; done'"; do
	run as_user "$stat $command"
	check "no alarm for $command" is_exact
	run as_user "$record $command"
	check "nor from record" test "$status $(grep -Ec 'uncounted|running' err)" = '0 0'
done
run as_user "./plain spin $ms & exec $stat sh -c 'while grep -qs \"^State:.[RD]\" /proc/\$0/status; do sleep 0.1; done' \$!"
check "a child that papi had before is none of the command's" is_exact

for tool in "$stat" "$record"; do
	run as_user "$tool sh -c 'sleep 1000 & echo \$!'"
	check "${tool%% -*} names a child that outlives the command" reports "left process $(cat out) running"
	kill "$(cat out)"
done
run as_user "$stat sh -c 'orphan=\$(sh -c \"true & echo \\\$!\"); while [ -e /proc/\$orphan ]; do sleep 0.1; done'"
check "an orphan that ends in time is reaped, without a word" is_exact
done_testing
