# SPDX-License-Identifier: BSD-3-Clause
# Replace upstream's packages, and take the headers of a new kernel.
# shellcheck shell=bash

apt_get install --no-remove kpapi-default
check "kpapi-default does not go over upstream's files" grep -q 'remove is disabled' err
apt_get install kpapi-default
check "apt replaces upstream's packages when told to" prints '^Removing libpapi7.0'
as alice /srv/old-binary
check "a program built for upstream's library now counts" counted
as alice 'cc -o plain /srv/count.c -lpapi && ./plain'
check "so does one built with -lpapi" counted
# shellcheck disable=SC2016
as alice 'cc -o configured /srv/count.c $(pkg-config --cflags --libs papi) && ./configured'
check "and with pkg-config papi" counted
cmake_client '-UPAPI_*'
check "and with CMake's own search" counted
as alice 'papi_avail -a'
check "papi_avail is ours" prints '^PAPI_TOT_INS'

apt_get install /srv/debs/linux-headers-*.deb
run dkms status
check "a new kernel's headers have DKMS build for it" prints '^kpapi/.*, 6\.12\..*: installed$'
