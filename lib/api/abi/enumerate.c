// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_enum_event() and PAPI_enum_cmp_event(), whose modifiers differ between PAPI releases. */
#include "abi.h"
#include "base/state.h"
#include "base/error.h"
#include "events/cuda_presets.h"
#include "events/event.h"
#include "base/lock.h"
#include "events/user_event.h"

static int no_more_events(void)
{
	return papi_fail(PAPI_ENOEVNT, "there are no more events");
}

static int bad_modifier(int modifier)
{
	return papi_failf(PAPI_EINVAL,
			  "%d is not a valid modifier for enumerating events of that kind",
			  modifier);
}

static bool wants_available(int modifier)
{
#if PAPI_ABI >= 702
	if (modifier == PAPI_PRESET_ENUM_CPU_AVAIL)
		return true;
#endif
	return modifier == PAPI_PRESET_ENUM_AVAIL;
}

static bool is_enumerated(int code)
{
	/* The cuda presets of devices other than 0 are not. */
	if (papi_cuda_preset_at(code))
		return code < FIRST_CUDA_PRESET + NR_CUDA_PRESETS;
	return papi_preset_at(code) || papi_user_event_at(code);
}

/* A disabled component has no presets. */
static int first_cuda_preset(int *code)
{
	int err = papi_component_use(papi_components[papi_cuda_presets_component()], PAPI_ENOEVNT);

	if (!err)
		*code = FIRST_CUDA_PRESET;
	return err;
}

/*
 * Step to the next preset or user event; their codes are consecutive. A modifier that names a
 * category of presets is accepted but filters nothing. The CPU's presets do not lead on to the cuda
 * component's, since a program that lists them should not start NVIDIA's driver.
 */
static int step_in_order(int *code, int modifier, int index)
{
	int next = modifier == PAPI_ENUM_FIRST ? *code & PAPI_UE_MASK : (int)(*code + 1U);
	bool is_for_cuda = index == papi_cuda_presets_component();
	struct event event;

	if (modifier < 0 || modifier >= PAPI_NTV_ENUM_UMASKS)
		return bad_modifier(modifier);
#if PAPI_ABI >= 702
	if (modifier == PAPI_PRESET_ENUM_FIRST_COMP)
		return !index || is_for_cuda ? first_cuda_preset(code) : no_more_events();
#endif
	if (is_for_cuda && next == PAPI_PRESET_MASK)
		return first_cuda_preset(code);
	if (index && !(is_for_cuda && papi_cuda_preset_at(next)))
		return no_more_events();
	for (; is_enumerated(next); next++) {
		int err = wants_available(modifier) ? papi_event_query(next, &event) : PAPI_OK;

		if (!err) {
			*code = next;
			return PAPI_OK;
		}
		if (papi_is_transient(err))
			return err;
	}
	return no_more_events();
}

/*
 * Programs enumerate a delayed component's events in order to initialise it, and then look again at
 * the PAPI_component_info_t that they already have. So update that struct too.
 */
static int first_native(struct component *component, struct native **first)
{
	int err;

	if (papi_component_is_vendors(component) && !component->tried) {
		err = papi_component_use(component, PAPI_ECMP);
		if (papi_is_transient(err))
			return err;
		PAPI_get_component_info(component->index);
	}
	err = papi_native_first(component, first);
	if (!err && component->ops->count_names)
		papi_component_info_recount(component);
	return err;
}

static int step_natives(int *code, int modifier, struct component *component)
{
	const struct native *native = papi_native_at(*code);
	struct native *next;
	int err;

	/* Programs older than PAPI_ENUM_FIRST begin by stepping on from PAPI_NATIVE_MASK itself. */
	if (modifier == PAPI_ENUM_FIRST ||
	    (modifier == PAPI_ENUM_EVENTS && !native && *code == PAPI_NATIVE_MASK))
		err = first_native(component, &next);
	else if (!native)
		return papi_event_name(*code) ? PAPI_EINVAL : PAPI_ENOEVNT;
	else if (modifier == PAPI_ENUM_EVENTS)
		err = papi_native_next(native, &next);
	else if (modifier == PAPI_NTV_ENUM_UMASKS)
		err = papi_native_next_qualifier(native, &next);
	else
		return bad_modifier(modifier);
	if (!err)
		*code = next->code;
	return err;
}

int PAPI_enum_cmp_event(int *code, int modifier, int index)
{
	struct component *component = papi_component_at(index);
	int err;

	if (!component)
		return PAPI_ENOCMP;
	err = code ? papi_enter() : papi_fail_null();
	if (err)
		return err;

	if (papi_code_is_native(*code))
		err = step_natives(code, modifier, component);
	else if (!(*code & PAPI_PRESET_MASK))
		err = papi_fail(PAPI_EINVAL,
				"start from PAPI_PRESET_MASK, PAPI_NATIVE_MASK or PAPI_UE_MASK");
	else
		err = step_in_order(code, modifier, index);
	papi_unlock();
	return err;
}

int PAPI_enum_event(int *code, int modifier)
{
	return PAPI_enum_cmp_event(code, modifier, 0);
}
