// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_get_event_info(), whose struct differs between PAPI releases. */
#include <stdio.h>
#include <string.h>

#include "base/state.h"
#include "abi.h"
#include "base/error.h"
#include "events/event.h"
#include "base/lock.h"
#include "events/preset.h"

static const unsigned int preset_categories[NR_PRESETS] = {
#define BIT(category) PAPI_PRESET_BIT_##category
#define PRESET(name, short_description, long_description, categories) categories,
#include "events/preset_list.h"
#undef PRESET
#undef BIT
};

static int timescope_of(const struct event_description *description)
{
	if (description->is_since_read)
		return PAPI_TIMESCOPE_SINCE_LAST;
	if (description->value_type == PAPI_VALUETYPE_ABSOLUTE || description->is_total)
		return PAPI_TIMESCOPE_POINT;
	return PAPI_TIMESCOPE_SINCE_START;
}

static int describe_native(const struct native *native, PAPI_event_info_t *info)
{
	const struct component_ops *ops = native->component->ops;
	struct event_description description;

	papi_native_describe(native, &description);
	SET_TEXT(info->long_descr, description.text);
	SET_TEXT(info->units, description.units);
	info->location = description.location;
	info->data_type = description.data_type;
	info->value_type = description.value_type;
	info->timescope = timescope_of(&description);
	info->component_index = native->component->index;
	return ops->read_units ? ops->read_units(native, info->units, sizeof(info->units)) :
				 PAPI_OK;
}

/*
 * Merge one term's value type and timescope into a derived event's @info. The event is a level if
 * any term is a level. A ratio of running totals is a level too, because the difference of two such
 * ratios would mean nothing.
 */
static void take_kind_from(const struct native *native, PAPI_event_info_t *info)
{
	struct event_description term;

	if (native->component->has_plain_events)
		return;
	papi_native_describe(native, &term);
	if (term.value_type == PAPI_VALUETYPE_ABSOLUTE ||
	    (term.is_total && !papi_event_is_additive(info)))
		info->value_type = PAPI_VALUETYPE_ABSOLUTE;
	if (info->timescope == PAPI_TIMESCOPE_SINCE_START || term.is_since_read)
		info->timescope = timescope_of(&term);
}

static void describe_definition(const struct definition *definition, PAPI_event_info_t *info)
{
	const struct event_line *line = &definition->source->line;

	if (*line->short_description)
		SET_TEXT(info->short_descr, line->short_description);
	if (*line->long_description)
		SET_TEXT(info->long_descr, line->long_description);
	SET_TEXT(info->note, line->note);
	SET_TEXT(info->derived, definition->derived);
	if (!strcmp(definition->derived, "DERIVED_POSTFIX"))
		papi_formula_print(&definition->formula, info->postfix, sizeof(info->postfix));

	info->component_index = definition->natives[0]->component->index;
	info->count = definition->nr_natives;
	for (int i = 0; i < definition->nr_natives; i++) {
		take_kind_from(definition->natives[i], info);
		info->code[i] = definition->natives[i]->code;
		SET_TEXT(info->name[i], definition->natives[i]->name);
	}
}

static int describe(int code, PAPI_event_info_t *info)
{
	const struct preset *preset = papi_preset_at(code);
	const char *name = papi_event_name(code);
	struct event event;
	int err;

	if (!name)
		return PAPI_ENOEVNT;
	/* An unavailable preset is described too, with no terms. */
	err = preset ? papi_event_query(code, &event) : papi_event_resolve(code, &event);
	if (papi_is_transient(err))
		return err;

	memset(info, 0, sizeof(*info));
	info->event_code = code;
	SET_TEXT(info->symbol, name);
	if (preset) {
		SET_TEXT(info->short_descr, preset->short_description);
		SET_TEXT(info->long_descr, preset->long_description);
		SET_TEXT(info->derived, "NOT_DERIVED");
		info->component_index = PAPI_get_event_component(code);
		info->event_type = papi_preset_is_of_cpu(code) ?
					   preset_categories[code & PAPI_UE_AND_MASK] :
					   PAPI_PRESET_BIT_FP;
	}
	if (!err && event.definition)
		describe_definition(event.definition, info);
	else if (!err)
		return describe_native(event.native, info);
	return PAPI_OK;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
	int err = info ? papi_enter() : papi_fail_null();

	if (err)
		return err;
	err = describe(code, info);
	papi_unlock();
	return err;
}
