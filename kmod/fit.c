// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out whether a set's counters can all be on the PMU at once.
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
#include "perf_internals.h"
#include "set.h"

/* A trial's result, besides 0 and errors: the CPU is not of the event's type of core. */
#define WRONG_CORE_TYPE 1

struct trial {
	struct papi_set *set;
	struct papi_counter *added;
	u32 nr_copies;
	struct perf_event *copies[];
};

static void ignore_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

static long trial_add_copy(struct trial *trial, const struct papi_counter *counter)
{
	struct perf_event_attr attr = counter->attr;
	struct perf_event *copy;

	attr.pinned = true;
	attr.disabled = false;
	attr.inherit = false;
	attr.enable_on_exec = false;
	/* The worker has no user mode, so the copy never interrupts. */
	attr.exclude_kernel = true;
	attr.exclude_user = false;

	copy = perf_event_create_kernel_counter(&attr, -1, current, ignore_overflow, NULL);
	if (IS_ERR(copy))
		return PTR_ERR(copy) == -ENOMEM ? -ENOMEM : -ENOSPC;
	trial->copies[trial->nr_copies++] = copy;

	if (papi_event_is_active(copy))
		return 0;
	return papi_event_is_inactive(copy) ? WRONG_CORE_TYPE : -ENOSPC;
}

static long trial_run(void *data)
{
	struct trial *trial = data;
	struct papi_counter *counter;
	long result = 0;
	u32 i;

	for_each_counter(trial->set, i, counter) {
		if (!result &&
		    papi_event_pmu(counter->event) == papi_event_pmu(trial->added->event))
			result = trial_add_copy(trial, counter);
	}
	if (!result)
		result = trial_add_copy(trial, trial->added);

	while (trial->nr_copies)
		perf_event_release_kernel(trial->copies[--trial->nr_copies]);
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

static bool runs_when_enabled(struct perf_event *event)
{
	perf_event_enable(event);
	return papi_event_is_active(event);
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
	    !is_silent_in_kernel(added) || !nothing_counts_in(papi_event_context(added->event)))
		return false;
	for_each_counter(set, i, counter) {
		if (!is_silent_in_kernel(counter) ||
		    papi_event_pmu(counter->event) != papi_event_pmu(added->event))
			return false;
	}

	for_each_counter(set, i, counter)
		fits = fits && runs_when_enabled(counter->event);
	fits = fits && runs_when_enabled(added->event);
	perf_event_disable(added->event);
	for_each_counter(set, i, counter)
		perf_event_disable(counter->event);
	return fits;
}

int papi_fit_check(struct papi_set *set, struct papi_counter *added)
{
	int cpu, first = set->task ? raw_smp_processor_id() : set->cpu;
	struct trial *trial;
	long result = 0;

	if (added->class != PAPI_PMU_CORE || fits_on_caller(set, added))
		return 0;

	trial = kzalloc(struct_size(trial, copies, set->nr_counters + 1), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;
	trial->set = set;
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
