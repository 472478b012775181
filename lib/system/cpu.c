// SPDX-License-Identifier: BSD-3-Clause
/* The identity and clock rate of this machine's CPU, from CPUID, /proc/cpuinfo or sysfs. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"
#include "probe.h"
#include "base/error.h"
#include "base/clock.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static struct cpuid_regs cpuid(unsigned int leaf, unsigned int subleaf)
{
	struct cpuid_regs regs;

	__cpuid_count(leaf, subleaf, regs.eax, regs.ebx, regs.ecx, regs.edx);
	return regs;
}

static int identify(PAPI_hw_info_t *hw, char id[CPU_ID_SIZE])
{
	papi_cpuid_identify(cpuid, hw, id);
	return PAPI_OK;
}

static int add_details(PAPI_hw_info_t *hw)
{
	papi_cpuid_brand(cpuid, hw);
	papi_cpuid_hypervisor(cpuid, hw);
	papi_cpuid_tlbs(cpuid, hw->vendor, &hw->mem_hierarchy);
	return PAPI_OK;
}
#else
static int identify(PAPI_hw_info_t *hw, char id[CPU_ID_SIZE])
{
	return papi_cpuinfo_identify(PROC_CPUINFO, hw, id);
}

/* Without CPUID, a hypervisor shows only in the names that its firmware gives the machine. */
static int add_details(PAPI_hw_info_t *hw)
{
	static const struct {
		const char *path, *text, *vendor;
	} signs[] = {
		{ "/sys/hypervisor/type", "xen", "Xen" },
		{ "/sys/class/dmi/id/product_name", "KVM", "KVM" },
		{ "/sys/class/dmi/id/sys_vendor", "QEMU", "QEMU" },
		{ "/sys/class/dmi/id/sys_vendor", "VMware", "VMware" },
		{ "/sys/class/dmi/id/product_name", "Virtual Machine", "Microsoft Hv" },
		{ "/proc/device-tree/hypervisor/compatible", "linux,kvm", "KVM" },
		{ "/proc/device-tree/compatible", "linux,dummy-virt", "QEMU" },
		{ "/proc/device-tree/compatible", "qemu,pseries", "QEMU" },
	};
	char text[PAPI_2MAX_STR_LEN];

	for (int i = 0; i < ARRAY_SIZE(signs) && !hw->virtualized; i++) {
		int err = papi_read_optional(text, sizeof(text), "%s", signs[i].path);

		if (err)
			return err;
		if (!strstr(text, signs[i].text))
			continue;
		hw->virtualized = 1;
		snprintf(hw->virtual_vendor_string, sizeof(hw->virtual_vendor_string), "%s",
			 signs[i].vendor);
	}
	return PAPI_OK;
}
#endif

int papi_cpu_id(const char **id)
{
	static char text[CPU_ID_SIZE];
	static bool known;
	int err = known ? PAPI_OK : identify(&(PAPI_hw_info_t){ 0 }, text);

	known = !err;
	*id = text;
	return err;
}

/*
 * Measure the clock rate, because Arm servers often publish none. Each addition depends on the one
 * before, and so takes exactly one cycle. The fastest of three attempts is the least disturbed.
 */
static int measure_mhz(void)
{
	const long long additions = 1 << 15;
	long long best_ns = LLONG_MAX;
	unsigned long sum = 1;

	for (int attempt = 0; attempt < 3; attempt++) {
		long long start = papi_clock_nsec(CLOCK_MONOTONIC), ns;

#pragma GCC unroll 64
		for (long long i = 0; i < additions; i++) {
			sum += sum;
			__asm__ volatile("" : "+r"(sum));
		}
		ns = papi_clock_nsec(CLOCK_MONOTONIC) - start;
		if (ns > 0 && ns < best_ns)
			best_ns = ns;
	}
	return (int)(additions * 1000 / best_ns) ?: 1;
}

/* Returns the rate, 0 if cpufreq does not report it, or a transient error. */
static int cpufreq_mhz(const char *limit)
{
	long long khz;
	int err = papi_read_number(&khz, SYSFS_SYSTEM "/cpu/cpu0/cpufreq/cpuinfo_%s_freq", limit);

	if (err)
		return err;
	return khz / 1000 < INT_MAX ? (int)(khz / 1000) : 0;
}

int papi_cpu_max_mhz(void)
{
	static atomic_int known_mhz;
	int mhz = atomic_load_explicit(&known_mhz, memory_order_relaxed), unknown = 0, saved_errno;

	if (mhz)
		return mhz;
	saved_errno = errno;
	mhz = cpufreq_mhz("max") ?: papi_cpuinfo_mhz(PROC_CPUINFO) ?: measure_mhz();
	errno = saved_errno;
	if (mhz < 0)
		return mhz;
	/* Threads that race here may find different rates; all must use the same one. */
	return atomic_compare_exchange_strong(&known_mhz, &unknown, mhz) ? mhz : unknown;
}

int papi_cpu_max_mhz_or_estimate(void)
{
	int mhz = papi_cpu_max_mhz();

	return mhz < 0 ? measure_mhz() : mhz;
}

int papi_cpu_describe(PAPI_hw_info_t *hw)
{
	char id[CPU_ID_SIZE];
	int max_mhz, min_mhz, err = identify(hw, id) ?: add_details(hw);

	if (err)
		return err;
	max_mhz = papi_cpu_max_mhz();
	if (max_mhz < 0)
		return max_mhz;
	min_mhz = cpufreq_mhz("min");
	if (min_mhz < 0)
		return min_mhz;

	hw->cpu_max_mhz = max_mhz;
	hw->cpu_min_mhz = min_mhz ?: max_mhz;
	hw->clock_mhz = max_mhz;
	hw->mhz = (float)max_mhz;
	return PAPI_OK;
}
