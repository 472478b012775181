// SPDX-License-Identifier: BSD-3-Clause
/* Choosing, among a metric's formulas, the first whose events this machine can count. */
#include "document.h"
#include "metric_input.h"
#include "events.h"

static bool is_same_metric(const struct metric *a, const struct metric *b)
{
	return !strcmp(a->group, b->group) && !strcmp(a->name, b->name);
}

bool is_later_formula(const struct metric *metric)
{
	const struct metric *first = first_metric();

	while (!is_same_metric(first, metric))
		first = first->next;
	return first != metric;
}

/*
 * find_matches() and find_input() append the names of the events that @input stands for to @events.
 * They return NULL, or why @input cannot be counted, as a new string.
 */
static char *find_matches(const char *input, json_t *events)
{
	const char *mark = strstr(input, ":::");
	char *name = format_text("%.*s", mark ? (int)(mark - input) : 0, input);
	int component = mark ? PAPI_get_component_index(name) : 0;
	size_t before = json_array_size(events);
	const PAPI_component_info_t *info;
	PAPI_event_info_t event = { 0 };

	free(name);
	if (component < 0)
		return format_text("%s: %s", input, PAPIX_last_error());
	while (next_native(&event, component)) {
		if (is_metric_input(input, event.symbol))
			json_array_append_new(events, json_text(event.symbol));
	}
	if (json_array_size(events) > before)
		return NULL;
	info = PAPI_get_component_info(component);
	return format_text("%s: %s", input,
			   is_usable(info) ? "this machine has no such event" :
					     info->disabled_reason);
}

static char *find_input(const char *input, json_t *events)
{
	if (strchr(input, '*'))
		return find_matches(input, events);
	if (PAPI_query_named_event(input))
		return format_text("%s: %s", input, PAPIX_last_error());
	json_array_append_new(events, json_text(input));
	return NULL;
}

const struct metric *choose_formula(const struct metric *metric, json_t *events, char **reason)
{
	char *first_reason = NULL;

	for (const struct metric *formula = metric; formula; formula = formula->next) {
		char *why = NULL;

		if (!is_same_metric(formula, metric))
			continue;
		for (size_t i = 0; i < json_array_size(formula->inputs) && !why; i++)
			why = find_input(json_string_value(json_array_get(formula->inputs, i)),
					 events);
		if (!why) {
			free(first_reason);
			return formula;
		}
		json_array_clear(events);
		if (first_reason)
			free(why);
		else
			first_reason = why;
	}
	*reason = first_reason;
	return NULL;
}
