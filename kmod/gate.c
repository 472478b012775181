// SPDX-License-Identifier: GPL-2.0-only
/*
 * The perf core fills a PMU in a fixed order: the CPU's pinned groups, the thread's pinned groups,
 * the CPU's flexible groups, and last the thread's flexible groups. So a monitor would starve an
 * inherited or multiplexed set. A gate reverses the last two steps.
 *
 * A gate is a member of the monitor's group, on a PMU of this module, and counts nothing. A group
 * gets on the CPU only if each member's PMU accepts that member. The gate's PMU looks at the events
 * of the running thread, and refuses if the group might be in their way. The perf core then treats
 * the group like any that did not fit: its enabled time runs on, and it is tried again at the next
 * rotation.
 *
 * Whether two groups fit together is known only to the driver, which cannot be asked from here. So
 * the gate refuses unless fit.c has tried just this combination of events beforehand.
 */
#include <linux/jhash.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>

#include "context.h"
#include "counter.h"
#include "gate.h"
#include "overflow.h"
#include "perf_internals.h"
#include "set.h"

static struct pmu *gate_pmu; /* NULL if there are no gates */

/* Long enough that a thread which often sleeps seldom has to wait for the gates again. */
#define CLOSURE_NS NSEC_PER_SEC
static DEFINE_PER_CPU(u64, closed_until);

/* Never called. An event with this overflow handler is a gate. */
static void is_gate(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	WARN_ONCE(1, "a gate has overflowed\n");
}

/* Anyone can name the PMU's type in perf_event_open(), but cannot choose a handler. */
static int gate_event_init(struct perf_event *event)
{
	if (!papi_event_has_handler(event, is_gate))
		return -ENOENT;
	papi_event_mark_as_software(event);
	return 0;
}

/*
 * NULL for an event that is not a counter of a set. The lock of the event's context keeps the event
 * on that context's list, and so keeps the counter and the set alive.
 */
static const struct papi_counter *counter_of(const struct perf_event *event)
{
	if (!papi_event_has_handler(event, papi_overflow_handler))
		return NULL;
	return papi_event_handler_data(event);
}

/*
 * Whether @event wants a hardware counter beside @leader now, or may come to want one before the
 * gate can next refuse. The gate is not asked when a thread's flexible event is enabled. A set's start
 * makes up for that with papi_rescheduler_make_way(). Events from perf_event_open() have no such
 * help, so they count as rivals even while they are disabled.
 */
static bool may_want_counter(const struct perf_event *event, const struct perf_event *leader)
{
	const struct papi_counter *counter = counter_of(event);

	if (!papi_event_shares_pmu_with(event, leader))
		return false;
	if (papi_event_is_enabled(event))
		return true;
	if (counter)
		return READ_ONCE(counter->set->running);
	return !papi_event_is_pinned(event) && !papi_event_is_kernel_counter(event);
}

static bool has_flexible_rival(struct perf_event_context *thread, const struct perf_event *leader)
{
	struct perf_event *event;

	papi_for_each_event(event, thread) {
		if (may_want_counter(event, leader) && !papi_event_is_pinned(event))
			return true;
	}
	return false;
}

/*
 * A hash of the enabled CPU-wide events on @leader's PMU and CPU; never 0. It does not depend on
 * their order, and so is the same on all CPUs that a monitor counts alike. The caller holds the lock
 * of @leader's context.
 */
static u32 fingerprint(const struct perf_event *leader, bool *all_count)
{
	struct perf_event *event;
	u32 sum = 0;

	*all_count = papi_event_is_active(leader);
	papi_for_each_event(event, papi_event_context(leader)) {
		u64 demands[3];

		if (!papi_event_shares_pmu_with(event, leader) || !papi_event_is_enabled(event))
			continue;
		papi_event_demands(event, demands);
		sum += jhash(demands, sizeof(demands), 0);
		*all_count &= papi_event_is_active(event);
	}
	return sum ?: 1;
}

/* Two sets that each fit beside the CPU's events need not fit there together. */
static bool is_known_to_fit(struct perf_event_context *thread, const struct perf_event *leader)
{
	const struct papi_counter *counter, *previous = NULL;
	struct perf_event *event;
	bool all_count;
	u32 present = fingerprint(leader, &all_count);

	papi_for_each_event(event, thread) {
		if (!may_want_counter(event, leader))
			continue;
		counter = counter_of(event);
		if (!counter || READ_ONCE(counter->fits_beside) != present ||
		    (previous && previous->set != counter->set))
			return false;
		previous = counter;
	}
	return true;
}

static int gate_add(struct perf_event *gate, int flags)
{
	struct perf_event_context *thread = papi_context_of_thread_beside(gate);
	const struct perf_event *leader = papi_event_leader(gate);

	if (local_clock() < this_cpu_read(closed_until))
		return -EAGAIN;
	if (!thread || !has_flexible_rival(thread, leader))
		return 0;
	return is_known_to_fit(thread, leader) ? 0 : -EAGAIN;
}

bool papi_gate_is_open(const struct perf_event *event)
{
	return papi_event_has_handler(event, is_gate) && papi_event_is_active(event);
}

void papi_gate_close_for_a_while(void)
{
	this_cpu_write(closed_until, local_clock() + CLOSURE_NS);
}

u32 papi_gate_fingerprint_if_counting(struct perf_event *leader)
{
	bool all_count;
	u32 present;

	papi_context_lock(papi_event_context(leader));
	present = fingerprint(leader, &all_count);
	papi_context_unlock(papi_event_context(leader));
	return all_count ? present : 0;
}

struct perf_event *papi_gate_create(const struct papi_group *group)
{
	const struct perf_event_attr attr = {
		.type = papi_pmu_type(gate_pmu),
		.size = sizeof(attr),
	};
	struct perf_event *gate = papi_group_create_own_member(group, &attr, is_gate);

	/* POWER's driver would take an enabled gate for one of its own when a member is added. */
	if (!IS_ERR(gate))
		perf_event_disable(gate);
	return gate;
}

/*
 * Before Linux 6.2 the gates' PMU shares the contexts of the core PMU. Without a core PMU it would
 * create them instead, and a core PMU that came later would be switched through its callbacks.
 */
static int check_for_core_pmu(void)
{
	struct perf_event *event = papi_context_enter(-1, current, false);

	if (IS_ERR(event))
		return PTR_ERR(event);
	perf_event_release_kernel(event);
	return 0;
}

int papi_gate_init(void)
{
	int err = papi_groups_work() ? check_for_core_pmu() : -EOPNOTSUPP;
	struct pmu *pmu;

	pmu = err ? ERR_PTR(err) : papi_pmu_register("papi_gate", gate_event_init, gate_add);
	if (!IS_ERR(pmu))
		gate_pmu = pmu;
	return pmu == ERR_PTR(-ENOMEM) ? -ENOMEM : 0;
}

void papi_gate_exit(void)
{
	papi_pmu_unregister(gate_pmu);
	gate_pmu = NULL;
}

bool papi_gates_work(void)
{
	return gate_pmu;
}
