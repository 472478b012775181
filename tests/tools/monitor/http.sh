#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# The monitor's HTTP server and its files.
. tests/harness/tap.sh
. tests/tools/monitor/helpers.inc
enter_scratch_dir

options=(--listen 127.0.0.1:0 --token-file token -e net:::lo:rx:bytes --cgroup-root none)

# get PATH CURL_OPTION...: print the status, and leave the body in the file body.
get()
{
	curl --silent --noproxy '*' --max-time 200 --output body --write-out '%{http_code}' "${@:2}" \
		"http://127.0.0.1:$port$1"
}

answers()
{
	[[ $(get "${@:2}") == "$1" ]]
}

scrapes()
{
	answers 200 /metrics --oauth2-bearer "$token" && grep -q '^papi_node_bytes_total' body
}

refused()
{
	answers 401 "$@" && ! grep papi_ body
}

find_port()
{
	port=$(sed -n 's/.*on 127.0.0.1, port //p' log | tail -n 1)
	[[ $port ]]
}

start_fails()
{
	run timeout 200 papi monitor --config /dev/null --run-directory "$1" "${options[@]}" "${@:3}"
	fails_with "$2"
}

mkdir files
umask 0
start_monitor "${options[@]}" --influx-file files/papi.influx
find_port
token=$(<token)
check "the monitor makes a token of 256 bits" grep -Eqx '[0-9a-f]{64}' token
check "no other user can read it, or any file" test -z "$(find token run files/* -perm /o=rwx)"
check "only the monitor's user can connect to its socket" test "$(stat -c %a run/control)" = 600
check "the token opens the page" eventually scrapes
check "there is none without it" refused /metrics
check "nor for one that is a character short" refused /metrics --oauth2-bearer "${token%?}"
check "or differs in the last" refused /metrics --oauth2-bearer "${token%?}x"
check "or is longer" refused /metrics --oauth2-bearer "${token}0"
check "or is a password" refused /metrics --user "papi:$token"
check "a stranger does not learn which pages exist" refused /other
check "there is no other page" answers 404 /other --oauth2-bearer "$token"
check "nor another method" answers 405 /metrics --oauth2-bearer "$token" --data x

slow=()
for _ in {1..400}; do
	exec {fd}<>"/dev/tcp/127.0.0.1/$port"
	printf 'GET /metrics HTTP/1.1\r\nX: ' >&"$fd"
	slow+=("$fd")
done
# They never fall silent, so they never time out.
(
	trap '' PIPE
	while sleep 1; do
		for fd in "${slow[@]}"; do
			printf x >&"$fd"
		done
	done
) 2>/dev/null &
trickle=$!
check "400 clients that never finish do not keep a scrape out" scrapes
check "because the oldest are dropped" timeout 200 bash -c "cat <&${slow[0]} || true"
kill $trickle
for fd in "${slow[@]}"; do
	exec {fd}>&-
done
(head -c 1000000 /dev/zero | tr '\0' x >"/dev/tcp/127.0.0.1/$port") 2>/dev/null
check "nor does one that sends nonsense" scrapes

next_page
before=$(sample node_elapsed_seconds_total)
kill -KILL "$(pgrep -P $monitor)"
check "a server that is killed comes back on the same port" eventually scrapes
check "and the totals go on" soon node_elapsed_seconds_total "v > $before"

mv files gone
check "a file that cannot be written is reported" eventually logged 1 'cannot write files/papi.influx'
next_page
check "only once, and HTTP goes on" eval 'logged 1 "cannot write" && scrapes'
mkdir files
check "the file comes back when it can" eventually grep -q '^papi_elapsed_seconds_total,' files/papi.influx
rm -rf gone
echo secret >target
ln -sf ../target files/papi.influx
next_page
check "a link is replaced, and not followed" test "$(<target)" = secret -a ! -L files/papi.influx

check "a second monitor is refused" start_fails run 'another monitor is running'
check "so is a port that is taken" start_fails run2 'cannot listen .* in use' --listen "127.0.0.1:$port"
mkdir -m 777 open
check "and a run directory that others can write to" start_fails open 'another user can write'
# shellcheck disable=SC2016
run timeout 200 sh -c 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3</dev/null' sh \
	papi monitor --config /dev/null --run-directory run2 "${options[@]}"
check "and an address beside the socket of systemd" fails_with 'systemctl edit papi-monitor.socket'
server=$(pgrep -P $monitor)
stop_monitor
check "the monitor ends cleanly at SIGTERM" succeeded
check "and leaves no file that would look current" test ! -e run/papi.prom -a ! -e files/papi.influx
check "nor a server" test -n "$server" -a ! -e "/proc/$server"

chmod o+r token
check "a token that all can read is refused" start_fails run 'every user can read'
chmod o-r token
echo short >token
check "so is a short one" start_fails run 'must be one word of 16'
printf '\xef\xbb\xbf%s\r\n' "$token" >token
: >log
papi monitor --config /dev/null --run-directory run "${options[@]}" --interval 1 2>log &
monitor=$!
eventually find_port
check "a token from Windows is the same token" eventually scrapes
kill -STOP $monitor
eventually grep -q '^State:.T' /proc/$monitor/status
check "a scrape needs no reading, so it works while the monitor is stopped" scrapes
kill -CONT $monitor
ask --once
check "--once prints the running monitor's page" prints '^papi_node_bytes_total'
done_testing
