// SPDX-License-Identifier: BSD-3-Clause
/*
 * The syntax that only PAPI_EVENTS has: the suffixes "=instant" and "=delta", and event names in
 * any letter case. A name is respelled the way that the event is listed, because the report shows
 * that spelling.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "event_list.h"
#include "events/event_syntax.h"
#include "base/typed_text.h"

static void recase(char *text, size_t length, char (*convert)(char c))
{
	for (size_t i = 0; i < length; i++)
		text[i] = convert(text[i]);
}

enum value_kind papi_event_list_cut_kind(char *item)
{
	char *suffix = strrchr(item, '=');
	bool instant = suffix && papi_same_letters(suffix, "=instant");

	if (!instant && !(suffix && papi_same_letters(suffix, "=delta")))
		return KIND_UNSTATED;
	*suffix = '\0';
	return instant ? KIND_INSTANT : KIND_DELTA;
}

/* Is this lower-case word a modifier or a raw encoding, rather than an event or a unit mask? */
static bool stays_lower(const char *word, size_t length)
{
	static const char *const flags[] = { "u", "k", "uk", "ku", "mg", "mh", "excl", "pinned" };

	for (int i = 0; i < ARRAY_SIZE(flags); i++) {
		if (strlen(flags[i]) == length && !strncmp(word, flags[i], length))
			return true;
	}
	return memchr(word, '=', length) || !strncmp(word + length, "::", 2) ||
	       (*word == 'r' && 1 + strspn(word + 1, "0123456789abcdefx") == length);
}

/*
 * Is this word, as typed, a run of perf's one-letter modifiers? Such a word must keep its case: "h"
 * means the hypervisor, and "H" the host.
 */
static bool is_perf_modifiers(const char *word, size_t length)
{
	return strspn(word, "ukhpPHGIDSWeb") == length;
}

static void respell_words(char *name)
{
	while (*name) {
		size_t length = strcspn(name, ":");

		if (!is_perf_modifiers(name, length)) {
			recase(name, length, to_lower);
			if (!stays_lower(name, length))
				recase(name, length, to_upper);
		}
		name += length + strspn(name + length, ":");
	}
}

/*
 * Change @name to the letter case in which CPU events are listed: "pmu::EVENT:UMASK:modifier=1",
 * "r00c0", "cpu/event=0xc0/".
 */
static void respell(char *name)
{
	char *last_slash = strrchr(name, '/');
	const char *label;
	size_t label_length = 0;

	if (!last_slash) {
		respell_words(name);
		return;
	}
	/* A label keeps its case. */
	label = papi_find_label_term(name, &label_length) ?: last_slash;
	for (char *c = name; c < last_slash; c++) {
		if (c < label || c >= label + label_length)
			*c = to_lower(*c);
	}
	respell_words(last_slash + 1);
}

/*
 * Find @name, ignoring case, by enumerating the component's events. Components other than cpu have
 * case-sensitive names that follow no rule, so respell() cannot be used for them.
 */
static int search_component(int component, const char *name, int *code)
{
	int err, modifier = PAPI_ENUM_FIRST;
	char listed[PAPI_MAX_STR_LEN];

	for (*code = PAPI_NATIVE_MASK; !(err = PAPI_enum_cmp_event(code, modifier, component));
	     modifier = PAPI_ENUM_EVENTS) {
		if (!PAPI_event_code_to_name(*code, listed) && papi_same_letters(listed, name))
			return PAPI_OK;
	}
	return err;
}

/* The index of the component in the name's "component:::" prefix, or 0 (cpu) without a prefix. */
static int component_of(char *name)
{
	char *end = strstr(name, ":::");
	int component;

	if (!end)
		return 0;
	*end = '\0';
	component = PAPI_get_component_index(name);
	*end = ':';
	return component;
}

int papi_event_list_find(const char *name, int *code)
{
	char *usual = strdup(name);
	int component, err = PAPI_ENOEVNT;

	if (!usual)
		return papi_fail_nomem();
	respell(usual);
	component = component_of(usual);
	if (!component) {
		err = PAPI_event_name_to_code(usual, code);
		if (!err && PAPI_get_event_component(*code))
			err = PAPI_ENOEVNT;
	} else if (component > 0) {
		err = PAPI_event_name_to_code(name, code);
		if (err && !papi_is_transient(err))
			err = search_component(component, name, code);
	}
	free(usual);
	return err && !papi_is_transient(err) ? PAPI_event_name_to_code(name, code) : err;
}
