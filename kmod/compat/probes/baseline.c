// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the module needs of every kernel. If this probe fails, the build stops: the kernel is too
 * old, or the compiler cannot run and the failures of the other probes would mean nothing.
 */
/* Exports: perf_event_create_kernel_counter perf_event_period __xa_alloc_cyclic */
#include <linux/fs.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>
#include <net/genetlink.h>

static int probe(struct perf_event *event, struct kernel_siginfo *info, struct genl_family *family,
		 struct file_operations *operations, const void __user *from)
{
	operations->compat_ioctl = compat_ptr_ioctl;
	family->policy = NULL;
	return perf_event_period(event, 1) + copy_struct_from_user(info, sizeof(*info), from, 1) +
	       down_read_killable(&get_task_struct(current)->signal->exec_update_lock) +
	       str_has_prefix("", "") + xa_limit_31b.max + CAP_PERFMON;
}
