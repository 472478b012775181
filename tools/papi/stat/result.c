// SPDX-License-Identifier: BSD-3-Clause
/* Computing a result's metrics, averaging the results of runs, and adding those of intervals. */
#include <math.h>

#include "document.h"
#include "metrics/bottleneck.h"
#include "result.h"
#include "table.h"

/* The rows of a result's events, as the arrays that formulas take. */
struct count_arrays {
	const char **names;
	double *counts;
	int count;
};

static struct count_arrays make_arrays(const json_t *events)
{
	int count = (int)json_array_size(events);
	struct count_arrays arrays = { allocate(count + 1, sizeof(char *)),
				       allocate(count + 1, sizeof(double)), count };

	for (int i = 0; i < count; i++) {
		const json_t *row = json_array_get(events, i);

		arrays.names[i] = text_in(row, "name");
		arrays.counts[i] = json_is_number(json_object_get(row, "count")) ?
					   number_in(row, "count") :
					   NAN;
	}
	return arrays;
}

static void free_arrays(struct count_arrays *arrays)
{
	free(arrays->names);
	free(arrays->counts);
}

/* Returns NULL if the events lack an input of the metric that the row @definition describes. */
static PAPIX_formula_t *bind_definition(const json_t *definition, const struct count_arrays *arrays)
{
	const char *text = text_in(definition, "formula");
	PAPIX_formula_t *formula = text ? bind_formula(text, arrays->names, arrays->count) : NULL;

	/* The first releases did not store the formula. */
	for (int i = 0; !text && !formula && i < count_metrics(); i++) {
		const PAPIX_metric_t *metric = PAPIX_get_metric(i);

		if (!strcmp(metric->name, text_in(definition, "name")))
			formula = bind_formula(metric->formula, arrays->names, arrays->count);
	}
	return formula;
}

/* With --rerun: the time of the pass of the row @event, over the mean time of all passes. */
static double time_ratio_of(const json_t *event)
{
	return number_in(event, "time_ratio") ?: 1;
}

/* Each count of a rate is divided by the time of its own pass. */
static double evaluate(const PAPIX_formula_t *formula, const struct count_arrays *arrays,
		       const json_t *events, double seconds)
{
	double *counts = allocate(arrays->count + 1, sizeof(*counts)), value;

	for (int i = 0, input; (input = PAPIX_formula_input(formula, i)) >= 0; i++) {
		const json_t *event = json_array_get(events, input);

		counts[input] = arrays->counts[input];
		if (PAPIX_formula_uses_time(formula) &&
		    !json_is_true(json_object_get(event, "level")))
			counts[input] /= time_ratio_of(event);
	}
	value = PAPIX_formula_value(formula, counts, seconds);
	free(counts);
	return value;
}

double compute_stat_metric(const json_t *definition, const json_t *events, double seconds,
			   bool *has_inputs)
{
	struct count_arrays arrays = make_arrays(events);
	PAPIX_formula_t *formula = bind_definition(definition, &arrays);
	double value = evaluate(formula, &arrays, events, seconds);

	if (has_inputs)
		*has_inputs = formula;
	PAPIX_formula_destroy(formula);
	free_arrays(&arrays);
	return value;
}

/* Give the @row of a metric the marks of the inputs of its @formula, which may be NULL. */
static void mark_metric(json_t *row, const PAPIX_formula_t *formula, const json_t *events)
{
	bool is_exact = formula, is_partial = !formula, has_several_passes = false;
	const json_t *first = json_array_get(events, PAPIX_formula_input(formula, 0));

	for (int i = 0, input; (input = PAPIX_formula_input(formula, i)) >= 0; i++) {
		const json_t *event = json_array_get(events, input);

		is_exact &= json_is_true(json_object_get(event, "exact")) &&
			    json_is_number(json_object_get(event, "count"));
		is_partial |= json_is_true(json_object_get(event, "partial"));
		has_several_passes |= integer_in(event, "pass") != integer_in(first, "pass");
	}
	json_object_set_new(row, "exact", json_boolean(is_exact));
	json_object_set_new(row, "partial", json_boolean(is_partial));
	if (PAPIX_formula_uses_time(formula))
		json_object_set(row, "time_ratio", json_object_get(first, "time_ratio"));
	if (has_several_passes)
		json_object_set_new(row, "several_passes", json_true());
}

/*
 * A metric that lacks a count still gets a row, so that the rows of all runs line up. A part gets
 * no row for a metric of events that only the whole has.
 */
static json_t *compute_metrics(const json_t *definitions, const json_t *events, double seconds,
			       bool is_part)
{
	struct count_arrays arrays = make_arrays(events);
	json_t *rows = json_array(), *definition;
	size_t i;

	json_array_foreach(definitions, i, definition) {
		PAPIX_formula_t *formula = bind_definition(definition, &arrays);
		json_t *row;

		if (is_part && !formula)
			continue;
		row = json_copy(definition);
		json_object_set_new(row, "value",
				    json_number(evaluate(formula, &arrays, events, seconds)));
		mark_metric(row, formula, events);
		json_array_append_new(rows, row);
		PAPIX_formula_destroy(formula);
	}
	free_arrays(&arrays);
	return rows;
}

void set_stat_bottleneck(json_t *result)
{
	json_t *bottleneck = find_bottleneck(json_object_get(result, "metrics"));

	json_object_del(result, "bottleneck");
	json_object_set_new(result, "bottleneck", bottleneck);
}

void set_stat_metrics(json_t *result, json_t *definitions)
{
	double seconds = number_in(result, "seconds");
	json_t *part;
	size_t i;

	json_array_foreach(json_object_get(result, "parts"), i, part) {
		json_object_set_new(part, "metrics",
				    compute_metrics(definitions, json_object_get(part, "events"),
						    seconds, true));
		set_stat_bottleneck(part);
	}
	json_object_set_new(
		result, "metrics",
		compute_metrics(definitions, json_object_get(result, "events"), seconds, false));
	set_stat_bottleneck(result);
}

void add_earlier_passes(json_t *counts, const json_t *earlier, int pass)
{
	static const char *const times[] = { "seconds", "user_seconds", "system_seconds" };
	json_t *rows = json_object_get(counts, "events"), *row;
	double own_seconds = number_in(counts, "seconds");
	size_t i;

	json_array_foreach(json_object_get(earlier, "events"), i, row) {
		if (integer_in(row, "pass") < pass)
			json_array_set_new(rows, i, json_copy(row));
	}
	for (i = 0; i < ARRAY_SIZE(times); i++) {
		double sum =
			(pass - 1) * number_in(earlier, times[i]) + number_in(counts, times[i]);

		if (json_object_get(counts, times[i]))
			json_object_set_new(counts, times[i], json_real(sum / pass));
	}
	json_array_foreach(rows, i, row) {
		double seconds = integer_in(row, "pass") < pass ?
					 time_ratio_of(row) * number_in(earlier, "seconds") :
					 own_seconds;

		json_object_set_new(row, "time_ratio",
				    json_number(seconds / number_in(counts, "seconds")));
	}
}

void mark_pass_partial(json_t *result, int pass)
{
	json_t *row;
	size_t i;

	json_array_foreach(json_object_get(result, "events"), i, row) {
		if (integer_in(row, "pass") == pass)
			mark_partial(row, 1);
	}
	set_stat_metrics(result, json_object_get(result, "metrics"));
}

void mark_partial(json_t *row, double counted_share)
{
	json_object_set_new(row, "exact", json_false());
	json_object_set_new(row, "partial", json_true());
	json_object_set_new(row, "coverage", json_real(counted_share * number_in(row, "coverage")));
}

void take_worst_marks(json_t *sum, const json_t *row)
{
	if (number_in(row, "coverage") < number_in(sum, "coverage")) {
		json_object_set_new(sum, "coverage", json_real(number_in(row, "coverage")));
		json_object_del(sum, "worst_at");
		json_object_set(sum, "worst_at", json_object_get(row, "worst_at"));
	}
	if (json_is_false(json_object_get(row, "exact")))
		json_object_set_new(sum, "exact", json_false());
	if (json_is_true(json_object_get(row, "partial")))
		json_object_set_new(sum, "partial", json_true());
	if (json_object_get(row, "error"))
		json_object_set(sum, "error", json_object_get(row, "error"));
}

json_t *add_counts(const json_t *a, const json_t *b)
{
	json_int_t sum;

	if (json_is_integer(a) && json_is_integer(b) &&
	    !__builtin_add_overflow(json_integer_value(a), json_integer_value(b), &sum))
		return json_integer(sum);
	if (!json_is_number(a) || !json_is_number(b))
		return json_null();
	return json_number(json_number_value(a) + json_number_value(b));
}

/* An event that multiplexing passed over in one interval still has the counts of the others. */
static void add_earlier_row(json_t *row, const json_t *earlier)
{
	json_t *count = json_object_get(row, "count"), *before = json_object_get(earlier, "count");

	if (json_is_true(json_object_get(row, "level")))
		return;
	take_worst_marks(row, earlier);
	if (json_is_number(count) == json_is_number(before)) {
		json_object_set_new(row, "count", add_counts(count, before));
		return;
	}
	if (json_is_number(before))
		json_object_set(row, "count", before);
	json_object_del(row, "error");
	mark_partial(row, 0);
}

json_t *add_stat_interval(const json_t *earlier, const json_t *interval)
{
	const json_t *earlier_rows = json_object_get(earlier, "events");
	json_t *sum = json_copy((json_t *)interval), *row;
	json_t *rows = json_deep_copy(json_object_get(interval, "events"));
	bool is_alike = !earlier || json_array_size(rows) == json_array_size(earlier_rows);
	size_t i;

	json_object_del(sum, "time");
	json_object_del(sum, "parts");
	json_object_set_new(sum, "events", rows);
	json_object_set_new(
		sum, "seconds",
		json_number(number_in(earlier, "seconds") + number_in(interval, "seconds")));
	json_array_foreach(earlier_rows, i, row) {
		is_alike &= json_equal(json_object_get(row, "name"),
				       json_object_get(json_array_get(rows, i), "name"));
		if (is_alike)
			add_earlier_row(json_array_get(rows, i), row);
	}
	if (!is_alike) {
		json_decref(sum);
		return NULL;
	}
	set_stat_metrics(sum, json_object_get(sum, "metrics"));
	return sum;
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

double deviation_of(const json_t *values)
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
	set_mean(average, rows, "time_ratio");
	json_array_foreach(rows, i, row)
		take_worst_marks(average, row);
	json_object_set_new(average, "stddev", json_number(deviation_of(values)));
	json_object_set_new(average, "runs", values);
	return average;
}

/* Returns a new array with the item number @index of each of @arrays. */
static json_t *gather_items(const json_t *arrays, size_t index)
{
	json_t *items = json_array();

	for (size_t i = 0; i < json_array_size(arrays); i++)
		json_array_append(items, json_array_get(json_array_get(arrays, i), index));
	return items;
}

static void average_table(json_t *average, const json_t *results, const char *table,
			  const char *key)
{
	json_t *tables = gather(results, table), *averages = json_array();

	for (size_t i = 0; i < json_array_size(json_array_get(tables, 0)); i++) {
		json_t *rows = gather_items(tables, i);

		json_array_append_new(averages, average_rows(rows, key));
		json_decref(rows);
	}
	json_decref(tables);
	json_object_set_new(average, table, averages);
}

/* @results has the whole result of each run, or the same part of each. */
static json_t *average_tables(const json_t *results)
{
	json_t *average = json_copy(json_array_get(results, 0));

	average_table(average, results, "events", "count");
	average_table(average, results, "metrics", "value");
	set_stat_bottleneck(average);
	return average;
}

/* Returns NULL if the runs do not have the same parts, as when a CPU has gone offline. */
static json_t *average_parts(const json_t *results)
{
	json_t *lists = gather(results, "parts"), *list, *averages;
	size_t nr_parts = json_array_size(json_array_get(lists, 0)), i;
	bool are_alike = json_array_size(lists);

	json_array_foreach(lists, i, list)
		are_alike &= json_array_size(list) == nr_parts;
	averages = are_alike ? json_array() : NULL;
	for (i = 0; are_alike && i < nr_parts; i++) {
		json_t *parts = gather_items(lists, i);

		json_array_append_new(averages, average_tables(parts));
		json_decref(parts);
	}
	json_decref(lists);
	return averages;
}

json_t *average_stat_results(const json_t *results)
{
	json_t *average, *seconds;

	if (json_array_size(results) == 1)
		return json_copy(json_array_get(results, 0));
	average = average_tables(results);
	json_object_del(average, "parts");
	json_object_set_new(average, "parts", average_parts(results));
	set_mean(average, results, "seconds");
	set_mean(average, results, "user_seconds");
	set_mean(average, results, "system_seconds");
	seconds = gather(results, "seconds");
	json_object_set_new(average, "seconds_stddev", json_number(deviation_of(seconds)));
	json_object_set_new(average, "seconds_runs", seconds);
	return average;
}
