/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every use of the perf core's private state, and so the checklist for a new kernel.
 *
 * The perf core exports calls that create, enable, disable, read and release an event. The module
 * needs more: where a counter is on the PMU, why it stopped, and who else has counters. The
 * compiler notices a field that was renamed, but not one whose meaning changed. So each accessor
 * here states what it assumes, and after "Check:" names the kernel functions that make the
 * assumption true. Those are in kernel/events/core.c unless a file is given; the names are 6.12's.
 *
 * No other file looks inside a perf event, a perf context, a PMU or a sample, except for the
 * compile probes and for the KUnit tests, which make up such structures. A lint keeps it so.
 */
#ifndef PAPI_PERF_INTERNALS_H
#define PAPI_PERF_INTERNALS_H

#include <linux/device.h>
#include <linux/perf_event.h>

/* ---- The hooked functions ---- */

/*
 * hook.c hooks this function. Assumes that a core PMU's driver calls it, with the event as the
 * first argument, on the event's CPU and with interrupts off, each time that the driver starts a
 * counting event on a hardware counter, reloads that counter, or removes the event. Assumes that
 * the function is exported, can be traced, and is not inlined into the drivers. Assumes that the
 * software PMUs call it likewise each time that they add an event.
 * Check: x86_pmu_start(), x86_perf_event_set_period() and x86_pmu_del() in arch/x86/events/core.c;
 * armpmu_add(), armpmu_event_set_period() and armpmu_del() in drivers/perf/arm_pmu.c;
 * perf_swevent_add(), task_clock_event_add(), cpu_clock_event_add().
 */
#define PAPI_PERF_UPDATE_SYMBOL "perf_event_update_userpage"
#define PAPI_PERF_UPDATE_ADDRESS ((unsigned long)perf_event_update_userpage)

/*
 * Calls that function, to test the hook. @blank is a zeroed structure and no real event. Assumes
 * that the function looks only at event->rb, and returns at once if that is NULL.
 * Check: perf_event_update_userpage().
 */
static inline void papi_perf_call_update(struct perf_event *blank)
{
	perf_event_update_userpage(blank);
}

/*
 * exec_watch.c and side_band_hooks.c hook this function. Assumes that an exec calls it, for the current thread and with
 * in_execve set, exactly when the exec ends that thread's events; that the events are still in the
 * thread's context on entry; and that an exiting thread has PF_EXITING set by the time of the call.
 * Check: begin_new_exec() in fs/exec.c; do_exit() in kernel/exit.c.
 */
#define PAPI_PERF_EXIT_SYMBOL "perf_event_exit_task"

/*
 * side_band_hooks.c hooks these functions. Assumes that the kernel calls them in process context,
 * whether or not any perf event exists, and with these first arguments:
 * - a locked vma that is new, has grown or has a new protection, before the system call returns;
 * - a new task that has its pid and its inherited events, and has not run yet;
 * - a task that has just got a new name. An exec does that once, with in_execve set, after it has
 *   enabled the events that wait for it and before it can end them.
 * Check: mmap_region(), mprotect_fixup(), do_brk_flags() and expand_downwards() in mm/;
 * copy_process() in kernel/fork.c; __set_task_comm() and begin_new_exec() in fs/exec.c.
 */
#define PAPI_PERF_MAPPING_SYMBOL "perf_event_mmap"
#define PAPI_PERF_FORK_SYMBOL "perf_event_fork"
#define PAPI_PERF_NAME_SYMBOL "perf_event_comm"

/*
 * A function by which those hooks are tested. It is in the same file as they are, so its kprobe
 * works in the same way, by ftrace or by a breakpoint. Assumes that it is exported, that only
 * tracing PMUs call it, and that it does nothing for a PMU without address filters.
 * Check: perf_event_addr_filters_sync(), has_addr_filter().
 */
#define PAPI_PERF_CANARY_SYMBOL "perf_event_addr_filters_sync"

static inline void papi_perf_call_canary(void)
{
	static struct pmu blank_pmu;
	static struct perf_event blank = { .pmu = &blank_pmu };

	perf_event_addr_filters_sync(&blank);
}

/* ---- What an event is ---- */

/*
 * Assumes that an event keeps the handler and the pointer that perf_event_create_kernel_counter()
 * was given, and that the event's inherited copies get the same two.
 * Check: perf_event_alloc(), inherit_event().
 */
static __always_inline bool papi_event_has_handler(const struct perf_event *event,
						   perf_overflow_handler_t handler)
{
	return event->overflow_handler == handler;
}

/*
 * The handler that the perf core has given an event that was created without one. Assumes that this
 * is the function that writes a sample to the event's ring. Check: perf_event_alloc().
 */
static inline perf_overflow_handler_t papi_event_default_handler(const struct perf_event *event)
{
	return event->overflow_handler;
}

static __always_inline void *papi_event_handler_data(const struct perf_event *event)
{
	return event->overflow_handler_context;
}

/*
 * The event of which @event is an inherited copy, or else @event itself. Assumes that the copy of
 * a copy also points to the original, and that each copy holds a reference on the original.
 * Check: inherit_event().
 */
static inline const struct perf_event *papi_event_original(const struct perf_event *event)
{
	return event->parent ?: event;
}

/*
 * The number of inherited copies of an original event. May sleep. Assumes that child_list has all
 * copies at any depth, that child_mutex guards the list, and that a thread's copy leaves the list
 * when the thread exits or runs a privileged program.
 * Check: inherit_event(), perf_event_exit_event(), perf_child_detach().
 */
static inline u32 papi_event_nr_copies(struct perf_event *event)
{
	struct perf_event *child;
	u32 count = 0;

	mutex_lock(&event->child_mutex);
	list_for_each_entry(child, &event->child_list, child_list)
		count++;
	mutex_unlock(&event->child_mutex);
	return count;
}

/*
 * The PMU that accepted the event. Assumes that each type of core of a hybrid CPU has a struct pmu
 * of its own. In 7.3 the pointer becomes NULL when the PMU is unregistered, so dereference it only
 * for an event that is enabled, is new, or is of a PMU that is built into the kernel.
 * Check: perf_try_init_event(); init_hw_perf_events() in arch/x86/events/core.c.
 */
static __always_inline struct pmu *papi_event_pmu(const struct perf_event *event)
{
	return event->pmu;
}

/*
 * Assumes that event->attr keeps the period that was asked for, even where the driver rounds or
 * splits that period; and that the same field has the rate of an event that samples at one.
 * Check: perf_event_alloc(), __perf_event_period().
 */
static inline u64 papi_event_period(const struct perf_event *event)
{
	return event->attr.sample_period;
}

static inline bool papi_event_has_rate(const struct perf_event *event)
{
	return event->attr.freq;
}

/*
 * Assumes that a group is pinned or flexible as its leader is, and that an event outside any group
 * is its own leader. Check: get_event_groups(), perf_event_alloc().
 */
static inline bool papi_event_is_pinned(const struct perf_event *event)
{
	return event->group_leader->attr.pinned;
}

static inline const struct perf_event *papi_event_leader(const struct perf_event *event)
{
	return event->group_leader;
}

/*
 * What decides which hardware counters and shared registers a core event can have. Assumes that a
 * driver looks at no other attribute. Check: x86_schedule_events() in arch/x86/events/core.c;
 * armv8pmu_get_event_idx() in drivers/perf/arm_pmuv3.c.
 */
static inline void papi_event_demands(const struct perf_event *event, u64 demands[3])
{
	demands[0] = event->attr.config;
	demands[1] = event->attr.config1;
	demands[2] = (u64)event->attr.type << 32 | event->attr.precise_ip;
}

/*
 * Whether kernel code created the event. Assumes that the owner of such an event is TASK_TOMBSTONE,
 * a private constant that is copied here. Check: TASK_TOMBSTONE, is_kernel_event().
 */
static inline bool papi_event_is_kernel_counter(const struct perf_event *event)
{
	return READ_ONCE(papi_event_original(event)->owner) == (struct task_struct *)-1L;
}

/*
 * The thread that opened an event which is no kernel counter, or NULL if that thread has exited.
 * The caller holds the RCU lock. Assumes that a thread clears the field before it can be freed.
 * Check: perf_event_exit_task(), perf_remove_from_owner().
 */
static inline struct task_struct *papi_event_opener(const struct perf_event *event)
{
	return READ_ONCE(papi_event_original(event)->owner);
}

/* ---- Groups ---- */

/*
 * Fill in a zeroed PMU that accepts no event, and so needs no callback but @init. pmu->module stays
 * NULL, because the perf core fails other users' events if it cannot get a reference on a module
 * that is unloading. Check: perf_try_init_event(), perf_pmu_register().
 */
static inline void papi_pmu_init_without_events(struct pmu *pmu, int (*init)(struct perf_event *))
{
	pmu->task_ctx_nr = perf_invalid_context;
	pmu->event_init = init;
}

static inline void papi_pmu_switch_nothing(struct perf_event *event, int flags)
{
}

static inline void papi_pmu_read_nothing(struct perf_event *event)
{
}

/*
 * Give such a PMU events that count nothing, and that can be members of a core PMU's group. Assumes
 * that the perf core calls @add whenever it puts the group on the CPU, and takes the group off again
 * if @add fails; and that a member of a CPU-wide group needs only to be in its leader's context.
 * Before 6.2 each kind of PMU has its own contexts, and a second PMU of the core's kind needs the
 * capability. Check: group_sched_in(), perf_group_attach(), perf_pmu_register().
 */
static inline void papi_pmu_allow_in_core_groups(struct pmu *pmu,
						 int (*add)(struct perf_event *, int))
{
#ifdef HAVE_ONE_CONTEXT
	pmu->task_ctx_nr = perf_sw_context;
#else
	pmu->task_ctx_nr = perf_hw_context;
	pmu->capabilities = PERF_PMU_CAP_HETEROGENEOUS_CPUS;
#endif
	pmu->add = add;
	pmu->del = papi_pmu_switch_nothing;
	pmu->start = papi_pmu_switch_nothing;
	pmu->stop = papi_pmu_switch_nothing;
	pmu->read = papi_pmu_read_nothing;
}

/*
 * Replace the callback of such a PMU by that of the built-in @software PMU, before unregistering
 * it. Assumes that this callback refuses every other type with -ENOENT, and that unregistering
 * waits for the calls that began before it. Later calls are possible: in 6.1 the PMU can still be
 * found after that wait. Check: perf_swevent_init(), perf_init_event(), perf_pmu_unregister().
 */
static inline void papi_pmu_retire(struct pmu *pmu, const struct pmu *software)
{
	WRITE_ONCE(pmu->event_init, software->event_init);
}

/*
 * For a PMU's event_init callback, which must then return -ENOENT. Assumes that the perf core tries
 * the event again with the new type; that it has not yet used the event's leader or handler; and
 * that it links a new event into the group of event->group_leader, whoever has created the event.
 * Check: perf_event_alloc(), perf_init_event(), perf_try_init_event(), perf_group_attach().
 */
static inline void papi_event_forward(struct perf_event *event, struct perf_event *leader, u32 type,
				      perf_overflow_handler_t handler, void *data)
{
	event->group_leader = leader;
	event->attr.type = type;
	event->overflow_handler = handler;
	event->overflow_handler_context = data;
}

/*
 * What the driver of a new core event will write to the register that selects the event, and the
 * event's config1. Assumes that the driver fills in both when it translates a generic event.
 * Check: x86_setup_perfctr() and set_ext_hw_attr() in arch/x86/events/core.c;
 * __hw_perf_event_init() in drivers/perf/arm_pmu.c.
 */
static inline u64 papi_event_encoding(const struct perf_event *event)
{
	return IS_ENABLED(CONFIG_X86) ? event->hw.config : event->hw.config_base;
}

static inline u64 papi_event_config1(const struct perf_event *event)
{
	return event->attr.config1;
}

/*
 * For a disabled member whose leader is about to be released: make it a pinned event from then on.
 * Assumes that the release makes each member a group of its own, and that the perf core does not
 * look at a member's flag until then. Check: perf_group_detach(), get_event_groups().
 */
static inline void papi_event_pin_when_alone(struct perf_event *event)
{
	event->attr.pinned = true;
}

/* ---- The state of an event ---- */

/*
 * Assumes that the states are ordered: ended (EXIT and below) < ERROR < OFF < INACTIVE < ACTIVE;
 * and that disabling or evicting a group changes only its leader's state, and leaves the members
 * INACTIVE. Check: enum perf_event_state in include/linux/perf_event.h; __perf_effective_state().
 */
static __always_inline enum perf_event_state papi_event_state(const struct perf_event *event)
{
	enum perf_event_state of_leader = READ_ONCE(READ_ONCE(event->group_leader)->state);

	return of_leader <= PERF_EVENT_STATE_OFF ? of_leader : READ_ONCE(event->state);
}

static __always_inline bool papi_event_is_enabled(const struct perf_event *event)
{
	return papi_event_state(event) >= PERF_EVENT_STATE_INACTIVE;
}

/* Disabled, or waiting for an exec. An event that has been evicted is neither. */
static inline bool papi_event_is_off(const struct perf_event *event)
{
	return papi_event_state(event) == PERF_EVENT_STATE_OFF;
}

static inline bool papi_event_has_ended(const struct perf_event *event)
{
	return READ_ONCE(event->state) <= PERF_EVENT_STATE_EXIT;
}

/*
 * Whether the event is on the PMU. Assumes that creating or enabling an event on the current
 * thread schedules the event before the call returns, so that the state then shows whether it fits.
 * Check: __perf_install_in_context(), __perf_event_enable(), event_sched_in().
 */
static __always_inline bool papi_event_is_active(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/*
 * The CPU of an active event. The caller holds the context's lock. Assumes that the lock is held
 * whenever an event gets on or off a CPU. Check: event_sched_in(), event_sched_out().
 */
static __always_inline int papi_event_cpu(const struct perf_event *event)
{
	return event->oncpu;
}

/*
 * Whether the event is enabled, but not on the PMU. Assumes that a pinned event stays so, and gets
 * no error, while its thread runs on a type of core that the event's PMU does not serve.
 * Check: merge_sched_in(), visit_groups_merge(), and the PMU's filter callback.
 */
static inline bool papi_event_is_inactive(const struct perf_event *event)
{
	return papi_event_state(event) == PERF_EVENT_STATE_INACTIVE;
}

/*
 * Assumes that a pinned event which finds no hardware counter goes to the error state; that
 * perf_event_disable() leaves that state alone; and that perf_event_enable() clears it.
 * Check: merge_sched_in(), _perf_event_disable(), _perf_event_enable().
 */
static inline bool papi_event_is_evicted(const struct perf_event *event)
{
	return papi_event_state(event) == PERF_EVENT_STATE_ERROR;
}

/*
 * Assumes that a thread's exit and its privileged exec both put its events in this state, whatever
 * state they had, and that the counts stay readable. Check: perf_event_exit_event().
 */
static inline bool papi_event_has_exited(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_EXIT;
}

/*
 * Assumes that taking a CPU offline removes its events from its context for
 * good, so that they stay detached when the CPU returns. Check: __perf_event_exit_context().
 */
static inline bool papi_event_is_detached(const struct perf_event *event)
{
	return !(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT);
}

/*
 * For an overflow handler: whether the perf core will stop the event, because it interrupts too
 * often. The stop lasts until the next tick or, for a member of a group on some kernels, until the
 * group next gets on the PMU. Assumes that hw.interrupts is set to MAX_INTERRUPTS, a private
 * constant that is copied here, before the handler is called. Check:
 * __perf_event_account_interrupt(), __perf_event_overflow().
 */
static inline bool papi_event_is_throttled(const struct perf_event *event)
{
	return READ_ONCE(event->hw.interrupts) == ~0ULL;
}

/*
 * For the overflow handler of an event that is not throttled: only the overflows since @tick last
 * changed are to count towards the limit. Assumes that hw.interrupts is the number that is
 * held against the limit; that hw.freq_time_stamp is unused unless attr.freq is set; and that every
 * CPU keeps its tick while such an event exists.
 * Check: __perf_event_account_interrupt(), account_freq_event_nohz().
 */
static inline void papi_event_count_overflows_in(struct perf_event *event, u64 tick)
{
	if (event->attr.freq || event->hw.freq_time_stamp == tick)
		return;
	event->hw.freq_time_stamp = tick;
	event->hw.interrupts = 0;
}

/*
 * Resume the event if it is throttled. May sleep. Assumes that setting the period does that for an
 * active event. Check: __perf_event_period().
 */
static inline void papi_event_unthrottle(struct perf_event *event)
{
	if (papi_event_is_throttled(event))
		perf_event_period(event, papi_event_period(event));
}

/*
 * Let an event that is off the PMU, and cannot get on it meanwhile, begin a whole period. Assumes
 * that perf_event_period() does no more than this for such an event and its present period, at the
 * cost of an interrupt of the target. Check: __perf_event_period().
 */
static inline void papi_event_restart_period(struct perf_event *event)
{
	local64_set(&event->hw.period_left, 0);
}

/*
 * Whether an event on a context's list competes for the core PMU's counters on @cpu. The caller
 * holds the context's lock, or is in papi_for_each_event_rcu(). Assumes that perf_hw_context marks the
 * PMUs that compete. The state is tested first, because an event that has ended may have no PMU.
 * Check: event_filter_match().
 */
static inline bool papi_event_competes_on(const struct perf_event *event, int cpu)
{
	return papi_event_is_enabled(event) && (event->cpu == -1 || event->cpu == cpu) &&
	       event->pmu->task_ctx_nr == perf_hw_context &&
	       !(event->event_caps & PERF_EV_CAP_SOFTWARE);
}

/*
 * Whether an event on a context's list, enabled or not, is for the PMU and the CPU of the CPU-wide
 * event @other. The caller holds the context's lock. Check: event_filter_match().
 */
static inline bool papi_event_shares_pmu_with(const struct perf_event *event,
					      const struct perf_event *other)
{
	return event->pmu == other->pmu && (event->cpu == -1 || event->cpu == other->cpu);
}

/*
 * Tell the perf core that a software event, in a group of only such events, needs no hardware
 * counter. Linux 6.1 and older note that only in their system call, and so evict a kernel counter
 * when an exclusive event is on the CPU. The event must be off the CPU. Assumes that a group with
 * this capability is always scheduled. Check: group_can_go_on(), event_sched_in().
 */
static inline void papi_event_mark_as_software(struct perf_event *event)
{
	event->event_caps |= PERF_EV_CAP_SOFTWARE;
	event->group_caps |= PERF_EV_CAP_SOFTWARE;
}

/* ---- An event's hardware counter. Use these only on the event's CPU. ---- */

/*
 * Assumes that a driver sets PERF_HES_STOPPED whenever it stops the hardware counter, and clears
 * the flag before the call of the hooked function that announces a start.
 * Check: x86_pmu_start(), x86_pmu_stop(); armpmu_start(), armpmu_stop().
 */
static __always_inline bool papi_event_is_stopped(const struct perf_event *event)
{
	return event->hw.state & PERF_HES_STOPPED;
}

/*
 * Whether a hardware counter is counting for the event; valid inside the hook too. Assumes that
 * the perf core sets ACTIVE before it calls pmu->add(). When an event is removed, the state is
 * still ACTIVE during pmu->del(), so only the driver's flag tells.
 * Check: event_sched_in(), event_sched_out().
 */
static __always_inline bool papi_event_is_counting(const struct perf_event *event)
{
	return event->state == PERF_EVENT_STATE_ACTIVE && !papi_event_is_stopped(event);
}

/*
 * The count as of the driver's last update, and the hardware counter's raw value at that update.
 * Assumes that the present count is count + ((hardware counter - raw value) & mask), and that a
 * read by the perf core advances both values alike. The raw value may or may not be sign-extended.
 * Check: x86_perf_event_update(); armpmu_event_update().
 */
static __always_inline u64 papi_event_count(struct perf_event *event)
{
	return local64_read(&event->count);
}

static __always_inline u64 papi_event_raw_value(struct perf_event *event)
{
	return local64_read(&event->hw.prev_count);
}

/*
 * Bring the count of an active event up to date. Call with interrupts off. Assumes that the
 * callback needs no transaction and takes no lock, and that a clock's callback works as soon as the
 * event has been added. Check: __perf_event_read(), perf_event_read_local(),
 * task_clock_event_read().
 */
static __always_inline void papi_event_update_count(struct perf_event *event)
{
	event->pmu->read(event);
}

/*
 * One more than the number by which user space reads the event's hardware counter, or 0 if the
 * administrator does not allow such reads. Assumes that the callback is safe in any context, and
 * on x86 that it is nonzero for an allowed event even while that event is off the PMU.
 * Check: x86_pmu_event_idx(); armv8pmu_user_event_idx() in drivers/perf/arm_pmuv3.c.
 */
static __always_inline u32 papi_event_user_index(struct perf_event *event)
{
	return event->pmu->event_idx(event);
}

/*
 * The driver's own number for the event's hardware counter. Assumes that x86 numbers the general
 * counters from 0 and the fixed ones from INTEL_PMC_IDX_FIXED; for arm64 see arch/arm64.h.
 * Check: x86_assign_hw_event(); armv8pmu_get_event_idx().
 */
static __always_inline int papi_event_driver_index(const struct perf_event *event)
{
	return event->hw.idx;
}

/*
 * The driver's callbacks for a mapping of an event. On x86 they allow rdpmc in @mm while there is
 * such a mapping. Assumes that on x86 only the core PMU has them; that they need no ring buffer and
 * work for a disabled event; and that they keep a count for each mm, so that calls must pair up.
 * papi_event_mapped() needs the mmap_lock of @mm for writing.
 * Check: x86_pmu_event_mapped(), x86_pmu_event_unmapped().
 */
static __always_inline bool papi_event_has_mapping_callbacks(const struct perf_event *event)
{
	return event->pmu->event_mapped;
}

static inline void papi_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	event->pmu->event_mapped(event, mm);
}

static inline void papi_event_unmapped(struct perf_event *event, struct mm_struct *mm)
{
	event->pmu->event_unmapped(event, mm);
}

#ifdef CONFIG_X86
/*
 * The operand of rdpmc for an event of the core PMU. Assumes that the driver sets it when it
 * assigns a hardware counter, whether or not user reads are allowed. Check: x86_assign_hw_event().
 */
static __always_inline u32 papi_event_rdpmc_operand(const struct perf_event *event)
{
	return event->hw.event_base_rdpmc;
}
#endif

#ifdef CONFIG_ARM64
#include <linux/perf/arm_pmu.h>

/*
 * The CPUs that the PMU of a core event serves. Assumes that every core PMU is embedded in a
 * struct arm_pmu. Check: armpmu_alloc() in drivers/perf/arm_pmu.c.
 */
static inline const struct cpumask *papi_event_supported_cpus(const struct perf_event *event)
{
	return &to_arm_pmu(event->pmu)->supported_cpus;
}

/*
 * For the hook, if the event is stopped. Assumes that the driver has then taken the counter's value
 * into the count, has not yet given the counter to another event, and writes it anew at the next
 * start. Check: armpmu_del(), armpmu_start() in drivers/perf/arm_pmu.c.
 */
static inline void papi_event_clear_hardware_counter(struct perf_event *event)
{
	if (event->hw.idx >= 0)
		to_arm_pmu(event->pmu)->write_counter(event, 0);
}
#endif

/* ---- Contexts: the lists of the events of one thread or one CPU ---- */

/*
 * Assumes that an event holds a reference on its context, and that a thread's event never moves to
 * another context. The context itself can move: at a switch between a parent and a child whose
 * contexts have only the same inherited events, the perf core swaps the two contexts.
 * Check: perf_event_ctx_lock_nested(), perf_event_context_sched_out().
 */
static inline struct perf_event_context *papi_event_context(const struct perf_event *event)
{
	return event->ctx;
}

/*
 * The current thread's context for hardware events, and its separate one for software events; or
 * NULL. The caller holds the RCU lock. Assumes that contexts are freed by RCU, and that since 6.2
 * a thread has one context for all events. Check: perf_lock_task_context(), put_ctx().
 */
#ifdef HAVE_ONE_CONTEXT
#define PAPI_ONE_CONTEXT true

static inline struct perf_event_context *papi_current_context(void)
{
	return READ_ONCE(current->perf_event_ctxp);
}

static inline struct perf_event_context *papi_current_software_context(void)
{
	return NULL;
}
#else
#define PAPI_ONE_CONTEXT false

static inline struct perf_event_context *papi_current_context(void)
{
	return READ_ONCE(current->perf_event_ctxp[perf_hw_context]);
}

static inline struct perf_event_context *papi_current_software_context(void)
{
	return READ_ONCE(current->perf_event_ctxp[perf_sw_context]);
}
#endif

/*
 * Assumes that ctx->lock guards the context's list and its events' times, and that an event leaves
 * the list before perf_event_release_kernel() returns, as do all of its inherited copies.
 * Check: list_add_event(), list_del_event(), perf_event_release_kernel().
 */
static inline void papi_context_lock(struct perf_event_context *ctx) __acquires(&ctx->lock)
{
	raw_spin_lock_irq(&ctx->lock);
}

static inline void papi_context_unlock(struct perf_event_context *ctx) __releases(&ctx->lock)
{
	raw_spin_unlock_irq(&ctx->lock);
}

/* The same, for an interrupt handler. */
static inline void papi_context_lock_irqsave(struct perf_event_context *ctx, unsigned long *flags)
	__acquires(&ctx->lock)
{
	raw_spin_lock_irqsave(&ctx->lock, *flags);
}

static inline void papi_context_unlock_irqrestore(struct perf_event_context *ctx,
						  unsigned long flags) __releases(&ctx->lock)
{
	raw_spin_unlock_irqrestore(&ctx->lock, flags);
}

/*
 * Whether the context is on a CPU, so that its clock advances. The caller holds the context's lock.
 * Assumes that the field is 0 otherwise. Check: ctx_sched_in(), ctx_sched_out(), perf_ctx_unlock().
 */
static __always_inline bool papi_context_is_scheduled(const struct perf_event_context *ctx)
{
	return ctx->is_active;
}

/*
 * For the add callback of a flexible, CPU-wide event: the locked context of the thread that has the
 * CPU or is getting it, or NULL if that thread has no events. Assumes that the perf core schedules
 * the thread's pinned groups, if only none, before the CPU's flexible ones, and sets task_ctx then.
 * Assumes that it reschedules the CPU's flexible groups for each incoming thread that has a pinned
 * event, even a disabled one. Check: perf_event_sched_in(), ctx_sched_in(), ctx_resched(),
 * perf_event_context_sched_in().
 */
static inline struct perf_event_context *
papi_context_of_thread_beside(const struct perf_event *event)
{
	struct perf_event_context *ctx =
		container_of(event->ctx, struct perf_cpu_context, ctx)->task_ctx;

	if (ctx)
		lockdep_assert_held(&ctx->lock);
	return ctx;
}

#define papi_for_each_event(event, ctx) list_for_each_entry(event, &(ctx)->event_list, event_entry)

/*
 * The same walk of the current thread's or CPU's context, under the RCU lock and with interrupts off.
 * Assumes that the list is an RCU list, and that disabling or releasing an event of a running
 * thread or of a CPU waits for an interrupt of that CPU, and so for the end of the walk.
 * Check: list_del_event(), event_function_call(), perf_remove_from_context().
 */
#define papi_for_each_event_rcu(event, ctx) \
	list_for_each_entry_rcu(event, &(ctx)->event_list, event_entry)

/* ---- Times ---- */

/*
 * An event's times are measured on its context's clock, which for a thread advances only while the
 * thread runs. Assumes that papi_context_time() was that clock's value when local_clock() was
 * papi_context_stamp(), and that the perf core updates both before it adds or removes an event.
 * Check: __update_context_time(), perf_event_time(), perf_clock().
 */
static inline u64 papi_context_time(const struct perf_event *event)
{
#ifdef HAVE_CONTEXT_TIME
	return event->ctx->time.time - (event->attr.exclude_guest ? event->ctx->timeguest.time : 0);
#else
	return event->ctx->time;
#endif
}

static inline u64 papi_context_stamp(const struct perf_event *event)
{
#ifdef HAVE_CONTEXT_TIME
	return event->ctx->time.stamp;
#else
	return event->ctx->timestamp;
#endif
}

/*
 * An event's enabled and running times, as of papi_event_stamp() on the context's clock. Assumes
 * that the perf core brings all three up to date at each change of state, and that the time since
 * the stamp counts as enabled for an enabled event, and as running too for an active one.
 * Check: __perf_update_times(), perf_event_update_time(), perf_event_set_state().
 */
static inline u64 papi_event_time_enabled(const struct perf_event *event)
{
	return event->total_time_enabled;
}

static inline u64 papi_event_time_running(const struct perf_event *event)
{
	return event->total_time_running;
}

static inline u64 papi_event_stamp(const struct perf_event *event)
{
	return event->tstamp;
}

/*
 * An event's times when its context's clock is at @now. The caller holds the context's lock.
 * Check: __perf_update_times().
 */
static __always_inline void papi_event_times_at(const struct perf_event *event, u64 now,
						u64 *enabled, u64 *running)
{
	u64 elapsed = now - event->tstamp;

	*enabled = event->total_time_enabled + (papi_event_is_enabled(event) ? elapsed : 0);
	*running = event->total_time_running + (papi_event_is_active(event) ? elapsed : 0);
}

/*
 * Assumes that the perf core silently raises a shorter period of a software clock to this one.
 * Check: perf_swevent_start_hrtimer(), perf_swevent_hrtimer().
 */
#define PAPI_PERF_MIN_CLOCK_PERIOD_NS 10000

/* ---- Samples ---- */

/*
 * Assumes that since 6.1 a field of a sample is valid only if its bit is in sample_flags, and that
 * older kernels initialise every field that is used here. RHEL 8 is such a kernel although it has
 * sample_flags, which shows in its not setting the bit for an address that it is given.
 * Check: perf_sample_data_init() in include/linux/perf_event.h.
 */
static inline bool papi_sample_has(const struct perf_sample_data *data, u64 field)
{
#ifdef HAVE_SAMPLE_FLAGS
	struct perf_sample_data with_address __uninitialized;

	/* The compiler reduces this test to a constant. */
	perf_sample_data_init(&with_address, 1, 0);
	return !(with_address.sample_flags & PERF_SAMPLE_ADDR) || (data->sample_flags & field);
#else
	return true;
#endif
}

/*
 * A sample's data address, latency and data source; each is 0 if it is not known. Assumes that the
 * driver fills them in before it calls the overflow handler.
 * Check: setup_pebs_adaptive_sample_data() in arch/x86/events/intel/ds.c;
 * perf_ibs_parse_ld_st_data() in arch/x86/events/amd/ibs.c.
 */
static inline u64 papi_sample_address(const struct perf_sample_data *data)
{
	return papi_sample_has(data, PERF_SAMPLE_ADDR) ? data->addr : 0;
}

static inline u64 papi_sample_weight(const struct perf_sample_data *data)
{
#ifdef HAVE_SAMPLE_WEIGHT_UNION
	return papi_sample_has(data, PERF_SAMPLE_WEIGHT) ? data->weight.full : 0;
#else
	return papi_sample_has(data, PERF_SAMPLE_WEIGHT) ? data->weight : 0;
#endif
}

static inline u64 papi_sample_source(const struct perf_sample_data *data)
{
	if (!papi_sample_has(data, PERF_SAMPLE_DATA_SRC) || data->data_src.val == PERF_MEM_NA)
		return 0;
	return data->data_src.val;
}

/*
 * The events that a sample stands for. Assumes that a driver gives the handler the period that the
 * perf core had chosen for a rate. Check: perf_sample_data_init()'s callers, perf_swevent_event().
 */
static inline u64 papi_sample_period(const struct perf_event *event,
				     const struct perf_sample_data *data)
{
	return papi_event_has_rate(event) ? data->period : papi_event_period(event);
}

/*
 * All software events that match get the same @data, and newer kernels keep the first call chain in
 * it, whatever the next event may see. Assumes that an event has finished with @data when the next
 * one's handler runs. Check: do_perf_sw_event(), perf_sample_save_callchain().
 */
static inline void papi_sample_drop_shared_callchain(struct perf_event *event,
						     struct perf_sample_data *data)
{
#ifdef HAVE_SAMPLE_DYN_SIZE
	if (is_software_event(event) && (data->sample_flags & PERF_SAMPLE_CALLCHAIN)) {
		data->dyn_size -= (1 + data->callchain->nr) * sizeof(u64);
		data->sample_flags &= ~PERF_SAMPLE_CALLCHAIN;
	}
#endif
}

/*
 * For the overflow handler of an event with PERF_SAMPLE_CALLCHAIN; valid until that returns.
 * @output is the default handler. Assumes that it finds the call chain unless the driver has done
 * so, leaves it in @data, and then returns because the event has no ring. Assumes that the chain's
 * buffer is reused only in the same context (task, softirq, interrupt or NMI) of the same CPU.
 * Check: __perf_event_output(), perf_prepare_sample(), __perf_output_begin() in
 * kernel/events/ring_buffer.c, get_callchain_entry() in kernel/events/callchain.c.
 */
static inline const struct perf_callchain_entry *
papi_sample_callchain(perf_overflow_handler_t output, struct perf_event *event,
		      struct perf_sample_data *data, struct pt_regs *regs)
{
	papi_sample_drop_shared_callchain(event, data);
	output(event, data, regs);
	papi_sample_drop_shared_callchain(event, data);
	return data->callchain;
}

struct papi_frames {
	const u64 *addresses;
	u32 count;
};

/*
 * Assumes that a chain has a marker and the kernel's frames, and then a marker and the user's, each
 * if there are any. A broken frame pointer can lead to any value, so nothing among the user's frames
 * is taken for a marker. Check: get_perf_callchain() in kernel/events/callchain.c.
 */
static inline void papi_callchain_split(const struct perf_callchain_entry *chain,
					struct papi_frames *kernel, struct papi_frames *user)
{
	const u64 *next = chain->ip, *end = next + chain->nr;

	*kernel = (struct papi_frames){};
	*user = (struct papi_frames){};
	if (next < end && *next == PERF_CONTEXT_KERNEL) {
		for (kernel->addresses = ++next; next < end && *next != PERF_CONTEXT_USER; next++)
			kernel->count++;
	}
	if (next < end && *next == PERF_CONTEXT_USER)
		*user = (struct papi_frames){ next + 1, end - next - 1 };
}

/*
 * Whether the hardware captured the instruction address in @regs. Assumes that x86 drivers mark
 * such an address with a reserved bit of the flags; other architectures have no mark.
 * Check: PERF_EFLAGS_EXACT in arch/x86/events/intel/ds.c and arch/x86/events/amd/ibs.c.
 */
static inline bool papi_sample_is_exact(const struct pt_regs *regs)
{
#ifdef PERF_EFLAGS_EXACT
	return regs->flags & PERF_EFLAGS_EXACT;
#else
	return false;
#endif
}

/* ---- PMUs ---- */

/*
 * Assumes that each named PMU has a device on one common bus, that the device's driver data is the
 * struct pmu, and that unregistering a PMU deletes the device before the PMU is freed.
 * Check: pmu_dev_alloc(), perf_pmu_unregister().
 */
static inline struct device *papi_pmu_device(const struct pmu *pmu)
{
	return pmu->dev;
}

static inline const struct pmu *papi_pmu_of_device(struct device *dev)
{
	return dev_get_drvdata(dev);
}

/* Assumes that perf_event_attr.type names the PMU by this number. Check: type_show(). */
static inline u32 papi_pmu_type(const struct pmu *pmu)
{
	return pmu->type;
}

/*
 * The address of the driver's function that disables the PMU. Assumes that the perf core calls it
 * before it adds, removes, starts or stops any event, except from the PMU's own interrupt.
 * Check: perf_pmu_disable(), event_sched_in(), event_sched_out(), __perf_event_period().
 */
static inline unsigned long papi_pmu_disable_address(const struct pmu *pmu)
{
	return (unsigned long)pmu->pmu_disable;
}

/*
 * The address of the function that ends a failed attempt to put a group on the PMU. Assumes that the
 * perf core calls it for every attempt that reached the driver, on the group's CPU and with
 * interrupts off; and that the group's events are no longer active then. Check: group_sched_in().
 */
static inline void *papi_pmu_cancel_address(const struct pmu *pmu)
{
	return pmu->cancel_txn;
}

/* Assumes that exactly the PMUs that write a trace have this callback. Check: has_aux(). */
static inline bool papi_pmu_is_tracer(const struct pmu *pmu)
{
	return pmu->setup_aux;
}

/*
 * Assumes that core PMUs have perf_hw_context, and that uncore, software, probe and breakpoint PMUs
 * have another value. Check: task_ctx_nr in each driver.
 */
static inline bool papi_pmu_counts_threads_in_hardware(const struct pmu *pmu)
{
	return pmu->task_ctx_nr == perf_hw_context;
}

/*
 * Assumes that a PMU without an overflow interrupt says so by this capability.
 * Check: PERF_PMU_CAP_NO_INTERRUPT in the system call perf_event_open().
 */
static inline bool papi_pmu_can_sample(const struct pmu *pmu)
{
	return !(pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT);
}

#endif
