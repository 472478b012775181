// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notices privileged execs. When an exec leaves a process undumpable, as that of a setuid program
 * does, the kernel ends the thread's events with perf_event_exit_task(), just as at the thread's
 * exit. Afterwards the events do not show which of the two happened, so a short count would pass
 * for a whole one. This file hooks that function, and marks the counters of a thread that calls it
 * without exiting. An exit erases the sign of an eviction, so the hook notes that as well.
 */
#include <linux/ftrace.h>
#include <linux/kprobes.h>

#include "counter.h"
#include "exec_watch.h"
#include "overflow.h"
#include "perf_internals.h"
#include "set.h"

static void mark_counters_in(struct perf_event_context *ctx, bool escapes)
{
	struct papi_counter *counter;
	struct perf_event *event;

	if (!ctx)
		return;
	papi_for_each_event_rcu(event, ctx) {
		if (!papi_event_has_handler(event, papi_overflow_handler))
			continue;
		counter = papi_event_handler_data(event);
		if (papi_event_is_evicted(event))
			WRITE_ONCE(counter->ended_evicted, true);
		if (!escapes)
			continue;
		/*
		 * Tell the target from a child by the thread, and not by whether the event is a
		 * copy: after a swap of contexts, a child can hold the original. A child is counted
		 * once for each counter, so a separate sampler is skipped.
		 */
		if (counter->set->task == current)
			WRITE_ONCE(counter->target_escaped, true);
		else if (papi_event_original(event) == counter->event)
			atomic_inc(&counter->escaped_children);
	}
}

static void events_are_ending(void)
{
	bool escapes = current->in_execve && !(current->flags & PF_EXITING);
	unsigned long flags;

	/*
	 * With interrupts off, no event of this thread can be released, so its counter and its set
	 * stay alive during the walk.
	 */
	local_irq_save(flags);
	rcu_read_lock();
	mark_counters_in(papi_current_context(), escapes);
	mark_counters_in(papi_current_software_context(), escapes);
	rcu_read_unlock();
	local_irq_restore(flags);
}

static int kprobe_called(struct kprobe *probe, struct pt_regs *regs)
{
	events_are_ending();
	return 0;
}

/*
 * The kprobe is registered disabled. That yields the address of the unexported function, and the
 * kprobe is enabled only if the function has no ftrace site.
 */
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

/* Prefers ftrace, because a permanent ftrace callback cannot be switched off as a kprobe can. */
static int install_hook(void)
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

static void remove_hook(void)
{
	if (!uses_ftrace)
		return;
	unregister_ftrace_function(&ftrace_hook);
	ftrace_free_filter(&ftrace_hook);
}
#else
static int install_hook(void)
{
	return enable_kprobe(&probe);
}

static void remove_hook(void)
{
}
#endif

void papi_exec_watch_init(void)
{
	int err = register_kprobe(&probe);

	probe_is_registered = !err;
	err = err ?: install_hook();
	if (err)
		pr_notice(
			"cannot watch execs (error %d): counts that a privileged program cuts short may not be reported as lost\n",
			err);
}

void papi_exec_watch_exit(void)
{
	remove_hook();
	if (probe_is_registered)
		unregister_kprobe(&probe);
}
