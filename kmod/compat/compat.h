/* SPDX-License-Identifier: GPL-2.0-only */
/* The driver is written for the newest kernel API; this supplies it on older ones. */
#ifndef PAPI_COMPAT_H
#define PAPI_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ftrace.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#else
#include <linux/sched/coredump.h>
#endif

/*
 * If @task is undumpable, the namespace in which it takes CAP_SYS_PTRACE to look
 * at it; else NULL. The caller holds task_lock(), and the task has an mm.
 */
static inline struct user_namespace *papi_undumpable_in(struct task_struct *task)
{
#ifdef HAVE_EXEC_STATE
	struct task_exec_state *state =
		rcu_dereference_protected(task->exec_state, lockdep_is_held(&task->alloc_lock));

	return READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER ? NULL : state->user_ns;
#else
	return get_dumpable(task->mm) == SUID_DUMP_USER ? NULL : task->mm->user_ns;
#endif
}

/* Older kernels define this only on some architectures. */
#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX TASK_SIZE
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set, unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#if defined(HAVE_FTRACE_REGS) && defined(HAVE_FTRACE_ARGUMENTS)
#define PAPI_FTRACE_FLAGS FTRACE_OPS_FL_PERMANENT
#define papi_ftrace_first_argument(fregs) ftrace_regs_get_argument(fregs, 0)
#elif defined(HAVE_FTRACE_REGS) && defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#define PAPI_FTRACE_FLAGS (FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_SAVE_REGS)
#define papi_ftrace_first_argument(fregs) papi_arch_first_argument(ftrace_get_regs(fregs))
#endif

/* An empty filter takes no memory. */
#ifndef HAVE_FTRACE_FREE_FILTER
#undef ftrace_free_filter
#define ftrace_free_filter(ops) ((void)ftrace_set_filter(ops, NULL, 0, 1))
#endif

/* Before 5.11 a charged page is marked in the field that counts its mappings. */
#ifdef PG_kmemcg
#define PAPI_GFP_MAPPABLE_ACCOUNT 0
#else
#define PAPI_GFP_MAPPABLE_ACCOUNT __GFP_ACCOUNT
#endif

static inline bool papi_sample_has(const struct perf_sample_data *data, u64 field)
{
#ifdef HAVE_SAMPLE_FLAGS
	return data->sample_flags & field;
#else
	return true;
#endif
}

static inline u64 papi_sample_weight(const struct perf_sample_data *data)
{
#ifdef HAVE_SAMPLE_WEIGHT_UNION
	return data->weight.full;
#else
	return data->weight;
#endif
}

/* The time that an event's own times are measured in, as of papi_context_stamp(). */
static inline u64 papi_context_time(const struct perf_event *event)
{
#ifdef HAVE_CONTEXT_TIME
	return event->ctx->time.time - (event->attr.exclude_guest ? event->ctx->timeguest.time : 0);
#else
	return event->ctx->time;
#endif
}

/* By local_clock(). */
static inline u64 papi_context_stamp(const struct perf_event *event)
{
#ifdef HAVE_CONTEXT_TIME
	return event->ctx->time.stamp;
#else
	return event->ctx->timestamp;
#endif
}

#ifdef HAVE_ONE_CONTEXT
#define PAPI_ONE_CONTEXT true
#else
#define PAPI_ONE_CONTEXT false
#endif

/*
 * @task's perf context of that kind, or NULL. Where a task has only one, that
 * counts as its hardware context. The caller holds the RCU lock.
 */
static inline struct perf_event_context *papi_task_context(struct task_struct *task,
							   enum perf_event_task_context kind)
{
#ifdef HAVE_ONE_CONTEXT
	return kind == perf_hw_context ? READ_ONCE(task->perf_event_ctxp) : NULL;
#else
	return READ_ONCE(task->perf_event_ctxp[kind]);
#endif
}

/* Only x86 marks the address that its hardware captured. */
static inline bool papi_sample_is_exact(const struct pt_regs *regs)
{
#ifdef PERF_EFLAGS_EXACT
	return regs->flags & PERF_EFLAGS_EXACT;
#else
	return false;
#endif
}

#endif
