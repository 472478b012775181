// SPDX-License-Identifier: GPL-2.0-only
/* One counter of a set: creating its perf events, enabling and reading them, and finding losses. */
#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "attr.h"
#include "connection.h"
#include "counter.h"
#include "group.h"
#include "histogram.h"
#include "overflow.h"
#include "perf_internals.h"
#include "quota.h"
#include "rescheduler.h"
#include "rights.h"
#include "set.h"
#include "target.h"

/* Drivers refuse an encoding with any errno, but each errno of <linux/papi.h> has one meaning. */
static int errno_from_perf(int err)
{
	switch (err) {
	case -ENOMEM:
	case -ESRCH:
	case -EACCES:
	case -EXDEV:
		return err;
	case -EBUSY:
		return -ENOSPC;
	case -EOVERFLOW: /* more frames than kernel.perf_event_max_stack */
		return -ERANGE;
	default:
		return -ENOENT;
	}
}

static struct perf_event *create_event(struct papi_counter *counter, struct perf_event_attr *attr,
				       const struct papi_counter *leader)
{
	struct papi_group group = { .cpu = counter->set->cpu, .task = counter->set->task };

	if (!leader)
		return perf_event_create_kernel_counter(attr, group.cpu, group.task,
							papi_overflow_handler, counter);
	group.leader = leader->event;
	group.attr = &leader->attr;
	return papi_group_create_member(&group, attr, papi_overflow_handler, counter);
}

/* @leader is NULL for an event that is to be a group of its own. */
static struct perf_event *counter_open_event(struct papi_counter *counter,
					     struct perf_event_attr *attr,
					     const struct papi_counter *leader)
{
	const struct papi_set *set = counter->set;
	const struct cred *caller = NULL;
	struct perf_event *event;

	/*
	 * The perf core checks the caller of a kernel counter only for a CPU-wide event. The module
	 * has checked the PMU and the caller's rights itself, so it passes that check with the
	 * kernel's credentials.
	 */
	if (!set->task)
		caller = override_creds(papi_kernel_cred());
	event = create_event(counter, attr, leader);
	if (!set->task)
		revert_creds(caller);

	if (!IS_ERR(event)) {
		/*
		 * The perf core refuses sampling on a PMU without interrupts only in its system
		 * call. Such an event would never overflow.
		 */
		if (!attr->sample_period || papi_pmu_can_sample(papi_event_pmu(event)))
			return event;
		perf_event_release_kernel(event);
		return ERR_PTR(-ENOENT);
	}
	if (!set->task && !cpu_online(set->cpu))
		return ERR_PTR(-ENODEV);
	return ERR_PTR(errno_from_perf(PTR_ERR(event)));
}

/* Create @counter's event in the group of @leader, which is @counter itself for a new group. */
static int counter_open_in(struct papi_counter *counter, struct papi_counter *leader)
{
	struct perf_event *event;

	if (counter->class == PAPI_PMU_CORE &&
	    papi_arch_is_metric_of(&counter->attr, &leader->attr)) {
		/* The driver would accept the metric, and count it in the leader's modes. */
		if (counter->modes != leader->modes)
			return -EXDEV;
		/*
		 * The driver puts the leader in its topdown mode for good, even if it then refuses
		 * the member. So the flags are set before the attempt, and are never cleared.
		 */
		counter->is_read_by_driver = true;
		leader->is_read_by_driver = true;
	}
	counter->leader = leader;
	event = counter_open_event(counter, &counter->attr, leader == counter ? NULL : leader);
	if (IS_ERR(event))
		return PTR_ERR(event);
	counter->event = event;
	return 0;
}

/*
 * A driver gives the same errno for an event that it cannot count and for a group that is too
 * large. If the event can be created alone, the group was the cause.
 */
static int counter_join(struct papi_counter *counter, struct papi_counter *leader)
{
	int err = counter_open_in(counter, leader);

	if (err != -ENOENT)
		return err;
	err = counter_open_in(counter, counter);
	if (err)
		return err;
	perf_event_release_kernel(counter->event);
	return -ENOSPC;
}

/* Join the set's group for the event's PMU, or else begin one. */
static int counter_gather(struct papi_counter *counter)
{
	struct papi_counter *other;
	int err;
	u32 i;

	for_each_counter(counter->set, i, other) {
		if (!papi_counter_leads(other) || !other->gathers || other->class != counter->class)
			continue;
		err = counter_open_in(counter, other);
		if (!err || err == -ENOMEM)
			return err;
	}
	return counter_open_in(counter, counter);
}

/* @request has PAPI_ADD_MEMBER, and a leader that is less than the number of counters. */
static struct papi_counter *requested_leader(const struct papi_set *set,
					     const struct papi_ioc_add *request)
{
	return set->counters[array_index_nospec(request->leader, set->nr_counters)];
}

/* Releases the counter's event on failure. */
static int counter_add_gate(struct papi_counter *counter)
{
	const struct cred *caller;
	int err;

	if (!(counter->set->flags & PAPI_SET_BACKGROUND))
		return 0;
	/* See counter_open_event(). */
	caller = override_creds(papi_kernel_cred());
	err = papi_background_add_gate(counter);
	revert_creds(caller);
	if (!err)
		return 0;
	perf_event_release_kernel(counter->event);
	return cpu_online(counter->set->cpu) ? errno_from_perf(err) : -ENODEV;
}

static int counter_open(struct papi_counter *counter, const struct papi_ioc_add *request,
			const struct papi_attr_plan *plan)
{
	struct perf_event_attr sampler = plan->sampler;
	struct perf_event *event;
	int err;

	counter->attr = plan->counter;
	if (request->flags & PAPI_ADD_MEMBER)
		err = counter_join(counter, requested_leader(counter->set, request));
	else
		err = counter->gathers ? counter_gather(counter) :
					 counter_open_in(counter, counter);
	if (err)
		return err;
	if (!sampler.size)
		return counter_add_gate(counter);

	event = counter_open_event(counter, &sampler, NULL);
	if (IS_ERR(event)) {
		perf_event_release_kernel(counter->event);
		return PTR_ERR(event);
	}
	counter->sampler = event;
	return 0;
}

/*
 * Only the driver knows how precisely it can sample an event, so lower the precision until the
 * driver accepts the event.
 */
static int counter_open_precisely(struct papi_counter *counter, const struct papi_ioc_add *request)
{
	const struct papi_set *set = counter->set;
	struct papi_attr_context context = {
		.class = counter->class,
		.sampling = papi_arch_sampling(),
		.set_flags = set->flags,
		.pinned = papi_set_is_pinned(set) || papi_background_pins(counter) ||
			  counter->is_energy,
		.user_reads = set->page.shared && !papi_set_is_for_kernel(set),
		.connect_flags = set->connection ? set->connection->flags : 0,
		.max_frames = set->connection ? set->connection->max_frames : 0,
	};
	bool required = request->flags & PAPI_ADD_REQUIRE_PRECISION;
	struct papi_attr_plan plan;
	int err;

	for (counter->precision = request->precision;; counter->precision--) {
		err = papi_attr_plan(&plan, request, &context, counter->precision);
		if (!err)
			err = counter_open(counter, request, &plan);
		if (err != -ENOENT || !counter->precision)
			return err;
		if (required)
			return -ENOMEDIUM;
	}
}

static int check_action(const struct papi_set *set, const struct papi_ioc_add *request)
{
	if (request->action == PAPI_ACTION_HISTOGRAM)
		return papi_histogram_check_range(set->histogram, request->first_region,
						  request->nr_regions);
	if (request->first_region || request->nr_regions)
		return -EINVAL;
	if (request->action == PAPI_ACTION_STREAM)
		return set->connection ? 0 : -EINVAL;
	return request->action == PAPI_ACTION_RECORD && !set->ring ? -EINVAL : 0;
}

static int check_grouping(const struct papi_set *set, const struct papi_ioc_add *request,
			  enum papi_pmu_class class)
{
	const struct papi_counter *leader;

	if ((request->flags & PAPI_ADD_GROUPING) && !papi_groups_work())
		return -EOPNOTSUPP;
	if (!(request->flags & PAPI_ADD_MEMBER))
		return request->leader ? -EINVAL : 0;
	if ((request->flags & PAPI_ADD_LEADER) || request->leader >= set->nr_counters)
		return -EINVAL;
	leader = requested_leader(set, request);
	if (!papi_counter_leads(leader))
		return -EINVAL;
	/* An uncore driver can move a leader to another CPU's context at any moment. */
	return leader->class != class || class == PAPI_PMU_UNCORE ? -EXDEV : 0;
}

/*
 * Whether the module chooses the counter's group; see struct papi_counter. It does not for:
 * - a multiplexed, inherited or from-exec set. Beside other users of the PMU, single counters get
 *   turns where a large group might never run, and a group would not make such a set start faster.
 * - a precise counter, which the driver may give another PMU or encoding than group.c expects.
 * - a software event with an action, whose throttling could stop the others on the counter page.
 */
static bool gathers(const struct papi_set *set, const struct papi_ioc_add *request,
		    enum papi_pmu_class class)
{
	if (!papi_groups_work() || (request->flags & PAPI_ADD_GROUPING) || request->precision)
		return false;
	if (class == PAPI_PMU_CORE)
		return papi_set_is_pinned(set) || set->flags == PAPI_SET_CPU_WIDE;
	return class == PAPI_PMU_SOFTWARE && papi_set_is_pinned(set) && !request->action;
}

struct papi_counter *papi_counter_create(struct papi_set *set, const struct papi_ioc_add *request,
					 u32 rights)
{
	struct papi_counter *counter;
	enum papi_pmu_class class;
	u32 needed;
	int err;

	/* Check everything first, because merely initialising an event has side effects. */
	class = papi_pmu_classify(request->type, request->config);
	err = papi_attr_check(request, class, set->flags) ?: check_action(set, request);
	err = err ?: check_grouping(set, request, class);
	if (err)
		return ERR_PTR(err);
	needed = papi_attr_rights(request, class, set->flags);
	if (!(rights & PAPI_RIGHT_CPU) && papi_attr_is_clock_of_cpu(request, set->flags))
		needed = (needed & ~PAPI_RIGHT_CPU) | PAPI_RIGHT_UNCORE;
	if (needed & ~rights)
		return ERR_PTR(-EACCES);

	err = papi_quota_charge_counter(set);
	if (err)
		return ERR_PTR(err);
	counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	if (!counter) {
		err = -ENOMEM;
		goto err_uncharge;
	}
	counter->set = set;
	counter->class = class;
	counter->is_energy = class == PAPI_PMU_UNCORE && papi_pmu_counts_energy(request->type);
	counter->gathers = gathers(set, request, class);
	counter->index = set->nr_counters;
	counter->rights = needed;
	counter->modes = request->flags & PAPI_ADD_MODES;
	counter->action = request->action;
	counter->first_region = request->first_region;
	counter->nr_regions = request->nr_regions;

	err = papi_background_prepare(
		counter, request->flags & PAPI_ADD_MEMBER ? requested_leader(set, request) : NULL);
	if (!err && class == PAPI_PMU_CORE)
		err = papi_rescheduler_prepare_add(set);
	err = err ?: counter_open_precisely(counter, request);
	if (err)
		goto err_free;
	return counter;

err_free:
	papi_background_release(counter);
	kfree(counter);
err_uncharge:
	papi_quota_uncharge_counter(set);
	return ERR_PTR(err);
}

void papi_counter_destroy(struct papi_counter *counter)
{
	papi_background_release(counter);
	/* A release takes the event and its inherited copies off their CPUs before it returns. */
	if (counter->sampler)
		perf_event_release_kernel(counter->sampler);
	perf_event_release_kernel(counter->event);
	papi_quota_uncharge_counter(counter->set);

	/*
	 * But a software event's overflow handler may run under RCU alone, with interrupts on, and
	 * so may still be using the counter, the set and the set's buffers. Those are all freed
	 * only after an RCU grace period. A clock overflows in a timer interrupt and needs none, which
	 * matters to a profiler that closes a set for each of thousands of threads.
	 */
	if (counter->class == PAPI_PMU_SOFTWARE && counter->action &&
	    !papi_pmu_is_clock(counter->attr.type, counter->attr.config))
		counter->set->had_software_actions = true;
	kfree_rcu(counter, rcu);
}

void papi_counter_leave_group(struct papi_counter *counter)
{
	perf_event_disable(counter->event);
	if (papi_set_is_pinned(counter->set))
		papi_event_pin_when_alone(counter->event);
	counter->leader = counter;
}

/*
 * How long the target has run while the event was disabled or evicted, plus a constant. The value
 * stays the same for as long as the event is enabled and has no error.
 */
static u64 counter_time_off(struct papi_counter *counter)
{
	struct perf_event *event = counter->event;
	u64 time;

	papi_context_lock(papi_event_context(event));
	time = papi_event_stamp(event) - papi_event_time_enabled(event);
	papi_context_unlock(papi_event_context(event));
	return time;
}

/*
 * Returns the PAPI_LOST_* that apply now. The perf core reports none of these losses: the event
 * just stops counting.
 */
static u32 counter_losses(struct papi_counter *counter)
{
	const struct papi_set *set = counter->set;
	struct papi_counter *leader = counter->leader;
	u32 status = READ_ONCE(leader->group_was_throttled) ? PAPI_LOST_THROTTLED : 0;

	if (papi_event_is_evicted(counter->event) ||
	    (counter->sampler && papi_event_is_evicted(counter->sampler)))
		status |= PAPI_LOST_EVICTED;

	if (!set->task) {
		/* Test both, since a member can be added just after its leader was detached. */
		if (papi_event_is_detached(counter->event) || papi_event_is_detached(leader->event))
			status |= PAPI_LOST_OFFLINE;
		return status;
	}

	if (READ_ONCE(counter->target_escaped))
		return status | PAPI_LOST_DETACHED;
	/*
	 * After a swap of contexts the original event can exit with a child, so in an inherited set
	 * the event's state says nothing about the target.
	 */
	if (set->flags & PAPI_SET_INHERIT)
		return status | (papi_target_escaped(set) ? PAPI_LOST_DETACHED : 0);
	if (!papi_event_has_exited(leader->event))
		return status;
	/* The event has exited. If the target has not, the cause was a privileged exec. */
	if (!(READ_ONCE(set->task->flags) & PF_EXITING) || papi_target_escaped(set))
		return status | PAPI_LOST_DETACHED;
	/*
	 * The exit overwrites an eviction's error state. If exec_watch.c has no hook, the time spent
	 * in that state still shows, unless the kernel's clock is too coarse.
	 */
	if (papi_set_is_pinned(set) &&
	    (READ_ONCE(leader->ended_evicted) || counter_time_off(leader) != leader->time_off))
		status |= PAPI_LOST_EVICTED;
	return status;
}

void papi_counter_begin_run(struct papi_counter *counter)
{
	struct perf_event *sampling = counter->sampler ?: counter->event;

	counter->status = 0;
	if (counter->sampler)
		papi_sampler_begin_run(counter);
	atomic64_set(&counter->overflows, 0);
	atomic64_set(&counter->dropped, 0);
	atomic64_set(&counter->throttles, 0);
	WRITE_ONCE(counter->group_was_throttled, false);
	atomic_set(&counter->escaped_children, 0);
	WRITE_ONCE(counter->ended_evicted, false);
	if (counter->action && papi_set_is_free_running(counter->set))
		perf_event_period(sampling, papi_event_period(sampling));
	else if (counter->action)
		papi_event_restart_period(sampling);
}

/*
 * A free-running set's events are already enabled, or wait for an exec, unless they are in error.
 */
static void event_start(const struct papi_set *set, struct perf_event *event)
{
	if (!papi_set_is_free_running(set) || papi_event_is_evicted(event))
		perf_event_enable(event);
}

void papi_counter_start(struct papi_counter *counter)
{
	if (papi_counter_leads(counter) && !papi_background_start(counter)) {
		event_start(counter->set, counter->event);
		if (counter->set->task)
			counter->time_off = counter_time_off(counter);
	}
	if (counter->sampler)
		event_start(counter->set, counter->sampler);
}

void papi_counter_stop(struct papi_counter *counter)
{
	if (!papi_set_is_free_running(counter->set)) {
		if (counter->sampler)
			perf_event_disable(counter->sampler);
		/* An evicted event keeps its error state, which counter_losses() sees below. */
		if (papi_counter_leads(counter))
			perf_event_disable(counter->event);
		papi_background_stop(counter);
	}
	counter->status |= counter_losses(counter);
	if (counter->sampler)
		papi_sampler_find_missed(counter);
}

void papi_counter_read_status(struct papi_counter *counter, struct papi_value *value)
{
	/* A loss while the set is stopped does not affect the count. */
	if (counter->set->running)
		counter->status |= counter_losses(counter);

	if (counter->sampler)
		papi_sampler_find_missed(counter);
	value->overflows = atomic64_read(&counter->overflows) + counter->missed.samples;
	value->dropped = atomic64_read(&counter->dropped) + counter->missed.samples;
	value->throttles = atomic64_read(&counter->throttles);
	value->status = counter->status;
	value->escaped_children = atomic_read(&counter->escaped_children);
}

/*
 * The perf core may swap the contexts of a parent and a child, after which the child holds the
 * original event. So count the original and all copies, and subtract the one that the target holds.
 * The target holds none after its exit or a privileged exec.
 */
u32 papi_counter_count_children(struct papi_counter *counter)
{
	u32 nr_copies = !papi_event_has_ended(counter->event);
	bool target_has_copy;

	nr_copies += papi_event_nr_copies(counter->event);
	/*
	 * The target is marked before it gives up its copy, which happens under locks. So in this
	 * order a target that exits or escapes meanwhile can make the result too high, never too
	 * low.
	 */
	smp_rmb();
	target_has_copy = !(READ_ONCE(counter->set->task->flags) & PF_EXITING) &&
			  !READ_ONCE(counter->target_escaped) && !papi_target_escaped(counter->set);
	return nr_copies - (nr_copies && target_has_copy);
}
