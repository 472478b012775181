// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.2 a task has one perf context, instead of one for hardware and one for software. */
#include <linux/perf_event.h>

static struct perf_event_context *probe(struct task_struct *task)
{
	return task->perf_event_ctxp;
}
