#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Bash completion, in a real shell that is sent tabs.
. tests/harness/tap.sh
enter_scratch_dir

mkdir own folder
cp "$TOP/tests/fixtures/metrics_v1.json" "own/\$(touch pwned).json"
touch some-file
cat >startup <<END
. /usr/share/bash-completion/bash_completion
. "$TOP/tools/papi/completion.bash"
export PAPI_METRIC_DIR=own PS1='ready>'
bind -x '"\C-t": printf "%s\n" "\$READLINE_LINE" >>lines; READLINE_LINE='
END

cases=(
	'papi doc|papi doctor '
	'papi help sta|papi help stat '
	'papi stat --rep|papi stat --repeat '
	'papi doctor --j|papi doctor --json '
	'papi stat -e io:::wc|papi stat -e io:::wchar '
	'papi stat --events=perf::MAJ|papi stat --events=perf::MAJOR-FAULTS '
	'papi stat -e io:::wchar,net:::lo:rx:by|papi stat -e io:::wchar,net:::lo:rx:bytes '
	'papi stat -m cpus_u|papi stat -m cpus_used '
	'papi stat -o some-|papi stat -o some-file '
	'papi stat -r |papi stat -r '
	'papi stat -e io:::wchar -k without_p|papi stat -e io:::wchar -k without_perf '
	'papi stat -e io:::wchar -- papi doctor --j|papi stat -e io:::wchar -- papi doctor --json '
	'papi list io:::rc|papi list io:::rchar '
	'papi list -c stealt|papi list -c stealtime '
	'papi grant --user roo|papi grant --user root '
	'papi grant --user root unc|papi grant --user root uncore '
	'papi report fol|papi report folder/'
	'papi report --cs|papi report --csv '
	'papi report --html some-|papi report --html some-file '
	'papi stat --per-th|papi stat --per-thread '
	'papi stat -C 1,0|papi stat -C 1,0 '
	'papi roofline --me|papi roofline --measure '
	'papi monitor --conf|papi monitor --config '
	'papi di|papi diff '
	'papi diff --allow|papi diff --allow-estimates '
	'papi diff -t 5 some-file fol|papi diff -t 5 some-file folder/'
	'papi diff -e io:::wc|papi diff -e io:::wchar '
)
# shellcheck disable=SC2094
{
	# What is typed before readline has the terminal would be handled by the terminal.
	eventually grep -q 'ready>' screen
	printf '%s\t\024' "${cases[@]%|*}"
	printf 'exit\n'
	eventually test -e ended
} | TERM=xterm INPUTRC=/dev/null HISTFILE=/dev/null \
	script -qfec 'bash --rcfile startup; touch ended' /dev/null >screen

mapfile -t lines <lines
for i in "${!cases[@]}"; do
	check "'${cases[i]%|*}' completes" test "${lines[i]}" = "${cases[i]#*|}"
done
check "a name is never run" test ! -e pwned
done_testing
