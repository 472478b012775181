# SPDX-License-Identifier: BSD-3-Clause
# Helpers for scripts that run as root in a guest. Source this file after tap.sh.
# shellcheck shell=sh

# reload [PARAMETER=VALUE]...: load papi.ko, after unloading it if need be.
# shellcheck disable=SC2120
reload() {
	[ ! -e /sys/module/papi ] || rmmod papi || return
	insmod /opt/papi/papi.ko "$@" && chgrp papi /dev/papi
}

# grants_are "NAME RIGHTS ...": the module has these grants, and no others.
grants_are() {
	run papi grants
	succeeded && [ "$(awk 'NR > 1 && $1 != "default" { print $2, $3 }' out | xargs)" = "$1" ]
}

# leaks_nothing PATTERN: kmemleak is working, and no line of its report matches the pattern.
leaks_nothing() {
	# kmemleak reports only objects that are five seconds old and unchanged since the last scan.
	sleep 5
	# The write fails if kmemleak was never on, or has switched itself off for lack of memory.
	if ! { echo scan && echo scan; } >/sys/kernel/debug/kmemleak; then
		echo "kmemleak is not running, so leaks cannot be found"
		return 1
	fi
	grep -E -m 10 -B 8 -A 8 -e "$1" /sys/kernel/debug/kmemleak
	[ $? = 1 ]
}
