// SPDX-License-Identifier: BSD-3-Clause
/* Building the JSON result of a run, and averaging the results of several runs. */
#include <math.h>

#include "document.h"
#include "result.h"
#include "table.h"

static bool has_exact_inputs(const struct metric *metric, const json_t *events)
{
	const json_t *input, *event;
	size_t i, j;

	json_array_foreach(metric->inputs, i, input) {
		json_array_foreach(events, j, event) {
			if (!json_is_true(json_object_get(event, "exact")) &&
			    is_metric_input(json_string_value(input), text_in(event, "name")))
				return false;
		}
	}
	return true;
}

/* A metric that lacks a count still gets a row, so that the rows of all runs line up. */
static void add_metric_row(json_t *rows, const struct metric *metric, const json_t *events,
			   double seconds)
{
	json_t *counts = json_object(), *row;
	const json_t *event;
	size_t i;

	json_array_foreach(events, i, event)
		json_object_set(counts, text_in(event, "name"), json_object_get(event, "count"));
	row = evaluate_metric(metric, counts, seconds) ?: describe_metric(metric, NAN);
	json_object_set_new(row, "exact", json_boolean(has_exact_inputs(metric, events)));
	json_array_append_new(rows, row);
	json_decref(counts);
}

json_t *make_stat_result(const struct stat_plan *plan, json_t *events, double seconds)
{
	json_t *metrics = json_array();

	for (int i = 0; i < plan->nr_metrics; i++)
		add_metric_row(metrics, plan->metrics[i], events, seconds);
	return json_pack("{sf so so}", "seconds", seconds, "events", events, "metrics", metrics);
}

void mark_counts_partial(const struct stat_plan *plan, json_t *events, double counted_share)
{
	for (int i = 0; i < plan->nr_events; i++) {
		json_t *row = json_array_get(events, i);

		if (plan->events[i].scope != PAPIX_SCOPE_THREAD)
			continue;
		json_object_set_new(row, "exact", json_false());
		json_object_set_new(row, "partial", json_true());
		json_object_set_new(row, "coverage",
				    json_real(counted_share * number_in(row, "coverage")));
	}
}

/* Returns a new array with the member @key of each of @objects. */
static json_t *gather(const json_t *objects, const char *key)
{
	json_t *values = json_array();

	for (size_t i = 0; i < json_array_size(objects); i++)
		json_array_append(values, json_object_get(json_array_get(objects, i), key));
	return values;
}

/* Returns NaN unless all @values are numbers. */
static double mean_of(const json_t *values)
{
	const json_t *value;
	double sum = 0;
	size_t i;

	json_array_foreach(values, i, value)
		sum += json_is_number(value) ? json_number_value(value) : NAN;
	return sum / (double)json_array_size(values);
}

static double deviation_of(const json_t *values)
{
	double mean = mean_of(values), squares = 0;
	const json_t *value;
	size_t i;

	json_array_foreach(values, i, value)
		squares += pow(json_number_value(value) - mean, 2);
	return sqrt(squares / (double)(json_array_size(values) - 1));
}

/* If @into has the member @key, replace it with the mean of that member over @objects. */
static void set_mean(json_t *into, const json_t *objects, const char *key)
{
	json_t *values = gather(objects, key);
	double mean = mean_of(values);
	/* Keep a whole or large mean as an integer: print_json() gives reals only 12 digits. */
	bool whole = json_is_integer(json_object_get(into, key)) && fabs(mean) < 0x1p63 &&
		     (mean == floor(mean) || fabs(mean) >= 1e11);

	if (json_object_get(into, key))
		json_object_set_new(into, key,
				    whole ? json_integer(llround(mean)) : json_number(mean));
	json_decref(values);
}

/* @rows has the same event or metric from each run. */
static json_t *average_rows(const json_t *rows, const char *key)
{
	json_t *average = json_copy(json_array_get(rows, 0)), *values = gather(rows, key), *row;
	size_t i;

	set_mean(average, rows, key);
	set_mean(average, rows, "coverage");
	json_array_foreach(rows, i, row) {
		if (json_is_false(json_object_get(row, "exact")))
			json_object_set_new(average, "exact", json_false());
		if (json_is_true(json_object_get(row, "partial")))
			json_object_set_new(average, "partial", json_true());
		if (json_object_get(row, "error"))
			json_object_set(average, "error", json_object_get(row, "error"));
	}
	json_object_set_new(average, "stddev", json_number(deviation_of(values)));
	json_object_set_new(average, "runs", values);
	return average;
}

static json_t *average_table(const json_t *results, const char *table, const char *key)
{
	json_t *tables = gather(results, table), *averages = json_array();

	for (size_t i = 0; i < json_array_size(json_array_get(tables, 0)); i++) {
		json_t *rows = json_array();

		for (size_t run = 0; run < json_array_size(tables); run++)
			json_array_append(rows, json_array_get(json_array_get(tables, run), i));
		json_array_append_new(averages, average_rows(rows, key));
		json_decref(rows);
	}
	json_decref(tables);
	return averages;
}

json_t *average_stat_results(const json_t *results)
{
	json_t *average = json_copy(json_array_get(results, 0)), *seconds;

	if (json_array_size(results) == 1)
		return average;
	set_mean(average, results, "seconds");
	set_mean(average, results, "user_seconds");
	set_mean(average, results, "system_seconds");
	json_object_set_new(average, "events", average_table(results, "events", "count"));
	json_object_set_new(average, "metrics", average_table(results, "metrics", "value"));
	seconds = gather(results, "seconds");
	json_object_set_new(average, "seconds_stddev", json_number(deviation_of(seconds)));
	json_decref(seconds);
	return average;
}
