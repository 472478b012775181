# SPDX-License-Identifier: BSD-3-Clause
# Cluster mode, with Debian's Slurm on one node, which it is told has two CPUs.
# shellcheck shell=bash

export SLURM_CONF=/srv/slurm.conf
standing='bob self'
declare -A jobs

# start NAME USER OPTION...: a job that tries to count, and then waits for the file NAME.end.
start()
{
	as "$2" "SLURM_CONF=$SLURM_CONF sbatch --parsable -o $1.out ${*:3} --wrap='
		/srv/count; touch $1.started; until [ -e $1.end ]; do sleep 1; done'"
	jobs[$1]=$(<out)
	eventually test -e "$1.started" || tail err /run/slurm*.log
}

has_left()
{
	! squeue --noheader --format=%i | grep -qx "${jobs[$1]}"
}

finish()
{
	touch "$1.end"
	eventually has_left "$1"
}

is_idle()
{
	[[ $(sinfo --noheader --format=%T) == idle ]]
}

job_counted()
{
	run cat "$1.out"
	counted
}

apt_get install kpapi-slurm
wait_for_load
run stat -c %a /dev/papi
check "in cluster mode all may open the device" prints '^666$'
as alice /srv/count
check "but not even the group may count" fails_with 'cannot count'
rmmod papi
modprobe papi default_rights=self
wait_for_load
run stat -c %a /dev/papi
check "with default rights it would stay closed" prints '^660$'
rmmod papi
echo 'user bob self' >/etc/papi/grants
modprobe papi
eventually grants_are "$standing"

# Slurm resolves names only where there is an address besides 127.0.0.1.
mkdir -p /run/systemd/network /run/slurm/{state,spool}
printf '%s\n' '[Match]' Name=lo '[Network]' Address=127.0.0.2/8 >/run/systemd/network/lo.network
systemctl start munge systemd-networkd
eventually grep -q 127.0.0.2 /proc/net/fib_trie
slurmctld && slurmd
eventually is_idle || { tail /run/slurm*.log; exit 1; }

start first alice --exclusive
check "a job counts" job_counted first
check "as shipped, it has self and no more" grants_are "alice self $standing"
finish first
check "its end takes that back" grants_are "$standing"

# shellcheck source=tests/packaging/node/guest/mpi.sh
. /srv/mpi.sh
eventually is_idle

echo 'JOB_RIGHTS=self,kernel EXCLUSIVE_RIGHTS=cpu,uncore' >>/etc/papi/slurm.conf
start early alice
check "a job that is alone by chance gets no node-wide rights" grants_are "alice self,kernel $standing"
start late alice
finish early
check "rights stay while the user has another job" grants_are "alice self,kernel $standing"
rmmod papi
modprobe papi
check "and through a reload of the module" eventually grants_are "alice self,kernel $standing"
scancel --signal=KILL --full "${jobs[late]}"
eventually has_left late
check "a killed job loses them" grants_are "$standing"

start alone alice --exclusive
check "an exclusive job gets node-wide rights" grants_are "alice self,kernel,cpu,uncore $standing"
scontrol suspend "${jobs[alone]}"
start intruder bob --exclusive
check "it loses them when Slurm puts another beside it, which gets none" \
	grants_are 'alice self,kernel bob self,kernel'
finish intruder
check "a standing grant outlasts its user's job" grants_are "alice self,kernel $standing"
scancel "${jobs[alone]}"
eventually has_left alone
check "a cancelled job loses its rights" grants_are "$standing"

echo 'JOB_RIGHTS=self,cpu' >>/etc/papi/slurm.conf
start greedy alice
check "node-wide rights for every job are refused" grants_are "$standing"
run journalctl -t papi-prolog
check "and the log says why" prints 'cpu and uncore belong in EXCLUSIVE_RIGHTS'
finish greedy
check "the node was never drained" is_idle
run ls /run/papi/jobs
check "no record is left" omits .
scontrol shutdown
systemctl stop munge
