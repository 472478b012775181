#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# What papi doctor reads in /sys and /proc, on made-up machines in a mount namespace.
. tests/harness/tap.sh
enter_scratch_dir

if ! unshare --map-root-user --mount true; then
	skip "papi doctor on made-up machines" "user namespaces are not allowed"
	done_testing
	exit
fi

mkdir bin cpu module bus
echo 100000 >rate
# The real modinfo, on a file in place of the installed module.
printf '#!/bin/sh\nexec %s %s/papi.ko\n' "$(PATH=$PATH:/sbin command -v modinfo)" "$PWD" >bin/modinfo
chmod +x bin/modinfo

doctor() {
	run unshare --map-root-user --mount sh -ec '
		mount --bind rate /proc/sys/kernel/perf_event_max_sample_rate
		mount --bind cpu /sys/devices/system/cpu
		mount --bind module /sys/module
		mount --bind bus /sys/bus
		exec env "$@" papi doctor --json' sh PAPI_BACKEND=perf PATH="$PWD/bin:$PATH" \
		PAPI_NVML_MAIN=/missing.so PAPI_CUDA_DRIVER=/missing.so PAPI_ROCMSMI_LIB=/missing.so \
		PAPI_AMDSMI_LIB=/missing.so PAPI_ROCP_SDK_LIB=/missing.so
}

# finds CHECK STATUS CAUSE PATTERN: the pattern is looked for in the text and the fix.
finds() {
	doctor
	holds out "any(.findings[]; [.check, .status, .cause] == [\"$1\", \"$2\", \"$3\"] and
		([.text] + .fix | join(\" \") | test(\"$4\")))"
}

# never PATTERN: no check, cause or text matches.
never() {
	doctor
	holds out ".software and all(.findings[]; [.check, .cause, .text] | all(test(\"$1\") | not))"
}

# put TEXT PATH
put() {
	mkdir -p "$(dirname "$2")" && echo "$1" >"$2"
}

check "the sampling limit is shown" finds sampling ok ok 'overflow 100000 times'
put 63750 rate
check "a slightly lowered one is no trouble" finds sampling ok ok 'overflow 63750 times'
put 2000 rate
check "a low one gets a note" finds sampling note low-sample-rate 'only 2000 .*max_sample_rate=100000'

put 100000 rate
check "no word of tickless CPUs on a kernel without them" never 'tickless'
for text in '' '(null)' '        (null)'; do
	put "$text" cpu/nohz_full
	check "nor if their list is \"$text\"" never 'tickless'
done
put 2-63,66-127 cpu/nohz_full
# The kernel ticks 100, 250, 300 or 1,000 times a second.
check "tickless CPUs throttle the perf back end" finds sampling note tickless \
	'nohz_full=2-63,66-127.* about (1000|400|333|100) overflows.*use the module'

check "no word of GPUs on a machine without any" never 'nvml|cuda|roc[mp]|amd_smi|GPU'
put 0x10de bus/pci/devices/0000:17:00.0/vendor
put 0x030200 bus/pci/devices/0000:17:00.0/class
check "an NVIDIA GPU that cannot be used gets a note" finds nvml note gpu-disabled .
check "but AMD's component does not" never 'roc[mp]|amd_smi'

put 4 bus/event_source/devices/cpu_core/type
put 0-11 bus/event_source/devices/cpu_core/cpus
put '' bus/event_source/devices/cpu_atom/cpus
check "a type of core without CPUs is named" finds pmu ok ok 'cpu_atom.*no core of that type'
check "and the other is not" never 'cpu_core.*no core'
rm -r bus/event_source

# install_module VERSION SRCVERSION
install_module() {
	printf '__attribute__((section(".modinfo"))) char info[] = "version=%s\\0" "srcversion=%s";\n' \
		"$1" "$2" | cc -c -x c -o papi.ko -
}

put 0.1.0 module/papi/version
put AAAA module/papi/srcversion
check "a loaded module that is not installed has no note" never other-version
install_module 0.1.0 AAAA
check "nor has the installed one" never other-version
install_module 0.2.0 BBBB
check "another version has" finds module note other-version 'version 0.1.0, .*version 0.2.0 .*modprobe -r'
install_module 0.1.0 BBBB
check "and other sources of one version" finds module note other-version 'AAAA, not BBBB'
rm module/papi/*
check "and a module too old to have a version" finds module note other-version 'unknown, .*0.1.0'
rmdir module/papi
check "but not a module that is not loaded" never other-version
done_testing
