#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Set up each situation that papi doctor diagnoses. Run as root, and last: some cannot be undone.
# Usage: doctor.sh PART...
PATH=$PATH:/opt/papi/guest-tests
. tests/harness/tap.sh
. tests/harness/guest.sh
enter_scratch_dir

paranoid=/proc/sys/kernel/perf_event_paranoid

# doctor [PREFIX]: as alice
doctor() {
	run su alice -c "PATH=$PATH; $1 papi doctor"
}

# finds STATUS PATTERN [FIX]
finds() {
	[ "$status" = "$1" ] && grep -Eq -e "^$2" out &&
		{ [ $# = 2 ] || sed -En "\\!^$2!,\$p" out | sed -n '1d; /^[^ ]/q; p' | grep -Eq -e "$3"; }
}

all_is_well() {
	prints '^Hardware counting works' && omits '^(note|fail)'
}

part_healthy() {
	doctor
	check "a node that is set up has no complaint" all_is_well
	check "the loop is exact" prints '^ok +loop +a loop of 2,000,000 instructions counts as 2,000,000$'
	check "all counters are free" prints '^ok +counters +[67] counters are free'
}

part_device() {
	chgrp root /dev/papi
	doctor
	check "no udev rule" finds 1 'fail +module .*group root and mode 0660' 'udevadm trigger'
	check "with perf_event_open shut too" finds 1 'fail +perf .*paranoid is 3' 'paranoid=2'
	echo 2 >$paranoid
	doctor
	check "which is only a note once that is open" finds 0 'note +module'
	echo 3 >$paranoid

	chgrp bob /dev/papi
	doctor
	check "another group" finds 1 'fail +module +only the group bob' 'usermod -aG bob alice'
	chgrp papi /dev/papi

	mount -o remount,nodev /dev
	doctor
	mount -o remount,dev /dev
	check "a device that is shut in spite of its mode" finds 1 'fail +module .*nodev mount' '--device /dev/papi'
	rm /dev/papi
	doctor
	check "no device, as in a container" finds 1 'fail +module +the module is loaded, but /dev/papi' '--device'
	eval "$(sed -n 's/.*create the device file again: //p' out | sed 's/sudo //g')"
	doctor
	check "and its fix works" all_is_well
	mount --bind /dev/null /dev/papi
	doctor
	umount /dev/papi
	check "another device in its place" finds 1 'fail +module +/dev/papi does not answer' "not the module's"
	mount -t tmpfs none /sys
	doctor
	umount /sys
	check "no /sys" grep -Eq '^fail +pmu +/sys is not mounted' out

	reload default_rights=none
	doctor
	check "no right" finds 1 'fail +module .*lacks the right' 'papi grant --user alice self'
	reload
	doctor PAPI_BACKEND=perf
	check "a variable that forces a shut back end" finds 1 'fail +library' 'unset PAPI_BACKEND'
	doctor 'without_perf kill'
	check "the module works under a filter that kills" all_is_well
	echo 1 >/proc/sys/kernel/perf_event_paranoid
	run su alice -c "PATH=$PATH; without_perf allow papi_command_line perf::CYCLES:k"
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	check "under a harmless filter, perf still takes what the module refuses" \
		grep -Eq '^perf::CYCLES:k.*[1-9]' out
}

part_groups() {
	mkfifo -m 666 /tmp/joined
	chgrp bob /dev/papi
	su alice -c "PATH=$PATH; cat /tmp/joined; papi doctor" >out 2>err &
	exec 3>/tmp/joined
	sed -i 's/^bob::1001:/&alice/' /etc/group
	exec 3>&-
	wait $!
	status=$?
	check "a login from before the usermod" finds 1 'fail +module .*this login session does not have' 'newgrp bob'
	chgrp papi /dev/papi
}

part_reads() {
	if [ "$GUEST_PMU" = arm ]; then
		switch=/proc/sys/kernel/perf_user_access fix='perf_user_access=1'
	else
		switch=/sys/bus/event_source/devices/cpu/rdpmc fix="echo 1 . sudo tee $switch"
	fi
	echo 0 >$switch
	doctor
	check "fast reads off" finds 0 'note +reads +each read is a system call' "$fix"
	echo 1 >$switch
	reload hook=none
	doctor
	check "no hook" finds 0 'note +reads .*no working hook' 'hook=auto'
	reload
}

part_tickless() {
	echo 1 >/tmp/nohz_full
	mount --bind /tmp/nohz_full /sys/devices/system/cpu/nohz_full
	doctor
	umount /sys/devices/system/cpu/nohz_full
	check "tickless CPUs are no trouble for the module" finds 0 'ok +sampling +the module .*nohz_full=1'
}

part_counters() {
	echo 1 >/proc/sys/kernel/nmi_watchdog
	doctor
	check "the watchdog" finds 0 'note +counters +the NMI watchdog holds one' 'nmi_watchdog=0'
	check "is not taken for someone else" prints '^ok +counters +[56] counters are free'
	echo 0 >/proc/sys/kernel/nmi_watchdog

	# The model has no such event, so it counts nothing.
	printf 'CPU,*\nPRESET,PAPI_TOT_INS,NOT_DERIVED,r0029\n' >/tmp/dead.csv
	doctor PAPI_USER_EVENTS_FILE=/tmp/dead.csv
	check "a counter that counts wrongly" finds 1 'fail +loop .*counts as 0$' 'papi_avail -e'
}

install_for() {
	mkdir -p "/lib/modules/$1"
	echo "updates/dkms/papi.ko.xz:" >>"/lib/modules/$1/modules.dep"
}

refuses_module() {
	! insmod /opt/papi/papi.ko 2>/dev/null
}

part_module() {
	rmmod papi
	mkdir -p "/lib/modules/$(uname -r)"
	echo 'kernel/notpapi.ko: extra/papi.ko' >"/lib/modules/$(uname -r)/modules.dep"
	doctor
	check "not installed" finds 1 'fail +module .*neither loaded nor installed' 'make module'
	check "and no word of signatures" test "$(count signed)" = 0
	install_for 9.9.9
	doctor
	check "built for another kernel" finds 1 'fail +module .*for Linux 9.9.9, but not for the running [1-8]' 'dkms autoinstall'
	install_for "$(uname -r)"
	doctor
	check "not loaded" finds 1 'fail +module .*installed, but not loaded' 'modprobe papi'

	echo 2 >$paranoid
	doctor 'without_perf EPERM'
	check "a seccomp filter" finds 1 'fail +perf +a seccomp filter forbids' 'cap-add PERFMON'
	doctor 'without_perf kill'
	check "one that kills" finds 1 'fail +perf +a seccomp filter kills'
	echo 3 >$paranoid
	doctor 'without_perf allow'
	check "a harmless one does not hide the paranoia" finds 1 'fail +perf .*paranoid is 3'

	# Debian's kernel answers Secure Boot with this lockdown. The firmware's variable is a stand-in.
	mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	check "a locked kernel refuses the module" refuses_module
	doctor
	check "lockdown" finds 1 'fail +module +the kernel is locked down' 'mokutil --import'
	mount -t tmpfs none /sys/firmware
	mkdir -p /sys/firmware/efi/efivars
	printf '\6\0\0\0\1' >/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	doctor
	check "Secure Boot" finds 1 'fail +module +Secure Boot is on' 'mokutil --import'
	umount /sys/firmware /sys/kernel/security
	echo 1 >/sys/module/module/parameters/sig_enforce
	echo 1 >/proc/sys/kernel/modules_disabled
	doctor
	check "enforced signatures" finds 1 'fail +module +module.sig_enforce is set' 'mokutil'
	check "modules disabled" finds 1 'fail +module +kernel.modules_disabled' 'reboot'
}

part_unknown_cpu() {
	doctor
	check "a processor that libpfm4 does not know" finds 0 'note +events +libpfm4 does not know' 'newer libpfm4'
}

part_vm_without_pmu() {
	doctor
	check "a virtual machine without a PMU" finds 1 'fail +pmu +this virtual machine' 'pmu=on'
	check "still has software events" grep -q 'Software events work' out
	run su alice -c "PATH=$PATH; papi stat true"
	check "and papi stat falls back to them aloud" test "$status $(grep -c 'software events only\|^perf::' err)" = "0 5"
}

part_no_pmu() {
	doctor
	check "a machine that shows no PMU" finds 1 'fail +pmu +the kernel has found no PMU' dmesg
}

for part; do
	"part_$part"
done
done_testing
