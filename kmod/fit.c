// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out whether counters can all be on the PMU at once: all of a set's, or those of one group
 * if the set is multiplexed. A driver's own test of a group assumes an empty PMU.
 *
 * Counting the hardware counters is not enough: some events need two of them or a particular one,
 * and the NMI watchdog holds one. Enabling the events on the target shows nothing either, because
 * the perf core accepts any number of events for a sleeping thread. So a trial pins copies of the
 * counters to a kernel worker, which has no other events, and sees whether the copies all run.
 */
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "counter.h"
#include "fit.h"
#include "group.h"
#include "perf_internals.h"
#include "set.h"

/* A trial's result, besides 0 and errors: the CPU is not of the event's type of core. */
#define WRONG_CORE_TYPE 1

struct trial {
	struct papi_counter *added;
	struct perf_event *copies[]; /* by the position of the counter; NULL if it takes no part */
};

/* Whether @counter must be on the PMU together with @added. */
static bool is_partner(const struct papi_counter *counter, const struct papi_counter *added)
{
	if (added->set->flags & PAPI_SET_MULTIPLEX)
		return counter->leader == added->leader;
	return papi_event_pmu(counter->event) == papi_event_pmu(added->event);
}

/* Advance *@position to the next partner of @added, of which @added itself is the last. */
static struct papi_counter *find_partner(struct papi_counter *added, u32 *position)
{
	for (; *position < added->index; ++*position) {
		if (is_partner(added->set->counters[*position], added))
			return added->set->counters[*position];
	}
	return *position == added->index ? added : NULL;
}

#define for_each_partner(added, i, counter) \
	for ((i) = 0; ((counter) = find_partner(added, &(i))); (i)++)

static void ignore_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

static struct perf_event_attr attr_of_copy(const struct papi_counter *counter)
{
	struct perf_event_attr attr = counter->attr;

	attr.pinned = true;
	attr.disabled = true;
	attr.inherit = false;
	attr.enable_on_exec = false;
	/* The worker has no user mode, so the copy never interrupts. */
	attr.exclude_kernel = true;
	attr.exclude_user = false;
	return attr;
}

static long trial_add_copy(struct trial *trial, const struct papi_counter *counter)
{
	struct perf_event_attr attr = attr_of_copy(counter);
	struct perf_event_attr leader_attr = attr_of_copy(counter->leader);
	struct papi_group group = { trial->copies[counter->leader->index], &leader_attr, -1,
				    current };
	struct perf_event *copy;

	if (papi_counter_leads(counter))
		copy = perf_event_create_kernel_counter(&attr, -1, current, ignore_overflow, NULL);
	else
		copy = papi_group_create_member(&group, &attr, ignore_overflow, NULL);
	if (IS_ERR(copy))
		return PTR_ERR(copy) == -ENOMEM ? -ENOMEM : -ENOSPC;
	trial->copies[counter->index] = copy;
	return 0;
}

static long try_group(struct perf_event *leader)
{
	perf_event_enable(leader);
	if (papi_event_is_active(leader))
		return 0;
	return papi_event_is_inactive(leader) ? WRONG_CORE_TYPE : -ENOSPC;
}

static long trial_run(void *data)
{
	struct trial *trial = data;
	struct papi_counter *counter;
	long result = 0;
	u32 i;

	for_each_partner(trial->added, i, counter)
		result = result ?: trial_add_copy(trial, counter);
	for_each_partner(trial->added, i, counter) {
		if (!result && papi_counter_leads(counter))
			result = try_group(trial->copies[i]);
	}

	while (i--) {
		if (trial->copies[i])
			perf_event_release_kernel(trial->copies[i]);
		trial->copies[i] = NULL;
	}
	return result;
}

/*
 * Whether the counter can be enabled briefly within a system call without any effect: it counts
 * only user mode, and has no overflow action.
 */
static bool is_silent_in_kernel(const struct papi_counter *counter)
{
	return counter->class == PAPI_PMU_CORE && counter->rights == PAPI_RIGHT_SELF &&
	       counter->action == PAPI_ACTION_NONE;
}

static bool nothing_counts_in(struct perf_event_context *ctx)
{
	struct perf_event *event;
	bool nothing = true;

	papi_context_lock(ctx);
	papi_for_each_event(event, ctx)
		nothing &= !papi_event_is_enabled(event);
	papi_context_unlock(ctx);
	return nothing;
}

/*
 * A thread that counts itself, and has no enabled event to disturb, can try the set's own events
 * instead of copies, at half the cost. True means that the counters fit. False means only that the
 * full trial is needed: the thread may be on the wrong type of core, for instance.
 */
static bool fits_on_caller(struct papi_set *set, struct papi_counter *added)
{
	struct papi_counter *counter;
	bool fits = true;
	u32 i;

	if (set->task != current || set->flags || papi_set_is_for_kernel(set) ||
	    !nothing_counts_in(papi_event_context(added->event)))
		return false;
	for_each_partner(added, i, counter) {
		if (!is_silent_in_kernel(counter))
			return false;
	}

	for_each_partner(added, i, counter) {
		if (fits && papi_counter_leads(counter))
			fits = !try_group(counter->event);
	}
	for_each_partner(added, i, counter) {
		if (papi_counter_leads(counter))
			perf_event_disable(counter->event);
	}
	return fits;
}

/* A core has one IBS sampler, which the trial's copies do not ask for. */
static bool samplers_conflict(struct papi_counter *added)
{
	struct papi_counter *counter;
	u32 i;

	for_each_partner(added, i, counter) {
		if (counter != added && counter->sampler && added->sampler)
			return true;
	}
	return false;
}

int papi_fit_check(struct papi_set *set, struct papi_counter *added)
{
	int cpu, first = set->task ? raw_smp_processor_id() : set->cpu;
	struct trial *trial;
	long result = 0;

	if ((set->flags & PAPI_SET_MULTIPLEX) && papi_counter_leads(added))
		return 0;
	if (samplers_conflict(added))
		return -ENOSPC;
	if (added->class != PAPI_PMU_CORE || fits_on_caller(set, added))
		return 0;

	trial = kzalloc(struct_size(trial, copies, set->nr_counters + 1), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;
	trial->added = added;

	/*
	 * Try each CPU until one has the right type of core. cpus_read_lock() is not held, because
	 * creating an event may take that lock. If a CPU goes offline meanwhile, the worker runs on
	 * another CPU, whose answer is as good.
	 */
	for_each_cpu_wrap(cpu, cpu_online_mask, first) {
		result = work_on_cpu(cpu, trial_run, trial);
		if (result != WRONG_CORE_TYPE)
			break;
	}
	kfree(trial);
	return result == WRONG_CORE_TYPE ? -ENOSPC : result;
}
