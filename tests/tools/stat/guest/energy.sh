#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# papi stat on the stand-in uncore and energy PMUs. Run as root.
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

pmus=/sys/bus/event_source/devices

# The stand-in counts 2^-32 J for each unit of work: twice for the package, and thrice for memory.
insmod /opt/papi/papi_test_pmus.ko
mount --bind $pmus/test_power $pmus/power
run papi stat -m energy -e test_uncore/event=1/:cpu=0 \
	taskset 1 sh -c "echo $((5 << 32)) >/sys/module/papi_test_pmus/parameters/work"
check "energy is in joules" reports '^package_energy +10.00 +J'
check "for memory too" reports '^dram_energy +15.00 +J'
check "an uncore event counts for the node" reports '^test_uncore.* 21,474,836,480 .*whole node'

# Both ranks are counting while one of them does the work.
launch 2 papi stat -m energy -o job sh -c "touch ready.\$SLURM_PROCID; until [ -e ready.0 ] && [ -e ready.1 ]; do sleep 0.1; done
	[ \$SLURM_PROCID = 0 ] || { taskset 1 sh -c 'echo $((5 << 32)) >/sys/module/papi_test_pmus/parameters/work'; touch worked; }
	until [ -e worked ]; do sleep 0.1; done"
run papi report job
check "two ranks on a node count its energy once" prints '^package_energy +10.00 +J .*once for each node'
umount $pmus/power/
rmmod papi_test_pmus
done_testing
