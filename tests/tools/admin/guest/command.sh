#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The papi command, and the module's parameters. Run as root.
. tests/harness/tap.sh
. tests/harness/guest.sh
enter_scratch_dir

as()
{
	run su "$1" -c "PATH=$PATH:/opt/papi/examples; $2"
}

misused()
{
	pattern=$1
	shift
	run papi "$@"
	[ "$status" = 2 ] && grep -Eq -e "$pattern" err && grep -q '^usage: papi' err
}

run papi --version
check "the module has the tools' version" prints " $(cat /sys/module/papi/version)\$"

run papi grants
check "grants shows the default" prints '^default +- +self$'
papi grant --user alice kernel,cpu
papi grant --user 1000 uncore
papi grant --group 4242 cpu
run dmesg
check "the kernel's log has each grant" \
	prints 'papi: pid [0-9]+ \(uid 0\) granted uncore to user 1000, whose grant is now kernel,cpu,uncore$'
check "also for a group" prints 'granted cpu to group 4242, whose grant is now cpu$'
run papi grants
check "grants add up, by name or number" prints '^user +alice +kernel,cpu,uncore$'
check "a group without a name shows its number" prints '^group +4242 +cpu$'
run papi grants --json
check "and does so in JSON" prints '"rights": "kernel,cpu,uncore"'
as bob 'papi grants'
check "a user sees no other's grants" omits 'alice|4242'
as alice 'papi grants'
check "a user sees her own" prints '^user +alice'
as alice cpu_wide
check "the grant works" prints '^CPU 0: [0-9]+ instructions'
as alice 'papi grant --user bob cpu'
check "a user with every right still may not grant" fails_with administrator
as alice 'papi revoke --group 4242'
check "nor revoke" fails_with administrator

papi revoke --user alice kernel uncore
run papi grants
check "revoke takes the named rights" prints '^user +alice +cpu$'
papi revoke --user alice
papi revoke --group 4242
run papi grants
check "revoke without rights takes all" omits '^(user|group)'
run dmesg
check "the log has each revoke" prints 'revoked kernel,uncore from user 1000, whose grant is now cpu$'
check "and no request that was refused" omits 'uid 1000'

mkdir -p /run /etc/papi
printf 'user alice uncore\nuser carol cpu\ngroup 1001 kernel\n' >/etc/papi/grants
run papi grant --standing
check "a bad standing grant is named" fails_with 'grants:2: there is no user "carol"'
check "and the others are made" grants_are 'alice uncore bob kernel'
papi grant --job a --user alice kernel,cpu,uncore
papi grant --job b --user alice cpu
papi grant --job c --user bob kernel
reload
papi grant --standing 2>/dev/null
check "jobs' grants outlast a reload" grants_are 'alice kernel,cpu,uncore bob kernel bob kernel'
as bob 'papi revoke --job a'
check "a user may not end a job" fails_with 'for root'
papi revoke --job a 2>/dev/null
papi revoke --job c 2>/dev/null
check "a job's end leaves what is held for other reasons" grants_are 'alice cpu,uncore bob kernel'
check "and may come twice" papi revoke --job a
rm /etc/papi/grants
rmmod papi
check "or without the module" papi revoke --job b
insmod /opt/papi/papi.ko && chgrp papi /dev/papi
papi grant --standing
check "no ended job comes back" grants_are ''

# The 32 KiB of a netlink buffer hold about 900.
seq 5000 6199 | sed 's/.*/user & cpu/' >/etc/papi/grants
papi grant --standing
rm /etc/papi/grants
run papi grants
check "a long list is whole" test "$(count '^user +[56][0-9]{3} +cpu$')" = 1200

check "an unknown right is named" misused '"cpus" is not a right' grant --user alice cpus
check "a grant needs rights" misused 'which rights' grant --user alice
check "a grant needs a grantee" misused 'name a user with --user' grant cpu
check "and only one" misused 'not several' grant --user alice --group papi cpu
check "an option needs its value" misused 'requires an argument' revoke --user
check "an unknown command is named" misused 'no command "grnat"' grnat
for name in carol -1 4294967295 1x ''; do
	run papi grant --user "$name" cpu
	check "there is no user \"$name\"" fails_with 'there is no user'
done
run papi revoke --help
check "a command has help" prints '^usage: papi revoke'

mkfifo -m 666 /tmp/hold
su alice -c "/opt/papi/examples/command cat /tmp/hold" >/dev/null &
exec 3>/tmp/hold
run papi sets
check "sets says who counts what" \
	prints '^[0-9]+ +alice +[0-9]+ +command +tid:[0-9]+ +running +inherit,from-exec +self +1 perf::INSTRUCTIONS$'
check "and each user's share of the limits" \
	prints '^alice +1 of 8192 \(0%\) +0 of 262144 \(0%\) +1 of 32768 \(0%\) +0 of 1048576 \(0%\)$'
echo 4 >/sys/module/papi/parameters/max_user_sets
run papi sets
check "which follows a changed limit" prints '^alice +1 of 4 \(25%\) '
echo 8192 >/sys/module/papi/parameters/max_user_sets
run papi sets --json
check "sets has JSON" prints '"user": "alice"'
check "with the encodings" prints '"hardware:0x1"'
check "and the limits" prints '"limit": 32768'
as alice 'papi sets'
check "a user sees her own sets" prints alice
as bob 'papi sets'
check "but not another's" omits alice
run rmmod papi
check "the module stays while it is in use" test "$status" != 0
exec 3>&-
wait
rm /tmp/hold

reload default_rights=none
as alice 'PAPI_BACKEND=device count'
check "a site can start from no rights" fails_with 'papi grant --user .USER self'
papi grant --user alice self
as alice count
check "and grant self" prints instructions
chgrp root /dev/papi
as alice 'PAPI_BACKEND=device count'
check "the device's mode is a gate too" fails_with 'join the papi group'

rmmod papi
run papi grants
check "without the module the command says so" fails_with 'not loaded'
as alice 'PAPI_BACKEND=device count'
check "a forced back end fails if it is not there" fails_with 'PAPI_BACKEND is device, but there is no /dev/papi'
echo 2 >/proc/sys/kernel/perf_event_paranoid
as alice count
check "otherwise the library falls back to perf" prints instructions
echo 3 >/proc/sys/kernel/perf_event_paranoid
# Only Debian's stock kernels refuse everything at 3.
if [ "$GUEST_KERNEL" != debug ] && [ "${GUEST_KERNEL#tree-}" = "$GUEST_KERNEL" ]; then
	as alice count
	check "with neither it gives both reasons" fails_with 'no /dev/papi.*perf_event_paranoid is 3'
fi

for parameter in default_rights=all hook=magic; do
	run insmod /opt/papi/papi.ko $parameter
	check "$parameter is refused" test "$status" != 0
done
insmod /opt/papi/papi.ko && chgrp papi /dev/papi
done_testing
