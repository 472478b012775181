// SPDX-License-Identifier: GPL-2.0-only
/* RHEL 8 keeps its kernel's ABI by moving fields that have grown to an extension of the task. */
#include <linux/sched.h>

static u64 probe(struct task_struct *task)
{
	return task->task_struct_rh->self_exec_id;
}
