// SPDX-License-Identifier: BSD-3-Clause
/* Turning the lists of -e and -m, or the defaults, into the events and metrics of a plan. */
#include "document.h"
#include "plan.h"
#include "event_name.h"
#include "event_spelling.h"
#include "events.h"
#include "groups.h"
#include "metrics/metric_input.h"
#include "spelling.h"
#include "text.h"

/* Is the event a rate, or a formula that divides? */
static bool is_ratio(const PAPI_event_info_t *info)
{
	return strstr(info->derived, "_PS") || strchr(info->postfix, '/');
}

/* Returns the event's position in the plan. */
static int add_event(struct stat_plan *plan, const char *name)
{
	int code = resolve_event(name);
	int component = check(PAPI_get_event_component(code), name);
	PAPI_event_info_t info;

	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].code == code)
			return i;
	}
	check(PAPI_get_event_info(code, &info), name);
	plan->events = reallocate(plan->events, plan->nr_events + 1, sizeof(*plan->events));
	plan->events[plan->nr_events] = (struct planned_event){
		.name = format_text("%s", PAPIX_event_label(code) ?: name),
		.unit = format_text("%s", info.units),
		.code = code,
		.component = component,
		.scope = check(PAPIX_get_component_scope(component), name),
		.is_double = info.data_type == PAPI_DATATYPE_FP64,
		.is_level = info.value_type == PAPI_VALUETYPE_ABSOLUTE,
		.is_ratio = is_ratio(&info),
		.is_total = info.value_type == PAPI_VALUETYPE_RUNNING_SUM &&
			    info.timescope == PAPI_TIMESCOPE_POINT,
	};
	return plan->nr_events++;
}

static void add_group(struct stat_plan *plan, const char *group)
{
	char *members, *rest;

	if (PAPIX_group_members(group, &members))
		usage_error("-e has the group %s, but %s", group, PAPIX_last_error());
	begin_stat_group(plan, group);
	rest = members;
	for (const char *name; (name = PAPIX_next_event_name(&rest));)
		join_stat_group(plan, add_event(plan, name));
	free(members);
}

void plan_stat_events(struct stat_plan *plan, char *list)
{
	for (const char *name; (name = next_event_name(&list));) {
		if (!*name)
			usage_error("-e has an empty name in its list");
		if (*name == '{')
			add_group(plan, name);
		else
			add_event(plan, name);
	}
}

void add_stat_note(struct stat_plan *plan, char *note)
{
	json_array_append_new(plan->notes, json_text(note));
	free(note);
}

/* Add those of @names that can be counted. Returns NULL, or the first failure as a new string. */
static char *add_countable(struct stat_plan *plan, const char *const *names)
{
	char *reason = NULL;

	for (; *names; names++) {
		if (!PAPI_query_named_event(*names))
			add_event(plan, *names);
		else if (!reason)
			reason = format_text("%s", PAPIX_last_error());
	}
	return reason;
}

void plan_stat_defaults(struct stat_plan *plan)
{
	static const char *const software[] = { "perf::TASK-CLOCK", "perf::CONTEXT-SWITCHES",
						"perf::CPU-MIGRATIONS", "perf::PAGE-FAULTS", NULL };
	static const char *const hardware[] = { "PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS",
						"PAPI_BR_MSP", NULL };
	char *reason = add_countable(plan, software);
	int nr_software = plan->nr_events;

	if (!nr_software)
		errx(EXIT_FAILURE,
		     "nothing can be counted: %s\nRun \"papi doctor\" to find the cause.", reason);
	free(reason);
	reason = add_countable(plan, hardware);
	if (plan->nr_events == nr_software)
		add_stat_note(plan,
			      format_text("counting software events only (see \"papi doctor\"): %s",
					  reason));
	free(reason);
}

static bool is_planned(const struct stat_plan *plan, const char *name)
{
	for (int i = 0; i < plan->nr_metrics; i++) {
		if (!strcmp(plan->metrics[i]->name, name))
			return true;
	}
	return false;
}

static void append_metric(struct stat_plan *plan, const struct metric *metric)
{
	plan->metrics =
		reallocate(plan->metrics, plan->nr_metrics + 1, sizeof(const struct metric *));
	plan->metrics[plan->nr_metrics++] = metric;
}

/* Add @metric and its events. Returns NULL, or why none of its formulas works, as a new string. */
static char *add_metric(struct stat_plan *plan, const struct metric *metric)
{
	json_t *events = json_array();
	char *reason = NULL;

	metric = choose_formula(metric, events, &reason);
	begin_stat_group(plan, NULL);
	for (size_t i = 0; i < json_array_size(events); i++)
		join_stat_group(plan,
				add_event(plan, json_string_value(json_array_get(events, i))));
	json_decref(events);
	if (metric)
		append_metric(plan, metric);
	return reason;
}

static void __attribute__((noreturn)) fail_unknown(const char *name)
{
	struct guesses guesses = { .typed = name };

	warnx("there is no metric or group \"%s\"; \"papi list --metrics\" shows them", name);
	for (const struct metric *metric = first_metric(); metric; metric = metric->next) {
		offer_guess(&guesses, metric->group, metric->group);
		offer_guess(&guesses, metric->name, metric->name);
	}
	print_guesses(&guesses);
	exit(EXIT_FAILURE);
}

static void add_metrics_named(struct stat_plan *plan, const char *name)
{
	size_t first_note = json_array_size(plan->notes);
	bool known = false, useful = false;

	for (const struct metric *metric = first_metric(); metric; metric = metric->next) {
		char *reason;

		if ((strcasecmp(name, metric->group) != 0 && strcasecmp(name, metric->name) != 0) ||
		    is_later_formula(metric))
			continue;
		reason = is_planned(plan, metric->name) ? NULL : add_metric(plan, metric);
		if (reason)
			add_stat_note(plan,
				      format_text("%s is left out: %s", metric->name, reason));
		known = true;
		useful |= !reason;
		free(reason);
	}
	if (!known)
		fail_unknown(name);
	if (!useful)
		exit_with_text("nothing of \"%s\" can be measured here; %s", name,
			       json_string_value(json_array_get(plan->notes, first_note)));
}

void plan_stat_metrics(struct stat_plan *plan, char *list)
{
	while (list)
		add_metrics_named(plan, strsep(&list, ","));
}

static bool is_input(const char *name, const char *input)
{
	char *usual = usual_event_name(name);
	bool matches = !strcasecmp(name, input) || (usual && !strcasecmp(usual, input));

	free(usual);
	return matches;
}

/* The position of the event that is the metric's @input, or plan->nr_events if there is none. */
static int find_input(const struct stat_plan *plan, const json_t *input)
{
	int event = 0;

	while (event < plan->nr_events &&
	       !is_input(plan->events[event].name, json_string_value(input)))
		event++;
	return event;
}

/*
 * Whether the plan has every input of @metric. Never true for an input with a wildcard, since the
 * plan may have only some of the matching events.
 */
static bool is_implied(const struct stat_plan *plan, const struct metric *metric)
{
	const json_t *input;
	size_t i;

	json_array_foreach(metric->inputs, i, input) {
		if (find_input(plan, input) == plan->nr_events)
			return false;
	}
	return true;
}

void plan_implied_metrics(struct stat_plan *plan)
{
	const json_t *input;
	size_t i;

	for (const struct metric *metric = first_metric(); metric; metric = metric->next) {
		if (is_planned(plan, metric->name) || !is_implied(plan, metric))
			continue;
		append_metric(plan, metric);
		begin_stat_group(plan, NULL);
		json_array_foreach(metric->inputs, i, input)
			join_stat_group(plan, find_input(plan, input));
	}
}

bool plan_counts_threads(const struct stat_plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].scope == PAPIX_SCOPE_THREAD)
			return true;
	}
	return false;
}

void free_stat_plan(struct stat_plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		free(plan->events[i].name);
		free(plan->events[i].unit);
	}
	free_stat_groups(plan);
	free(plan->events);
	free(plan->metrics);
	json_decref(plan->notes);
}
