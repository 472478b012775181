# SPDX-License-Identifier: BSD-3-Clause
# Conditions on the last report, for the scripts of this folder.
# shellcheck shell=bash disable=SC2016,SC2154

# gives FILTER EXPECTED: of the last run's JSON. "region(NAME)" is the first of that name.
gives()
{
	local got

	got=$(jq -c 'def region($name): first(.regions[] | select(.name == $name)); '"$1" out)
	[[ $status == 0 && $got == "$2" ]] || ! echo "# got $got"
}

warns()
{
	[[ $status == 0 ]] && grep -Eq -e "$1" err
}

# finds XPATH EXPECTED: in page.html, which is XML too.
finds()
{
	[[ $(xmllint --xpath "$1" page.html) == "$2" ]]
}
