# SPDX-License-Identifier: BSD-3-Clause
# What the jobs lib/presets and lib/names compare the library with: libpfm4 as built for each
# architecture, and the vendors' event lists in Linux. Source this file from the top of the tree.
# shellcheck shell=bash

. scripts/common.sh
. tests/harness/rig/debian.sh

declare -A triplets=([amd64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu
	[armhf]=arm-linux-gnueabihf [ppc64el]=powerpc64le-linux-gnu)
declare -A emulators=([amd64]=qemu-x86_64 [arm64]=qemu-aarch64 [armhf]=qemu-arm
	[ppc64el]=qemu-ppc64le)
sysroot_packages=(libc6-dev libgcc-12-dev libpfm4-dev linux-libc-dev)

# One line for each core event, or with $uncore for each other event, with the columns that
# vendor_list.c reads. Arm's lists refer to events that $common defines.
# shellcheck disable=SC2016
flatten='($common | add | map({(.EventName | ascii_upcase): .}) | add) as $by_name |
	arrays[] | ($by_name[.ArchStdEvent // "" | ascii_upcase] // {}) + . |
	select(.EventName and (.Unit != null) == $uncore) |
	[.EventName, .EventCode, .UMask, .CounterMask, .Invert, .EdgeDetect, .AnyThread, .MSRValue,
		.PortMask, .FCMask, .Counter // "-"] | map(. // "0") | @tsv'

fetch_sysroot()
{
	use_architecture "$1"
	unpack "$dir" "${sysroot_packages[@]}"
	drop_architecture
}

# flatten_list IS_UNCORE FOLDER
flatten_list()
{
	jq -r --slurpfile common "$dir/linux/common.json" --argjson uncore "$1" "$flatten" "$2"*.json
}

fetch_lists()
{
	local lists=$dir/linux/tools/perf/pmu-events/arch folder

	use_architecture amd64
	unpack "$dir/linux" linux-source-6.12
	drop_architecture
	tar -C "$dir/linux" --strip-components=1 -xf "$dir"/linux/usr/src/linux-source-*.tar.xz \
		--wildcards '*/tools/perf/pmu-events/arch' '*/arch/x86/events/intel/core.c'
	cat "$lists"/arm64/{common-and-microarch,recommended}.json >"$dir/linux/common.json"
	for folder in "$lists"/x86/*/ "$lists"/arm64/{arm/neoverse-*,fujitsu/*}/; do
		flatten_list false "$folder" >"$dir/$(basename "$folder")"
		flatten_list true "$folder" >"$dir/$(basename "$folder")-uncore"
	done
	mv "$dir/linux/arch/x86/events/intel/core.c" "$dir/intel-driver.c"
	rm -r "$dir/linux"
}

# Print a folder that has the files CPU and CPU-uncore for each CPU's list, and the source of the
# kernel's Intel driver.
vendor_lists()
{
	cached presets/lists "$flatten" fetch_lists
}

# build_for DEBIAN_ARCHITECTURE PROGRAM ARGUMENT...: compile and link statically with libpfm4.
build_for()
{
	local sysroot

	sysroot=$(cached "presets/$1" "${sysroot_packages[*]}" fetch_sysroot "$1")
	quietly clang --target="${triplets[$1]}" --sysroot="$sysroot" --gcc-toolchain="$sysroot/usr" \
		-fuse-ld=lld -static -std=gnu11 -O1 -Wall -Wextra -Werror -D_GNU_SOURCE \
		-Ilib -Ilib/include -o "${@:2}" -lpfm
}

# run_on DEBIAN_ARCHITECTURE PROGRAM ARGUMENT...
run_on()
{
	if [[ $1 == "$(dpkg --print-architecture)" ]]; then
		"${@:2}"
	else
		"${emulators[$1]}" "${@:2}"
	fi
}

install_packages clang jq lld qemu-user xz-utils
