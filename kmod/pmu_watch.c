// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells page_guard.c that counters are about to move.
 *
 * The perf core disables the PMU around each change of its counters. The driver's function for that
 * can be traced even where the perf core itself cannot. Unlike a kprobe, a permanent ftrace
 * callback misses no call, and cannot be switched off.
 */
#include "pmu_watch.h"

#if PAPI_HAVE_PMU_WATCH

#include <linux/ftrace.h>

#include "page.h"
#include "perf_internals.h"

static void (*announce)(void);

static void pmu_disabling(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct pt_regs *regs)
{
	announce();
}

static struct ftrace_ops watch = { .func = pmu_disabling, .flags = FTRACE_OPS_FL_PERMANENT };

int papi_pmu_watch_init(void (*callback)(void))
{
	struct perf_event *event = papi_page_create_anchor();
	int err;

	if (IS_ERR(event))
		return PTR_ERR(event);
	announce = callback;
	err = ftrace_set_filter_ip(&watch, papi_pmu_disable_address(papi_event_pmu(event)), 0, 1);
	perf_event_release_kernel(event);
	if (!err)
		err = register_ftrace_function(&watch);
	if (err)
		ftrace_free_filter(&watch);
	return err;
}

void papi_pmu_watch_exit(void)
{
	unregister_ftrace_function(&watch);
	ftrace_free_filter(&watch);
	/* The callback runs with interrupts off, so this waits until no CPU is in it. */
	synchronize_rcu();
}

#endif
