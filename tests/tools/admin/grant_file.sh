#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Files of grants, as far as they need no module.
fixture=$(realpath tests/fixtures/grants_v1)
. tests/harness/tap.sh
enter_scratch_dir

printf '%s\n' 'user 0 self' 'user 5001 kernel,cpu' 'group 4242 cpu,uncore' 'group 0 kernel,cpu' \
	'user 5002 none' >expected

reads_as_expected() {
	run papi grant --dry-run --file "$1"
	[ "$status" = 0 ] && cmp expected out
}

# skips LINE PATTERN
skips() {
	printf 'user 1 self\n%s\nuser 2 cpu\n' "$1" >grants
	run papi grant --dry-run --file grants
	fails_with "grants:2: $2" && [ "$(xargs <out)" = 'user 1 self user 2 cpu' ]
}

# refuses FORMAT PATTERN
refuses() {
	# shellcheck disable=SC2059
	printf "$1" >grants
	run papi grant --dry-run --file grants
	fails_with "$2" && [ ! -s out ]
}

misused() {
	run papi "$@"
	[ "$status" = 2 ]
}

check "a file of version 1 is read" reads_as_expected "$fixture"
printf '\357\273\277%s' "$(awk '{ printf "%s\r\n", $0 }' "$fixture")" >windows
check "and as Windows saves it" reads_as_expected windows
check "a line with an unknown right is skipped whole" skips 'user 3 self,cpus' '"cpus" is not a right'
check "and one without rights" skips 'user 3 # cpu' 'say which rights'
check "and one without a kind" skips 'root cpu' '.* user or group, not "root"'
check "and one for nobody" skips 'group "no such" cpu' 'there is no group "no such"'
check "and one that has run into the version" skips 'version 1 user 3 cpu' '.* line of its own'
check "a line's control characters stay off the terminal" \
	skips "$(printf 'user 3 \033c')" '"\?c" is not a right'
check "a later version is refused" refuses 'version 2\nuser 1 self\n' 'version 1, not "2"'
check "and UTF-16" refuses 'u\0s\0e\0r\0\n\0' 'not text in UTF-8'
check "and lines that a comment would swallow" refuses '# x\ruser 1 self\r' 'line feed'
run papi grant --file missing
check "a missing file is named" fails_with 'cannot read missing: No such file'
run papi grant --file .
check "and a directory" fails_with 'cannot read \.: Is a directory'

for job in '' ../x .x; do
	check "\"$job\" is no job's name" misused revoke --job "$job"
done
check "a job's rights are taken back whole" misused revoke --job 1 cpu
check "a file goes with no user" misused grant --file expected --user root
check "a dry run that would not be dry is refused" misused grant --dry-run --user root cpu
done_testing
