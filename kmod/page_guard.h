/* SPDX-License-Identifier: GPL-2.0-only */
/* The guard: keeps users' counter pages up to date when the hook is a kprobe. */
#ifndef PAPI_PAGE_GUARD_H
#define PAPI_PAGE_GUARD_H

#include <linux/err.h>
#include <linux/types.h>

#include "pmu_watch.h"

struct papi_set;
struct perf_event;

/* Only x86 has user-return notifiers. */
#if defined(CONFIG_USER_RETURN_NOTIFIER) && (defined(CONFIG_GENERIC_ENTRY) || PAPI_HAVE_PMU_WATCH)
#define PAPI_HAVE_PAGE_GUARD 1

/* Also succeeds if the guard cannot work now, because ftrace is off or there is no PMU. */
int papi_page_guard_init(void);
void papi_page_guard_exit(void);
bool papi_page_guard_works(void);

/* Creates the event that clears the indexes of @set's page at each context switch; disabled. */
struct perf_event *papi_page_guard_create(struct papi_set *set);

/*
 * Check the current thread's pages until the thread leaves this CPU. No index of @set may be
 * published unless this returns true. Call in any context, with interrupts off.
 */
bool papi_page_guard_engage(const struct papi_set *set);
#else
#define PAPI_HAVE_PAGE_GUARD 0

static inline int papi_page_guard_init(void)
{
	return 0;
}

static inline void papi_page_guard_exit(void)
{
}

static inline bool papi_page_guard_works(void)
{
	return false;
}

static inline struct perf_event *papi_page_guard_create(struct papi_set *set)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline bool papi_page_guard_engage(const struct papi_set *set)
{
	return false;
}
#endif

#endif
