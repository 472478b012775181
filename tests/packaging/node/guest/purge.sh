# SPDX-License-Identifier: BSD-3-Clause
# Take everything off again.
# shellcheck shell=bash

apt_get purge --autoremove kpapi 'kpapi-*' 'libkpapi*'
check "apt purges the packages" succeeded
check "the module is unloaded" test ! -e /sys/module/papi
run cat /etc/group /etc/gshadow /etc/ld.so.cache "/lib/modules/$(uname -r)/modules.dep"
check "the group and all other mention is gone" omits '\<(lib)?papi\>'
run dkms status
check "DKMS has forgotten it" omits .

# What else is new is of the kernel's headers, or belongs to DKMS, Slurm and the system.
list_files | comm -13 /srv/files-before - >new
run grep -vE -e '/linux-headers-6\.12|^(/usr)?/lib/modules/6\.12[^/]*/(build|source)$' \
	-e '^/var/lib/dkms/mok\.(key|pub)$|^/var/lib/munge/|^/var/lib/apt/extended_states$' new
check "no file is left" test ! -s out -a ! -e /run/papi
sed 's/^/# left: /' out
