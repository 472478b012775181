# SPDX-License-Identifier: BSD-3-Clause
# The guests; docs/testing.md says what each is for.
# shellcheck shell=bash disable=SC2034

guests=(debug amd intel arm64 icount nopmu tickless spr)
long_guests=(debug-rest oldest newest ppc64le x86-32 arm32 a64fx spr-tools zen4 hybrid big-cores zen1 skylake
	no-tsc intel-rest nopmu-rest)

# Set kernel and the variables below for the guest $1. arch is the architecture of its programs.
# KERNEL_TREE, a built x86-64 kernel tree, takes the place of Debian's kernels.
describe_guest()
{
	arch=amd64 pmu=amd cpu=EPYC,pmu=on cpus=2 icount=0 kmemleak=off boot_options=
	drivers=() has_perf=0
	case $1 in
	amd) kernel=6.12-amd64 ;;
	icount) kernel=6.12-amd64 cpus=1 icount=1 ;;
	# The kernel stops the tick only if it trusts the time-stamp counter.
	tickless) kernel=6.12-amd64 boot_options='nohz_full=1 tsc=reliable' ;;
	# The scheduler's clock then advances only at timer ticks.
	no-tsc) kernel=6.12-amd64 cpu=EPYC,pmu=on,tsc=off ;;
	intel | intel-rest) kernel=6.1-amd64 pmu=intel cpu=Skylake-Server,pmu=on ;;
	arm64) kernel=6.1-arm64 arch=arm64 pmu=arm cpu=neoverse-n1 cpus=1 icount=1 ;;
	# On QEMU's own A64FX the kernel warns at boot, so another core gives that name.
	a64fx) kernel=6.1-arm64 arch=arm64 pmu=arm cpu=neoverse-n1,midr=0x461f0010 cpus=1 icount=1 ;;
	debug | debug-rest) kernel=debug cpu=EPYC-Milan,xlevel=0x80000022,pmu=on ;;
	# kmemleak nearly doubles a guest's time, so only the shorter debug run has it.
	nopmu | nopmu-rest) kernel=debug pmu=none cpu=Skylake-Server kmemleak=on ;;
	races) kernel=debug cpu=EPYC-Milan,xlevel=0x80000022,pmu=on kmemleak=on ;;
	# In real time on a busy host, such a guest does little but serve its timer.
	stress) kernel=debug cpu=EPYC-Milan,xlevel=0x80000022,pmu=on kmemleak=on icount=1 ;;
	oldest) kernel=5.10-amd64 ;;
	newest) kernel=newest-amd64 ;;
	ppc64le) kernel=6.12-ppc64el arch=ppc64el pmu=power cpu=power9 cpus=1 icount=1 ;;
	x86-32) kernel=6.12-amd64 arch=i386 ;;
	arm32) kernel=6.1-arm64 arch=armhf pmu=arm cpu=neoverse-n1 cpus=1 icount=1 ;;
	spr | spr-tools | zen4 | hybrid | big-cores | zen1 | skylake) describe_model_guest "$1" ;;
	*) die "there is no guest $1; choose from ${guests[*]} ${long_guests[*]}" ;;
	esac
	[[ ! ${KERNEL_TREE-} || $kernel != *-amd64 ]] || kernel=tree-$(basename "$KERNEL_TREE")
}

# The guests that test kpapi on the rest of tests/harness/x86-pmu. They load the kernel's modules
# that drivers names, and with has_perf they get this machine's perf.
describe_model_guest()
{
	kernel=6.12-amd64 pmu=intel drivers=(rapl intel_rapl_msr) has_perf=1
	case $1 in
	spr) cpu=Skylake-Server,model=143,pmu=on has_perf=0 ;;
	spr-tools) cpu=Skylake-Server,model=143,pmu=on ;;
	zen4) cpu=EPYC-Milan,model=17,xlevel=0x80000022,pmu=on pmu=amd ;;
	# On a busy host the kernel may distrust the TSC, and the CPUs' clocks then drift apart.
	hybrid) cpu=Skylake-Client,model=151,level=0x1a,pmu=on drivers=() boot_options=tsc=reliable ;;
	big-cores) cpu=Skylake-Client,model=151,pmu=on drivers=() ;;
	zen1) pmu=amd drivers=() ;;
	skylake) cpu=Skylake-Server,pmu=on drivers=() ;;
	esac
}

# For Debian's architecture $1, set cross, the prefix of its tools, and triplet, its libraries'.
describe_architecture()
{
	case $1 in
	amd64) cross=x86_64-linux-gnu ;;
	arm64) cross=aarch64-linux-gnu ;;
	armhf) cross=arm-linux-gnueabihf ;;
	i386) cross=i686-linux-gnu ;;
	ppc64el) cross=powerpc64le-linux-gnu ;;
	esac
	triplet=${cross/i686/i386}
}
