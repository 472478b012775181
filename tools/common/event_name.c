// SPDX-License-Identifier: BSD-3-Clause
/* Looking up an event name that a user typed, with suggestions for a misspelt one. */
#include "event_name.h"
#include "events.h"
#include "text.h"

const char *own_event_name(const char *name)
{
	for (const char *mark; (mark = strstr(name, "::"));)
		name = mark + strspn(mark, ":");
	return name;
}

void offer_event_guess(struct guesses *guesses, const char *name)
{
	offer_guess(guesses, name, name);
	offer_guess(guesses, own_event_name(name), name);
	if (!strncmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)))
		offer_guess(guesses, name + strlen(PRESET_PREFIX), name);
}

static void offer_qualified(struct guesses *guesses, const char *unqualified,
			    const char *qualifiers)
{
	char *name = format_text("%s%s", unqualified, qualifiers);

	offer_event_guess(guesses, name);
	free(name);
}

static void offer_natives(struct guesses *guesses, int component, const char *qualifiers)
{
	PAPI_event_info_t event = { 0 };

	while (next_native(&event, component)) {
		offer_event_guess(guesses, event.symbol);
		if (*qualifiers)
			offer_qualified(guesses, event.symbol, qualifiers);
	}
}

/* Offer the typed event with each of its unit masks, in case only the mask is misspelt. */
static void offer_masks(struct guesses *guesses, const char *qualifiers)
{
	char *unqualified = format_text("%.*s", (int)(qualifiers - guesses->typed), guesses->typed);
	PAPI_event_info_t event, mask = { 0 };
	int code;

	if (!PAPI_event_name_to_code(unqualified, &code) && !PAPI_get_event_info(code, &event)) {
		while (IS_NATIVE(code) && next_qualifier(&mask, &event))
			offer_qualified(guesses, mask.symbol, strchrnul(qualifiers + 1, ':'));
	}
	free(unqualified);
}

/*
 * Keep only the guesses that can be counted. If none is left, but a guess names an existing event,
 * say why that event cannot be counted: the user probably meant it, and would otherwise look for a
 * typing mistake.
 */
static void drop_uncountable_guesses(struct guesses *guesses)
{
	char *explanation = NULL;
	int nr_kept = 0, code;

	for (int i = 0; i < guesses->count; i++) {
		char *name = guesses->names[i];
		bool exists = !PAPI_event_name_to_code(name, &code);

		if (exists && !PAPI_query_event(code)) {
			guesses->names[nr_kept++] = name;
			continue;
		}
		if (exists && !explanation)
			explanation = format_text(
				"%s is spelled much like it, but cannot be counted here: %s", name,
				PAPIX_last_error());
		free(name);
	}
	guesses->count = nr_kept;
	if (!nr_kept && explanation)
		warn_text("%s", explanation);
	free(explanation);
}

static void suggest_events(const char *name)
{
	const char *qualifiers = strchrnul(own_event_name(name), ':');
	struct guesses guesses = { .typed = name };
	PAPI_event_info_t preset = { 0 }, user_event = { 0 };

	while (next_preset(&preset))
		offer_event_guess(&guesses, preset.symbol);
	while (next_user_event(&user_event))
		offer_event_guess(&guesses, user_event.symbol);
	if (*qualifiers)
		offer_masks(&guesses, qualifiers);
	/* Listing the native events is slow, as each is tried. Skip it for a misspelt preset. */
	if (strncasecmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)) != 0) {
		for (int component = 0; component < PAPI_num_components(); component++)
			offer_natives(&guesses, component, qualifiers);
	}
	drop_uncountable_guesses(&guesses);
	print_guesses(&guesses);
}

int resolve_event(const char *name)
{
	int code;

	if (!PAPI_event_name_to_code(name, &code))
		return code;
	warn_text("cannot count \"%s\": %s", name, PAPIX_last_error());
	suggest_events(name);
	exit(EXIT_FAILURE);
}

char *next_event_name(char **list)
{
	static char no_name[] = "";

	return *list ? PAPIX_next_event_name(list) ?: no_name : NULL;
}
