/* SPDX-License-Identifier: GPL-2.0-only */
/* The x86 side of arch.h, which describes each name. */
#ifndef PAPI_X86_H
#define PAPI_X86_H

#include <asm/cpufeature.h>
#include <asm/processor.h>
/* Newer kernels declare cpuid_eax() in this header. Sparse lacks __has_include. */
#ifdef __has_include
#if __has_include("asm/cpuid/api.h")
#include <asm/cpuid/api.h>
#endif
#endif
#include <asm/tsc.h>

#define PAPI_ARCH_READS_COUNTERS true
#define PAPI_ARCH_NEEDS_ANCHOR true
#define PAPI_ARCH_RAW_CONFIG_MASK AMD64_RAW_EVENT_MASK /* includes Intel's bits */
#define PAPI_ARCH_HAS_FIRST_ARGUMENT true

#define AMD_COUNTER_BITS 48
#define INTEL_PMU_LEAF 0xa
#define INTEL_SLOTS 0x0400
#define INTEL_FIRST_METRIC 0x8000
/* Every type of Intel core has at least this many hardware counters. */
#define COMMON_GENERAL_COUNTERS 4
#define COMMON_FIXED_COUNTERS 3

static inline bool papi_x86_is_amd(void)
{
#ifdef X86_VENDOR_HYGON
	if (boot_cpu_data.x86_vendor == X86_VENDOR_HYGON)
		return true;
#endif
	return boot_cpu_data.x86_vendor == X86_VENDOR_AMD;
}

static inline bool papi_x86_is_hybrid(void)
{
#ifdef X86_FEATURE_HYBRID_CPU
	return boot_cpu_has(X86_FEATURE_HYBRID_CPU);
#else
	return false;
#endif
}

static inline enum papi_sampling papi_arch_sampling(void)
{
	return papi_x86_is_amd() ? PAPI_SAMPLING_IBS : PAPI_SAMPLING_PEBS;
}

/* With Intel's AnyThread bit, an event also counts the core's other hardware threads. */
static inline u32 papi_arch_extra_rights(u32 type, u64 config)
{
	if (papi_x86_is_amd() || type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
		return 0;
	return config & ARCH_PERFMON_EVENTSEL_ANY ? PAPI_RIGHT_CPU : 0;
}

/*
 * Intel's topdown metrics have event select 0 and a unit mask from 0x80 on. Their register holds
 * only fractions of the leader's slots, and the driver resets and restores the slots counter as it
 * needs. So rdpmc gives the count of neither. AMD's driver has no such events, and an AMD event
 * with this encoding merely loses its fast reads.
 */
static inline bool papi_arch_is_metric_of(const struct perf_event_attr *member,
					  const struct perf_event_attr *leader)
{
	return (leader->config & INTEL_ARCH_EVENT_MASK) == INTEL_SLOTS &&
	       !(member->config & ARCH_PERFMON_EVENTSEL_EVENT) &&
	       (member->config & INTEL_ARCH_EVENT_MASK) >= INTEL_FIRST_METRIC;
}

static inline void papi_arch_prepare(struct perf_event_attr *attr, bool user_reads)
{
}

static inline u64 papi_arch_counter_mask(void)
{
	union cpuid10_eax eax = {};

	if (papi_x86_is_amd())
		return GENMASK_ULL(AMD_COUNTER_BITS - 1, 0);
	if (boot_cpu_data.cpuid_level >= INTEL_PMU_LEAF)
		eax.full = cpuid_eax(INTEL_PMU_LEAF);
	return eax.split.bit_width ? GENMASK_ULL(eax.split.bit_width - 1, 0) : 0;
}

static inline unsigned long papi_arch_first_argument(const struct pt_regs *regs)
{
	/* The 32-bit kernel is built with -mregparm=3. */
	return IS_ENABLED(CONFIG_X86_64) ? regs->di : regs->ax;
}

static inline u32 papi_arch_user_index(struct perf_event *event)
{
	/*
	 * A reader may move to another type of core between loading the index
	 * and rdpmc, which faults on a counter that this core lacks.
	 */
	if (papi_x86_is_hybrid()) {
		int idx = papi_event_driver_index(event);

		if (idx >= INTEL_PMC_IDX_FIXED + COMMON_FIXED_COUNTERS ||
		    (idx >= COMMON_GENERAL_COUNTERS && idx < INTEL_PMC_IDX_FIXED))
			return 0;
	}
	return papi_event_user_index(event);
}

static inline u32 papi_arch_kernel_index(struct perf_event *event)
{
	/* Only the core PMU's driver has the mapping callbacks, and counters for rdpmc. */
	return papi_event_has_mapping_callbacks(event) ? papi_event_rdpmc_operand(event) + 1 : 0;
}

static __always_inline u64 papi_arch_read_counter(u32 counter)
{
	u32 low, high;

	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
	return (u64)high << 32 | low;
}

/* rdpmc is allowed for each process, and the driver clears the counters for such a process. */
static inline void papi_arch_wipe_counter(struct perf_event *event)
{
}

static __always_inline u64 papi_arch_ticks(void)
{
	return rdtsc();
}

/*
 * The time-stamp counter must be steady. Those of different CPUs need not agree, because each
 * context switch takes a new stamp.
 */
static inline u32 papi_arch_tick_khz(void)
{
	return boot_cpu_has(X86_FEATURE_CONSTANT_TSC) || !check_tsc_unstable() ? tsc_khz : 0;
}

#ifdef CONFIG_X86_64
#define PAPI_ARCH_NR_REGISTERS 17

static inline void papi_arch_save_registers(u64 *to, const struct pt_regs *regs)
{
	const u64 values[PAPI_ARCH_NR_REGISTERS] = {
		regs->ax,  regs->dx,  regs->cx,	 regs->bx,  regs->si,  regs->di,
		regs->bp,  regs->sp,  regs->r8,	 regs->r9,  regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15, regs->ip,
	};

	memcpy(to, values, sizeof(values));
}

static inline bool papi_arch_is_32bit(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

/* Unlike other copies, this one refuses while the CPU has another thread's page tables. */
static inline unsigned long papi_arch_copy_from_user(void *to, unsigned long from, u32 size)
{
	return copy_from_user_nmi(to, (const void __user *)from, size);
}
#else
#define PAPI_ARCH_NR_REGISTERS 0
#endif

#endif
