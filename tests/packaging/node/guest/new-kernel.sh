# SPDX-License-Identifier: BSD-3-Clause
# The first boot of a newer kernel.
# shellcheck shell=bash

as alice 'uname -r && /srv/count'
check "the kernel is the new one" prints '^6\.12\.'
check "counting works on it" counted
check "the standing grant is applied there too" eventually grants_are 'monitor cpu,uncore'

rmmod papi
insmod "/srv/papi-$(uname -r).ko"
wait_for_load
as alice /srv/count
check "a module that DKMS built on another machine counts" counted
