# SPDX-License-Identifier: BSD-3-Clause
# After a reboot, beside upstream's packages.
# shellcheck shell=bash

cmake_client()
{
	as alice "cmake -S /srv -B cmake $* && cmake --build cmake --clean-first && cmake/count"
}

check "the module has loaded at boot" test -c /dev/papi
check "perf_event_paranoid is still strict" grep -qx 3 /proc/sys/kernel/perf_event_paranoid
check "the standing grant is applied" eventually grants_are 'monitor cpu,uncore'
as alice 'papi doctor'
check "papi doctor is content for a member" prints 'the library counts through the module'

# shellcheck disable=SC2016
as alice 'cc -o count /srv/count.c $(pkg-config --cflags --libs kpapi) && ./count'
check "a program built with pkg-config kpapi counts" counted
cp count /srv/count
as bob /srv/count
check "but not outside the group" fails_with 'cannot count'
cmake_client -DPAPI_ROOT=/usr/lib/kpapi
check "a program built with CMake counts" counted
as alice /srv/old-binary
check "upstream's library, still the system's, cannot" fails_with 'cannot count'
as alice '. /usr/share/lmod/lmod/init/bash && module use /usr/share/modulefiles &&
	module load kpapi && /srv/old-binary'
check "after Lmod's module load, a program built for it can" counted

papi grant --user bob kernel
rmmod papi
modprobe papi
check "a reload keeps the standing grant alone" eventually grants_are 'monitor cpu,uncore'
apt_get install --reinstall kpapi
check "an upgrade keeps the site's grants" grep -q '^user monitor' /etc/papi/grants
