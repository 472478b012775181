#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi record -g in a guest. Run as root; it records as alice.
. tests/harness/tap.sh
. tests/tools/record/stacks/known.inc
enter_scratch_dir

chmod 777 .
calls=/opt/papi/guest-tests/calls

record() {
	su alice -c "PATH=$PATH papi record $*" 2>said
	run papi report --folded
}

record "-e page-faults -g --stack-size 8 $calls 5 $all_steps"
check_calls "$GUEST_ARCH"
record "-e page-faults --frame-pointers $calls-fp 5 $all_steps"
check_frame_pointers "$GUEST_ARCH"
record "-g -c 200003 $calls 0 libm 1000000"
check "cycles in libm have their callers" all_have '(exp|call_libm)' "$to_main;call_libm(;.*)?"

su alice -c "$calls 5 await go split & echo \$! >pid" &
eventually test -s pid
eventually grep -q libgomp "/proc/$(cat pid)/maps"
record "-e page-faults -g --stack-size 8 -p $(cat pid) sh -c 'touch go; while [ -e /proc/$(cat pid)/exe ]; do sleep 0.1; done'"
check "a running process has its stacks" has_stack "$to_main;outer;seldom;leaf" 5

read_zeros='-e page-faults -g -k --stack-size 8 dd if=/dev/zero of=/dev/null bs=64K count=1'
record "$read_zeros"
check "kernel frames need the right" grep -Eq 'cannot sample.*(kernel|paranoid)' said
if [ "$PAPI_BACKEND" = device ]; then
	papi grant --user alice kernel >said
	record "$read_zeros"
	papi revoke --user alice kernel >said
	check "with it, they have no names if the kernel hides those" eval \
		'grep "kallsyms hides" err && prints ";\[kernel\] [0-9]+$" && omits "\[kernel\];"'
fi
# shellcheck disable=SC2086
papi record -o root.data $read_zeros 2>said
run papi report --folded root.data
check "root has their names" prints ';ksys_read;vfs_read;'
done_testing
