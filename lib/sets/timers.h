/* SPDX-License-Identifier: BSD-3-Clause */
/* What the rest of the library needs of timers.c, which has the PAPI_get_*() clocks. */
#ifndef PAPI_SETS_TIMERS_H
#define PAPI_SETS_TIMERS_H

#include <papi.h>

#include "base/clock.h"

/* PAPI_get_real_cyc(), without a call where that is a single instruction. */
static force_inline long long papi_real_cycles(void)
{
#if defined(__x86_64__) || defined(__i386__)
	return (long long)papi_ticks();
#else
	return PAPI_get_real_cyc();
#endif
}

/*
 * The calling thread is starting the set @handle, which counts that thread. While the set runs,
 * PAPI_get_virt_nsec() asks its counters for the thread's CPU time, which saves a system call.
 */
void papi_timer_follow(int handle);

#endif
