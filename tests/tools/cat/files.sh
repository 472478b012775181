#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# cat_collect's input and files, and papi analyze's reading of them. Needs no PMU.
# tests/tools/cat/guest/counters.sh has the tests that need one.
fixtures=$(realpath tests/fixtures)
. tests/harness/tap.sh
enter_scratch_dir

faults=perf::PAGE-FAULTS
printf 'L1_DCACHE_SIZE=8K\nL2_UCACHE_SIZE=0\nL3_UCACHE_SIZE=0\nPTS_PER_L1=1\nPTS_PER_MM=1\n' >.cat_cfg

# collect LINES OPTION...
collect() {
	printf '%b' "$1" >events
	shift
	run cat_collect -in events -n 1 "$@"
}

rows() {
	grep -v '^#' "$1" | tr '\n' ,
}

refuses() {
	fails_with "$1" && [ ! -e refused ]
}

run cat_collect -help
check "the help has upstream's spelling" prints '^ +-in FILE '
run cat_collect -in events -branch
check "-out is needed" fails_with '-out must name'
run cat_collect -in events -k 1 -out refused -dcr
check "-in and -k exclude each other" refuses 'either -in or -k'
run cat_collect -k 0 -out refused
check "a benchmark is needed" refuses 'at least one benchmark from -branch'

collect "$faults 0\nperf::PAGE-FAULT 0\n" -out refused -dcr
check "a wrong name stops all, with a suggestion" refuses "[Dd]id you mean.*$faults"
collect "# events\n$faults x\n" -out refused -dcr
check "a bad line is named" refuses "events:2: .*not 'x'"
collect "$faults 1\n" -out refused -dcr
check "modifiers are not chosen as qualifiers" refuses 'has 0 unit masks'
collect '\n# none\n' -out refused -dcr
check "a file without events is an error" refuses 'no event to measure'
for line in L1_DCACHE_SIZE=32 L2_UCACHE_SIZE=1,024K L3_SPLIT=0 PTS_PER_L2=2.5 'PTS_PER_L2 4'; do
	echo "$line" >bad
	collect "$faults" -conf bad -out refused -dcr
	check "the setting $line is refused" refuses "bad:1: .*${line%%[= ]*}"
done
echo L1_DCACHE_SIZE=0 >bad
collect "$faults" -conf bad -out refused -dcr
check "unknown caches are not guessed" refuses 'dcr benchmark is left out.*L1_DCACHE_SIZE'
collect "$faults" -out events -dcr
check "an output that is no directory is an error" fails_with "cannot write in 'events'"

collect "\0357\0273\0277$faults\t0\r\n\r\n  $faults  # again\r\n" -out a/b -dcr -verbose
check "a file from Windows is read, and an event is measured once" \
	test "$status" = 0 -a "$(grep -c "measured $faults" err)" = 1
check "rows are of a size and a count, by the configuration" \
	test "$(rows "a/b/$faults.data.reads")" = "$(printf '8192 0,65536 0,%.0s' 1 2 3 4 5 6)"
run papi analyze a/b
check "page faults are dead here" prints "^$faults +dead "
check "latencies come with -dcr" test "$(grep -c '^65536 ' a/b/latencies.data.reads)" = 6

if ! has_pmu; then
	run cat_collect -k 1 -n 1 -out all -dcr -quick
	check "-k takes every event, also one without masks" test -f "all/$faults.data.reads"
fi

export OMP_NUM_THREADS=2
collect "$faults" -out threads -dcw -quick
unset OMP_NUM_THREADS
check "-quick leaves the latencies out" test "$(ls threads)" = "$faults.data.writes"
check "each thread has a column" grep -q '^65536 0 0$' "threads/$faults.data.writes"

run papi analyze "$fixtures/cat_v1"
check "version 1 of a branch file is read" prints '^Bc +exact +100.0% +1.00 +conditional branches$'
check "and of a data file" prints '^D1mr +exact .* L1 load misses, or '
run papi analyze --json -b dcr "$fixtures/cat_v1"
check "JSON lists what cannot be told apart" prints '"counts": "L1 data misses"'
check "-b chooses among files" omits '"Bc"'

sed '/^#/!s/ .*/ 7/' "$fixtures/cat_v1/D1mr.data.reads" >steady.data.reads
run papi analyze steady.data.reads
check "a steady count is not taken for a multiple of the steady loads" prints '^D1mr +none '

mkdir mixed
cp "$fixtures/cat_v1/Bc.branch" mixed
head -n 11 mixed/Bc.branch >mixed/cut.branch
sed 3d mixed/Bc.branch >mixed/row.branch
sed '2s/.*/nan/' mixed/Bc.branch >mixed/nan.branch
sed 's/"version":1/"version":2/' mixed/Bc.branch >mixed/new.branch
run papi analyze mixed
check "a file cut short is named" fails_with 'cut.branch: .*cut short'
check "so is one that lacks a row" fails_with 'row.branch: .*number of rows'
check "and one with no number" fails_with 'nan.branch: line 2 '
check "and one of a later version" fails_with 'new.branch: a newer'
check "the others are still analyzed" test "$(count '^Bc +exact')" = 1

sed 's|"event":"Bc"|"event":"../<b>\&\\u001b[2J"|' mixed/Bc.branch >hostile.branch
run papi analyze --svg plots hostile.branch
check "a name cannot steer the terminal" prints '^\.\./<b>&\?\[2J +exact'
plot='plots/%2E.%2F<b>&%1B[2J.svg'
check "nor lead out of the directory" test -f "$plot"
check "nor become markup" grep -q '<title>\.\./&#60;b&#62;&#38;' "$plot"
if command -v xmllint >/dev/null; then
	run papi analyze --svg plots a/b threads
	check "plots are well-formed" xmllint --noout plots/*
	check "an event of two directories has two plots" test -f "plots/$faults%-2.svg"
fi

sed 's/"event":"Bc"/"event":"PAPI_BR_CN"/' mixed/Bc.branch >right.branch
sed 's/"event":"Bc"/"event":"PAPI_BR_INS"/' mixed/Bc.branch >wrong.branch
run papi analyze --presets right.branch hostile.branch
check "a right preset passes" prints '^PAPI_BR_CN +ok '
run papi analyze --presets wrong.branch
check "a wrong one fails" test "$status" = 1
check "with what it counts instead" \
	grep -Eq '^PAPI_BR_INS +differs +all branches .* conditional branches$' out

run papi analyze -b brunch -e "$faults"
check "an unknown benchmark is a usage error" test "$status" = 2
run papi analyze plots
check "a directory without results is an error" fails_with 'no result files of cat_collect'
done_testing
