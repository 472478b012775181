// SPDX-License-Identifier: BSD-3-Clause
/* Adding events and metrics to a plan. */
#include "plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/typed_text.h"
#include "events/component.h"
#include "groups.h"
#include "metrics/binding.h"
#include "metrics/choice.h"

static void free_event(struct meter_event *event)
{
	free(event->name);
	free(event->key);
	free(event->unit);
}

static bool has_key(const struct meter_plan *plan, const char *key)
{
	for (int i = 0; i < plan->nr_events; i++) {
		if (!strcmp(plan->events[i].key, key))
			return true;
	}
	return false;
}

/* Formulas find events by their keys, so an event whose label is taken goes by its whole name. */
static const char *choose_key(const struct meter_plan *plan, const char *name, int code)
{
	const char *label = PAPIX_event_label(code);

	if (!label || !*label || has_key(plan, label) ||
	    (plan->is_usable_label && !plan->is_usable_label(label)))
		return name;
	return label;
}

static int describe_event(struct meter_event *event, const char *name, const char *key, int code)
{
	PAPI_event_info_t *info = malloc(sizeof(*info));
	int err = info ? PAPI_get_event_info(code, info) : PAPI_ENOMEM;

	if (!err)
		*event = (struct meter_event){
			.name = strdup(name),
			.key = strdup(key),
			.unit = strdup(info->units),
			.code = code,
			.component = info->component_index,
			.scope = papi_components[info->component_index]->scope,
			.is_double = info->data_type == PAPI_DATATYPE_FP64,
			.is_level = info->value_type == PAPI_VALUETYPE_ABSOLUTE,
			.is_ratio = strstr(info->derived, "_PS") || strchr(info->postfix, '/'),
			.is_total = info->value_type == PAPI_VALUETYPE_RUNNING_SUM &&
				    info->timescope == PAPI_TIMESCOPE_POINT,
		};
	free(info);
	if (err == PAPI_ENOMEM || (!err && !(event->name && event->key && event->unit)))
		return papi_fail_nomem();
	if (!err && papi_components[event->component]->metric_group)
		return papi_failf(
			PAPI_ECOMBO,
			"the event is a share of one event set's counts, and has no sum or difference; ask for the metrics \"%s\" instead",
			papi_components[event->component]->metric_group);
	return err;
}

int papi_meter_plan_add_event(struct meter_plan *plan, const char *name, int code)
{
	const char *key = choose_key(plan, name, code);
	struct meter_event event = { 0 }, *events;
	int err;

	for (int i = 0; i < plan->nr_events; i++) {
		if (plan->events[i].code == code)
			return i;
	}
	if (has_key(plan, key))
		return papi_failf(PAPI_ECOMBO, "another event has the label %s", key);
	events = reallocarray(plan->events, plan->nr_events + 1, sizeof(*events));
	if (!events)
		return papi_fail_nomem();
	plan->events = events;
	err = describe_event(&event, name, key, code);
	if (!err && plan->is_background)
		err = papi_meter_check_background(&event);
	if (err) {
		free_event(&event);
		return err;
	}
	events[plan->nr_events] = event;
	return plan->nr_events++;
}

/* Append a copy of @metric that has no compiled formula. @reason may be NULL. */
static int append_metric(struct meter_plan *plan, const PAPIX_metric_t *metric, const char *reason)
{
	struct meter_metric copy = { *metric, reason ?: "", NULL, NULL }, *metrics;
	const char **texts[] = {
		&copy.metric.group,  &copy.metric.name,	       &copy.metric.formula,
		&copy.metric.unit,   &copy.metric.description, &copy.metric.advice,
		&copy.metric.parent, &copy.metric.sample,      &copy.reason,
	};
	size_t size = 0;
	char *end;

	for (int i = 0; i < ARRAY_SIZE(texts); i++)
		size += strlen(*texts[i]) + 1;
	metrics = reallocarray(plan->metrics, plan->nr_metrics + 1, sizeof(*metrics));
	plan->metrics = metrics ?: plan->metrics;
	end = copy.texts = metrics ? malloc(size) : NULL;
	if (!end)
		return papi_fail_nomem();
	for (int i = 0; i < ARRAY_SIZE(texts); i++) {
		const char *original = *texts[i];

		*texts[i] = end;
		end = stpcpy(end, original) + 1;
	}
	copy.reason = reason ? copy.reason : NULL;
	metrics[plan->nr_metrics++] = copy;
	return PAPI_OK;
}

static int bind_formula(const struct meter_plan *plan, const char *text, PAPIX_formula_t **formula)
{
	const char *keys[plan->nr_events + 1];

	for (int i = 0; i < plan->nr_events; i++)
		keys[i] = plan->events[i].key;
	return PAPIX_formula_create(formula, text, keys, plan->nr_events);
}

/* Append @metric, whose events the plan has. */
static int append_bound_metric(struct meter_plan *plan, const PAPIX_metric_t *metric)
{
	PAPIX_formula_t *formula;
	int err =
		bind_formula(plan, metric->formula, &formula) ?: append_metric(plan, metric, NULL);

	if (err)
		PAPIX_formula_destroy(formula);
	else
		plan->metrics[plan->nr_metrics - 1].formula = formula;
	return err;
}

/* The formula calls @event by its label or by @name, and either may differ from its key. */
static int pin_to_key(struct expanded_metric *resolved, const char *name,
		      const struct meter_event *event)
{
	const char *label = PAPIX_event_label(event->code);
	int err = PAPI_OK;

	if (label && *label && strcmp(label, event->key) != 0 && strstr(resolved->formula, label))
		err = papi_expanded_pin(resolved, label, &event->key, 1);
	if (!err && !papi_input_matches(name, event->key))
		err = papi_expanded_pin(resolved, name, &event->key, 1);
	return err;
}

static int add_events_as_group(struct meter_plan *plan, struct expanded_metric *resolved)
{
	int err = papi_groups_begin(plan, NULL);

	for (int i = 0; i < resolved->nr_events && !err; i++) {
		const char *name = resolved->events[i];
		int code, position = PAPI_event_name_to_code(name, &code);

		position = position ?: papi_meter_plan_add_event(plan, name, code);
		err = position < 0 ? position : papi_groups_join(plan, position);
		err = err ?: pin_to_key(resolved, name, &plan->events[position]);
	}
	return err;
}

/* Add the first that works of the catalog's entry @index and its alternatives. */
static int add_metric(struct meter_plan *plan, const struct catalog_entry *entries, int index,
		      metric_check_fn *check, void *context)
{
	const struct meter_plan before = *plan;
	struct expanded_metric resolved = { 0 };
	int chosen = papi_metric_choose(index, &resolved), err;
	PAPIX_metric_t metric;

	if (chosen < 0)
		return chosen;
	err = add_events_as_group(plan, &resolved);
	metric = entries[chosen].definition->metric;
	metric.formula = resolved.formula;
	metric.sample = resolved.sample;
	err = err ?: append_bound_metric(plan, &metric);
	if (!err && check)
		err = check(context, &plan->metrics[plan->nr_metrics - 1], before.nr_events);
	if (err)
		papi_meter_plan_roll_back(plan, &before);
	papi_expanded_free(&resolved);
	return err;
}

/* Results name a metric without its group, so a name can be counted only once. */
static const struct meter_metric *find_metric(const struct meter_plan *plan, const char *name)
{
	for (int i = plan->nr_metrics - 1; i >= 0; i--) {
		if (!strcmp(plan->metrics[i].metric.name, name))
			return &plan->metrics[i];
	}
	return NULL;
}

/* Forget that a metric is left out, if another group's metric of that name has been added since. */
static void drop_superseded_metrics(struct meter_plan *plan)
{
	int nr_kept = 0;

	for (int i = 0; i < plan->nr_metrics; i++) {
		struct meter_metric *metric = &plan->metrics[i];

		if (find_metric(plan, metric->metric.name) == metric)
			plan->metrics[nr_kept++] = *metric;
		else
			free(metric->texts);
	}
	plan->nr_metrics = nr_kept;
}

int papi_meter_plan_add_metrics(struct meter_plan *plan, const char *name, metric_check_fn *check,
				void *context)
{
	const struct meter_plan before = *plan;
	const struct catalog_entry *entries;
	int count = papi_metric_catalog(&entries), err = count < 0 ? count : PAPI_OK;
	struct saved_error first = { 0 };
	bool has_any = false;

	for (int i = 0; i < count && !err; i++) {
		const PAPIX_metric_t *metric = &entries[i].definition->metric;
		const struct meter_metric *planned = find_metric(plan, metric->name);
		bool is_named = papi_same_letters(name, metric->name);

		if (entries[i].is_alternative ||
		    !(is_named || papi_same_letters(name, metric->group)))
			continue;
		if (planned && !planned->reason && !is_named &&
		    strcmp(planned->metric.group, metric->group) != 0) {
			err = papi_failf(
				PAPI_ECOMBO,
				"the groups %s and %s both have a metric %s; rename one, or ask for the metrics by name",
				planned->metric.group, metric->group, metric->name);
			break;
		}
		err = planned && !planned->reason ? PAPI_OK :
						    add_metric(plan, entries, i, check, context);
		has_any |= !err;
		if (!err || papi_is_transient(err))
			continue;
		err = PAPI_OK;
		if (!planned && (is_named || !entries[i].definition->optional))
			err = append_metric(plan, metric, papi_last_message());
		if (!err && !first.code) {
			papi_failf(PAPI_ENOSUPP, "%s%s%s", is_named ? "" : metric->name,
				   is_named ? "" : ": ", papi_last_message());
			papi_error_save(&first);
		}
	}
	if (!err && has_any) {
		drop_superseded_metrics(plan);
		return PAPI_OK;
	}
	papi_meter_plan_roll_back(plan, &before);
	if (err || first.code)
		return err ?: papi_error_restore(&first);
	return papi_failf(PAPI_ENOEVNT,
			  "there is no metric or group \"%s\"; \"papi list --metrics\" shows them",
			  name);
}

/* Never adds a formula with a glob, since the plan may have only some of the matching events. */
static int add_if_implied(struct meter_plan *plan, const PAPIX_metric_t *metric)
{
	const PAPIX_formula_t *formula;
	const struct meter_plan before = *plan;
	int err = append_bound_metric(plan, metric);

	if (err)
		return papi_transient_only(err);
	formula = plan->metrics[before.nr_metrics].formula;
	if (papi_formula_has_glob(formula)) {
		papi_meter_plan_roll_back(plan, &before);
		return PAPI_OK;
	}
	err = papi_groups_begin(plan, NULL);
	for (int i = 0, event; !err && (event = PAPIX_formula_input(formula, i)) >= 0; i++)
		err = papi_groups_join(plan, event);
	return err;
}

int papi_meter_plan_add_implied_metrics(struct meter_plan *plan)
{
	const struct meter_plan before = *plan;
	const struct catalog_entry *entries;
	int count = papi_metric_catalog(&entries), err = count < 0 ? count : PAPI_OK;

	for (int i = 0; i < count && !err; i++) {
		if (!find_metric(plan, entries[i].definition->metric.name))
			err = add_if_implied(plan, &entries[i].definition->metric);
	}
	if (err)
		papi_meter_plan_roll_back(plan, &before);
	return err;
}

void papi_meter_plan_roll_back(struct meter_plan *plan, const struct meter_plan *earlier)
{
	while (plan->nr_events > earlier->nr_events)
		free_event(&plan->events[--plan->nr_events]);
	papi_groups_truncate(plan, earlier->nr_groups);
	while (plan->nr_metrics > earlier->nr_metrics) {
		struct meter_metric *metric = &plan->metrics[--plan->nr_metrics];

		PAPIX_formula_destroy(metric->formula);
		free(metric->texts);
	}
}

void papi_meter_plan_free(struct meter_plan *plan)
{
	const struct meter_plan empty = { 0 };

	papi_meter_plan_roll_back(plan, &empty);
	free(plan->events);
	free(plan->groups);
	free(plan->metrics);
	*plan = empty;
}
