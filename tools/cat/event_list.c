// SPDX-License-Identifier: BSD-3-Clause
/* Building the list of events to be measured, with the combinations of their unit masks. */
#include "event_list.h"
#include "event_name.h"
#include "events.h"
#include "lines.h"
#include "measure.h"
#include "text.h"

/*
 * The most combinations of unit masks for one event. Measuring a combination takes seconds, so a
 * run with more would never finish.
 */
#define MAX_CHOICES 100000
#define COLUMN_SEPARATORS " \t,;"

struct masks {
	char **names;
	int count;
};

void keep_event(struct event_list *list, const char *name)
{
	if (!list->seen)
		list->seen = json_object();
	if (json_object_get(list->seen, name))
		return;
	json_object_set_new_nocheck(list->seen, name, json_true());
	list->names = reallocate(list->names, list->count + 1, sizeof(*list->names));
	list->names[list->count++] = format_text("%s", name);
}

void add_event(struct event_list *list, const char *name)
{
	const char *why;

	resolve_event(name);
	why = why_not_countable(name);
	if (why)
		exit_with_text("cannot count %s: %s", name, why);
	keep_event(list, name);
}

/*
 * List the unit masks of @event. Modifiers, which have a value as in ":u=0", are left out, because
 * they do not change which activity the event counts.
 */
static struct masks list_masks(const PAPI_event_info_t *event)
{
	PAPI_event_info_t qualifier = { 0 };
	struct masks masks = { 0 };

	while (IS_NATIVE(event->event_code) && next_qualifier(&qualifier, event)) {
		const char *name = qualifier_name(&qualifier, event);

		if (strchr(name, '='))
			continue;
		masks.names = reallocate(masks.names, masks.count + 1, sizeof(*masks.names));
		masks.names[masks.count++] = format_text("%s", name);
	}
	return masks;
}

static void free_masks(struct masks *masks)
{
	while (masks->count--)
		free(masks->names[masks->count]);
	free(masks->names);
}

/*
 * Append to @name each combination of @wanted masks from index @first on, and add the resulting
 * events that can be counted. Returns how many of them can be counted.
 */
static int choose(struct event_list *list, const char *name, const struct masks *masks, int first,
		  int wanted)
{
	const char *why;
	int added = 0;

	for (int i = first; wanted > 0 && i < masks->count && wanted <= masks->count - i; i++) {
		char *longer = format_text("%s%s", name, masks->names[i]);

		added += choose(list, longer, masks, i + 1, wanted - 1);
		free(longer);
	}
	if (wanted)
		return added;
	why = why_not_countable(name);
	if (!why) {
		keep_event(list, name);
		return 1;
	}
	list->refused++;
	if (list->verbose)
		warn_text("leaving out %s: %s", name, why);
	return 0;
}

static int add_choices(struct event_list *list, const char *name, const struct masks *masks,
		       int wanted)
{
	double choices = 1;

	for (int i = 0; i < wanted; i++)
		choices *= (masks->count - i) / (i + 1.0);
	if (choices > MAX_CHOICES)
		errx(EXIT_FAILURE,
		     "there are %.0f ways to choose %d unit masks of %s, too many to measure; ask for fewer",
		     choices, wanted, name);
	return choose(list, name, masks, 0, wanted);
}

/*
 * Remove the number of unit masks from the end of @line and return it, or return 0 if the line has
 * no such number. The number follows a blank, or a comma or semicolon if a spreadsheet saved the
 * file.
 */
static long cut_qualifier_count(const struct lines *lines, char *line)
{
	char *end = strchr(line, '\0'), *word, *after;
	long count;

	while (end > line && strchr(COLUMN_SEPARATORS "\"", end[-1]))
		end--;
	for (word = end; word > line && !strchr(COLUMN_SEPARATORS, word[-1]);)
		word--;
	/* The last word belongs to the event's name if it is the only word, or has a slash. */
	if (word == line || memchr(word, '/', end - word))
		return 0;

	*end = word[-1] = '\0';
	word += *word == '"';
	count = strtol(word, &after, 10);
	if (*after || count < 0 || count > MAX_QUALIFIERS)
		bad_line(lines, "after %s, expected a number of unit masks from 0 to %d, not '%s'",
			 trim(line), MAX_QUALIFIERS, word);
	return count;
}

static void add_line(struct event_list *list, const struct lines *lines, char *line)
{
	long wanted = cut_qualifier_count(lines, line);
	const char *name = PAPIX_next_event_name(&line);
	PAPI_event_info_t event;
	struct masks masks;

	if (!name && !wanted)
		return;
	if (!name || line)
		bad_line(lines,
			 "expected one event, optionally followed by a number of unit masks");
	if (!wanted) {
		add_event(list, name);
		return;
	}
	check(PAPI_get_event_info(resolve_event(name), &event), name);
	masks = list_masks(&event);
	if (wanted > masks.count)
		bad_line(lines, "%s has %d unit masks to choose from, not %ld", name, masks.count,
			 wanted);
	if (!add_choices(list, name, &masks, wanted))
		bad_line(lines,
			 "%s cannot be counted with any %ld of its unit masks; -verbose says why",
			 name, wanted);
	free_masks(&masks);
}

void add_events_of_file(struct event_list *list, const char *path)
{
	struct lines lines;
	char *line;

	open_lines(&lines, path);
	while ((line = next_line(&lines)))
		add_line(list, &lines, line);
}

void add_all_events(struct event_list *list, int qualifiers)
{
	PAPI_event_info_t event = { 0 };

	while (next_native(&event, CPU_COMPONENT)) {
		struct masks masks = list_masks(&event);

		add_choices(list, event.symbol, &masks,
			    qualifiers < masks.count ? qualifiers : masks.count);
		free_masks(&masks);
	}
}

void free_event_list(struct event_list *list)
{
	while (list->count--)
		free(list->names[list->count]);
	free(list->names);
	json_decref(list->seen);
}
