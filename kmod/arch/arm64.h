/* SPDX-License-Identifier: GPL-2.0-only */
/* The arm64 side of arch.h, which describes each name. */
#ifndef PAPI_ARM64_H
#define PAPI_ARM64_H

#include <asm/arch_timer.h>
#include <asm/cputype.h>
#include <asm/sysreg.h>
#include <linux/bitfield.h>

#define PAPI_ARCH_READS_COUNTERS true
#define PAPI_ARCH_NEEDS_ANCHOR false
#define PAPI_ARCH_RAW_CONFIG_MASK GENMASK_ULL(15, 0)
#define PAPI_ARCH_HAS_FIRST_ARGUMENT true
#define PAPI_ARCH_NR_REGISTERS 33

#define ARM64_CONFIG1_LONG BIT(0)
#define ARM64_CONFIG1_USER_READS BIT(1)
#define ARM64_CYCLE_COUNTER 31
#define ARM64_DFR0_PMU_VERSION GENMASK(11, 8)
#define ARM64_PMU_IS_VENDORS 0xf

/* The driver accepts precise_ip but ignores it, so no precision can be promised. */
static inline enum papi_sampling papi_arch_sampling(void)
{
	return PAPI_SAMPLING_IMPRECISE;
}

/*
 * Fujitsu's A64FX has events on its core PMU that others have on an uncore PMU: energy, and the bus
 * and L2 traffic of a whole group of cores. The driver uses only the low 16 bits of the config.
 */
static inline u32 papi_arch_extra_rights(u32 type, u64 config)
{
	if ((read_cpuid_id() & MIDR_CPU_MODEL_MASK) != MIDR_FUJITSU_A64FX ||
	    type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
		return 0;
	switch (config & PAPI_ARCH_RAW_CONFIG_MASK) {
	case 0x1e0: /* EA_CORE */
	case 0x308: /* L2_MISS_WAIT */
	case 0x309: /* L2_MISS_COUNT */
	case 0x310 ... 0x31e: /* BUS_READ_TOTAL_* and BUS_WRITE_TOTAL_* */
	case 0x330: /* L2_PIPE_VAL */
	case 0x350: /* L2_PIPE_COMP_ALL */
	case 0x370: /* L2_PIPE_COMP_PF_L2MIB_MCH */
	case 0x396: /* L2D_CACHE_SWAP_LOCAL */
	case 0x3e0: /* EA_L2 */
	case 0x3e8: /* EA_MEMORY */
		return PAPI_RIGHT_UNCORE;
	default:
		return 0;
	}
}

static inline bool papi_arch_is_metric_of(const struct perf_event_attr *member,
					  const struct perf_event_attr *leader)
{
	return false;
}

/*
 * Always use 32-bit counters. On most cores a 64-bit one is two chained hardware counters, which
 * cannot be read in one piece.
 */
static inline void papi_arch_prepare(struct perf_event_attr *attr, bool user_reads)
{
	attr->config1 &= ~(ARM64_CONFIG1_LONG | ARM64_CONFIG1_USER_READS);
	if (user_reads)
		attr->config1 |= ARM64_CONFIG1_USER_READS;
}

/* Apple's cores have a PMU of their own, and none of the registers that are read here. */
static inline u64 papi_arch_counter_mask(void)
{
	u64 version = FIELD_GET(ARM64_DFR0_PMU_VERSION, read_sysreg(id_aa64dfr0_el1));

	return version && version != ARM64_PMU_IS_VENDORS ? U32_MAX : 0;
}

static inline unsigned long papi_arch_first_argument(const struct pt_regs *regs)
{
	return regs->regs[0];
}

static inline u32 papi_arch_user_index(struct perf_event *event)
{
	u32 index = papi_event_user_index(event);

	/*
	 * With several types of core, a reader may migrate between loading the index and reading
	 * the hardware counter, and would fault on a core where it has no access.
	 */
	if (!cpumask_subset(cpu_online_mask, papi_event_supported_cpus(event)))
		return 0;
	return index <= ARM64_CYCLE_COUNTER + 1 ? index : 0;
}

static inline u32 papi_arch_kernel_index(struct perf_event *event)
{
	int idx = papi_event_driver_index(event);

#ifdef HAVE_ARM_HARDWARE_INDEX
	return idx <= ARM64_CYCLE_COUNTER ? idx + 1 : 0;
#else
	/* The driver numbers the cycle counter 0, and the others from 1. */
	return idx ?: ARM64_CYCLE_COUNTER + 1;
#endif
}

static __always_inline u64 papi_arch_read_counter(u32 counter)
{
	u64 selected, value;

	if (counter == ARM64_CYCLE_COUNTER)
		return read_sysreg(pmccntr_el0);

	/* Restore the selector afterwards, since this call may have interrupted another reader. */
	selected = read_sysreg(pmselr_el0);
	write_sysreg(counter, pmselr_el0);
	isb();
	value = read_sysreg(pmxevcntr_el0);
	write_sysreg(selected, pmselr_el0);
	isb();
	return value;
}

/*
 * The driver closes the counters to user mode only when it next starts some counter. Until then any
 * thread on this CPU can read what a counter last held. Closing them here instead would kill a
 * reader that has just loaded its index, so the counter is cleared.
 */
static inline void papi_arch_wipe_counter(struct perf_event *event)
{
	papi_event_clear_hardware_counter(event);
}

static inline bool papi_arm64_has_timer_errata(void)
{
#ifdef CONFIG_ARM_ARCH_TIMER_OOL_WORKAROUND
	return raw_cpu_read(timer_unstable_counter_workaround);
#else
	return false;
#endif
}

static __always_inline u64 papi_arch_ticks(void)
{
	return __arch_counter_get_cntvct();
}

/*
 * On machines with timer errata the tick counter can jump, and only the kernel's own way of reading
 * it corrects that.
 */
static inline u32 papi_arch_tick_khz(void)
{
	u32 hz = arch_timer_get_cntfrq();

	return papi_arm64_has_timer_errata() || hz % MSEC_PER_SEC ? 0 : hz / MSEC_PER_SEC;
}

static inline void papi_arch_save_registers(u64 *to, const struct pt_regs *regs)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[ARRAY_SIZE(regs->regs)] = compat_user_mode(regs) ? regs->compat_sp : regs->sp;
	to[ARRAY_SIZE(regs->regs) + 1] = regs->pc;
}

static inline bool papi_arch_is_32bit(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

/*
 * The raw copy, because on some kernels the checks of hardened usercopy take a lock for memory from
 * vmap(). The caller has checked the address.
 */
static inline unsigned long papi_arch_copy_from_user(void *to, unsigned long from, u32 size)
{
	unsigned long left;

	pagefault_disable();
	left = raw_copy_from_user(to, (const void __user *)from, size);
	pagefault_enable();
	return left;
}

#endif
