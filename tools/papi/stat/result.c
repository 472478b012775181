// SPDX-License-Identifier: BSD-3-Clause
/* Computing a result's metrics, averaging the results of runs, and adding those of intervals. */
#include <math.h>

#include "document.h"
#include "event_spelling.h"
#include "result.h"
#include "table.h"

json_t *define_stat_metric(const struct metric *metric)
{
	json_t *row = describe_metric(metric, NAN);

	json_object_set_new(row, "formula", json_string(metric->formula));
	return row;
}

static json_t *evaluate(const char *formula, const json_t *counts, double seconds)
{
	const struct metric metric = {
		.group = "", .name = "", .formula = formula, .unit = "", .description = ""
	};
	json_t *row = evaluate_metric(&metric, counts, seconds), *renamed, *count;
	const char *name;

	if (row)
		return row;
	/* The user may have written task-clock for the formula's perf::TASK-CLOCK. */
	renamed = json_object();
	json_object_foreach((json_t *)counts, name, count) {
		char *usual = usual_event_name(name);

		json_object_set(renamed, usual && !json_object_get(counts, usual) ? usual : name,
				count);
		free(usual);
	}
	row = evaluate_metric(&metric, renamed, seconds);
	json_decref(renamed);
	return row;
}

double compute_stat_metric(const json_t *definition, const json_t *counts, double seconds,
			   bool *has_inputs)
{
	const char *formula = text_in(definition, "formula"), *name = text_in(definition, "name");
	json_t *row = formula ? evaluate(formula, counts, seconds) : NULL;
	double value;

	/* The first releases did not store the formula. */
	for (const struct metric *metric = formula ? NULL : first_metric(); metric && !row;
	     metric = metric->next) {
		if (!strcmp(metric->name, name))
			row = evaluate(metric->formula, counts, seconds);
	}
	if (has_inputs)
		*has_inputs = row;
	value = json_is_number(json_object_get(row, "value")) ? number_in(row, "value") : NAN;
	json_decref(row);
	return value;
}

/*
 * A metric that lacks a count still gets a row, so that the rows of all runs line up. A part gets
 * no row for a metric of events that only the whole has.
 */
static json_t *compute_metrics(const json_t *definitions, const json_t *events, double seconds,
			       bool is_part)
{
	json_t *counts = json_object(), *exact = json_object(), *present = json_object();
	json_t *whole = json_object();
	json_t *rows = json_array(), *item;
	size_t i;

	json_array_foreach(events, i, item) {
		const char *name = text_in(item, "name");
		json_t *count = json_object_get(item, "count");

		json_object_set(counts, name, count);
		json_object_set(exact, name,
				json_is_true(json_object_get(item, "exact")) ? count : json_null());
		json_object_set_new(whole, name,
				    json_is_true(json_object_get(item, "partial")) ?
					    json_null() :
					    json_integer(1));
		json_object_set_new(present, name, json_integer(1));
	}
	json_array_foreach(definitions, i, item) {
		bool is_exact, is_whole, applies = true;
		json_t *row;

		if (is_part)
			compute_stat_metric(item, present, seconds, &applies);
		if (!applies)
			continue;
		row = json_copy(item);
		json_object_set_new(row, "value",
				    json_number(compute_stat_metric(item, counts, seconds, NULL)));
		compute_stat_metric(item, exact, seconds, &is_exact);
		json_object_set_new(row, "exact", json_boolean(is_exact));
		compute_stat_metric(item, whole, seconds, &is_whole);
		json_object_set_new(row, "partial", json_boolean(!is_whole));
		json_array_append_new(rows, row);
	}
	json_decref(whole);
	json_decref(present);
	json_decref(exact);
	json_decref(counts);
	return rows;
}

void set_stat_metrics(json_t *result, json_t *definitions)
{
	double seconds = number_in(result, "seconds");
	json_t *part;
	size_t i;

	json_array_foreach(json_object_get(result, "parts"), i, part)
		json_object_set_new(part, "metrics",
				    compute_metrics(definitions, json_object_get(part, "events"),
						    seconds, true));
	json_object_set_new(
		result, "metrics",
		compute_metrics(definitions, json_object_get(result, "events"), seconds, false));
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
