/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between processors. Each header in arch/ provides:
 *
 * PAPI_ARCH_READS_COUNTERS     whether counters can be read directly; if not, no page and no hook
 * PAPI_ARCH_NEEDS_ANCHOR       whether user reads need the anchor event that page.h describes
 * PAPI_ARCH_RAW_CONFIG_MASK    the bits of papi_event_encoding() that are a raw config; or 0
 * PAPI_ARCH_HAS_FIRST_ARGUMENT whether papi_arch_first_argument() works
 * PAPI_ARCH_NR_REGISTERS       the registers of a stream's sample; 0 if stacks cannot be copied
 * papi_arch_sampling()         how precise samples are taken
 * papi_arch_extra_rights()     the PAPI_RIGHT_* for a core event that counts more than its thread
 * papi_arch_is_metric_of()     whether the driver computes a member's count from its leader's
 * papi_arch_prepare()          adjusts a core event's attributes; @user_reads if the set has a page
 * papi_arch_counter_mask()     the bits of a hardware counter; 0 if it cannot be read directly
 * papi_arch_first_argument()   a function's first argument, from the registers at its entry
 * papi_arch_user_index()       the slot index of an event on the PMU, for user space; or 0
 * papi_arch_kernel_index()     the slot index of such an event, for papi_arch_read_counter(); or 0
 * papi_arch_read_counter()     reads a hardware counter of this CPU, in any context
 * papi_arch_wipe_counter()     hides the last value of a stopped counter from the next thread
 * papi_arch_ticks()            reads the tick counter, a clock that user space can read too
 * papi_arch_tick_khz()         the tick counter's rate; 0 if there is none, or if it is not steady
 *
 * And unless PAPI_ARCH_NR_REGISTERS is 0:
 *
 * papi_arch_save_registers()   stores a user's registers in the order of <linux/papi_stream.h>
 * papi_arch_is_32bit()         whether a user's registers are those of a 32-bit program
 * papi_arch_copy_from_user()   copies resident memory from a user address, in any context; returns
 *                              the number of bytes that it could not copy
 */
#ifndef PAPI_ARCH_H
#define PAPI_ARCH_H

#include <linux/papi.h>

#include "perf_internals.h"

enum papi_sampling {
	PAPI_SAMPLING_IMPRECISE,
	PAPI_SAMPLING_PEBS, /* Intel: the counter itself takes the samples */
	PAPI_SAMPLING_IBS, /* AMD: another PMU does, which cannot exclude any mode */
};

#if defined(CONFIG_X86)
#include "arch/x86.h"
#elif defined(CONFIG_ARM64)
#include "arch/arm64.h"
#else
#include "arch/generic.h"
#endif

#if !PAPI_ARCH_NR_REGISTERS
static inline void papi_arch_save_registers(u64 *to, const struct pt_regs *regs)
{
}

static inline bool papi_arch_is_32bit(struct pt_regs *regs)
{
	return false;
}

static inline unsigned long papi_arch_copy_from_user(void *to, unsigned long from, u32 size)
{
	return size;
}
#endif

#endif
