# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=sh
# Helpers for the tools' tests. Sourcing this enters an empty directory and
# arranges the exit status: a script fails if one of its checks did.

tap_failures=0
tap_dir=$(mktemp -d) && cd "$tap_dir" || exit 1
trap 'tap_exit $?' EXIT

tap_exit() {
	cd / && rm -rf "$tap_dir"
	[ "$1" = 0 ] && [ "$tap_failures" = 0 ] || exit 1
}

# run COMMAND...: leave its output in the files out and err, and its exit status in $status.
run() {
	"$@" >out 2>err
	status=$?
}

# check NAME COMMAND...
check() {
	tap_name=$1
	shift
	if "$@"; then
		echo "ok - $tap_name"
		return
	fi
	echo "not ok - $tap_name"
	echo "# failed: $*"
	tail -n 8 out err 2>/dev/null | sed 's/^/# /'
	tap_failures=$((tap_failures + 1))
}

skip() {
	echo "ok - $1 # SKIP $2"
}

has_pmu() {
	[ "${HAS_PMU:-0}" = 1 ]
}

# The rest look at the last run. Patterns are extended regular expressions.

prints() {
	[ "$status" = 0 ] && grep -Eq -e "$1" out
}

omits() {
	[ "$status" = 0 ] && ! grep -Eq -e "$1" out
}

fails_with() {
	[ "$status" = 1 ] && grep -Eq -e "$1" err
}

count() {
	grep -Ec -e "$1" out
}

# value LABEL: what follows "LABEL : " on the first such line.
value() {
	sed -n "s/^ *$1 *:[[:space:]]*\(.*[^ ]\) *\$/\1/p" out | head -n 1
}

# between LOW NUMBER HIGH
between() {
	[ "$1" -le "$2" ] && [ "$2" -le "$3" ]
}
