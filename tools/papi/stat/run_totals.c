// SPDX-License-Identifier: BSD-3-Clause
/* Adding the rows of ranks into the rows of their run. */
#include <math.h>

#include "document.h"
#include "run_totals.h"
#include "result.h"

static const char *value_key(enum row_kind kind)
{
	return kind == ROW_EVENT ? "count" : "value";
}

json_t *value_in_row(const json_t *row, enum row_kind kind)
{
	return json_object_get(row, value_key(kind));
}

/* Returns a copy of @row that nothing has been added to. */
static json_t *empty_row(const json_t *row, enum row_kind kind)
{
	static const char *const measured[] = { "error", "runs", "stddev", "worst_at" };
	json_t *copy = json_copy((json_t *)row);

	for (size_t i = 0; i < ARRAY_SIZE(measured); i++)
		json_object_del(copy, measured[i]);
	json_object_set_new(copy, value_key(kind), json_null());
	if (kind == ROW_EVENT)
		json_object_set_new(copy, "coverage", json_real(1));
	return copy;
}

struct run_total *find_run_total(struct run_totals *all, const struct job *job, enum row_kind kind,
				 const json_t *row)
{
	char *key = format_text("%d%s", kind, text_in(row, "name"));
	json_int_t position;

	all->index = all->index ?: json_object();
	if (!json_object_get(all->index, key)) {
		json_object_set_new(all->index, key, json_integer(all->count));
		all->list = grow_array(all->list, all->count, sizeof(*all->list));
		all->list[all->count++] = (struct run_total){
			.kind = kind,
			.row = empty_row(row, kind),
			.has_value = allocate(job->nr_files, sizeof(bool)),
		};
	}
	position = integer_in(all->index, key);
	free(key);
	return &all->list[position];
}

void free_run_totals(struct run_totals *all)
{
	for (int i = 0; i < all->count; i++) {
		json_decref(all->list[i].row);
		free(all->list[i].heights);
		free(all->list[i].has_value);
	}
	free(all->list);
	json_decref(all->index);
}

/* Counts and CPU times add up, but a run lasts as long as its slowest rank. */
static json_t *combine(const struct run_total *total, json_t *sum, json_t *term)
{
	if (total->kind == ROW_TIME && !strcmp(text_in(total->row, "name"), "seconds"))
		return json_incref(json_number_value(term) > json_number_value(sum) ? term : sum);
	return add_counts(sum, term);
}

static void add_runs(struct run_total *total, const json_t *runs)
{
	json_t *sums = json_object_get(total->row, "runs"), *sum;
	size_t i;

	if (!total->spread.nr_ranks) {
		json_object_set_new(total->row, "runs", json_deep_copy(runs));
		return;
	}
	total->has_uneven_runs |= json_array_size(runs) != json_array_size(sums);
	if (total->has_uneven_runs)
		return;
	json_array_foreach(sums, i, sum)
		json_array_set_new(sums, i, combine(total, sum, json_array_get(runs, i)));
}

void add_to_run_total(struct run_total *total, const json_t *row, long long rank, int column)
{
	json_t *value = value_in_row(row, total->kind), *sum = total->row;
	bool is_worst = number_in(row, "coverage") < number_in(sum, "coverage");

	take_worst_marks(sum, row);
	if (is_worst)
		json_object_set_new(sum, "worst_at", json_sprintf("rank %lld", rank));
	if (!json_is_number(value))
		return;
	if (total->kind != ROW_METRIC) {
		add_runs(total, json_object_get(row, "runs"));
		json_object_set_new(sum, value_key(total->kind),
				    total->spread.nr_ranks ?
					    combine(total, value_in_row(sum, total->kind), value) :
					    json_incref(value));
	}
	total->has_inexact_value |= json_is_false(json_object_get(row, "exact"));
	add_to_spread(&total->spread, json_number_value(value), rank);
	if (column >= 0 && json_number_value(value) >= 0)
		add_to_chart(&total->heights, column, json_number_value(value));
}

static json_t *describe_run_total(const struct run_total *total)
{
	json_t *row = json_copy(total->row);
	bool is_level = json_is_true(json_object_get(row, "level"));

	json_object_set_new(row, "spread", describe_spread(&total->spread));
	if (total->shared_scope)
		json_object_set_new(row, "scope", json_string(total->shared_scope));
	/* A sum of temperatures means nothing. */
	if (is_level)
		json_object_set_new(row, "count", json_number(spread_mean(&total->spread)));
	if (is_level || total->has_uneven_runs)
		json_object_del(row, "runs");
	if (json_object_get(row, "runs"))
		json_object_set_new(row, "stddev",
				    json_number(deviation_of(json_object_get(row, "runs"))));
	if (json_object_get(row, "error") && total->spread.nr_ranks) {
		json_object_del(row, "error");
		mark_partial(row, 0);
	}
	return row;
}

json_t *describe_run_totals(const struct run_totals *all, enum row_kind kind)
{
	json_t *rows = json_array();

	for (int i = 0; i < all->count; i++) {
		if (all->list[i].kind == kind)
			json_array_append_new(rows, describe_run_total(&all->list[i]));
	}
	return rows;
}

/*
 * Returns the totals that metrics may use: of the run number @run, or their means if @run is -1. A
 * ratio of two events is wrong if one of them lacks a rank, and a level has no total.
 */
static json_t *usable_counts(const json_t *events, int run)
{
	json_t *counts = json_array(), *event;
	size_t i;

	json_array_foreach(events, i, event) {
		json_t *count = run < 0 ? json_object_get(event, "count") :
					  json_array_get(json_object_get(event, "runs"), run);

		if (json_object_get(event, "lacking_ranks") ||
		    json_is_true(json_object_get(event, "level")))
			count = NULL;
		json_array_append_new(counts,
				      json_pack("{sO sO*}", "name", json_object_get(event, "name"),
						"count", count));
	}
	return counts;
}

static json_t *compute_run_metric(const json_t *result, const json_t *metric, int run)
{
	json_t *counts = usable_counts(json_object_get(result, "events"), run);
	json_t *seconds = run < 0 ? json_object_get(result, "seconds") :
				    json_array_get(json_object_get(result, "seconds_runs"), run);
	double value = compute_stat_metric(metric, counts, json_number_value(seconds), NULL);

	json_decref(counts);
	return json_number(json_object_get(metric, "formulas_differ") ? NAN : value);
}

void compute_run_metrics(json_t *result)
{
	int nr_runs = (int)json_array_size(json_object_get(result, "seconds_runs"));
	json_t *metric;
	size_t i;

	/* This tells which metrics are exact. */
	set_stat_metrics(result, json_object_get(result, "metrics"));
	json_array_foreach(json_object_get(result, "metrics"), i, metric) {
		json_t *runs = nr_runs ? json_array() : NULL;

		json_object_set_new(metric, "value", compute_run_metric(result, metric, -1));
		for (int run = 0; run < nr_runs; run++)
			json_array_append_new(runs, compute_run_metric(result, metric, run));
		if (runs) {
			json_object_set_new(metric, "stddev", json_number(deviation_of(runs)));
			json_object_set_new(metric, "runs", runs);
		}
	}
	set_stat_bottleneck(result);
}
