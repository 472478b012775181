#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The guest's part of tests/tools/record/cross/run. Run as root; it records as alice, on the module.
. tests/harness/tap.sh
. tests/tools/record/stacks/known.inc
enter_scratch_dir

chmod 777 .
cp "$TOP"/libraries/* /lib
mkdir -m 1777 /dev/shm

record() {
	su alice -c "PATH=$PATH papi record -e page-faults -g --stack-size 4 $TOP/$1" 2>said
	cat said
	run papi report --folded
}

record templates
check_cxx arm64
record modules
check_fortran arm64
record reduce
check_mpi arm64
done_testing
