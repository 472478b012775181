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

#include "background.h"
#include "counter.h"
#include "fit.h"
#include "group.h"
#include "perf_internals.h"
#include "set.h"

/* A trial's result, besides 0 and errors: the CPU is not of the event's type of core. */
#define WRONG_CORE_TYPE 1

struct trial {
	struct papi_counter *last; /* of the counters that take part */
	bool is_of_group; /* only the group of @last takes part, and not all counters of its PMU */
	int background_cpu; /* the trial's CPU, if it is to be beside a background set; else -1 */
	u32 fingerprint; /* papi_background_fingerprint() of that CPU while the copies ran */
	struct perf_event *copies[]; /* by the position of the counter; NULL if it takes no part */
};

/* Whether @counter must be on the PMU together with @last. */
static bool is_partner(const struct papi_counter *counter, const struct papi_counter *last,
		       bool is_of_group)
{
	if (is_of_group)
		return counter->leader == last->leader;
	return papi_event_pmu(counter->event) == papi_event_pmu(last->event);
}

/* Advance *@position to the next partner of @last, which counts as its own last partner. */
static struct papi_counter *find_partner(struct papi_counter *last, bool is_of_group, u32 *position)
{
	for (; *position < last->index; ++*position) {
		if (is_partner(last->set->counters[*position], last, is_of_group))
			return last->set->counters[*position];
	}
	return *position == last->index ? last : NULL;
}

#define for_each_partner(last, is_of_group, i, counter) \
	for ((i) = 0; ((counter) = find_partner(last, is_of_group, &(i))); (i)++)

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

	for_each_partner(trial->last, trial->is_of_group, i, counter)
		result = result ?: trial_add_copy(trial, counter);
	for_each_partner(trial->last, trial->is_of_group, i, counter) {
		if (!result && papi_counter_leads(counter))
			result = try_group(trial->copies[i]);
	}
	if (!result && trial->background_cpu >= 0)
		trial->fingerprint = papi_background_fingerprint(
			trial->background_cpu, papi_event_pmu(trial->last->event));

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
	for_each_partner(added, false, i, counter) {
		if (!is_silent_in_kernel(counter))
			return false;
	}

	for_each_partner(added, false, i, counter) {
		if (fits && papi_counter_leads(counter))
			fits = !try_group(counter->event);
	}
	for_each_partner(added, false, i, counter) {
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

	for_each_partner(added, added->set->flags & PAPI_SET_MULTIPLEX, i, counter) {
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
	/* A trial would take the counters from the very sets that a background set gives way to. */
	if (set->flags & PAPI_SET_BACKGROUND)
		return 0;
	if (added->class != PAPI_PMU_CORE || fits_on_caller(set, added))
		return 0;

	trial = kzalloc(struct_size(trial, copies, set->nr_counters + 1), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;
	trial->last = added;
	trial->is_of_group = set->flags & PAPI_SET_MULTIPLEX;
	trial->background_cpu = -1;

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

static bool is_last_of_its_pmu(const struct papi_counter *counter)
{
	const struct papi_set *set = counter->set;
	u32 i = counter->index + 1;

	while (i < set->nr_counters && !is_partner(set->counters[i], counter, false))
		i++;
	return i == set->nr_counters;
}

/* Returns false if no background set counts on the PMU of @trial->last. */
static bool try_beside_background(struct trial *trial)
{
	const struct pmu *pmu = papi_event_pmu(trial->last->event);
	struct papi_counter *counter;
	int cpu;
	u32 i;

	for_each_cpu_wrap(cpu, cpu_online_mask, raw_smp_processor_id()) {
		if (!papi_background_is_on(cpu, pmu))
			continue;
		trial->background_cpu = cpu;
		trial->fingerprint = 0;
		work_on_cpu(cpu, trial_run, trial);
		for_each_partner(trial->last, false, i, counter)
			WRITE_ONCE(counter->fits_beside, trial->fingerprint);
		return true;
	}
	return false;
}

/* A failure needs no report: the background sets then give way although they might have fitted. */
void papi_fit_try_beside_background(struct papi_set *set)
{
	struct papi_counter *counter;
	struct trial *trial;
	u32 i;

	if (set->was_tried_beside_background)
		return;
	trial = kzalloc(struct_size(trial, copies, set->nr_counters), GFP_KERNEL);
	if (!trial)
		return;
	for_each_counter(set, i, counter) {
		if (counter->class != PAPI_PMU_CORE || !is_last_of_its_pmu(counter))
			continue;
		trial->last = counter;
		set->was_tried_beside_background |= try_beside_background(trial);
	}
	kfree(trial);
}
