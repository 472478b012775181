// SPDX-License-Identifier: BSD-3-Clause
/* Choosing and evaluating the metrics of regions. */
#include <math.h>

#include "document.h"
#include "tree.h"

/* Add the fields that the name @input stands for. Returns false if there is none. */
static bool add_inputs(struct region_metric *metric, const char *input, const struct field *fields,
		       int nr_fields)
{
	int before = metric->nr_inputs;

	for (int i = FIRST_EVENT; i < nr_fields; i++) {
		if (fields[i].instant || !is_metric_input(input, fields[i].name))
			continue;
		metric->is_mixed |= metric->nr_inputs && fields[i].scope != metric->scope;
		if (fields[i].scope > metric->scope)
			metric->scope = fields[i].scope;
		metric->inputs = grow_array(metric->inputs, metric->nr_inputs, sizeof(int));
		metric->inputs[metric->nr_inputs++] = i;
	}
	return metric->nr_inputs > before;
}

/* Returns whether the formula has a result, which it stores in *@value. */
static bool evaluate(const struct region_metric *metric, const struct field *fields,
		     const struct sums *sums, double seconds, double *value)
{
	json_t *counts = json_object(), *row;

	for (int i = 0; i < metric->nr_inputs; i++)
		json_object_set_new(counts, fields[metric->inputs[i]].name,
				    json_number((double)tally_of(sums, metric->inputs[i])->sum));
	row = evaluate_metric(metric->formula, counts, seconds);
	*value = json_is_number(json_object_get(row, "value")) ? number_in(row, "value") : NAN;
	json_decref(counts);
	json_decref(row);
	return row;
}

static void forget_items(struct region_metrics *metrics)
{
	while (metrics->count)
		free(metrics->items[--metrics->count].inputs);
}

void choose_region_metrics(struct region_metrics *metrics, const struct field *fields,
			   int nr_fields)
{
	if (nr_fields == metrics->nr_fields)
		return;
	forget_items(metrics);
	metrics->nr_fields = nr_fields;
	metrics->ids = metrics->ids ?: json_object();
	for (const struct metric *formula = first_metric(); formula; formula = formula->next) {
		struct region_metric metric = { .formula = formula };
		bool has_inputs = true;
		json_t *input;
		double unused;
		size_t i;

		json_array_foreach(formula->inputs, i, input)
			has_inputs &=
				add_inputs(&metric, json_string_value(input), fields, nr_fields);
		if (!has_inputs) {
			free(metric.inputs);
			continue;
		}
		if (!json_object_get(metrics->ids, formula->name))
			json_object_set_new(
				metrics->ids, formula->name,
				json_integer((json_int_t)json_object_size(metrics->ids)));
		metric.id = (int)integer_in(metrics->ids, formula->name);
		metric.uses_time = !evaluate(&metric, fields, &(struct sums){ 0 }, NAN, &unused);
		metrics->items = grow_array(metrics->items, metrics->count, sizeof(metric));
		metrics->items[metrics->count++] = metric;
	}
}

void free_region_metrics(struct region_metrics *metrics)
{
	forget_items(metrics);
	free(metrics->items);
	json_decref(metrics->ids);
}

/*
 * A formula may combine only counts of the same work. Calls without any count, such as the one that
 * a killed job had open, are missing from all inputs alike, and just make the result an estimate. A
 * negative count of a node, such as energy, comes from a counter that wrapped.
 */
static bool has_sound_inputs(const struct region_metric *metric, const struct sums *sums,
			     bool *is_exact)
{
	for (int i = 0; i < metric->nr_inputs; i++) {
		const struct tally *tally = tally_of(sums, metric->inputs[i]);

		if (!tally->has_value || tally->gaps ||
		    (tally->sum < 0 && metric->scope == SCOPE_NODE))
			return false;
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
	const struct tally *tally =
		tally_of(sums, metric->nr_inputs ? metric->inputs[0] : FIELD_NSEC);

	if (metric->is_mixed || !tally->has_value || (!metric->nr_inputs && tally->partial))
		return NAN;
	return tally->nsec / NSEC_PER_SECOND;
}

struct metric_value *evaluate_region_metrics(const struct region_metrics *metrics,
					     const struct field *fields, const struct sums *sums,
					     enum time_quality time_quality)
{
	struct metric_value *values = allocate(metrics->count + 1, sizeof(*values)), *next = values;

	for (int i = 0; i < metrics->count; i++) {
		const struct region_metric *metric = &metrics->items[i];
		struct metric_value result = {
			.metric = metric,
			.is_exact = !metric->uses_time || time_quality == TIME_EXACT,
		};
		const struct metric_value *earlier = values;

		/* Of a metric's formulas, the first that has a result is used. */
		while (earlier < next && earlier->metric->id != metric->id)
			earlier++;
		if (earlier == next && has_sound_inputs(metric, sums, &result.is_exact) &&
		    evaluate(metric, fields, sums,
			     time_quality == TIME_UNKNOWN ? NAN : seconds_of(metric, sums),
			     &result.value))
			*next++ = result;
	}
	return values;
}
