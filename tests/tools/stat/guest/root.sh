#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What papi stat does with more rights: whole CPUs and kernel mode. Run as root, on two CPUs.
PATH=$PATH:/opt/papi/guest-tests
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

cpu1=/sys/devices/system/cpu/cpu1/online

# Each program takes about a million instructions to start.
run papi stat -a -e PAPI_TOT_INS sh -c 'taskset 1 known_work alone 20000000 1; taskset 2 known_work alone 30000000 1'
check "-a adds up the CPUs" near 102500000 "$(counted PAPI_TOT_INS)" 2500000

# of_part NUMBER: the first event's count for that CPU or socket.
of_part() {
	tr -d , <err | awk -v part="$1" '$1 == part && $NF == "100.0%" { print $(NF - 1) }'
}

uneven='taskset 1 known_work alone 20000000 1; taskset 2 known_work alone 30000000 1'
run papi stat -C 1 -e PAPI_TOT_INS taskset 1 sh -c "$uneven"
check "-C counts only its CPUs" near 61000000 "$(counted PAPI_TOT_INS)" 1000000
run papi stat -C 0-1 --per-cpu -e PAPI_TOT_INS taskset 1 sh -c "$uneven"
check "--per-cpu has each CPU" near 61000000 "$(of_part 1)" 1000000
check "and their sum" test $(($(of_part 0) + $(of_part 1))) = "$(counted PAPI_TOT_INS)"
run papi stat -a --per-socket -e PAPI_TOT_INS sh -c "$uneven"
check "--per-socket adds up the CPUs of a socket" near 102500000 "$(of_part 0)" 2500000
echo 7 >socket
mount --bind socket /sys/devices/system/cpu/cpu1/topology/physical_package_id
run papi stat -a --per-socket -r 2 -e PAPI_TOT_INS taskset 1 sh -c "$uneven"
umount /sys/devices/system/cpu/cpu1/topology/physical_package_id
check "and keeps sockets apart, also over several runs" near 61000000 "$(of_part 7)" 1000000

run papi stat -k -e PAPI_TOT_INS,INSTRUCTIONS:u,INSTRUCTIONS:k known_work alone 1000 1000
check "-k counts both modes" near "$(counted PAPI_TOT_INS)" $(($(counted INSTRUCTIONS:u) + $(counted INSTRUCTIONS:k))) 100000
check "of which the kernel's has the page faults" test "$(counted INSTRUCTIONS:k)" -gt 200000

chmod 755 .
for mode in 4755 2755 711; do
	cp /opt/papi/guest-tests/known_work hidden && chmod $mode hidden
	run su alice -c "PATH=$PATH; papi stat -e PAPI_TOT_INS ./hidden alone 1000 1"
	check "a program of mode $mode is refused, not counted as 0" fails_with 'kernel ends all counting'
done
run papi stat -e PAPI_TOT_INS ./hidden alone 1000 1
check "root can count it" test "$(counted PAPI_TOT_INS)" -gt 2000

run papi stat -a -e PAPI_TOT_INS sh -c "echo 0 >$cpu1"
if [ "$PAPI_BACKEND" = device ]; then
	check "a count that is lost is an error" fails_with '^PAPI_TOT_INS +- .*not counted: .*offline'
fi
run papi stat -a -e PAPI_TOT_INS known_work alone 20000000 1
check "-a passes over an offline CPU" near 41500000 "$(counted PAPI_TOT_INS)" 1500000
run papi stat -C 1 true
check "but -C does not" fails_with 'CPU 1: it is offline'
echo 1 >$cpu1

cd "$TOP" || exit
subtest "uncounted work is found" sh tests/tools/stat/losses.sh
# The guest has the kernel's hard limit on descriptors, 4,096, where systemd sets 524,288.
# shellcheck disable=SC3045
ulimit -Hn 524288
subtest "many threads are counted" su alice -c "PATH=$PATH sh tests/tools/stat/threads.sh"
done_testing
