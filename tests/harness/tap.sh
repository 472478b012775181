# SPDX-License-Identifier: BSD-3-Clause
# The helpers of every shell test, on the host and in guests. Source this file from the top of
# the tree, report with check, skip and subtest, and end the script with done_testing.
# shellcheck shell=sh disable=SC2034

TOP=$PWD
export CMOCKA_MESSAGE_OUTPUT=TAP
tap_count=0
tap_failures=0
tap_output=$(mktemp) || exit
tap_cleanup=
trap 'eval "$tap_cleanup"; rm -f "$tap_output"' EXIT

# at_exit CODE: run shell code when the script ends. A trap of the script's own would replace ours.
at_exit() {
	tap_cleanup="$1; $tap_cleanup"
}

# Change to an empty directory, which is deleted when the script ends.
enter_scratch_dir() {
	tap_scratch=$(mktemp -d) && cd "$tap_scratch" || exit
	at_exit "cd / && rm -rf '$tap_scratch'"
}

# Reporting

tap_pass() {
	tap_count=$((tap_count + 1))
	printf 'ok - %s\n' "$1"
}

tap_fail() {
	tap_count=$((tap_count + 1))
	tap_failures=$((tap_failures + 1))
	printf 'not ok - %s\n' "$1"
}

# check NAME COMMAND...: one test, which passes if the command succeeds. The command's output
# is shown if it fails; otherwise only its lines that start with "# ".
check() {
	tap_name=$1
	shift
	if "$@" >"$tap_output" 2>&1; then
		[ ! -s "$tap_output" ] || sed -n '/^# /p' "$tap_output"
		tap_pass "$tap_name"
		return
	fi
	tap_fail "$tap_name"
	{
		printf 'failed: %s\n' "$*"
		tail -n 100 "$tap_output"
		tail -n 8 out err 2>/dev/null || true
	} | awk '{ print "# " $0 }'
}

# skip NAME REASON
skip() {
	tap_pass "$1 # SKIP $2"
}

# subtest NAME COMMAND...: run a command that prints TAP itself. It must exit with 0.
# The two comment lines tell plans.awk which tests and which plan are the command's.
subtest() {
	printf '# Begin subtest: %s\n' "$1"
	tap_status=0
	(shift && "$@") || tap_status=$?
	printf '# End subtest: %s\n' "$1"
	[ "$tap_status" = 0 ] || tap_fail "$1 exits with 0, not $tap_status"
}

# subtest_each PROGRAM...: each as a subtest, with a time limit.
subtest_each() {
	for tap_program; do
		subtest "$tap_program" timeout 300 "$tap_program"
	done
}

has_failed() {
	[ "$tap_failures" != 0 ]
}

# Print the plan, and fail if a test has. tests/run fails a script that ends without this.
done_testing() {
	echo "1..$tap_count"
	! has_failed
}

# Running a command, and conditions on the last one run. Patterns are extended regular expressions.

# run COMMAND...: leave its output in the files out and err, and its exit status in $status.
run() {
	"$@" >out 2>err
	status=$?
}

succeeded() {
	[ "$status" = 0 ]
}

prints() {
	succeeded && grep -Eq -e "$1" out
}

omits() {
	succeeded && ! grep -Eq -e "$1" out
}

# exits_with STATUS PATTERN: the pattern is looked for in standard error.
exits_with() {
	[ "$status" = "$1" ] && grep -Eq -e "$2" err
}

fails_with() {
	exits_with 1 "$1"
}

count() {
	grep -Ec -e "$1" out
}

# value LABEL: print what follows "LABEL : " on the first such line.
value() {
	sed -n "s/^ *$1 *:[[:space:]]*\(.*[^ ]\) *\$/\1/p" out | head -n 1
}

# Other conditions

has_pmu() {
	[ "${HAS_PMU:-0}" = 1 ]
}

# between LOW NUMBER HIGH
between() {
	[ "$1" -le "$2" ] && [ "$2" -le "$3" ]
}

# near WANTED NUMBER TOLERANCE
near() {
	echo "# wanted $1, got $2"
	between $(($1 - $3)) "$2" $(($1 + $3))
}

# holds FILE [JQ_OPTION...] FILTER: the jq filter is true of the JSON in the file.
holds() {
	[ -s "$1" ] && (file=$1 && shift && jq -e "$@" "$file" >/dev/null)
}

# Copy standard input, and fail unless it is empty.
none() {
	! grep ''
}

# includes WHOLE PART: the file PART has lines, and WHOLE has them all. Prints the missing ones.
includes() {
	[ -s "$1" ] && [ -s "$2" ] && { grep -vxF -f "$1" "$2" || true; } | none
}

# eventually COMMAND...: repeat it until it succeeds, at most 1,200 times, $POLL_SECONDS apart.
eventually() {
	for _ in $(seq 1200); do
		"$@" 2>/dev/null && return
		sleep "${POLL_SECONDS:-0.1}"
	done
	return 1
}

# exports LIBRARY: print the names that a shared library defines, without their versions.
exports() {
	nm -D --defined-only --without-symbol-versions "$1" |
		awk '$2 != "A" && $3 !~ /^_(init|fini)$/ { print $3 }' | sort
}
