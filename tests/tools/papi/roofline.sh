#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# papi roofline: measuring, and the files of roofs. No check here needs an idle machine.
. tests/harness/tap.sh
enter_scratch_dir

export XDG_CACHE_HOME=$PWD/cache
unset PAPI_ROOF_DIR
cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

# On one CPU, beside a rival that never rests.
disturbed()
{
	local rival

	taskset -c "$cpu" timeout 100 sh -c 'while :; do :; done' &
	rival=$!
	run taskset -c "$cpu" papi roofline -t 1 "$@"
	kill "$rival"
}

pinned()
{
	run taskset -c "$cpu" papi roofline -t 1 "$@"
}

for rank in 0 1 2; do
	papi roofline -t 1 --json >"rank$rank" 2>/dev/null &
done
wait
check "ranks that start together share one measurement" \
	sh -c 'test -s rank0 && cmp rank0 rank1 && cmp rank0 rank2'
check "and leave one file" test "$(find cache -type f)" = "$(jq -r .file rank0 | sed "s|$PWD/||")"
check "both precisions have a scalar and a faster vector peak" holds rank0 '
	.peaks | group_by(.precision) | length == 2 and
	all(.[0].vector_bits == 0 and .[-1].one_core > .[0].one_core and .[0].all_cores > 0)'
check "the innermost cache is faster than DRAM" holds rank0 '
	.bandwidths | .[-1].level == "DRAM" and .[0].one_core > .[-2].one_core'
rm -r cache

disturbed --json
check "only the allowed CPUs are used" holds out '.node.used.cpus == 1 and all(.peaks[]; .one_core == .all_cores)'
check "other load gets a warning" exits_with 0 'may be too low'
file=$(jq -r .file out)
check "and is noted in the file" holds "$file" '.doubts | length > 0'

jq '.doubts = [] | .host = "<b>stored" | .peaks[0].one_core = 123.25' "$file" >sound
cp sound "$file"
pinned
check "sound roofs are printed without measuring" prints '^double .*scalar +123\.25 '
pinned --html page.html
check "the page is well-formed" xmllint --noout page.html
check "and has the chart" grep -q '<svg.*roofline' page.html
check "in which a name stays text" grep -q '&#60;b&#62;stored' page.html
disturbed --measure
check "--measure measures again" omits '^double .*scalar +123\.25 '
check "but disturbed roofs do not replace sound ones" cmp sound "$file"

mkdir site
{ printf '\357\273\277' && sed 's/$/\r/' sound; } >'site/Our nodes.JSON'
jq '.doubts = ["busy"] | .host = "doubted"' sound >"$file"
PAPI_ROOF_DIR=site pinned
check "a site's sound roofs come first, also as saved on Windows" prints 'Stored in site/Our nodes'

# skips REASON: papi roofline says why it skips the file on standard input, and goes on.
skips()
{
	cat >site/bad.json
	PAPI_ROOF_DIR=site pinned
	exits_with 0 "site/bad.json is skipped: .*$1" && prints '123\.25'
}
check "a truncated file is named" skips 'line [0-9]+' < <(head -c 500 sound)
check "and one in UTF-16" skips 'not text in UTF-8' < <(iconv -t UTF-16 sound)
while IFS='|' read -r change reason; do
	check "and one with $change" skips "$reason" < <(jq "$change" sound)
done <<'END'
.version = 2|the only version
.peaks[1].one_core = "12,5"|item 2 of "peaks": "one_core" must be a positive number
.bandwidths[0].all_cores = -1|"all_cores" must be a positive number
.bandwidths[0].level = "L9"|"level" must be a name
.node.cpus = "2"|"cpus" must be a whole number
.peaks = []|no scalar peak
del(.doubts)|it needs "doubts"
END

echo '{ "my": edit' | tee edited >"$file"
pinned
check "the user's damaged file is set aside" cmp edited "$file"-*
check "and measured anew" holds "$file" '.version == 1'

touch read-only
XDG_CACHE_HOME=read-only pinned
check "roofs that cannot be stored get a warning" exits_with 0 'cannot store the roofs in read-only/'
check "and are printed all the same" prints '^DRAM +read '

run papi roofline -t 0
check "a time of 0 is refused" exits_with 2 '-t needs a whole number'
done_testing
