# SPDX-License-Identifier: BSD-3-Clause
# What the jobs abi, install, fortran and octave share. Source it from the top of the tree.
# It empties $out, the job's own folder in the build tree $built.
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
. scripts/common.sh

built=$(realpath -m "${O:-build}")
out=$built/$(basename "$(dirname "$(realpath "$0")")")
failures=0
unset MAKEFLAGS MFLAGS
rm -rf "$out"
mkdir -p "$out"

# Jobs run side by side, so they take turns to build, and leave alone what is up to date.
build()
{
	quietly flock "$built/jobs.lock" make O="$built" "$@"
}

prepare_guest()
{
	scripts/install-packages build check guests
	(
		flock 9
		make -q O="$built" guest-programs guest-programs-32 &&
			[[ -e $built/guest/6.12-amd64/example/papi_example.ko ]] && exit
		O=$built quietly tests/harness/rig/prepare icount
	) 9>"$built/jobs.lock"
}

in_guest()
{
	O=$built tests/harness/rig/vm --host-files icount "$1" </dev/null
}

# check NAME COMMAND...: one test. The command's output is shown if it fails.
check()
{
	local name=$1

	shift
	if "$@" >"$out/output" 2>&1; then
		echo "ok - $name"
		return
	fi
	echo "not ok - $name"
	head -n 30 "$out/output" | sed 's/^/# /'
	failures=$((failures + 1))
}

# relay NAME COMMAND...: for a command that prints TAP lines of its own.
relay()
{
	local name=$1

	shift
	if "$@" >"$out/output" 2>&1 && grep -q '^ok' "$out/output" &&
		! grep -q '^not ok' "$out/output"; then
		cat "$out/output"
		return
	fi
	cat "$out/output"
	echo "not ok - $name passes to its end"
	failures=$((failures + 1))
}

skip()
{
	echo "ok - $1 # SKIP $2"
}

# Pass on standard input, and fail if there is any.
none()
{
	! grep ''
}

# includes WHOLE PART: print and fail on the lines of PART, which has some, that WHOLE lacks.
includes()
{
	[[ -s $2 ]] && comm -13 <(sort -u "$1") <(sort -u "$2") | none
}

exports()
{
	nm -D --defined-only "$1" | awk '{ print $3 }'
}
