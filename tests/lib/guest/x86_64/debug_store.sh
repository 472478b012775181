#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Intel's driver allocates PEBS buffers for every CPU when a machine gets its first hardware event,
# and interrupts every CPU to map them. Probing many events must not do that for each. Run as root.
. tests/harness/tap.sh
enter_scratch_dir

tracing=/sys/kernel/debug/tracing
echo 'p:papi_ds reserve_ds_buffers' >$tracing/kprobe_events
echo 1 >$tracing/events/kprobes/papi_ds/enable
at_exit "echo 0 >$tracing/events/kprobes/papi_ds/enable; echo >$tracing/kprobe_events"

run papi_avail -a
check "papi_avail probes many presets" between 50 "$(count '^PAPI_')" 200
check "but hardly ever makes the driver allocate its buffers" \
	near 0 "$(awk '$1 == "papi_ds" { print $2 }' $tracing/kprobe_profile)" 10
done_testing
