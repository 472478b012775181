# SPDX-License-Identifier: BSD-3-Clause
# Helpers for jobs that build programs or boot a guest. Source this file from the top of the tree.
# It includes tap.sh, and empties $out, the job's own folder in the build tree $built.
# shellcheck shell=bash

. scripts/common.sh
. tests/harness/tap.sh

built=$(realpath -m "${O:-build}")
out=$built/$(basename "$(dirname "$(realpath "$0")")")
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

# in_guest COMMAND: as root, in a guest that has exact counters and sees this machine's files.
in_guest()
{
	O=$built tests/harness/rig/vm --host-files icount "$1" </dev/null
}
