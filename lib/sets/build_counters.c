// SPDX-License-Identifier: BSD-3-Clause
/* Working out which counters a set's members need, opening them, and computing set->layout. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/thread.h"
#include "build_counters.h"
#include "evaluate.h"
#include "read.h"
#include "start_stop.h"
#include "trigger.h"
#include "unrolled.h"

/*
 * How long to wait for children that may be exiting. pthread_join() returns a moment before the
 * kernel removes the thread's inherited counters.
 */
#define EXIT_WAIT_MS 50

/* The counters that a set needs, and for each term of each member the index of its counter. */
struct layout {
	int nr_specs;
	struct counter_spec specs[MAX_COUNTERS];
	unsigned char counters[MAX_MEMBERS][FORMULA_MAX_TERMS];
};

/*
 * Find or add a counter like @wanted, and return its index or an error code. Members share a
 * counter unless both are armed. In a multiplexed set they share only within a group, because the
 * others have their turns at other times.
 */
static int place(struct layout *layout, const struct eventset *set,
		 const struct counter_spec *wanted)
{
	struct counter_spec *spec = layout->specs, *end = spec + layout->nr_specs;

	while (spec < end &&
	       (spec->native != wanted->native || (wanted->trigger && spec->trigger) ||
		(set->options.multiplex && (!wanted->group || spec->group != wanted->group))))
		spec++;
	if (spec == layout->specs + MAX_COUNTERS)
		return papi_failf(PAPI_ECOUNT, "a set holds at most %d native events",
				  MAX_COUNTERS);
	if (spec == end)
		layout->specs[layout->nr_specs++] = *wanted;
	if (wanted->trigger)
		spec->trigger = wanted->trigger;
	return (int)(spec - layout->specs);
}

/*
 * Give @spec the group of the member at @position, which does not join the previous member. A
 * formula is right only if its terms were counted at the same times, so they form a group too. A
 * set that is not multiplexed needs no groups, since all its counters run all the time.
 */
static void choose_group(struct counter_spec *spec, const struct layout *layout,
			 const struct eventset *set, int position)
{
	bool is_asked_for =
		position + 1 < set->nr_members && set->members[position + 1].joins_previous;
	bool has_terms = papi_event_nr_natives(&set->members[position].event) > 1;

	spec->group = 0;
	if (set->options.multiplex && (is_asked_for || has_terms))
		spec->group = papi_group_from(layout->nr_specs);
	spec->may_split = !is_asked_for;
}

static int plan(struct layout *layout, const struct eventset *set)
{
	struct counter_spec spec = { 0 };

	layout->nr_specs = 0;
	for (int i = 0; i < set->nr_members; i++) {
		const struct member *member = &set->members[i];

		if (!member->joins_previous)
			choose_group(&spec, layout, set, i);
		spec.trigger =
			member->trigger && !member->trigger->emulated ? member->trigger : NULL;
		for (int term = 0; term < papi_event_nr_natives(&member->event); term++) {
			int counter;

			spec.native = papi_event_native(&member->event, term);
			counter = place(layout, set, &spec);
			if (counter < 0)
				return counter;
			layout->counters[i][term] = (unsigned char)counter;
		}
	}
	return PAPI_OK;
}

/* A formula must not compute with the marker that a level gives when it has no value. */
static void require_numbers_for_terms(struct counters *counters, const struct member *member)
{
	for (int term = 0; term < papi_event_nr_natives(&member->event); term++)
		counters->ops->require_number(counters, member->counters[term], 0);
}

/*
 * The counters are open: make @layout the set's, and choose its fast paths. The set now owns
 * @buffers, which is split into the base, the next base, the start readings, the floors and the
 * weights.
 */
static void adopt(struct eventset *set, const struct layout *layout, long long *buffers)
{
	size_t width = (size_t)MAX_READINGS_PER_COUNTER * layout->nr_specs;

	free(set->layout.buffers);
	set->layout.buffers = buffers;
	set->run.base = buffers;
	set->run.next_base = buffers + width;
	set->overflow.start_readings = buffers + 2 * width;
	set->overflow.knows_next_base = false;
	set->run.floors.values = buffers + 3 * width;
	set->layout.read_own = set->counters->read_own;
	set->layout.inherited_from = set->options.inherit ? set->options.tid : 0;
	set->layout.outdated = false;

	set->layout.has_triggers = false;
	set->layout.in_order = layout->nr_specs == set->nr_members;
	for (int i = 0; i < set->nr_members; i++) {
		struct member *member = &set->members[i];

		memcpy(member->counters, layout->counters[i],
		       papi_event_nr_natives(&member->event));
		member->is_derived = papi_event_is_derived(&member->event);
		if (member->is_derived && set->counters->ops->require_number)
			require_numbers_for_terms(set->counters, member);
		if (member->is_derived || member->counters[0] != i)
			set->layout.in_order = false;
		/* Only a level can be a double, since bases are subtracted as integers. */
		member->is_double = set->counters->is_level && member->event.native &&
				    papi_native_is_double(member->event.native);
		if (member->trigger)
			set->layout.has_triggers = true;
	}
	/*
	 * An armed set's overflow handler must not interrupt a call on the set, and only the paths
	 * that take a reference defer signals. Every set of a component that may have levels takes
	 * those paths too, even if none of its events is a level. grace.c relies on that, because
	 * the reads of those components can sleep.
	 */
	set->layout.needs_reference = set->layout.has_triggers || set->counters->is_level;
	set->layout.direct =
		set->layout.in_order && !set->counters->timed && !set->layout.needs_reference;
	set->layout.has_profiles = papi_set_has_trigger(set, TRIGGER_PROFILE);
	/* Another thread's start of such a set moves it, and so waits for the owner's reference. */
	set->layout.reads_while_armed = set->layout.has_triggers && !set->counters->is_level &&
					papi_set_follows_starter(set);
	set->layout.weights = papi_set_find_weights(set, set->run.floors.values + layout->nr_specs +
								 set->nr_members);
	set->layout.nr_unrolled = 0;
	if (set->layout.direct && set->counters->page && set->nr_members <= MAX_UNROLLED)
		set->layout.nr_unrolled = set->nr_members;
	papi_set_choose_reader(set);
}

int papi_set_has_children(struct eventset *set)
{
	struct counters *counters = set->counters;

	/* If the set has been given another target, the old target's children do not matter. */
	if (!counters || !counters->nr_counters || !counters->ops->has_children ||
	    !set->options.inherit || set->layout.inherited_from != set->options.tid)
		return 0;
	return counters->ops->has_children(counters);
}

int papi_set_check_childless(struct eventset *set)
{
	const struct timespec millisecond = { .tv_nsec = 1000000 };
	int result = papi_set_has_children(set);

	for (int waited = 0; result > 0 && waited < EXIT_WAIT_MS; waited++) {
		nanosleep(&millisecond, NULL);
		result = papi_set_has_children(set);
	}
	if (result <= 0)
		return result;
	return papi_fail(
		PAPI_ECLOST,
		"threads or processes have inherited the set's counters, and this change would leave them uncounted; make the change before they start or after they end, or call PAPI_cleanup_eventset() to count only later children");
}

/*
 * Open new counters, and close the old ones only on success. The check for children comes after the
 * open, since the target may fork at any moment before that.
 */
static int replace(struct eventset *set, const struct layout *layout, bool sibling_runs)
{
	struct counters *counters;
	int err = set->component->ops->open(&set->options, layout->specs, layout->nr_specs,
					    sibling_runs, &counters);

	if (err)
		return err;
	err = papi_set_check_childless(set);
	if (err) {
		counters->ops->close(counters);
		return err;
	}
	papi_set_drop_counters(set);
	set->counters = counters;
	return PAPI_OK;
}

static int add_missing_counters(struct eventset *set, const struct layout *layout,
				bool sibling_runs)
{
	const struct component_ops *ops = set->component->ops;
	struct counters *counters = set->counters;
	int err = PAPI_OK;

	if (ops->add_specs)
		return ops->add_specs(counters, layout->specs + counters->nr_counters,
				      layout->nr_specs - counters->nr_counters, sibling_runs);
	while (!err && counters->nr_counters < layout->nr_specs)
		err = ops->add(counters, layout->specs[counters->nr_counters].native, sibling_runs);
	return err;
}

/*
 * Add the counters that the new members need to the existing ones. If that fails for a reason that
 * the other back end may not have, try replace(), which may choose that back end.
 */
static int append(struct eventset *set, const struct layout *layout, bool sibling_runs)
{
	int nr_before = set->counters->nr_counters;
	int err = add_missing_counters(set, layout, sibling_runs);
	bool try_anew;

	/* PAPI_ECLOST means that the old counters are dead, as when their CPU has been offline. */
	if (err == MUST_REOPEN || (err == PAPI_ECLOST && !set->options.inherit))
		return replace(set, layout, sibling_runs);
	try_anew = err && err != PAPI_ECNFLCT && err != PAPI_ENOMEM && set->counters->has_fallback;
	if (err == QUOTA_REACHED)
		err = PAPI_ENOMEM;
	/* A child that has inherited the first counter may lack any later one. */
	if (!err && layout->nr_specs > (nr_before ?: 1))
		err = papi_set_check_childless(set);

	/* An inherited set keeps its old counters, since new ones would miss its children. */
	if (err && set->options.inherit && set->counters->ops->truncate)
		set->counters->ops->truncate(set->counters, nr_before);
	else if (err)
		papi_set_drop_counters(set);
	return try_anew ? replace(set, layout, sibling_runs) : err;
}

static int build(struct eventset *set, bool extend)
{
	struct layout layout;
	long long *buffers;
	bool sibling_runs;
	int err = papi_set_check_target(set) ?: plan(&layout, set);

	if (err)
		return err;
	buffers = calloc((size_t)(3 * MAX_READINGS_PER_COUNTER + 1) * layout.nr_specs +
				 (size_t)(1 + MAX_UNROLLED) * set->nr_members + 1,
			 sizeof(*buffers));
	if (!buffers)
		return papi_fail_nomem();

	/* Opening tests whether the events fit the PMU, so parked counters must go first. */
	sibling_runs = !papi_switch_off_own_parked_set(set->component);
	if (extend && set->counters && !set->layout.outdated &&
	    (set->component->ops->add || set->component->ops->add_specs))
		err = append(set, &layout, sibling_runs);
	else
		err = replace(set, &layout, sibling_runs);
	if (err)
		free(buffers);
	else
		adopt(set, &layout, buffers);
	return err;
}

int papi_set_rebuild(struct eventset *set)
{
	return build(set, false);
}

int papi_set_extend(struct eventset *set)
{
	return build(set, true);
}

void papi_set_drop_counters(struct eventset *set)
{
	if (set->counters)
		set->counters->ops->close(set->counters);
	set->counters = NULL;
}
