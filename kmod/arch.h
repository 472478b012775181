/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between processors. Each header below provides:
 *
 * PAPI_ARCH_READS_COUNTERS      can counters be read directly? If not, there is no page or hook
 * PAPI_ARCH_NEEDS_ANCHOR        must a hardware event be told of mappings to allow user reads?
 * papi_arch_sampling()          how precise samples are taken
 * papi_arch_counts_siblings()   does this core event also count the core's other threads?
 * papi_arch_prepare()           set up a core event's attributes; @user_reads if it has a page
 * papi_arch_counter_mask()      the bits that a counter has; 0 if they cannot be read directly
 * papi_arch_first_argument()    of the function at whose entry a kprobe saved these registers
 * papi_arch_user_index()        a placed event's slot index for user space, or 0
 * papi_arch_kernel_index()      the same for papi_arch_read_counter()
 * papi_arch_read_counter()      read this CPU's counter, from any context
 * papi_arch_ticks()             a clock that user space can read too
 * papi_arch_tick_khz()          its rate; 0 if there is none, or it is not steady
 */
#ifndef PAPI_ARCH_H
#define PAPI_ARCH_H

#include "perf_internals.h"

enum papi_sampling {
	PAPI_SAMPLING_IMPRECISE,
	PAPI_SAMPLING_PEBS, /* by the counter itself */
	PAPI_SAMPLING_IBS, /* by another PMU, which cannot tell modes apart */
};

#if defined(CONFIG_X86)
#include "arch/x86.h"
#elif defined(CONFIG_ARM64)
#include "arch/arm64.h"
#else
#include "arch/generic.h"
#endif

#endif
