/* SPDX-License-Identifier: GPL-2.0-only */
/* Notice of each change of the core PMU, for page_guard.c on RHEL 8. */
#ifndef PAPI_PMU_WATCH_H
#define PAPI_PMU_WATCH_H

#include <linux/errno.h>

#if defined(CONFIG_X86) && !defined(CONFIG_GENERIC_ENTRY) && defined(CONFIG_DYNAMIC_FTRACE) && \
	defined(HAVE_FTRACE_PERMANENT) && !defined(HAVE_FTRACE_REGS)
#define PAPI_HAVE_PMU_WATCH 1

/*
 * From now on @callback is called on a CPU, with interrupts off, before the perf core moves, starts
 * or stops any counter there. Reloads in the PMU's own interrupt are not announced.
 */
int papi_pmu_watch_init(void (*callback)(void));
void papi_pmu_watch_exit(void);
#else
#define PAPI_HAVE_PMU_WATCH 0

static inline int papi_pmu_watch_init(void (*callback)(void))
{
	return -EOPNOTSUPP;
}

static inline void papi_pmu_watch_exit(void)
{
}
#endif

#endif
