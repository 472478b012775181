# SPDX-License-Identifier: BSD-3-Clause
# Unpack Debian packages of any architecture without installing them.
# shellcheck shell=bash

# Print the address from which this machine gets its own Debian release.
debian_mirror()
{
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v own="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
			'$1 == own && !seen++ { print $2 }'
}

# use_architecture ARCHITECTURE [SUITE...]
# Point apt_options at fresh, private package lists: of those suites, or else this machine's.
use_architecture()
{
	local suite keyring=/usr/share/keyrings/debian-archive-keyring.gpg

	apt_state=$(mktemp -d)
	mkdir -p "$apt_state"/{lists/partial,cache,debs}
	apt_options=(-o "APT::Architecture=$1" -o "APT::Architectures=$1"
		-o "Dir::State::Lists=$apt_state/lists" -o "Dir::Cache=$apt_state/cache"
		-o Dir::State::status=/dev/null -o APT::Sandbox::User=root)
	for suite in "${@:2}"; do
		echo "deb [signed-by=$keyring] $(debian_mirror) $suite ${debian_area:-main}" \
			>>"$apt_state/suites.list"
	done
	(($# == 1)) || apt_options+=(-o "Dir::Etc::SourceList=$apt_state/suites.list"
		-o Dir::Etc::SourceParts=/dev/null)
	quietly apt-get "${apt_options[@]}" update
}

drop_architecture()
{
	rm -rf "$apt_state"
}

# Print the dependency of package $1 whose name matches the pattern $2.
dependency()
{
	apt-cache "${apt_options[@]}" depends "$1" |
		sed -n 's/^ *Depends: //p' | grep -m 1 -- "$2" ||
		die "$1 depends on nothing like $2"
}

# unpack DIRECTORY PACKAGE...
unpack()
{
	local into=$1 deb

	shift
	note "downloading $*"
	(cd "$apt_state/debs" && quietly apt-get "${apt_options[@]}" download "$@")
	for deb in "$apt_state"/debs/*.deb; do
		dpkg -x "$deb" "$into"
		rm "$deb"
	done
}

# Print these packages and all that they need.
with_dependencies()
{
	apt-get "${apt_options[@]}" install --simulate --no-install-recommends "$@" |
		awk '$1 == "Inst" { print $2 }'
}
