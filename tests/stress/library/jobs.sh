# SPDX-License-Identifier: BSD-3-Clause
# What the jobs of the library's stress tests share. They run from the top of the tree.
# shellcheck shell=bash

# shellcheck source=scripts/common.sh
. scripts/common.sh
. tests/harness/tap.sh

export O=${O:-build}
unset MAKEFLAGS MFLAGS
work=$(mktemp -d)
at_exit "rm -rf '$work'"

# build_with {asan|tsan|fuzz} PROGRAM...
build_with()
{
	local out=$O/$1 flags='-O1 -g -fsanitize=address,undefined' compiler=()

	case $1 in
	asan) flags+=' -fno-sanitize-recover=all' compiler=(WERROR=1) ;;
	tsan) flags='-O1 -g -fsanitize=thread' ;;
	fuzz)
		install_packages clang libclang-rt-14-dev llvm
		flags+=',fuzzer-no-link -fno-sanitize-recover=all' compiler=(CC=clang)
		;;
	esac
	shift
	mkdir -p "$out"
	quietly flock "$out/stress.lock" make -j "$(nproc)" O="$out" CFLAGS="$flags" "${compiler[@]}" \
		"${@/#/$out/stress-tests/}"
}

# whole_number NAME DEFAULT: give that variable a value.
whole_number()
{
	[[ ${!1:-$2} =~ ^[0-9]{1,9}$ ]] || die "$1 is not a whole number"
	printf -v "$1" %d "$((10#${!1:-$2}))"
}

# Before gcc 14 the sanitizers cannot cope with all of a newer kernel's address layouts.
unrandomized=(setarch -R)

# on_device WHAT COMMAND: in a guest that sees this machine's files.
on_device()
{
	flock "$O/stress.lock" tests/harness/rig/prepare amd
	VM_TIMEOUT=${VM_TIMEOUT:-7200} subtest "$1 on the device" tests/harness/rig/vm --host-files amd \
		"PAPI_BACKEND=device CMOCKA_MESSAGE_OUTPUT=TAP ${unrandomized[*]} $2"
}

# parse NAME PROGRAM ARGUMENT...: what it prints is shown only if it fails.
parse()
{
	PARSER=$1 "${@:2}" >"$work/$1.log" 2>&1 && return
	tail -n 50 "$work/$1.log" 
	return 1
}
