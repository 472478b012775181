// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guard: keeps users' counter pages up to date when the hook is a kprobe.
 *
 * The kernel skips a kprobe that is hit while any other kprobe's handler is running on that CPU, as
 * can happen in an interrupt, and root can disarm all kprobes at any time. The module is told of
 * neither. A slot could then name a hardware counter that is no longer the set's, and the reader
 * makes no system call at which the module could tell it so.
 *
 * But counters move only while the CPU is in the kernel, so it is enough to check the page on each
 * way back to user mode. Three callbacks that do not depend on kprobes cover those ways:
 *
 * - A user-return notifier compares the thread's slots with their perf events after each system
 *   call, fault and interrupt, and republishes the stale ones.
 * - An NMI returns without running that notifier, so an NMI handler makes the same comparison, and
 *   clears the indexes of the stale slots.
 * - A context-switch event clears all indexes when the thread leaves its CPU.
 *
 * The notifier and the NMI handler make their comparisons only on a CPU where the guard is
 * "engaged", so that threads without a running set do not pay for them. The hook engages the guard
 * before it publishes an index, and a context switch disengages it. So a thread that gets a CPU
 * while the kprobe is silent finds no index, and reads by ioctl.
 *
 * RHEL 8 lacks the generic entry code that came in Linux 5.9, and calls the notifiers again and again
 * for as long as the thread's flag asks for them. There the notifier clears the flag each time, and
 * pmu_watch.c has it set again whenever counters are about to move.
 */
#include "page_guard.h"

#if PAPI_HAVE_PAGE_GUARD

#include <asm/nmi.h>
#include <linux/cpuhotplug.h>
#include <linux/user-return-notifier.h>

#include "counter.h"
#include "overflow.h"
#include "perf_internals.h"
#include "set.h"

struct cpu_guard {
	/*
	 * Stays registered while the CPU is online. The hook cannot register it on demand, because
	 * the hook may run in an interrupt, and KVM changes the list of notifiers with interrupts
	 * enabled. The thread flag TIF_USER_RETURN_NOTIFY decides whether the notifiers are called.
	 */
	struct user_return_notifier notifier;
	bool registered;
	/* The current thread may have slots with an index. */
	bool engaged;
};

static DEFINE_PER_CPU(struct cpu_guard, cpu_guards);
static int hotplug_state;
static bool watches_pmu;

/*
 * Creating the machine's first context-switch event, and releasing its last, patch kernel text,
 * which interrupts every CPU. This event exists so that no set's event is the first or the last.
 */
static struct perf_event *static_key_holder;

/*
 * Repairs the pages of the current thread's running sets that have a guard, and returns whether
 * there is such a set. Interrupts are off, so no set can be changed or freed meanwhile: disabling
 * or releasing its events waits for an interrupt of this CPU.
 */
static bool repair_own_pages(void)
{
	struct perf_event_context *ctx;
	struct papi_counter *counter;
	struct perf_event *event;
	bool found = false;

	rcu_read_lock();
	ctx = papi_current_context();
	if (!ctx)
		goto out;
	papi_for_each_event_rcu(event, ctx) {
		if (!papi_event_has_handler(event, papi_overflow_handler))
			continue;
		counter = papi_event_handler_data(event);
		if (counter->set->page.guard && READ_ONCE(counter->set->running) &&
		    event == counter->event) {
			papi_page_repair(counter);
			found = true;
		}
	}
out:
	rcu_read_unlock();
	return found;
}

/* Registering sets TIF_USER_RETURN_NOTIFY. Leave it set only if another notifier needs it. */
static void register_quietly(struct cpu_guard *guard)
{
	bool others_registered = test_thread_flag(TIF_USER_RETURN_NOTIFY);

	user_return_notifier_register(&guard->notifier);
	if (!others_registered)
		clear_thread_flag(TIF_USER_RETURN_NOTIFY);
}

static void returning_to_user(struct user_return_notifier *notifier)
{
	struct cpu_guard *guard = container_of(notifier, struct cpu_guard, notifier);
	unsigned long flags;

	/*
	 * RHEL 8 calls this with interrupts on. The repair needs them off, and so does the list of
	 * notifiers, which KVM can change from an interrupt.
	 */
	local_irq_save(flags);
	if (READ_ONCE(guard->engaged) && !repair_own_pages())
		WRITE_ONCE(guard->engaged, false);
	/*
	 * Stop the calls if nothing is left to guard, and always on RHEL 8, whose loop would not end
	 * otherwise. TIF_USER_RETURN_NOTIFY may be cleared only if no other notifier is registered,
	 * and unregistering is the only way to find that out.
	 */
	if (PAPI_HAVE_PMU_WATCH || !READ_ONCE(guard->engaged)) {
		user_return_notifier_unregister(notifier);
		register_quietly(guard);
		/* An NMI may just have engaged the guard. */
		if (!PAPI_HAVE_PMU_WATCH && READ_ONCE(guard->engaged))
			set_thread_flag(TIF_USER_RETURN_NOTIFY);
	}
	local_irq_restore(flags);
}

static void counters_may_move(void)
{
	if (this_cpu_read(cpu_guards.engaged))
		set_thread_flag(TIF_USER_RETURN_NOTIFY);
}

/*
 * NMI handlers run in the order of their registration, so perf's handler has already reloaded its
 * counters.
 */
static int returning_from_nmi(unsigned int type, struct pt_regs *regs)
{
	if (this_cpu_read(cpu_guards.engaged))
		repair_own_pages();
	return NMI_DONE;
}

/* The context-switch event's overflow handler. The scheduler calls it before the switch. */
static void leaving_cpu(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	this_cpu_write(cpu_guards.engaged, false);
	papi_page_invalidate(papi_event_handler_data(event));
}

bool papi_page_guard_engage(const struct papi_set *set)
{
	struct cpu_guard *guard = this_cpu_ptr(&cpu_guards);

	/* Unless the set is running, its context-switch event may be off, and clear no index. */
	if (!guard->registered || !READ_ONCE(set->running))
		return false;
	set_thread_flag(TIF_USER_RETURN_NOTIFY);
	WRITE_ONCE(guard->engaged, true);
	return true;
}

static struct perf_event *create_switch_event(int cpu, struct task_struct *task,
					      struct papi_set *set)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		/* an overflow at each switch, which the perf core never throttles */
		.sample_period = 1,
		.disabled = true,
		.pinned = true,
	};

	return perf_event_create_kernel_counter(&attr, cpu, task, leaving_cpu, set);
}

struct perf_event *papi_page_guard_create(struct papi_set *set)
{
	return create_switch_event(-1, set->task, set);
}

/* The hotplug callbacks run on @cpu itself, as registering a notifier requires. */
static int cpu_coming_online(unsigned int cpu)
{
	struct cpu_guard *guard = per_cpu_ptr(&cpu_guards, cpu);

	local_irq_disable();
	guard->notifier.on_user_return = returning_to_user;
	register_quietly(guard);
	guard->registered = true;
	local_irq_enable();
	return 0;
}

static int cpu_going_offline(unsigned int cpu)
{
	struct cpu_guard *guard = per_cpu_ptr(&cpu_guards, cpu);

	local_irq_disable();
	guard->registered = false;
	WRITE_ONCE(guard->engaged, false);
	user_return_notifier_unregister(&guard->notifier);
	local_irq_enable();
	return 0;
}

static void watch_pmu(void)
{
	int err = papi_pmu_watch_init(counters_may_move);

	watches_pmu = !err;
	if (err)
		pr_notice("cannot trace the PMU's driver (error %d), which fast reads need here\n",
			  err);
}

int papi_page_guard_init(void)
{
	int err;

	static_key_holder = create_switch_event(raw_smp_processor_id(), NULL, NULL);
	if (IS_ERR(static_key_holder))
		return PTR_ERR(static_key_holder);
	err = register_nmi_handler(NMI_LOCAL, returning_from_nmi, 0, KBUILD_MODNAME);
	if (err)
		goto err_event;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "papi/page_guard:online",
					  cpu_coming_online, cpu_going_offline);
	if (hotplug_state >= 0) {
		if (PAPI_HAVE_PMU_WATCH)
			watch_pmu();
		return 0;
	}

	err = hotplug_state;
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
err_event:
	perf_event_release_kernel(static_key_holder);
	return err;
}

bool papi_page_guard_works(void)
{
	return !PAPI_HAVE_PMU_WATCH || watches_pmu;
}

void papi_page_guard_exit(void)
{
	if (watches_pmu)
		papi_pmu_watch_exit();
	cpuhp_remove_state(hotplug_state);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	perf_event_release_kernel(static_key_holder);
}

#endif
