// SPDX-License-Identifier: GPL-2.0-only
/* The perf core exports no way to find a context, but each event points to its own. */
#include <linux/cred.h>

#include "context.h"
#include "perf_internals.h"
#include "rights.h"

static struct perf_event *create_dummy(int cpu, struct task_struct *task, bool inherit)
{
	/* A software event is far cheaper, but before Linux 6.2 it has a separate context. */
	struct perf_event_attr attr = {
		.type = PAPI_ONE_CONTEXT ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PAPI_ONE_CONTEXT ? PERF_COUNT_SW_DUMMY : PERF_COUNT_HW_CPU_CYCLES,
		.disabled = true,
		.pinned = true,
		.inherit = inherit,
		.exclude_kernel = true,
		.exclude_guest = true,
	};

	return perf_event_create_kernel_counter(&attr, cpu, task, NULL, NULL);
}

struct perf_event *papi_context_enter(int cpu, struct task_struct *task, bool inherit)
{
	const struct cred *caller = override_creds(papi_kernel_cred());
	struct perf_event *event = create_dummy(cpu, task, inherit);

	revert_creds(caller);
	return event;
}

/* The perf core checks the creator of a CPU-wide kernel counter as it does in its system call. */
int papi_context_check_perf_access(int cpu)
{
	struct perf_event *event = create_dummy(cpu, NULL, false);

	if (IS_ERR(event))
		return event == ERR_PTR(-ENOMEM) ? -ENOMEM : -EACCES;
	perf_event_release_kernel(event);
	return 0;
}
