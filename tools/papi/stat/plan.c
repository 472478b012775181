// SPDX-License-Identifier: BSD-3-Clause
/* Passing the lists of -e and -m, or the defaults, to the meter, with help for a mistyped name. */
#include "document.h"
#include "event_name.h"
#include "plan.h"
#include "process/uncounted.h"
#include "spelling.h"
#include "text.h"

void begin_stat_plan(struct stat_plan *plan, unsigned int flags)
{
	*plan = (struct stat_plan){
		.clock = -1, .faults = -1, .metrics = json_array(), .notes = json_array()
	};
	check(PAPIX_meter_create(&plan->meter, flags), "cannot count");
}

PAPIX_value_t stat_value(const struct stat_plan *plan, int index)
{
	PAPIX_value_t value;

	check(PAPIX_meter_value(plan->meter, index, &value, sizeof(value)), "cannot take a count");
	return value;
}

static int count_events(const struct stat_plan *plan)
{
	int count = PAPIX_meter_num_values(plan->meter);

	while (count && stat_value(plan, count - 1).metric)
		count--;
	return count;
}

static void add_event(struct stat_plan *plan, const char *name)
{
	if (PAPIX_meter_add_event(plan->meter, name))
		exit_with_text("%s", PAPIX_last_error());
}

static void check_members(const char *group)
{
	char *members, *rest;

	if (PAPIX_group_members(group, &members))
		usage_error("-e has the group %s, but %s", group, PAPIX_last_error());
	rest = members;
	for (const char *name; (name = PAPIX_next_event_name(&rest));)
		resolve_event(name);
	free(members);
}

void plan_stat_events(struct stat_plan *plan, char *list)
{
	for (const char *name; (name = next_event_name(&list));) {
		if (!*name)
			usage_error("-e has an empty name in its list");
		if (*name == '{')
			check_members(name);
		else
			resolve_event(name);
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

static void add_defaults(struct stat_plan *plan)
{
	static const char *const software[] = { "perf::TASK-CLOCK", "perf::CONTEXT-SWITCHES",
						"perf::CPU-MIGRATIONS", "perf::PAGE-FAULTS", NULL };
	static const char *const hardware[] = { "PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS",
						"PAPI_BR_MSP", NULL };
	char *reason = add_countable(plan, software);
	int nr_software = count_events(plan);

	if (!nr_software)
		errx(EXIT_FAILURE,
		     "nothing can be counted: %s\nRun \"papi doctor\" to find the cause.", reason);
	free(reason);
	reason = add_countable(plan, hardware);
	if (count_events(plan) == nr_software)
		add_stat_note(plan,
			      format_text("counting software events only (see \"papi doctor\"): %s",
					  reason));
	free(reason);
}

static void suggest_metrics(const char *name)
{
	struct guesses guesses = { .typed = name };

	for (int i = 0, count = count_metrics(); i < count; i++) {
		const PAPIX_metric_t *metric = PAPIX_get_metric(i);

		offer_guess(&guesses, metric->group, metric->group);
		offer_guess(&guesses, metric->name, metric->name);
	}
	print_guesses(&guesses);
}

void plan_stat_metrics(struct stat_plan *plan, char *list)
{
	const char *name = PAPIX_next_event_name(&list);

	if (!name)
		usage_error("-m names no metric");
	for (; name; name = PAPIX_next_event_name(&list)) {
		int err = PAPIX_meter_add_metric(plan->meter, name);

		if (err == PAPI_ENOSUPP)
			exit_with_text("nothing of \"%s\" can be measured here; %s", name,
				       PAPIX_last_error());
		if (!err)
			continue;
		warn_text("%s", PAPIX_last_error());
		if (err == PAPI_ENOEVNT)
			suggest_metrics(name);
		exit(EXIT_FAILURE);
	}
}

/*
 * Returns the value that counts a reference event: the user's own event @usual_name if there is one,
 * and otherwise @reference_name, which is added. Sharing the user's event saves a counter for each
 * thread, and on the perf back end a file descriptor.
 */
static int find_or_add_reference(struct stat_plan *plan, const char *usual_name,
				 const char *reference_name)
{
	for (int i = 0; i < plan->nr_events; i++) {
		const char *name = stat_value(plan, i).name;

		if (!strcasecmp(name, usual_name) || !strcmp(name, reference_name))
			return i;
	}
	add_event(plan, reference_name);
	return count_events(plan) - 1;
}

static void describe_metrics(struct stat_plan *plan)
{
	json_t *reasons = json_object(), *sentences;

	for (int i = count_events(plan); i < PAPIX_meter_num_values(plan->meter); i++) {
		PAPIX_value_t value = stat_value(plan, i);

		if (value.flags & PAPIX_VALUE_LEFT_OUT)
			json_object_set_new(reasons, value.name, json_text(value.reason));
		else
			json_array_append_new(plan->metrics, describe_metric(value.metric));
	}
	sentences = explain_left_out(reasons);
	json_array_extend(plan->notes, sentences);
	json_decref(sentences);
	json_decref(reasons);
}

void finish_stat_plan(struct stat_plan *plan, bool needs_reference_events)
{
	if (!PAPIX_meter_num_values(plan->meter))
		add_defaults(plan);
	plan->nr_events = count_events(plan);
	if (plan->nr_events == PAPIX_meter_num_values(plan->meter))
		check(PAPIX_meter_add_implied_metrics(plan->meter), "cannot read the metric files");
	describe_metrics(plan);
	if (needs_reference_events && plan_counts_threads(plan)) {
		plan->clock = find_or_add_reference(plan, "perf::TASK-CLOCK", REFERENCE_CLOCK);
		plan->faults = find_or_add_reference(plan, "perf::PAGE-FAULTS", REFERENCE_FAULTS);
	}
	plan->nr_passes = check(PAPIX_meter_num_passes(plan->meter), "cannot count");
}

bool plan_counts_threads(const struct stat_plan *plan)
{
	for (int i = 0; i < plan->nr_events; i++) {
		if (stat_value(plan, i).scope == PAPIX_SCOPE_THREAD)
			return true;
	}
	return false;
}

void free_stat_plan(struct stat_plan *plan)
{
	PAPIX_meter_destroy(plan->meter);
	json_decref(plan->metrics);
	json_decref(plan->notes);
}
