/* SPDX-License-Identifier: BSD-3-Clause */
/* What the rest of the library needs of timers.c, which has the PAPI_get_*() clocks. */
#ifndef PAPI_SETS_TIMERS_H
#define PAPI_SETS_TIMERS_H

/*
 * The calling thread is starting the set @handle, which counts that thread. While the set runs,
 * PAPI_get_virt_nsec() asks its counters for the thread's CPU time, which saves a system call.
 */
void papi_timer_follow(int handle);

#endif
