#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The baseline's own tests, library and papi command on today's module. Run as root.
# baseline.sums has the checksums of the library and of the tests that replaced today's.
. tests/harness/tap.sh

check "the library and the tests are the baseline's" sha256sum -c baseline.sums
export PAPI_BACKEND=device
# shellcheck disable=SC2046
subtest_each $(grep -o 'guest-tests/.*' baseline.sums)
check "no set is left" test "$(papi sets | wc -l)" = 1
check "the module unloads" rmmod papi
done_testing
