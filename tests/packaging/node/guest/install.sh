# SPDX-License-Identifier: BSD-3-Clause
# Install one package on a node that has upstream's PAPI.
# shellcheck shell=bash

useradd alice
useradd bob
useradd monitor
echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
echo 'kernel.perf_cpu_time_max_percent = 0' >/etc/sysctl.d/emulated.conf
# Compiling takes many minutes under emulation. DKMS does all its other steps here.
# shellcheck disable=SC2016
echo 'MAKE[0]="cp /srv/papi-$kernelver.ko papi.ko" CLEAN=true' >/etc/dkms/kpapi.conf
apt_get update
cc -o /srv/old-binary /srv/count.c -lpapi
list_files >/srv/files-before

apt_get install kpapi
check "apt installs kpapi" succeeded
check "and with it DKMS, the tools and the headers" is_installed kpapi-{dkms,tools} libkpapi{,-dev}
check "upstream's packages stay" is_installed libpapi7.0 libsde1 libpapi-dev papi-tools
run dkms status -k "$(uname -r)"
check "DKMS has built the module" prints '^kpapi/.*: installed$'
run modinfo -F signer papi
check "and signed it" prints '^DKMS module signing key$'
udevadm settle --timeout=600
run stat -c '%G %a' /dev/papi
check "the device is the group's without a reboot" prints '^papi 660$'

usermod -aG papi alice
echo 'user monitor cpu,uncore' >>/etc/papi/grants
