// SPDX-License-Identifier: GPL-2.0-only
/*
 * A gate can refuse its group only when the perf core reschedules the CPU's flexible groups. At a
 * context switch, the perf core does that only if the incoming thread has a pinned event. A disabled
 * one will do, so each flexible set with core counters on a thread gets one: its "rescheduler".
 *
 * There are two reasons for a set to go without:
 *
 * - No monitor is expected. A rescheduler makes forks and context switches dearer.
 * - A user is counting on an uncore PMU, which "bans" reschedulers. Since Linux 6.2 the perf core
 *   reschedules all of a CPU's PMUs together. An uncore PMU misses what happens meanwhile, and
 *   nothing in its counters' times shows that.
 *
 * Children cannot be given a rescheduler afterwards, and may run on any CPU. So for as long as a set
 * goes without, the background sets of all cores are suspended.
 */
#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/module.h>

#include "background.h"
#include "context.h"
#include "counter.h"
#include "fit.h"
#include "perf_internals.h"
#include "registry.h"
#include "rescheduler.h"
#include "set.h"

static atomic_t nr_reschedulers, nr_bans;

static bool is_flexible_on_thread(const struct papi_set *set)
{
	return set->task && !papi_set_is_pinned(set);
}

static void go_without(struct papi_set *set)
{
	set->rescheduler.is_missing = true;
	papi_background_suspend();
}

static void cease_to_go_without(struct papi_set *set)
{
	if (set->rescheduler.is_missing)
		papi_background_resume();
	set->rescheduler.is_missing = false;
}

static bool try_to_count_rescheduler(void)
{
	atomic_inc(&nr_reschedulers);
	/* Pairs with add_ban(): either this sees the ban, or papi_rescheduler_ban() sees this set. */
	smp_mb__after_atomic();
	if (!atomic_read(&nr_bans))
		return true;
	atomic_dec(&nr_reschedulers);
	return false;
}

static int ensure_rescheduler(struct papi_set *set)
{
	struct perf_event *event;

	if (set->rescheduler.event || set->rescheduler.is_missing)
		return 0;
	if (!papi_background_is_expected() || !try_to_count_rescheduler()) {
		go_without(set);
		return 0;
	}
	event = papi_context_enter(-1, set->task, set->flags & PAPI_SET_INHERIT);
	if (!IS_ERR(event)) {
		set->rescheduler.event = event;
		return 0;
	}
	atomic_dec(&nr_reschedulers);
	/* Any other error means that the target has exited, and so needs no counters. */
	return event == ERR_PTR(-ENOMEM) ? -ENOMEM : 0;
}

static void release_rescheduler(struct papi_set *set)
{
	if (!set->rescheduler.event)
		return;
	perf_event_release_kernel(set->rescheduler.event);
	set->rescheduler.event = NULL;
	atomic_dec(&nr_reschedulers);
}

static void add_ban(void)
{
	atomic_inc(&nr_bans);
	/* Pairs with the barrier in try_to_count_rescheduler(). */
	smp_mb__after_atomic();
}

/* An inherited event is enabled from its creation, and children may copy it at once. */
int papi_rescheduler_prepare_add(struct papi_set *set)
{
	return set->flags & PAPI_SET_INHERIT ? ensure_rescheduler(set) : 0;
}

/* Energy counters need no ban: they are pinned, and their drivers never pause them. */
static bool has_counter_of(const struct papi_set *set, enum papi_pmu_class class)
{
	struct papi_counter *counter;
	u32 i;

	for_each_counter(set, i, counter) {
		if (counter->class == class && !counter->is_energy)
			return true;
	}
	return false;
}

bool papi_rescheduler_needs_ban(const struct papi_set *set)
{
	return PAPI_ONE_CONTEXT && !set->task && !(set->flags & PAPI_SET_BACKGROUND) &&
	       has_counter_of(set, PAPI_PMU_UNCORE);
}

int papi_rescheduler_prepare_start(struct papi_set *set)
{
	if (is_flexible_on_thread(set) && has_counter_of(set, PAPI_PMU_CORE)) {
		if (papi_background_exists())
			papi_fit_try_beside_background(set);
		return ensure_rescheduler(set);
	}
	if (papi_rescheduler_needs_ban(set)) {
		set->rescheduler.bans = true;
		add_ban();
	}
	return 0;
}

void papi_rescheduler_make_way(const struct papi_set *set)
{
	if (!set->rescheduler.event)
		return;
	/*
	 * Orders the store to set->running before the two loads below. Pairs with the barriers of
	 * the scheduler and of a gate's creation: if the target moves to another CPU or a monitor
	 * starts, either that shows here, or the gate sees that the set runs.
	 */
	smp_mb();
	if (papi_background_exists())
		papi_background_pass_gates(task_cpu(set->task));
}

void papi_rescheduler_set_has_stopped(struct papi_set *set)
{
	/* A set without children can get its rescheduler at its next start. */
	if (!(set->flags & PAPI_SET_INHERIT))
		cease_to_go_without(set);
	if (set->rescheduler.bans)
		papi_rescheduler_lift_ban();
	set->rescheduler.bans = false;
}

void papi_rescheduler_forget_if_empty(struct papi_set *set)
{
	if (set->nr_counters)
		return;
	release_rescheduler(set);
	cease_to_go_without(set);
}

static bool may_have_rescheduler(const struct papi_set *set, void *unused)
{
	return is_flexible_on_thread(set);
}

/* The background sets leave first, so that the set never runs beside them without a rescheduler. */
static int withdraw(struct papi_set *set, void *unused)
{
	if (set->rescheduler.event && (set->running || (set->flags & PAPI_SET_INHERIT)))
		go_without(set);
	release_rescheduler(set);
	return 0;
}

int papi_rescheduler_ban(void)
{
	unsigned long next = 0;
	int err = 0;

	add_ban();
	if (atomic_read(&nr_reschedulers))
		err = papi_registry_for_each(&next, may_have_rescheduler, withdraw, NULL);
	if (err)
		papi_rescheduler_lift_ban();
	return err;
}

void papi_rescheduler_lift_ban(void)
{
	atomic_dec(&nr_bans);
}

static int release_ban(struct inode *inode, struct file *file)
{
	papi_rescheduler_lift_ban();
	return 0;
}

static const struct file_operations ban_operations = {
	.owner = THIS_MODULE,
	.release = release_ban,
};

int papi_rescheduler_open_ban(int cpu)
{
	int fd, err;

	if (!PAPI_ONE_CONTEXT)
		return -EOPNOTSUPP;
	/* A ban can blind the monitor, so it is only for those who can open an uncore event. */
	err = papi_context_check_perf_access(cpu) ?: papi_rescheduler_ban();
	if (err)
		return err;
	fd = anon_inode_getfd("[papi_uncore]", &ban_operations, NULL, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		papi_rescheduler_lift_ban();
	return fd;
}
