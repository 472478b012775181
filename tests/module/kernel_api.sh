#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The API for kernel code, from two modules that were built outside the tree. Run as root.
. tests/harness/tap.sh
enter_scratch_dir

logged_results()
{
	dmesg | sed -n 's/.*papi_api_test: \(ok\|not ok\|#\|1\.\.\)/\1/p'
}

# Under a kprobe hook, a local read also checks each slot against its event.
budget=
! grep -qs perf_event_update_userpage /sys/kernel/debug/kprobes/list || budget=max_read_cost=200
check "the API's test module loads" insmod /opt/papi/papi_api_test.ko $budget
subtest papi_api_test.ko logged_results
run papi kernel
check "a pass that cannot be measured is dropped" prints '^test/passes +1 +4 +instructions=[0-9]{6,8} '
rmmod papi_api_test

total()
{
	papi kernel | sed -n 's/^example\/spin .* instructions=\([0-9]*\) .*/\1/p'
}

spin()
{
	before=$(total)
	echo "$1" >/sys/module/papi_example/parameters/spin
	echo $(($(total) - before))
}

check "the example module loads" insmod /opt/papi/papi_example.ko
check "it counts a known loop exactly" test $(($(spin 1000001) - $(spin 1))) = 2000000
run papi kernel
check "papi kernel lists its calls" prints '^example/spin +2 +0 +instructions=[0-9]+ cycles=[0-9]+$'
run papi sets
check "papi sets lists its sets" prints '\(kernel\) +0 +papi_example +cpu:0 +running'
run su alice -c '/opt/papi/bin/papi sets'
check "a user does not see them" omits papi_example
run su alice -c '/opt/papi/bin/papi kernel'
check "a user needs the kernel right for the totals" fails_with 'kernel right'
run rmmod papi
check "papi.ko stays while another module uses it" test "$status" != 0
check "the example module unloads" rmmod papi_example
run papi kernel
check "its region is gone" omits example
done_testing
