// SPDX-License-Identifier: BSD-3-Clause
/* Checking a new trigger against the set, and arming or disarming a member with it. */
#include <stdlib.h>

#include "base/error.h"
#include "build_counters.h"
#include "trigger.h"

/* The vector that an overflow handler gets is a long long, with one bit for each counter. */
#define VECTOR_BITS 64

void papi_trigger_free(struct trigger *trigger)
{
	if (!trigger)
		return;
	free(trigger->regions);
	free(trigger->buffers);
	free(trigger);
}

bool papi_set_has_trigger(const struct eventset *set, enum trigger_kind kind)
{
	for (int i = 0; i < set->nr_members; i++) {
		if (set->members[i].trigger && set->members[i].trigger->kind == kind)
			return true;
	}
	return false;
}

int papi_set_check_triggers(const struct eventset *set)
{
	const struct set_options *options = &set->options;

	if (options->stream && options->cpu >= 0)
		return papi_fail(PAPI_EINVAL, "a set that counts a CPU cannot write to a stream");
	if (!papi_set_has_trigger(set, TRIGGER_HANDLER) &&
	    !papi_set_has_trigger(set, TRIGGER_PROFILE))
		return PAPI_OK;
	if (options->stream)
		return papi_fail(
			PAPI_ECNFLCT,
			"a set that has a stream cannot have overflow handlers or profiles");
	if (!options->attached && options->cpu < 0 && !options->inherit && !options->from_exec)
		return PAPI_OK;
	return papi_fail(
		PAPI_EINVAL,
		"overflow handlers and profiles need an event set that is not attached, inherited, CPU-wide or started at an exec; use PAPIX_sample() for such a set");
}

static int check_against_others(const struct eventset *set, const struct member *member,
				const struct trigger *wanted)
{
	for (int i = 0; i < set->nr_members; i++) {
		const struct trigger *other = set->members[i].trigger;

		if (!other || &set->members[i] == member)
			continue;
		if (other->emulated != wanted->emulated)
			return papi_fail(
				PAPI_ECNFLCT,
				"an event set cannot mix hardware overflow with overflow by timer (the FORCE_SW flags)");
		if ((other->kind == TRIGGER_SAMPLE) != (wanted->kind == TRIGGER_SAMPLE))
			return papi_fail(
				PAPI_ECNFLCT,
				"a set cannot mix PAPIX_sample() with overflow or profiling");
	}
	return PAPI_OK;
}

static int check(struct eventset *set, const struct member *member, struct trigger *wanted)
{
	struct capabilities can;
	int err;

	if (wanted->period < 0)
		return papi_fail(PAPI_EINVAL, "the threshold cannot be negative");
	if (!wanted->period && (!member->trigger || member->trigger->kind != wanted->kind))
		return papi_fail(
			PAPI_EINVAL,
			"a threshold of 0 disarms an event, but that event was not armed with this function");
	if (!wanted->period)
		return papi_set_check_childless(set);
	if (wanted->is_rate && !set->options.stream)
		return papi_fail(
			PAPI_EINVAL,
			"sampling at a rate needs a stream; call PAPIX_set_stream() first");

	err = papi_component_capabilities(set->component, &can);
	if (err)
		return err;
	if (!can.hardware_overflow && wanted->kind == TRIGGER_SAMPLE)
		return papi_failf(PAPI_ECMP, "the %s component cannot sample",
				  set->component->name);
	if (papi_component_is_vendors(set->component))
		return papi_failf(
			PAPI_ECMP,
			"%s events cannot overflow: the vendor's library is not safe in a signal handler",
			set->component->name);
	if (!can.hardware_overflow)
		wanted->emulated = true;
	if (!wanted->emulated && papi_event_is_derived(&member->event))
		return papi_fail(
			PAPI_EINVAL,
			"a derived event has no hardware overflow; use one of its native events, or PAPI_OVERFLOW_FORCE_SW or PAPI_PROFIL_FORCE_SW");
	return check_against_others(set, member, wanted);
}

static int check_vector(const struct eventset *set)
{
	for (int i = 0; i < set->nr_members; i++) {
		const struct member *member = &set->members[i];

		if (member->trigger && member->trigger->kind == TRIGGER_HANDLER &&
		    member->counters[0] >= VECTOR_BITS)
			return papi_failf(
				PAPI_ECNFLCT,
				"only a set's first %d native events can have an overflow handler; add this event earlier",
				VECTOR_BITS);
	}
	return PAPI_OK;
}

/*
 * If the rebuild fails, the set keeps its old counters. If a later check fails, the new counters
 * are closed, because they point to a trigger that the caller is about to free.
 */
static int rebuild_with_triggers(struct eventset *set)
{
	int err = papi_set_check_triggers(set) ?: papi_set_rebuild(set);

	if (err)
		return err;
	err = check_vector(set);
	if (err)
		papi_set_drop_counters(set);
	return err;
}

int papi_set_arm(struct eventset *set, int event_code, struct trigger *wanted)
{
	struct member *member = NULL;
	struct trigger *old;
	int err = papi_set_check_bound(set);

	if (!err) {
		member = papi_set_find(set, event_code, PAPI_ENOEVNT);
		err = member ? check(set, member, wanted) : PAPI_ENOEVNT;
	}
	if (err) {
		papi_trigger_free(wanted);
		return err;
	}

	old = member->trigger;
	member->trigger = wanted->period ? wanted : NULL;
	if (!member->trigger) {
		papi_trigger_free(wanted);
		papi_set_drop_counters(set);
	} else if ((err = rebuild_with_triggers(set))) {
		member->trigger = old;
		old = wanted;
	}
	papi_trigger_free(old);
	return err;
}
