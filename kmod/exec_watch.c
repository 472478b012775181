// SPDX-License-Identifier: GPL-2.0-only
/*
 * An exec that leaves a process undumpable, as that of a setuid program does,
 * ends the thread's events by the same call as its exit would, and leaves no
 * trace in them. So we hook that call, perf_event_exit_task(), and mark the
 * counters of a thread that makes it without exiting.
 */
#include <linux/ftrace.h>
#include <linux/kprobes.h>

#include "counter.h"
#include "exec_watch.h"
#include "overflow.h"
#include "perf_internals.h"
#include "set.h"

static void mark_counters_in(struct perf_event_context *ctx)
{
	struct papi_counter *counter;
	struct perf_event *event;

	if (!ctx)
		return;
	papi_for_each_event_rcu(event, ctx) {
		if (!papi_event_has_handler(event, papi_overflow_handler))
			continue;
		counter = papi_event_handler_data(event);
		/* By the thread, because a parent and a child may swap their contexts. */
		if (counter->set->task == current)
			WRITE_ONCE(counter->target_escaped, true);
		else if (papi_event_original(event) == counter->event)
			atomic_inc(&counter->escaped_children);
	}
}

static void events_are_ending(void)
{
	unsigned long flags;

	if (!current->in_execve || (current->flags & PF_EXITING))
		return;
	/* The release of a running thread's event waits for an interrupt of the thread's CPU. */
	local_irq_save(flags);
	rcu_read_lock();
	mark_counters_in(papi_current_context());
	mark_counters_in(papi_current_software_context());
	rcu_read_unlock();
	local_irq_restore(flags);
}

static int kprobe_called(struct kprobe *probe, struct pt_regs *regs)
{
	events_are_ending();
	return 0;
}

/* Registered disabled, at first only to learn the address of the unexported function. */
static struct kprobe probe = {
	.symbol_name = PAPI_PERF_EXIT_SYMBOL,
	.pre_handler = kprobe_called,
	.flags = KPROBE_FLAG_DISABLED,
};

static bool probe_is_registered;

#ifdef PAPI_FTRACE_FLAGS
static void ftrace_called(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *fregs)
{
	events_are_ending();
}

static struct ftrace_ops ftrace_hook = { .func = ftrace_called, .flags = PAPI_FTRACE_FLAGS };
static bool uses_ftrace;

/* Where the function has an ftrace site we prefer that, since it cannot be switched off. */
static int arm(void)
{
	int err;

	if (!(probe.flags & KPROBE_FLAG_FTRACE))
		return enable_kprobe(&probe);
	err = ftrace_set_filter_ip(&ftrace_hook, (unsigned long)probe.addr, 0, 1) ?:
		      register_ftrace_function(&ftrace_hook);
	if (err)
		ftrace_free_filter(&ftrace_hook);
	uses_ftrace = !err;
	return err;
}

static void disarm(void)
{
	if (!uses_ftrace)
		return;
	unregister_ftrace_function(&ftrace_hook);
	ftrace_free_filter(&ftrace_hook);
}
#else
static int arm(void)
{
	return enable_kprobe(&probe);
}

static void disarm(void)
{
}
#endif

void papi_exec_watch_init(void)
{
	int err = register_kprobe(&probe);

	probe_is_registered = !err;
	err = err ?: arm();
	if (err)
		pr_notice(
			"cannot watch execs (error %d): a privileged program may end counting unseen\n",
			err);
}

void papi_exec_watch_exit(void)
{
	disarm();
	if (probe_is_registered)
		unregister_kprobe(&probe);
}
