# SPDX-License-Identifier: BSD-3-Clause
# The package kpapi-monitor as it is shipped, under Slurm with cgroups, and scraped by Prometheus.
# The node has three CPUs. All daemons run on the first, which a sleeping job keeps from the others.
# shellcheck shell=bash

version=1
[[ ! -e /sys/fs/cgroup/cgroup.controllers ]] || version=2
echo "# cgroup v$version"
rounds=2000000000
url=http://127.0.0.1:7274/metrics

scrape()
{
	curl --silent --fail --oauth2-bearer "$(</etc/papi/monitor.token)" --output page $url
}

# has_sample SERIES CONDITION: an awk condition on the value v in a new scrape.
has_sample()
{
	scrape && grep -v "^#" page | grep -F "papi_$1 " | awk "{ print; v = \$NF; ok = ($2) } END { exit !ok }"
}

# query PROMQL CONDITION: a jq condition on the one value of the result.
query()
{
	curl --silent --data-urlencode "query=$1" http://127.0.0.1:9090/api/v1/query >answer &&
		jq -r '.data.result[].value[1]' answer | sed "s|^|# ${1//|/} = |" &&
		holds answer ".data.result | length == 1 and (.[0].value[1] | tonumber | $2)"
}

# submit USER SCRIPT OPTION...: print the job's ID. Its directory is the user's home.
submit()
{
	as "$1" "cd && sbatch --parsable --mem=200M ${*:3} --wrap='$2'" && cat out
}

is_in_state()
{
	scontrol show job "$1" | grep -E "JobState=($2) "
}

# summary_holds USER JOB FILTER
summary_holds()
{
	as "$1" "papi report --json ~/papi-job-$2" && succeeded && holds out "$3"
}

for user in alice bob; do
	install -d -o $user -m 755 /home/$user
done
apt_get install kpapi-slurm kpapi-monitor
check "apt installs the monitor" succeeded
check "it serves with no configuration" \
	eventually has_sample 'node_coverage_ratio{name="PAPI_TOT_INS"}' 'v == 1'
has_failed && journalctl -u papi-monitor | tail -n 30 | sed 's/^/# /'
check "as a user of its own, with just the rights that it needs" \
	grants_are 'papi-monitor self,cpu,uncore monitor cpu,uncore'
run ps --no-headers -o user:20 -C papi,papi-monitor-ht
check "so does its server" test "$(xargs <out)" = 'papi-monitor papi-monitor'
as alice "cat /etc/papi/monitor.token || curl --silent --fail $url || ls /run/papi-monitor"
check "a user gets neither the token, the page nor the files" eval '! succeeded && test ! -s out'
systemd-analyze security papi-monitor | tail -n 1 | sed 's/^/# /'

mkdir -p /run/systemd/network /run/slurm/{state,spool}
sed -e '/^ProctrackType=\|^SelectTypeParameters=\|^SlurmdParameters=/d' \
	-e 's/CPUs=2/Sockets=1 CoresPerSocket=3 ThreadsPerCore=1 RealMemory=1000/' /srv/slurm.conf \
	>/etc/slurm/slurm.conf
printf '%s\n' ProctrackType=proctrack/cgroup TaskPlugin=task/cgroup SelectTypeParameters=CR_Core_Memory \
	JobAcctGatherType=jobacct_gather/cgroup >>/etc/slurm/slurm.conf
printf '%s\n' "CgroupPlugin=cgroup/v$version" CgroupAutomount=yes ConstrainCores=yes \
	ConstrainRAMSpace=yes ConstrainSwapSpace=yes >/etc/slurm/cgroup.conf
printf '%s\n' '[Match]' Name=lo '[Network]' Address=127.0.0.2/8 >/run/systemd/network/lo.network
systemctl start dbus munge systemd-networkd
eventually grep -q 127.0.0.2 /proc/net/fib_trie
slurmctld && systemctl start slurmd
eventually eval 'sinfo --noheader --format=%T | grep -qx idle' || { tail /run/slurm*.log; exit 1; }

cat >prometheus.yml <<END
global: { scrape_interval: 10s, evaluation_interval: 10s }
rule_files: [/usr/share/doc/kpapi-tools/examples/monitor-rules.yml]
scrape_configs:
  - job_name: papi
    authorization: { credentials_file: /etc/papi/monitor.token }
    static_configs: [{ targets: ["127.0.0.1:7274"] }]
END
if ((version == 2)); then
	prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb \
		--web.listen-address=127.0.0.1:9090 2>prometheus.log &
	prometheus=$!
	check "Prometheus scrapes it with the token" eventually query up '. == 1'
fi

sleeper=$(submit alice 'sleep 100000')
eventually is_in_state "$sleeper" RUNNING >/dev/null
plain=$(submit alice "/srv/loop $rounds")
counting=$(submit bob 'LD_LIBRARY_PATH=/usr/lib/kpapi/lib /srv/old-binary; papi stat --json -o own.json -e PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_BR_INS,PAPI_FP_OPS /srv/loop 500000000')
eventually is_in_state "$plain" 'COMPLETED|FAILED' >/dev/null
eventually is_in_state "$counting" 'COMPLETED|FAILED' >/dev/null
run cat "/home/bob/slurm-$counting.out"
check "a job that counts itself is exact beside the monitor" counted
check "also under papi stat" holds /home/bob/own.json \
	'all(.events[]; .exact) and (.events[0].count / 1e9 - 1 | fabs) < 0.001'

check "the other job's summary is within 1% of its loop" summary_holds alice "$plain" \
	".events[0] | .name == \"PAPI_TOT_INS\" and (.count / (2 * $rounds) - 1 | fabs) < 0.01"
jq -c '.events[0], .notes' out | sed 's/^/# /'
check "that of the first is marked" summary_holds bob "$counting" '.events[0] | (.partial or .error) and .coverage < 0.9'
as bob "papi report /home/alice/papi-job-$plain"
check "nobody else can open a summary" fails_with 'Permission denied'
as alice "papi report ~/papi-job-$plain"
sed 's/^/# /' out err

check "the page has a job's user" eventually has_sample "job_info{job_id=\"$sleeper\",user=\"alice\"}" 'v == 1'
if ((version == 2)); then
	labels()
	{
		echo "{job_id=\"$1\",name=\"PAPI_TOT_INS\"}"
	}
	check "promtool accepts the page" promtool check metrics <page
	check "a query gives the job's total within 1%" eventually query \
		"job_id:papi_events:total$(labels "$plain") / (2 * $rounds)" '. - 1 | fabs < 0.01'
	check "and marks that of the job that has counted" eventually query \
		"job_id:papi_missed:ratio$(labels "$counting")" '. > 0.1'
	check "and that of the job on the daemons' CPU" eventually query \
		"job_id:papi_foreign:ratio{job_id=\"$sleeper\"}" '. > 0.5'
	check "the example gives the job's IPC" eventually query \
		"job_id:papi_ipc:rate5m{job_id=\"$plain\"}" '. - 1 | fabs < 0.01'
	check "the example gives each user's FLOP/s" eventually query 'user:papi_flops:rate5m{user="alice"}' '. >= 0'
fi

hog=$(submit bob 'tail /dev/zero' --mem=30M)
eventually is_in_state "$hog" 'OUT_OF_MEMORY|FAILED' >/dev/null
check "a job that is killed for memory" grep -i 'oom.kill' "/home/bob/slurm-$hog.out"
check "has its summary" eventually summary_holds bob "$hog" '.events[0].count > 0'

scrape
before=$(awk '/^papi_node_elapsed_seconds_total/ { print $2 }' page)
check "modprobe -r unloads the module under the monitor" modprobe -r papi
modprobe papi
systemctl restart papi-monitor
check "after that and a restart, it goes on from its totals" eventually eval \
	"has_sample 'node_coverage_ratio{name=\"PAPI_TOT_INS\"}' 'v == 1' &&
	has_sample node_elapsed_seconds_total 'v > $before + 10'"
scontrol update "JobId=$sleeper" TimeLimit=1
eventually is_in_state "$sleeper" TIMEOUT >/dev/null
check "a job that is killed at its time limit has its summary, from before the restart" \
	eventually summary_holds alice "$sleeper" '.seconds >= 55 and (.events[0] | .partial and .coverage > 0.5)'
if ((version == 2)); then
	check "Prometheus has seen no counter go down" query 'max(resets(papi_node_events_total{name="PAPI_TOT_INS"}[1h]))' '. == 0'
	kill "$prometheus"
fi
run journalctl -t papi-epilog
check "no epilog has complained" omits 'no summary'
journalctl -u papi-monitor -o cat | sed 's/^/# /'

scontrol shutdown
apt_get purge kpapi-monitor
check "a purge takes the grant back" grants_are 'monitor cpu,uncore'
check "and leaves no user, token or state" \
	eval '! id papi-monitor && test ! -e /etc/papi/monitor.token -a ! -e /run/papi-monitor'
