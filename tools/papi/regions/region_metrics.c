// SPDX-License-Identifier: BSD-3-Clause
/* Choosing and evaluating the metrics of regions. */
#include <math.h>

#include "document.h"
#include "tree.h"

static void forget_items(struct region_metrics *metrics)
{
	while (metrics->count)
		PAPIX_formula_destroy(metrics->items[--metrics->count].formula);
}

/* Returns a new row, as in metric.h, for a definition in a report, whose numbers are strings. */
static json_t *read_definition(const char *name, const json_t *definition)
{
	json_t *row = json_copy((json_t *)definition);
	struct value threshold;

	json_object_set_new(row, "name", json_string(name));
	if (json_object_get(row, "threshold") &&
	    parse_value(json_object_get(row, "threshold"), &threshold))
		json_object_set_new(row, "threshold",
				    json_number((double)value_number(&threshold)));
	return row;
}

/* Take in the metrics that one rank has asked for. Returns whether that has changed any formula. */
static bool store_definitions(struct region_metrics *metrics, json_t *definitions)
{
	bool has_changed = false;
	json_t *definition;
	const char *name;

	json_object_foreach(definitions, name, definition) {
		const json_t *known = json_object_get(metrics->stored, name);
		const json_t *formula = json_object_get(definition, "formula");

		if (text_in(definition, "reason"))
			json_object_set(metrics->left_out, name,
					json_object_get(definition, "reason"));
		if (!json_is_string(formula) || json_is_null(known) ||
		    json_equal(formula, json_object_get(known, "formula")))
			continue;
		/* The items point into the row that this replaces. */
		forget_items(metrics);
		json_object_set_new(metrics->stored, name,
				    known ? json_null() : read_definition(name, definition));
		has_changed = true;
	}
	return has_changed;
}

static bool has_glob(const char *formula)
{
	for (const char *name = formula; (name = strchr(name, '{')); name++) {
		if (name[strcspn(name, "*}")] == '*')
			return true;
	}
	return false;
}

/* Add @definition, if @names has all its events. */
static void add_item(struct region_metrics *metrics, PAPIX_metric_t definition,
		     const struct field *fields, const char *const *names)
{
	struct region_metric metric = {
		.definition = definition,
		.formula = bind_formula(definition.formula, names, metrics->nr_fields),
		.may_lack_events =
			!json_object_size(metrics->stored) && has_glob(definition.formula),
	};

	/* Only a damaged report can have a formula without an event. */
	if (PAPIX_formula_input(metric.formula, 0) < 0) {
		PAPIX_formula_destroy(metric.formula);
		return;
	}
	for (int i = 0, input; (input = PAPIX_formula_input(metric.formula, i)) >= 0; i++) {
		metric.is_mixed |= i && fields[input].scope != metric.scope;
		if (fields[input].scope > metric.scope)
			metric.scope = fields[input].scope;
	}
	if (!json_object_get(metrics->ids, definition.name))
		json_object_set_new(metrics->ids, definition.name,
				    json_integer((json_int_t)json_object_size(metrics->ids)));
	metric.id = (int)integer_in(metrics->ids, definition.name);
	metrics->items = grow_array(metrics->items, metrics->count, sizeof(metric));
	metrics->items[metrics->count++] = metric;
}

void choose_region_metrics(struct region_metrics *metrics, const json_t *header,
			   const struct field *fields, int nr_fields)
{
	const char **names, *name;
	json_t *row;

	metrics->ids = metrics->ids ?: json_object();
	metrics->stored = metrics->stored ?: json_object();
	metrics->left_out = metrics->left_out ?: json_object();
	if (!store_definitions(metrics, json_object_get(header, "metric_definitions")) &&
	    nr_fields == metrics->nr_fields)
		return;
	forget_items(metrics);
	metrics->nr_fields = nr_fields;
	names = allocate(nr_fields, sizeof(*names));
	for (int i = FIRST_EVENT; i < nr_fields; i++)
		names[i] = fields[i].instant ? NULL : fields[i].name;
	json_object_foreach(metrics->stored, name, row) {
		if (!json_is_null(row))
			add_item(metrics, metric_of_row(row), fields, names);
	}
	for (int i = 0; !json_object_size(metrics->stored) && i < count_metrics(); i++)
		add_item(metrics, *PAPIX_get_metric(i), fields, names);
	free(names);
}

void free_region_metrics(struct region_metrics *metrics)
{
	forget_items(metrics);
	free(metrics->items);
	json_decref(metrics->ids);
	json_decref(metrics->stored);
	json_decref(metrics->left_out);
}

void explain_region_metrics(const struct region_metrics *metrics, json_t *warnings)
{
	json_t *reasons = json_copy(metrics->left_out) ?: json_object(), *row, *sentences;
	const char *name;

	json_object_foreach(metrics->stored, name, row) {
		if (json_is_null(row))
			json_object_set_new(
				reasons, name,
				json_string(
					"the ranks have different formulas, as on different types of CPU"));
	}
	sentences = explain_left_out(reasons);
	json_array_extend(warnings, sentences);
	json_decref(sentences);
	json_decref(reasons);
}

/*
 * Store the inputs of @metric in @counts, and return whether they are sound. A formula may combine
 * only counts of the same work. Calls without any count, such as the one that a killed job had
 * open, are missing from all inputs alike, and just make the result an estimate. Short calls in
 * which multiplexing passed an event over are taken to have had the event's mean rate. A negative
 * count of a node, such as energy, comes from a counter that wrapped.
 */
static bool gather_inputs(const struct region_metric *metric, const struct sums *sums,
			  double *counts, bool *is_exact)
{
	for (int i = 0, input; (input = PAPIX_formula_input(metric->formula, i)) >= 0; i++) {
		const struct tally *tally = tally_of(sums, input);

		if (!tally->has_value || tally->gaps ||
		    (tally->sum < 0 && metric->scope == SCOPE_NODE))
			return false;
		counts[input] = (double)tally->sum;
		if (tally->was_passed_over)
			counts[input] *= (tally->nsec + tally->idle_nsec) / tally->nsec;
		*is_exact &= !strcmp(tally_status(tally, false), "exact");
	}
	return true;
}

/*
 * A rate is taken over the time in which its events were counted: the sum over threads for events
 * of a thread, and over hosts for events of a node. No one time suits a formula that mixes the two.
 */
static double seconds_of(const struct region_metric *metric, const struct sums *sums)
{
	const struct tally *tally = tally_of(sums, PAPIX_formula_input(metric->formula, 0));

	return metric->is_mixed ? NAN : (tally->nsec + tally->idle_nsec) / NSEC_PER_SECOND;
}

struct metric_value *evaluate_region_metrics(const struct region_metrics *metrics,
					     const struct sums *sums,
					     enum time_quality time_quality)
{
	struct metric_value *values = allocate(metrics->count + 1, sizeof(*values)), *next = values;
	double *counts = allocate(metrics->nr_fields + 1, sizeof(*counts));

	for (int i = 0; i < metrics->count; i++) {
		const struct region_metric *metric = &metrics->items[i];
		bool uses_time = PAPIX_formula_uses_time(metric->formula);
		struct metric_value result = {
			.metric = metric,
			.is_exact = !metric->may_lack_events &&
				    (!uses_time || time_quality == TIME_EXACT),
		};
		const struct metric_value *earlier = values;
		double seconds;

		/* Of a metric's formulas, the first that has a result is used. */
		while (earlier < next && earlier->metric->id != metric->id)
			earlier++;
		if (earlier < next || !gather_inputs(metric, sums, counts, &result.is_exact))
			continue;
		seconds = time_quality == TIME_UNKNOWN ? NAN : seconds_of(metric, sums);
		if (uses_time && isnan(seconds))
			continue;
		result.value = PAPIX_formula_value(metric->formula, counts, seconds);
		*next++ = result;
	}
	free(counts);
	return values;
}
