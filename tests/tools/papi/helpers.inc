# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=sh
# The helpers of this folder's tests.

# shellcheck source=tests/tools/stat/helpers.inc
. "$TOP/tests/tools/stat/helpers.inc"
# shellcheck source=tests/harness/tap.sh
. "$TOP/tests/harness/tap.sh"

# holds FILE FILTER
holds() {
	[ -s "$1" ] && jq -e "$2" "$1" >/dev/null
}

# exits_with STATUS PATTERN
exits_with() {
	[ "$status" = "$1" ] && grep -Eq -e "$2" err
}
