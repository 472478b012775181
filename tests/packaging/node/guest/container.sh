# SPDX-License-Identifier: BSD-3-Clause
# A container of crun, whose seccomp filter refuses perf_event_open.
# shellcheck shell=bash

# contained DEVICE COMMAND: as alice, with the node's programs and that device as /dev/papi.
contained()
{
	sed -e "s/MAJOR/$(stat -c %Hr "$1")/; s/MINOR/$(stat -c %Lr "$1")/; s|COMMAND|$2|" \
		-e "s/ALICE/$(id -u alice)/g; s/PAPI_GROUP/$(stat -c %g /dev/papi)/" \
		/srv/container.json.in >config.json
	run crun run --no-new-keyring counting </dev/null
}

mkdir root
ln -s usr/{bin,lib,lib64} root
# Here only the filter stands in the way of perf_event_open.
sysctl -q kernel.perf_event_paranoid=2
as alice 'PAPI_BACKEND=perf /srv/count'
check "perf_event_open counts outside the container" counted
contained /dev/papi 'PAPI_BACKEND=perf /srv/count'
check "and not inside" fails_with 'cannot count'
contained /dev/papi /srv/count
check "with /dev/papi passed in, a container counts" counted
contained /dev/null /srv/count
check "with something else in its place it does not" fails_with 'cannot count'
sysctl -q kernel.perf_event_paranoid=3
