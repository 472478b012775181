// SPDX-License-Identifier: BSD-3-Clause
/* papi list: search the events of all components, or the metrics. */
#include <fnmatch.h>

#include "command.h"
#include "document.h"
#include "event_name.h"
#include "events.h"
#include "metrics/metric.h"
#include "spelling.h"
#include "table.h"
#include "terminal.h"

#define OPTION_NAMES LONG_ONLY(0)

struct search {
	char **patterns;
	const char *component;
	bool with_unavailable, for_metrics, names_only, as_json;
	json_t *rows;
	struct guesses guesses;
};

static bool is_match(const char *pattern, const char *name, const char *description)
{
	if (!strpbrk(pattern, "*?["))
		return strcasestr(name, pattern) || strcasestr(description, pattern);
	return !fnmatch(pattern, name, FNM_CASEFOLD) ||
	       !fnmatch(pattern, own_event_name(name), FNM_CASEFOLD);
}

static bool is_wanted(struct search *search, const char *name, const char *description)
{
	for (char **pattern = search->patterns; *pattern; pattern++) {
		if (is_match(*pattern, name, description))
			continue;
		offer_event_guess(&search->guesses, name);
		return false;
	}
	return true;
}

/*
 * Add @row to the results, taking its reference. @reason is NULL, or why the event or metric cannot
 * be counted.
 */
static void add_row(struct search *search, json_t *row, const char *reason)
{
	json_object_set_new(row, "available", json_boolean(!reason));
	if (reason)
		json_object_set_new(row, "reason", json_text(reason));
	if (!reason || search->with_unavailable)
		json_array_append(search->rows, row);
	json_decref(row);
}

/* @source is "preset", "user" or a component's name. */
static void consider_event(struct search *search, const PAPI_event_info_t *event,
			   const char *source)
{
	if (!is_wanted(search, event->symbol, event->long_descr))
		return;
	add_row(search,
		json_pack("{so ss so so}", "name", json_text(event->symbol), "source", source,
			  "unit", json_text(event->units), "description",
			  json_text(*event->long_descr ? event->long_descr : event->short_descr)),
		IS_NATIVE(event->event_code) ? NULL : why_not_available(event));
}

static void search_component(struct search *search, int component)
{
	const PAPI_component_info_t *info = component_to_list(component);
	PAPI_event_info_t event = { 0 };

	if (search->component && !is_usable(info))
		errx(EXIT_FAILURE, "the %s component does not work here: %s", info->name,
		     info->disabled_reason);
	while (next_native(&event, component)) {
		PAPI_event_info_t mask = { 0 };

		consider_event(search, &event, info->name);
		/* Skip modifiers, which are enumerated as "event:modifier=0". */
		while (next_qualifier(&mask, &event)) {
			if (!strchr(qualifier_name(&mask, &event), '='))
				consider_event(search, &mask, info->name);
		}
	}
}

static int find_component(const char *name)
{
	struct guesses guesses = { .typed = name };
	int component = PAPI_get_component_index(name);

	if (component >= 0)
		return component;
	warnx("there is no component \"%s\"; papi_component_avail lists them", name);
	for (int i = 0; i < PAPI_num_components(); i++)
		offer_guess(&guesses, PAPI_get_component_info(i)->name,
			    PAPI_get_component_info(i)->name);
	print_guesses(&guesses);
	exit(EXIT_FAILURE);
}

static void search_events(struct search *search)
{
	PAPI_event_info_t preset = { 0 }, user_event = { 0 };
	int nr_components = PAPI_num_components();

	if (search->component) {
		search_component(search, find_component(search->component));
		return;
	}
	while (next_preset(&preset))
		consider_event(search, &preset, "preset");
	while (next_user_event(&user_event))
		consider_event(search, &user_event, "user");
	for (int component = 0; component < nr_components; component++) {
		show_progress(component, nr_components, "trying the events of each component");
		search_component(search, component);
	}
	clear_progress();
}

static bool is_alternative(int index)
{
	const PAPIX_metric_t *metric = PAPIX_get_metric(index), *other;

	while ((other = PAPIX_get_metric(--index)) && !strcmp(other->group, metric->group)) {
		if (!strcmp(other->name, metric->name))
			return true;
	}
	return false;
}

static void consider_metric(struct search *search, int index)
{
	int chosen = PAPIX_query_metric(index);
	json_t *row = describe_metric(PAPIX_get_metric(chosen < 0 ? index : chosen));

	json_object_del(row, "value");
	add_row(search, row, chosen < 0 ? PAPIX_last_error() : NULL);
}

static void search_metrics(struct search *search)
{
	for (int i = 0, count = count_metrics(); i < count; i++) {
		const PAPIX_metric_t *metric = PAPIX_get_metric(i);
		char *text = format_text("%s %s", metric->group, metric->description);

		if (!is_alternative(i) && is_wanted(search, metric->name, text))
			consider_metric(search, i);
		free(text);
	}
}

/* Groups of metrics are printed too, because papi stat -m accepts their names. */
static void print_names(const json_t *rows)
{
	json_t *names = json_object();
	const json_t *row;
	const char *name;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (json_object_get(row, "group"))
			json_object_set(names, text_in(row, "group"), json_null());
		json_object_set(names, text_in(row, "name"), json_null());
	}
	json_object_foreach(names, name, row) {
		print_text(stdout, name);
		putchar('\n');
	}
	json_decref(names);
}

static void print_found(const struct search *search)
{
	static const struct column events[] = { { "name", "EVENT", COLUMN_TEXT },
						{ "source", "SOURCE", COLUMN_TEXT },
						{ "text", "DESCRIPTION", COLUMN_TEXT },
						{ 0 } };
	static const struct column metrics[] = { { "group", "GROUP", COLUMN_TEXT },
						 { "name", "METRIC", COLUMN_TEXT },
						 { "text", "DESCRIPTION", COLUMN_TEXT },
						 { 0 } };
	json_t *row;
	size_t i;

	json_array_foreach(search->rows, i, row) {
		const char *unit = text_in(row, "unit");
		const char *reason = text_in(row, "reason");
		json_t *text = json_pack("[O]", json_object_get(row, "description"));

		if (*unit)
			json_array_append_new(text, json_sprintf("[%s]", unit));
		if (reason)
			json_array_append_new(text, json_sprintf("(unavailable: %s)", reason));
		json_object_set_new(row, "text", text);
	}
	print_table(stdout, search->for_metrics ? metrics : events, search->rows);
}

static void parse_search(const struct tool *tool, int argc, char **argv, struct search *search)
{
	for (int option; (option = next_option(tool, argc, argv));) {
		search->component = option == 'c' ? optarg : search->component;
		search->with_unavailable |= option == 'a';
		search->for_metrics |= option == 'm';
		search->names_only |= option == OPTION_NAMES;
		search->as_json |= option == OPTION_JSON;
	}
	if (search->for_metrics && search->component)
		usage_error("metrics belong to no component; drop -c or -m");
	if (search->names_only && search->as_json)
		usage_error("--names and --json exclude each other");
	search->patterns = argv + optind;
	search->guesses.typed = argc - optind == 1 ? argv[optind] : "";
}

static int run_list(const struct command *command, int argc, char **argv)
{
	struct search search = { .rows = json_array() };
	json_t *document;
	bool found;

	parse_search(&command->tool, argc, argv, &search);
	init_library();
	(search.for_metrics ? search_metrics : search_events)(&search);
	found = json_array_size(search.rows);

	document = json_pack("{so}", search.for_metrics ? "metrics" : "events", search.rows);
	if (search.as_json)
		print_json(stdout, document);
	else if (search.names_only)
		print_names(search.rows);
	else if (found)
		print_found(&search);
	if (!found) {
		warnx(search.with_unavailable ?
			      "nothing matches" :
			      "nothing that can be counted here matches; see --all, and \"papi doctor\"");
		print_guesses(&search.guesses);
	}
	forget_guesses(&search.guesses);
	json_decref(document);
	return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* clang-format off */
const struct command list_command = {
	.run = run_list,
	.tool = {
		.subcommand = "list",
		.summary = "Search the events that can be counted here.",
		.operands = "[PATTERN...]",
		.options = {
			{ 'a', "all", NULL, "also unavailable presets and metrics, with the reason" },
			{ 'c', "component", "COMP", "only this component's own events" },
			{ 'm', "metrics", NULL, "search the metrics of papi stat instead" },
			{ OPTION_NAMES, "names", NULL, "print only the names" },
			JSON_OPTION,
		},
		.details =
			"Each pattern must occur in the name or the description; letter case is ignored.\n"
			"A pattern with *, ? or [ must match the whole name. The exit status is 1 if\n"
			"nothing matches.\n\n"
			"Examples:\n"
			"  papi list branch taken\n"
			"  papi list --all 'PAPI_L2_*'\n"
			"  papi list -c net\n"
			"  papi list --metrics\n",
	},
};
/* clang-format on */
