/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_SETS_TIMERS_H
#define PAPI_SETS_TIMERS_H

/* The caller is starting this set of its own, which may spare the virtual timer the kernel. */
void papi_timer_follow(int handle);

#endif
