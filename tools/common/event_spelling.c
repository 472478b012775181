// SPDX-License-Identifier: BSD-3-Clause
/* Reducing an event's name to one spelling. */
#include <ctype.h>

#include "base/event_synonyms.h"
#include "event_spelling.h"
#include "tool.h"

/* perf's modifiers. Unlike the rest of a name they depend on case, as :p and :P do. */
#define MODIFIERS "ukhpPHDSWebGI"

/*
 * The prefix of another PMU stays, because a hybrid processor has one name in two PMUs. So do the
 * names of other components, which hold those of devices and of a program's own counters.
 */
char *event_key(const char *name)
{
	const char *generic;
	size_t length;
	char *key;

	name = papi_without_prefix(name, "perf_event:::");
	if (strstr(name, ":::") || strchr(name, '/'))
		return format_text("%s", name);
	name = papi_without_prefix(name, "perf::");
	length = strcspn(name, ":");
	generic = papi_usual_generic_name(name, length);
	key = format_text("%s%s", generic ?: "", generic ? name + length : name);
	for (char *next = key; *next; next++) {
		length = strcspn(next + 1, ":");
		if (*next == ':' && strspn(next + 1, MODIFIERS) == length)
			next += length;
		else
			*next = (char)toupper((unsigned char)*next);
	}
	return key;
}

bool is_same_event(const char *a, const char *b)
{
	char *key_a = event_key(a), *key_b = event_key(b);
	bool is_same = !strcmp(key_a, key_b);

	free(key_a);
	free(key_b);
	return is_same;
}
