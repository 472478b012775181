/* SPDX-License-Identifier: BSD-3-Clause */
/* The kernel's clocks, in nanoseconds. */
#ifndef PAPI_BASE_CLOCK_H
#define PAPI_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "compiler.h"

#define NSEC_PER_SEC 1000000000LL

/* Async-signal-safe. */
static inline long long papi_clock_nsec(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The hardware clock that the kernel's pages of counters refer to: the TSC, or Arm's CNTVCT. */
static force_inline uint64_t papi_ticks(void)
{
	uint64_t now = 0;

#if defined(__x86_64__) || defined(__i386__)
	now = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	/* Without the isb, the CPU could read the clock before earlier instructions finish. */
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(now));
#endif
	return now;
}

#endif
