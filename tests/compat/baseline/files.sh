#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Each of the baseline's fixtures opens whole: today's tools, which are in PATH, find in it all
# that the baseline's own tools find.
# Usage: files.sh BASELINE       from the top of the tree
# shellcheck disable=SC2016
set -u -o pipefail

. tests/harness/tap.sh
enter_scratch_dir

baseline=$1
unset "${!PAPI_@}"
export XDG_CONFIG_HOME=/nonexistent

# same_in_both FUNCTION ARGUMENT...: today's tools make it print each line that the baseline's do.
same_in_both()
{
	PATH=$baseline/build/bin:$PATH "$@" >before && "$@" >now && includes now before &&
		echo "# $(wc -l <before) facts"
}

# Print the path and the value of each leaf of a JSON document. Of a sentence for people, which
# may be reworded, print only that it is there.
facts()
{
	jq -c 'paths(type | IN("array", "object") | not) as $path | [$path] +
		if any($path[]; IN("warnings", "notes", "description", "reason")) then []
		else [getpath($path)] end'
}

report()
{
	papi report --json -n 0 "$1" | facts
}

analysis()
{
	papi analyze --json "$1" | facts
}

grants()
{
	papi grant --dry-run --file "$1"
}

# The command makes two writes, of 12 bytes in all. A rate differs from run to run.
metrics()
{
	mkdir -p metrics && cp "$1" metrics/stored.json &&
		PAPI_METRIC_DIR=$PWD/metrics papi stat --json -o result -m stored \
			sh -c 'printf 12345; printf 1234567' >/dev/null &&
		jq '.metrics | map(select(.name == "rate").value = 0) | INDEX(.name)' result | facts
}

events()
{
	local name

	for name in FAULTS_TWICE FAULT_SUMS FAULTS_LESS; do
		PAPI_USER_EVENTS_FILE=$1 papi_avail -e "$name" |
			grep -E 'Event name|Short Desc|Derived Type|Postfix|Native Code\[' |
			sed -E "s/0x[0-9a-f]+//; s/^/$name: /" || return
	done
}

# The settings decide at which sizes the caches are measured, and the result file records them.
cache_settings()
{
	rm -rf results && cp "$1" .cat_cfg && echo 'perf::PAGE-FAULTS 0' >events &&
		cat_collect -in events -out results -n 1 -quick -dcr >/dev/null &&
		awk '!/^#/ { print NR, $1 }' results/*.data.reads &&
		sed -n 's/^# kpapi-cat //p' results/*.data.reads | jq '{ caches }' | facts
}

# No tool of ours reads this file, but users' scripts do: each of its fields must still be written.
has_the_fields_of()
{
	local fields='paths as $path | [$path[] | strings] + [getpath($path) | type] | join(" ")'

	papi stat --json -o result -r 2 -e perf::TASK-CLOCK true && jq "$fields" "$1" >before &&
		jq "$fields" result >now && includes now before
}

for fixture in "$baseline"/tests/fixtures/*; do
	name=${fixture##*/}
	case $name in
	cat_v1) check "$name" same_in_both analysis "$fixture" ;;
	grants_v1) check "$name" same_in_both grants "$fixture" ;;
	metrics_v1.json) check "$name" same_in_both metrics "$fixture" ;;
	recording_v1.data | region_report_v1.json) check "$name" same_in_both report "$fixture" ;;
	small_caches.cat_cfg) check "$name" same_in_both cache_settings "$fixture" ;;
	software_events.csv) check "$name" same_in_both events "$fixture" ;;
	stat_v1.json) check "$name" has_the_fields_of "$fixture" ;;
	upstream_regions)
		for release in "$fixture"/*; do
			check "$name/${release##*/}" same_in_both report "$release"
		done
		;;
	*) check "$name has a test" false ;;
	esac
done
done_testing
