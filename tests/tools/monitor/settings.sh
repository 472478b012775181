#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# The monitor's file of settings, its options, and --once.
. tests/harness/tap.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir

fixture=$TOP/tests/fixtures/monitor_v1.conf
loopback=net:::lo:rx:bytes

# Print the measurements and tags that a file of settings gives.
series_of()
{
	papi monitor --config "$1" --run-directory run --once --influx | sed 's/ value=.*//'
}

same_as_fixture()
{
	series_of "$1" | diff expected -
}

# refuses TEXT PATTERN
refuses()
{
	printf '%b\n' "$1" >bad.conf
	run papi monitor --config bad.conf --check
	fails_with "^papi: bad.conf:$2"
}

series_of "$fixture" >expected
check "the fixture's lists are joined" test "$(grep -c '_coverage,cluster=big\\ iron,' expected)" = 3
{ printf '\xef\xbb\xbf' && sed 's/$/ \r/' "$fixture"; } >windows.conf
check "a byte-order mark, CRLF and trailing blanks change nothing" same_as_fixture windows.conf
sed -E -e 's/^give-way/\tGive_Way/; s/= (big iron)/="\1" # ours/; s/0.05/0.05 s/' \
	-e 's/ = net/\xc2\xa0=\xc2\xa0net/' "$fixture" | head -c -1 >typed.conf
check "nor do case, quotes, comments, a unit and no-break spaces" same_as_fixture typed.conf
run papi monitor --config "$TOP/packaging/monitor/monitor.conf" --check -e $loopback
check "the package's file is valid" prints "^$loopback +counter +B +node"

check "a mistyped key gets a guess" refuses '\nintervall = 5' '2: .* did you mean interval'
check "a line needs a =" refuses 'interval 5' '1: write a setting as in'
check "a decimal comma is refused" refuses 'interval = 0,5' '1: interval needs a number of seconds.*"0,5"'
check "so are minutes" refuses 'interval = 1m' '1: interval needs a number'
check "and an interval of 0" refuses 'interval = 0' '1: interval needs at least'
check "and one that is no number" refuses 'interval = nan' '1: interval needs a number'
check "a key cannot be set twice" refuses 'interval = 1\ninterval = 2' '2: an earlier line'
check "an address needs a port" refuses 'listen = localhost' '1: listen needs an address and a port'
mkdir systemd
echo 'listen = 127.0.0.1:7275' >listen.conf
check_listen=(env "PATH=$PWD/systemd:$PATH" papi monitor --config listen.conf --token-file token -e "$loopback" --check)
ln -s /bin/true systemd/systemctl
run "${check_listen[@]}"
check "--check refuses an address if the service's socket is active" fails_with 'listen conflicts with the socket'
run "${check_listen[@]}" --listen 127.0.0.1:7276
check "unless it is an option, for a run by hand" succeeded
ln -sf /bin/false systemd/systemctl
run "${check_listen[@]}"
check "or there is no such socket" succeeded
check "a value is needed" refuses 'cluster =' '1: cluster needs a value'
check "summaries need a whole path" refuses 'summaries = jobs/%u' '1: summaries needs'
check "a later version is refused" refuses 'version = 2' '1: this papi reads version 1'
check "so is UTF-16" refuses '\xff\xfei\0n\0' '1: this is not text in UTF-8'
check "and a carriage return alone" refuses '# a\rinterval = 1\r# b' '1: lines must end'
run papi monitor --config missing --check
check "a named file must exist" fails_with 'cannot read missing'
ask --interval soon
check "an option is checked like a line" exits_with 2 '--interval needs a number'
ask --once --check
check "two actions are refused" exits_with 2 'exclude each other'
ask -m icp --listen none
check "an unknown metric stops the monitor" fails_with 'no metric or group "icp"'
ask --check -e $loopback,io:::wchar,no-such-event
check "--check fails for an event that is left out" fails_with '^papi: no-such-event is left out'
check "a process's event is no use to a monitor" fails_with 'io:::wchar is left out: it belongs to a process'
(umask 077 && echo short >token)
ask --check -e $loopback --token-file token
check "--check finds a bad token" fails_with 'must be one word'
ask --check -e $loopback --cgroup-root nowhere
check "and a missing cgroup-root" fails_with 'no job can be found in the cgroup-root nowhere'

rm -rf run
echo "events = $loopback" >once.conf
for _ in 1 2 3; do
	papi monitor --config once.conf --run-directory run --once -i 0.01 >page
	cat page >>pages
done
check "--once goes on from its last totals" never_fell
check "and has missed the time in between" shows "node_missed_seconds_total{name=\"$loopback\"}" 'v > 0'
check "which is no part of its interval" shows "node_coverage_ratio{name=\"$loopback\"}" 'v == 1'
check "other users cannot read its output" test "$(stat -c %A page | cut -c 8-)" = ---
echo old >once.prom
chmod 644 once.prom
exec 4<once.prom
ask --once -i 0.01 -e $loopback --prometheus-file once.prom
check "--once can write a file" eval 'succeeded && test ! -s out && grep -q ^papi_node_bytes_total once.prom'
check "which nobody can have opened beforehand" test "$(cat <&4)" = old -a "$(stat -c %a once.prom)" = 640
ask --once -i 0.01 -e $loopback --influx-file once.influx
check "also in InfluxDB's format" grep -q type=node once.influx
ask --once --influx --prometheus-file once.prom
check "but not in both" exits_with 2 'one format'
ask -m icp --listen none
check "a start that fails keeps the totals" test -s run/state.json
echo '{"version": 1, "boot"' >run/state.json
run papi monitor --config once.conf --run-directory run --once -i 0.01
check "a damaged state is reported" exits_with 0 'state.json is damaged'
sed "s/@BOOT@/$(</proc/sys/kernel/random/boot_id)/" "$TOP/tests/fixtures/monitor_state_v1.json" >run/state.json
papi monitor --config once.conf --run-directory run --cgroup-root none --keep-jobs 86400 --once -i 0.01 >page
check "a state of version 1 is read" shows "node_bytes_total{name=\"$loopback\"}" 'v >= 5e15'
check "with its jobs" shows 'job_info{job_id="12",user="alice"}' 'v == 1'
cp "$TOP/tests/fixtures/monitor_state_v1.json" run/state.json
papi monitor --config once.conf --run-directory run --once -i 0.01 >page
check "that of another boot is not" shows "node_bytes_total{name=\"$loopback\"}" 'v < 5e15'

mkdir metrics
cat >metrics/odd.json <<END
{ "version": 1, "metrics": [
  { "name": "both_ways", "formula": "({$loopback} + {net:::lo:tx:bytes}) / 1e6", "unit": "MB" },
  { "name": "difference", "formula": "{$loopback} - {net:::lo:tx:bytes}", "unit": "B" },
  { "name": "larger", "formula": "max({$loopback}, {net:::lo:tx:bytes})" },
  { "name": "rate", "formula": "{$loopback} / seconds / 1e9", "unit": "GB/s" },
  { "name": "odd_unit", "formula": "1 + 0 * {$loopback}", "unit": "a \\"b\\", c=d\\\\" }
] }
END
export PAPI_METRIC_DIR=metrics
ask --check -m odd
check "a sum of events is a counter" prints '^both_ways +counter +B '
check "no other formula is" test "$(count ' gauge ')" = 4
echo 'metrics = both_ways' >odd.conf
sed "s/@BOOT@/$(</proc/sys/kernel/random/boot_id)/" "$TOP/tests/fixtures/monitor_state_v1.json" >run/state.json
papi monitor --config odd.conf --run-directory run --once -i 0.01 >page
check "a new metric's total does not jump to that of its events" shows 'node_bytes_total{name="both_ways"}' 'v < 5e15'
ask --once -i 0.01 -m odd
cp out page
check "a rate is in its base unit" shows 'node_bytes_per_second{name="rate"}' 'v >= 0'
check "a unit stays text for Prometheus" shows 'node_value{name="odd_unit",unit="a \"b\", c=d\\"}' 'v == 1'
ask --once -i 0.01 -m odd --influx
check "and for InfluxDB" grep -qF 'type=node,type-id=0,unit=a\ "b"\,\ c\=d? value=1 ' out
done_testing
