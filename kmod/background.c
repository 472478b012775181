// SPDX-License-Identifier: GPL-2.0-only
/*
 * A set that is exact without a background set must be exact beside it. There are three kinds of
 * rival:
 *
 * - Pinned events need nothing from this file, because a background set's core events are flexible.
 * - A thread's flexible events come and go with each context switch, so a gate decides; see gate.c.
 *   rescheduler.c sees to it that the gate is asked, or else suspends the background sets.
 * - A gate cannot favour another CPU-wide set, because one refusal ends the perf core's pass over
 *   the CPU's groups. So while such a set runs, the background groups on its PMU are disabled: they
 *   "stand aside". They do the same for the CPU-wide events of perf_event_open(). Nothing tells
 *   the module when those come and go, so it looks at each read, and when the library or
 *   starvation.c asks it to.
 *
 * The exception is the counters that the site has reserved, which are pinned.
 */
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "background.h"
#include "counter.h"
#include "gate.h"
#include "perf_internals.h"
#include "read.h"
#include "set.h"
#include "starvation.h"

static unsigned int reserved_counters;
module_param(reserved_counters, uint, 0644);
MODULE_PARM_DESC(reserved_counters, "Counters of each CPU that a monitor keeps from other users");

/*
 * Where CPU-wide sets meet. The core counters have one place for each CPU. All uncore counters share
 * one, because their drivers move them between CPUs.
 */
struct place {
	struct mutex mutex; /* see set.h. A core place's mutex comes before the uncore place's */
	struct list_head leaders; /* those of the running sets for which has_place() holds */
	u32 nr_reserved;
};

static DEFINE_PER_CPU(struct place, core_places);
static struct place uncore_place = {
	.mutex = __MUTEX_INITIALIZER(uncore_place.mutex),
	.leaders = LIST_HEAD_INIT(uncore_place.leaders),
};

/* While this is 0, the start of a set on a thread need not look at any place. */
static atomic_t nr_gates;

/* While this is not 0, the background groups of all cores stand aside. */
static atomic_t nr_suspensions;

/* Also set when the first gate is created, and never cleared. */
static bool expect_monitor;
module_param(expect_monitor, bool, 0444);
MODULE_PARM_DESC(expect_monitor,
		 "Prepare all sets for a monitor, even before the first one starts");

static struct place *place_of(const struct papi_counter *counter)
{
	return counter->class == PAPI_PMU_CORE ? per_cpu_ptr(&core_places, counter->set->cpu) :
						 &uncore_place;
}

static bool is_background(const struct papi_counter *counter)
{
	return counter->set->flags & PAPI_SET_BACKGROUND;
}

/*
 * Whether the counter leads a group that gives way, or one that others must give way to. A pinned
 * core counter needs neither, and an energy counter has no rivals.
 */
static bool has_place(const struct papi_counter *counter)
{
	if (counter->set->task || !papi_counter_leads(counter))
		return false;
	if (counter->class == PAPI_PMU_CORE)
		return !counter->attr.pinned;
	return counter->class == PAPI_PMU_UNCORE && !counter->is_energy;
}

/* ---- Standing aside ---- */

static void stand_aside(struct papi_counter *leader, bool is_aside)
{
	struct papi_background *state = &leader->background;

	/* The perf core enables an uncore event when it moves the event off a CPU that goes offline. */
	if (is_aside && state->is_aside && papi_event_is_enabled(leader->event))
		perf_event_disable(leader->event);
	/* Enabling an evicted event would erase the sign of its loss. */
	if (state->is_aside == is_aside || (is_aside && papi_event_is_evicted(leader->event)))
		return;
	state->is_aside = is_aside;
	if (is_aside) {
		state->aside_since = ktime_get_ns();
		perf_event_disable(leader->event);
	} else {
		perf_event_enable(leader->event);
		/* The added nanosecond marks the loss even under a coarse clock. */
		state->time_aside += ktime_get_ns() - state->aside_since + 1;
	}
}

#define for_each_leader(leader, place) \
	list_for_each_entry(leader, &(place)->leaders, background.node)

/* The latest answer of has_rival_from_user_space(). It holds for all leaders with that context and PMU. */
struct search {
	const struct perf_event_context *in_context;
	const struct pmu *on_pmu;
	bool has_rival;
};

/* Disabled events count too, since nothing would tell of their being enabled. */
static bool has_rival_from_user_space(const struct papi_counter *leader, struct search *latest)
{
	/* If a driver moves the event meanwhile, this context remains valid: it is a CPU's. */
	struct perf_event_context *ctx = papi_event_context(leader->event);
	struct perf_event *event;

	if (latest->in_context == ctx && latest->on_pmu == papi_event_pmu(leader->event))
		return latest->has_rival;
	*latest = (struct search){ ctx, papi_event_pmu(leader->event) };
	papi_context_lock(ctx);
	papi_for_each_event(event, ctx) {
		/* A pinned event wins by itself, but only against a flexible leader. */
		if (papi_event_shares_pmu_with(event, leader->event) &&
		    (leader->attr.pinned || !papi_event_is_pinned(event)))
			latest->has_rival |= !papi_event_is_kernel_counter(event);
	}
	papi_context_unlock(ctx);
	cond_resched();
	return latest->has_rival;
}

/* Lets the background leaders on @pmu stand aside or come back, as their rivals require. */
static void place_update(struct place *place, const struct pmu *pmu)
{
	bool has_rival = place != &uncore_place && atomic_read(&nr_suspensions);
	struct papi_counter *leader;
	struct search latest = {};

	for_each_leader(leader, place)
		has_rival |= papi_event_pmu(leader->event) == pmu && !is_background(leader);
	for_each_leader(leader, place) {
		if (papi_event_pmu(leader->event) == pmu && is_background(leader))
			stand_aside(leader,
				    has_rival || has_rival_from_user_space(leader, &latest));
	}
	cond_resched();
}

static void look_for_rivals_in(struct place *place)
{
	struct papi_counter *leader;
	struct search latest = {};

	mutex_lock(&place->mutex);
	for_each_leader(leader, place) {
		if (is_background(leader) && has_rival_from_user_space(leader, &latest))
			stand_aside(leader, true);
	}
	mutex_unlock(&place->mutex);
}

void papi_background_look_for_rivals(int cpu)
{
	look_for_rivals_in(per_cpu_ptr(&core_places, cpu));
	look_for_rivals_in(&uncore_place);
}

bool papi_background_start(struct papi_counter *counter)
{
	struct papi_background *state = &counter->background;
	struct place *place;

	if (!has_place(counter))
		return false;
	if (state->gate)
		perf_event_enable(state->gate);
	place = place_of(counter);
	mutex_lock(&place->mutex);
	/* A background leader begins aside, so that place_update() enables it if it has no rival. */
	state->is_aside = is_background(counter);
	state->aside_since = ktime_get_ns();
	list_add_tail(&state->node, &place->leaders);
	place_update(place, papi_event_pmu(counter->event));
	mutex_unlock(&place->mutex);
	return is_background(counter);
}

void papi_background_stop(struct papi_counter *counter)
{
	struct papi_background *state = &counter->background;
	struct place *place;

	if (!has_place(counter))
		return;
	place = place_of(counter);
	mutex_lock(&place->mutex);
	/* A rival's stop may have enabled the event again since the caller disabled it. */
	if (state->is_aside)
		state->time_aside += ktime_get_ns() - state->aside_since;
	else if (is_background(counter))
		perf_event_disable(counter->event);
	state->is_aside = false;
	list_del(&state->node);
	place_update(place, papi_event_pmu(counter->event));
	mutex_unlock(&place->mutex);
	if (state->gate)
		perf_event_disable(state->gate);
}

/*
 * The places stay locked from the reading of the events to that of the time spent aside. Otherwise
 * a loss could be charged to another interval than the one that lacks the counts.
 */
void papi_background_read(struct papi_set *set, struct papi_value *values)
{
	struct place *core_place = per_cpu_ptr(&core_places, set->cpu);
	const struct pmu *updated = NULL;
	struct papi_counter *counter;
	bool has_uncore = false;
	u64 now;
	u32 i;

	for_each_counter(set, i, counter)
		has_uncore |= counter->class == PAPI_PMU_UNCORE;
	mutex_lock(&core_place->mutex);
	if (has_uncore)
		mutex_lock(&uncore_place.mutex);
	papi_read_counts(set, values);
	now = ktime_get_ns();
	for_each_counter(set, i, counter) {
		const struct papi_background *state = &counter->leader->background;

		values[i].time_enabled +=
			state->time_aside + (state->is_aside ? now - state->aside_since : 0);
	}
	for_each_counter(set, i, counter) {
		if (!set->running || !has_place(counter) ||
		    papi_event_pmu(counter->event) == updated)
			continue;
		updated = papi_event_pmu(counter->event);
		place_update(place_of(counter), updated);
	}
	if (has_uncore)
		mutex_unlock(&uncore_place.mutex);
	mutex_unlock(&core_place->mutex);
}

/* ---- Flexible events on threads ---- */

bool papi_background_is_expected(void)
{
	return READ_ONCE(expect_monitor);
}

bool papi_background_exists(void)
{
	return atomic_read(&nr_gates);
}

void papi_background_suspend(void)
{
	struct papi_counter *leader;
	int cpu;

	atomic_inc(&nr_suspensions);
	/* Pairs with papi_background_add_gate(): this sees the gate, or its start sees the count. */
	smp_mb__after_atomic();
	if (!papi_background_exists())
		return;
	for_each_possible_cpu(cpu) {
		struct place *place = per_cpu_ptr(&core_places, cpu);

		mutex_lock(&place->mutex);
		for_each_leader(leader, place) {
			if (is_background(leader))
				stand_aside(leader, true);
		}
		mutex_unlock(&place->mutex);
		cond_resched();
	}
}

/* The groups come back at their next read, so that frequent starts do not interrupt every CPU. */
void papi_background_resume(void)
{
	atomic_dec(&nr_suspensions);
}

void papi_background_pass_gates(int cpu)
{
	struct place *place = per_cpu_ptr(&core_places, cpu);
	struct papi_counter *leader;

	mutex_lock(&place->mutex);
	for_each_leader(leader, place) {
		if (is_background(leader) && !leader->background.is_aside) {
			/* The group has to pass its gate to come back. */
			stand_aside(leader, true);
			stand_aside(leader, false);
		}
	}
	mutex_unlock(&place->mutex);
}

static struct papi_counter *find_background(struct place *place, const struct pmu *pmu)
{
	struct papi_counter *leader;

	for_each_leader(leader, place) {
		if (is_background(leader) && !leader->background.is_aside &&
		    papi_event_pmu(leader->event) == pmu)
			return leader;
	}
	return NULL;
}

bool papi_background_is_on(int cpu, const struct pmu *pmu)
{
	struct place *place = per_cpu_ptr(&core_places, cpu);
	bool is_on;

	mutex_lock(&place->mutex);
	is_on = find_background(place, pmu);
	mutex_unlock(&place->mutex);
	return is_on;
}

u32 papi_background_fingerprint(int cpu, const struct pmu *pmu)
{
	struct place *place = per_cpu_ptr(&core_places, cpu);
	struct papi_counter *leader;
	u32 fingerprint;

	mutex_lock(&place->mutex);
	leader = find_background(place, pmu);
	fingerprint = leader ? papi_gate_fingerprint_if_counting(leader->event) : 0;
	mutex_unlock(&place->mutex);
	return fingerprint;
}

/* ---- Adding and removing counters ---- */

static bool try_to_reserve(struct papi_counter *counter)
{
	struct place *place = place_of(counter);

	mutex_lock(&place->mutex);
	counter->background.is_reserved = place->nr_reserved < READ_ONCE(reserved_counters);
	place->nr_reserved += counter->background.is_reserved;
	mutex_unlock(&place->mutex);
	return counter->background.is_reserved;
}

int papi_background_prepare(struct papi_counter *counter, const struct papi_counter *leader)
{
	if (counter->class != PAPI_PMU_CORE || !is_background(counter))
		return 0;
	if (leader)
		return !leader->background.is_reserved || try_to_reserve(counter) ? 0 : -ENOSPC;
	return try_to_reserve(counter) || papi_gates_work() ? 0 : -EOPNOTSUPP;
}

/*
 * Uncore counters have only CPU-wide rivals, for which they stand aside. As flexible events they
 * would be taken off their PMU and put back whenever a thread with a pinned event got their CPU.
 * Pinned, they are still paused then if their driver has a pmu_disable(), as Intel's and Arm's do.
 */
bool papi_background_pins(const struct papi_counter *counter)
{
	return counter->background.is_reserved ||
	       (is_background(counter) && counter->class == PAPI_PMU_UNCORE);
}

int papi_background_add_gate(struct papi_counter *counter)
{
	const struct papi_group group = { counter->event, &counter->attr, counter->set->cpu };
	struct perf_event *gate;
	int err;

	if (!is_background(counter) || counter->class != PAPI_PMU_CORE || !has_place(counter))
		return 0;
	err = papi_starvation_watch(counter->event, group.cpu);
	if (err)
		return err;
	gate = papi_gate_create(&group);
	if (IS_ERR(gate))
		return PTR_ERR(gate);
	counter->background.gate = gate;
	WRITE_ONCE(expect_monitor, true);
	atomic_inc(&nr_gates);
	/* Pairs with papi_background_suspend() and papi_rescheduler_make_way(). */
	smp_mb__after_atomic();
	return 0;
}

void papi_background_release(struct papi_counter *counter)
{
	struct papi_background *state = &counter->background;

	if (state->gate) {
		perf_event_release_kernel(state->gate);
		atomic_dec(&nr_gates);
	}
	if (state->is_reserved) {
		mutex_lock(&place_of(counter)->mutex);
		place_of(counter)->nr_reserved--;
		mutex_unlock(&place_of(counter)->mutex);
	}
}

void papi_background_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct place *place = per_cpu_ptr(&core_places, cpu);

		mutex_init(&place->mutex);
		INIT_LIST_HEAD(&place->leaders);
	}
}
