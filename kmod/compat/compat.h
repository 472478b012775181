/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module is written for the newest kernel API, and this header supplies that API on older
 * kernels. Kbuild includes it in every file. Each HAVE_NAME comes from probes/name.c. The
 * differences in the perf core's private structures are in perf_internals.h.
 */
#ifndef PAPI_COMPAT_H
#define PAPI_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#else
#include <linux/sched/coredump.h>
#endif

/*
 * If @task is undumpable, returns the user namespace in which an observer needs CAP_SYS_PTRACE;
 * otherwise NULL. The caller holds task_lock() unless @task is current, and the task has an mm.
 */
static inline struct user_namespace *papi_undumpable_in(struct task_struct *task)
{
#ifdef HAVE_EXEC_STATE
	struct task_exec_state *state = rcu_dereference_protected(
		task->exec_state, task == current || lockdep_is_held(&task->alloc_lock));

	return READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER ? NULL : state->user_ns;
#else
	return get_dumpable(task->mm) == SUID_DUMP_USER ? NULL : task->mm->user_ns;
#endif
}

/* A number that changes at each exec of @task. The caller holds a reference on the task. */
static inline u64 papi_exec_id(const struct task_struct *task)
{
#ifdef HAVE_EXEC_ID_IN_EXTENSION
	return READ_ONCE(task->task_struct_rh->self_exec_id);
#else
	return READ_ONCE(task->self_exec_id);
#endif
}

/* A task's label, as each security module that has labels gives it to the audit system. */
#if defined(HAVE_TASK_LSM_PROP)
#define PAPI_TASK_LABEL struct lsm_prop
#define papi_get_task_label security_task_getlsmprop_obj
#elif defined(HAVE_TASK_LSM_BLOB)
#define PAPI_TASK_LABEL struct lsmblob
#define papi_get_task_label security_task_getlsmblob_obj
#elif defined(HAVE_TASK_SECID_OBJ)
#define PAPI_TASK_LABEL u32
#define papi_get_task_label security_task_getsecid_obj
#else
#define PAPI_TASK_LABEL u32
#define papi_get_task_label security_task_getsecid
#endif

/* The path and the inode of a mapped file, as /proc/PID/maps shows them. */
#ifdef HAVE_FILE_USER_PATH
#define papi_mapped_path(file) file_user_path(file)
#define papi_mapped_inode(file) file_user_inode(file)
#else
#define papi_mapped_path(file) (&(file)->f_path)
#define papi_mapped_inode(file) file_inode(file)
#endif

/* Older kernels define this only on some architectures. */
#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX TASK_SIZE
#endif

/* Spares a large local variable the zeroing of CONFIG_INIT_STACK_ALL_ZERO. */
#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set, unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

/*
 * PAPI_FTRACE_FLAGS is defined only if an ftrace callback can get a function's arguments. While a
 * permanent callback is registered, kernel.ftrace_enabled cannot be set to 0.
 */
#if defined(HAVE_FTRACE_REGS) && defined(HAVE_FTRACE_ARGUMENTS)
#define PAPI_FTRACE_FLAGS FTRACE_OPS_FL_PERMANENT
#define papi_ftrace_first_argument(fregs) ftrace_regs_get_argument(fregs, 0)
#elif defined(HAVE_FTRACE_REGS) && defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#define PAPI_FTRACE_FLAGS (FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_SAVE_REGS)
#define papi_ftrace_first_argument(fregs) papi_arch_first_argument(ftrace_get_regs(fregs))
#endif

/* Without ftrace_free_filter(), resetting the filter to an empty one frees its memory. */
#ifndef HAVE_FTRACE_FREE_FILTER
#undef ftrace_free_filter
#define ftrace_free_filter(ops) ((void)ftrace_set_filter(ops, NULL, 0, 1))
#endif

/*
 * Before 5.11, a page that is charged to a memory cgroup is marked in the field that counts its
 * mappings, so such a page cannot be mapped.
 */
#ifdef PG_kmemcg
#define PAPI_GFP_MAPPABLE_ACCOUNT 0
#else
#define PAPI_GFP_MAPPABLE_ACCOUNT __GFP_ACCOUNT
#endif

#endif
