/* SPDX-License-Identifier: GPL-2.0-only */
/* A way into the perf context that has the hardware events of a thread or a CPU. */
#ifndef PAPI_CONTEXT_H
#define PAPI_CONTEXT_H

#include <linux/perf_event.h>

/*
 * Creates a disabled event in the context of @task, or of @cpu if @task is NULL. The event never
 * counts, and keeps the context alive. It is pinned, so that it can serve as a set's rescheduler; see
 * rescheduler.c. With @inherit, later children get a copy.
 */
struct perf_event *papi_context_enter(int cpu, struct task_struct *task, bool inherit);

/* Returns 0 if perf_event_open() would let the caller count on @cpu; else -EACCES or -ENOMEM. */
int papi_context_check_perf_access(int cpu);

#endif
