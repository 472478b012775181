// SPDX-License-Identifier: BSD-3-Clause
/* Looking up an event of any kind by name or code, and the public calls that do only that. */
#include <papi_ext.h>
#include <stdio.h>
#include <string.h>

#include "base/state.h"
#include "base/error.h"
#include "base/text.h"
#include "cuda_presets.h"
#include "event.h"
#include "base/lock.h"
#include "preset.h"
#include "user_event.h"

/* A name that looks right but is not found often has a character that is hard to see. */
static const char *find_typing_mistake(const char *name)
{
	if (strpbrk(name, "\r\n"))
		return "the name contains a line break";
	if (strpbrk(name, " \t"))
		return "the name contains a space or tab; separate the events of a list with commas";
	for (; *name; name++) {
		if ((unsigned char)*name >= 0x80)
			return "the name has a character that is not ASCII, such as a typographic dash";
	}
	return NULL;
}

static int find_native(const char *name, int *code)
{
	struct native *native;
	int err;

	if (!strncmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)))
		return papi_failf(PAPI_ENOEVNT, "there is no preset %s; papi_avail lists them",
				  name);
	err = papi_native_find(name, &native);
	if (!err)
		*code = native->code;
	return err;
}

int papi_event_find(const char *name, int *code)
{
	const char *hint;
	int err;

	if (papi_preset_find(name, code) || papi_user_event_find(name, code))
		return PAPI_OK;
	if (*name == '{')
		return papi_fail(
			PAPI_ENOEVNT,
			"one event is needed here, not a group in braces; papi stat -e, PAPI_EVENTS and PAPIX_add_group() take groups");
	err = papi_user_event_explain(name);
	if (err)
		return err;

	err = find_native(name, code);
	if (err != PAPI_ENOEVNT)
		return err;
	hint = find_typing_mistake(name);
	if (hint)
		return papi_failf(err, "%s (%s)", papi_last_message(), hint);
	/*
	 * The name may be that of a user event whose file or line was skipped. The warning about
	 * that is not printed by default, so repeat it in the error message.
	 */
	hint = papi_user_events_problem();
	if (hint && !strpbrk(name, ":/"))
		return papi_failf(err, "%s (if this is meant to be a user event: %s)",
				  papi_last_message(), hint);
	return err;
}

static int no_such_code(int code)
{
	return papi_failf(PAPI_ENOEVNT, "no event has the code %#x", (unsigned int)code);
}

const char *papi_event_name(int code)
{
	const struct definition *definition = papi_user_event_at(code);
	const struct native *native = papi_native_at(code);
	const struct preset *preset = papi_preset_at(code);

	if (preset)
		return preset->name;
	if (native)
		return native->name;
	if (definition)
		return definition->source->line.name;
	no_such_code(code);
	return NULL;
}

int papi_event_resolve(int code, struct event *event)
{
	*event = (struct event){ code, papi_user_event_at(code), papi_native_at(code) };
	if (papi_preset_at(code))
		return papi_preset_resolve(code, &event->definition);
	return event->definition || event->native ? PAPI_OK : no_such_code(code);
}

static int try_event(int code, struct event *event)
{
	int err = papi_event_resolve(code, event);

	if (err)
		return err;
	if (!event->definition)
		return papi_natives_probe(&event->native, 1, false);
	/*
	 * Resolving a preset has probed its natives already, so only several together need a test.
	 */
	if (papi_preset_at(code) &&
	    (event->definition->nr_natives == 1 || papi_preset_is_known_available(code)))
		return PAPI_OK;
	err = papi_natives_probe(event->definition->natives, event->definition->nr_natives, true);
	if (err != PAPI_ECNFLCT)
		return err;
	return papi_failf(
		PAPI_ENOEVNT,
		"%s needs more counters than are free; only a multiplexed event set can count it",
		papi_event_name(code));
}

int papi_event_query(int code, struct event *event)
{
	int err = try_event(code, event);

	if (papi_preset_is_of_cpu(code) && !papi_is_transient(err))
		papi_preset_note_query(code, !err);
	return err;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
	int err = name && code ? papi_enter() : papi_fail_null();

	if (err)
		return err;
	err = papi_event_find(name, code);
	papi_unlock();
	return err;
}

int PAPI_event_code_to_name(int code, char *name)
{
	const char *found;
	int err = PAPI_OK;

	if (!name)
		return papi_fail_null();
	/* The presets' names are constant, and need no lock. */
	if (papi_preset_at(code)) {
		papi_copy_text(name, PAPI_MAX_STR_LEN, papi_preset_at(code)->name);
		return PAPI_OK;
	}
	papi_lock();
	found = papi_event_name(code);
	if (found)
		papi_copy_text(name, PAPI_MAX_STR_LEN, found);
	else
		err = PAPI_ENOEVNT;
	papi_unlock();
	return err;
}

const char *PAPIX_event_label(int event_code)
{
	const struct native *native;
	const char *label;

	papi_lock();
	native = papi_native_at(event_code);
	label = native ? native->label : NULL;
	papi_unlock();
	return label;
}

int PAPI_query_event(int code)
{
	struct event event;
	int err;

	if (papi_preset_is_known_available(code))
		return PAPI_OK;
	err = papi_enter();
	if (err)
		return err;
	err = papi_event_query(code, &event);
	papi_unlock();
	return err;
}

int PAPI_query_named_event(const char *name)
{
	int code;

	return PAPI_event_name_to_code(name, &code) ?: PAPI_query_event(code);
}

int PAPI_get_event_component(int code)
{
	struct event event;
	int result;

	if (papi_preset_at(code))
		return papi_preset_is_of_cpu(code) ? CPU_COMPONENT : papi_cuda_presets_component();
	papi_lock();
	result = papi_event_resolve(code, &event) ?: papi_event_native(&event, 0)->component->index;
	papi_unlock();
	return result;
}

bool papi_event_is_additive(const PAPI_event_info_t *info)
{
	/* The stack of the postfix formula: for each operand, whether it depends on a count. */
	bool varies[sizeof(info->postfix) / 2];
	int depth = 0;

	if (strstr(info->derived, "_PS"))
		return false;
	for (const char *token = info->postfix; *token; token += strcspn(token, "|")) {
		token += *token == '|';
		if (!*token)
			break;
		if (!strchr("+-*/", *token) || depth < 2) {
			varies[depth++] = *token == 'N';
			continue;
		}
		depth--;
		if (varies[depth] && (*token == '/' || (*token == '*' && varies[depth - 1])))
			return false;
		varies[depth - 1] |= varies[depth];
	}
	return true;
}
