# SPDX-License-Identifier: BSD-3-Clause
# Helpers for the scripts that fetch and build things into the cache.
# shellcheck shell=bash

cache=${KPAPI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kpapi}

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

note()
{
	echo "${0##*/}: $*" >&2
}

# Run a noisy command, and show its output only if it fails.
quietly()
{
	local log status=0

	log=$(mktemp)
	"$@" >"$log" 2>&1 </dev/null || status=$?
	((status == 0)) || tail -n 40 "$log" >&2
	rm -f "$log"
	((status == 0)) || die "failed: $*"
}

# missing_packages PACKAGE...: print those that are not installed.
missing_packages()
{
	local package

	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>&1) == installed* ]] ||
			echo "$package"
	done
}

install_packages()
{
	local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get)

	mapfile -t missing < <(missing_packages "$@")
	((${#missing[@]})) || return 0
	note "installing ${missing[*]}"
	((EUID == 0)) || apt=(sudo "${apt[@]}")
	# Jobs run side by side, and an update does not wait for apt's own lock.
	mkdir -p "$cache"
	quietly flock "$cache/apt.lock" "${apt[@]}" update
	quietly flock "$cache/apt.lock" "${apt[@]}" -o DPkg::Lock::Timeout=600 install -y \
		--no-install-recommends "${missing[@]}"
}

# cached NAME RECIPE COMMAND...
# Print the cache directory NAME. If it was not made from RECIPE, any text that
# changes when the result would, first run COMMAND to fill it as "$dir".
cached()
{
	local dir=$cache/$1 recipe

	recipe=$(sha256sum <<<"$2")
	shift 2
	mkdir -p "${dir%/*}"
	(
		flock 9
		[[ -f $dir/.recipe && $(<"$dir/.recipe") == "$recipe" ]] && exit
		rm -rf "$dir"
		mkdir "$dir"
		"$@" >&2
		echo "$recipe" >"$dir/.recipe"
	) 9>"$dir.lock"
	echo "$dir"
}
