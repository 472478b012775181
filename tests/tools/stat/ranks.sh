#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Where the ranks of papi stat put their results, and what they print. mpi/run has real launchers.
# shellcheck disable=SC2016
. tests/harness/tap.sh
. tests/tools/stat/helpers.inc
enter_scratch_dir

# Rank R writes 100 * (R + 1) bytes.
writes='printf "%$((100 * (SLURM_PROCID + 1)))s" "" >/dev/null'
bytes='-e io:::wchar'

launch 4 papi stat sh -c "$writes"
check "by default each rank has a file" test "$status $(files_in papi_stat_output)" = \
	'0 rank_000000.json rank_000001.json rank_000002.json rank_000003.json'
check "one rank says where" test "$(grep -c 'papi report papi_stat_output' err)" = 1
check "and no message is repeated" test -z "$(sort err | uniq -d)"
launch 2 papi stat "$bytes" sh -c "$writes"
check "the next run is not mixed with it" report_holds papi_stat_output '.ranks == 2 and .events[0].count == 300'
check "and keeps it whole" report_holds papi_stat_output-* '.ranks == 4 and .complete'
run papi report
check "papi report finds the run by itself" prints '^2 ranks on 1 node, job 42$'

echo precious >named
launch 3 papi stat "$bytes" --json -o named sh -c "$writes"
check "-o without a rank names a run directory" report_holds named '.events[0].count == 600'
check "and a file of that name is kept" grep -qx precious named-*
mkdir home && touch home/thesis
launch 2 papi stat "$bytes" -o home true
launch 2 papi stat "$bytes" -o home true
check "a directory with other files is never renamed" test -e home/thesis -a -e home/papi_stat_output/rank_000001.json
run papi stat "$bytes" -o named/ true
check "one process can use a run directory too" report_holds named '.kpapi.size == 1 and .events[0].count == 0'
launch 2 papi stat "$bytes" --json -o both.json true
run papi stat -e PAPI_TOT_INX --json -o both.json true
check "a serial run that fails leaves the directory of a launch" test "$(echo both.json*/*1.json)" = both.json/rank_000001.json
run papi stat "$bytes" --json -o both.json true
check "one that succeeds gets its file" holds both.json '.kpapi.size == 1'
check "and keeps that launch" report_holds both.json-* '.ranks == 2'

launch 2 papi stat "$bytes" --json -o 'by/%j/%h/100%%.%r' sh -c "$writes"
check "placeholders give each rank its file" holds "by/42/$(uname -n)/100%.1" '.events[0].count == 200 and .kpapi.rank == 1'
launch 2 sh -c 'for size in 1 22 333; do papi stat -e io:::wchar --json -o "turn.%j.%r" printf $size; done'
check "programs of one launch that share a name all keep their results" \
	test "$(jq -s -c 'map(.events[0].count) | sort' turn.42.1*) $(jq '.events[0].count' turn.42.1)" = '[1,2,3] 3'
check "each is a run of its own" test "$(jq -r .kpapi.run turn.* | sort | uniq -c | awk '{ print $1 }' | xargs)" = '2 2 2'
check "and one rank says where the earlier ones are" test "$(grep -c 'the earlier turn.42.0 is kept as turn.42.0-2' err)" = 2
for options in -r1 -I5000; do
	for size in 1 2 3 4 5 6; do
		SLURM_JOB_ID=42 papi stat "$bytes" $options --json -o "together$options.%j" printf "%${size}s" '' >out 2>err &
	done
	wait
	check "with $options, so do programs that run at the same time" \
		test "$(jq -s -c 'map(.events[0].count) | sort' "together$options".*)" = '[1,2,3,4,5,6]'
done
same_pid='echo taken >pid.$$; exec papi stat -e io:::wchar --json -o pid.%p true'
run as_rank 5 8 sh -c "$same_pid"
check "a pid that another host's rank has taken gets the rank" test "$(cat pid.*[0-9][0-9]) $(jq .kpapi.rank pid.*.5)" = 'taken 5'
for bad in 'a%x' 'a%'; do
	run papi stat -o "$bad" touch ran
	check "-o $bad is refused" exits_with 2 'unknown placeholder'
done

launch 8 papi stat "$bytes" -o - sh -c "$writes"
check "on one stream, each rank's table is whole" test "$(awk '/^Counts of/ { rank = $(NF - 5) }
	/^io:::wchar/ && $2 == 100 * (rank + 1) { whole++ } END { print whole }' out)" = 8
launch 4 papi stat "$bytes" -o - --json sh -c "$writes"
check "JSON has a line for each rank" test "$(wc -l <out) $(jq -s 'map(.events[0].count) | add' out)" = '4 1000'
cp out several
run papi report several
check "which a report does not take for one result" fails_with 'holds several results'
for stream in - /dev/stderr; do
	launch 2 papi stat --csv -o $stream touch ran
	check "CSV of several ranks on $stream is refused, with a remedy" \
		test "$status $(grep -c 'header would not come first.*papi report --csv' err)" = '4 1' -a ! -e ran
	rm -f ran
done
launch 2 papi stat "$bytes" --csv -o rows sh -c "$writes"
check "a run directory gives it instead" grep -q 'run: papi report --csv rows$' err
mkfifo pipe.1
timeout 60 cat pipe.1 >piped &
as_rank 1 2 papi stat "$bytes" --csv -o pipe.%r true
wait
check "a rank's own stream begins with the header" test "$(cut -c -2 piped | uniq | xargs)" = 'ra 1,'

launch 2 papi stat "$bytes" -I 10 --csv -o steps \
	sh -c "$writes; until test -e steps/intervals_00000\$SLURM_PROCID.csv; do sleep 0.01; done; $writes"
check "with -I the run has the totals" report_holds steps '.complete and .events[0].count == 600'
check "and each rank's intervals" test "$(awk -F , '$4 == "io:::wchar" { sum += $5; n++ } END { print sum, (n > 1) }' \
	steps/intervals_000001.csv)" = '400 1'

launch 4 papi stat -e PAPI_TOT_INX touch ran
check "an error of all ranks ends them all" test "$status" = 4 -a ! -e ran
check "and is printed once" test "$(grep -c 'PAPI_TOT_INX' err)" = 1
launch 3 sh -c 'test $SLURM_PROCID = 2 && event=BAD || event=FAULTS; exec papi stat -o one -e $event true'
check "the error of one rank is printed, with its rank" fails_with "^papi: rank 2 on $(uname -n): .*BAD"
printf '#!/missing/interpreter\n' >orphan && chmod +x orphan
run as_rank 0 2 papi stat -o unstarted ./orphan
check "a command that cannot start leaves no file" test "$status $(files_in unstarted)" = '127 '
done_testing
