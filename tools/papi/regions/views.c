// SPDX-License-Identifier: BSD-3-Clause
/* Building the region report's tables of times, counts and imbalance from its JSON document. */
#include "describe.h"
#include "document.h"
#include "views.h"

static const char *keep_text(struct view *view, json_t *text)
{
	json_array_append_new(view->texts, text);
	return json_string_value(text);
}

static void add_column(struct view *view, const char *key, const char *heading,
		       enum column_kind kind)
{
	view->columns = reallocate(view->columns, view->nr_columns + 2, sizeof(*view->columns));
	view->columns[view->nr_columns++] = (struct column){ key, heading, kind };
	view->columns[view->nr_columns] = (struct column){ 0 };
}

static struct view new_view(void)
{
	struct view view = { .rows = json_array(), .texts = json_array() };

	add_column(&view, "name", "Region", COLUMN_TEXT);
	return view;
}

void free_view(struct view *view)
{
	free(view->columns);
	json_decref(view->rows);
	json_decref(view->texts);
}

char *explain_marks(const struct view *view)
{
	char *text = format_text(
		"%s%s%s", view->has_estimate ? " ~ marks an estimate." : "",
		view->has_partial ? " > marks a sum that lacks some calls." : "",
		view->has_mean ? " An instant event shows the mean of its readings." : "");

	return memmove(text, text + !!*text, strlen(text + !!*text) + 1);
}

char *format_time(double seconds)
{
	static const char *const units[] = { "s", "ms", "us", "ns" };
	size_t unit = 0;

	for (; seconds > 0 && seconds < 0.9995 && unit < ARRAY_SIZE(units) - 1; unit++)
		seconds *= 1000;
	return format_text("%.*f %s",
			   seconds <= 0 || seconds >= 99.95 ? 0 :
			   seconds >= 9.995		    ? 1 :
							      2,
			   seconds, units[unit]);
}

json_t *json_time(double seconds)
{
	char *text = format_time(seconds);
	json_t *string = json_string(text);

	free(text);
	return string;
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
	return !strcmp(text_in(object, key) ?: "", text);
}

/* Returns a cell with @text, after ">" if @partial and "~" if @estimate. Frees @text. */
static json_t *marked(struct view *view, char *text, bool estimate, bool partial)
{
	json_t *cell = json_sprintf("%s%s%s", partial ? ">" : "", estimate ? "~" : "", text);

	view->has_estimate |= estimate;
	view->has_partial |= partial;
	free(text);
	return cell;
}

static json_t *time_cell(struct view *view, const json_t *region, const json_t *seconds)
{
	if (!json_is_number(seconds))
		return json_null();
	return marked(view, format_time(json_number_value(seconds)),
		      has_text(region, "time_status", "estimate"),
		      has_text(region, "time_status", "partial"));
}

static json_t *add_row(struct view *view, const json_t *region)
{
	json_t *row = json_pack("{sO sO}", "name", json_object_get(region, "name"), "depth",
				json_object_get(region, "depth"));

	json_array_append_new(view->rows, row);
	return row;
}

struct view time_view(const json_t *document)
{
	const json_t *regions = json_object_get(document, "regions");
	struct view view = new_view();
	bool any_incomplete = false;
	json_t *region;
	size_t i;

	json_array_foreach(regions, i, region) {
		json_t *row = add_row(&view, region), *seconds = json_object_get(region, "seconds");
		double per_call = json_number_value(seconds) / number_in(region, "calls");

		json_object_update_missing(row, region);
		json_object_set_new(row, "time", time_cell(&view, region, seconds));
		json_object_set_new(
			row, "self",
			time_cell(&view, region, json_object_get(region, "self_seconds")));
		if (!has_text(region, "time_status", "partial"))
			json_object_set_new(row, "per_call",
					    marked(&view, format_time(per_call),
						   has_text(region, "time_status", "estimate"),
						   false));
		any_incomplete |= number_in(region, "incomplete_calls") > 0;
	}
	add_column(&view, "calls", "Calls", COLUMN_COUNT);
	if (any_incomplete)
		add_column(&view, "incomplete_calls", "Incomplete", COLUMN_COUNT);
	add_column(&view, "per_call", "Per call", COLUMN_NUMBER);
	add_column(&view, "time", "Time", COLUMN_NUMBER);
	if (json_is_number(json_object_get(document, "seconds"))) {
		add_column(&view, "self", "Self", COLUMN_NUMBER);
		add_column(&view, "share", "Share", COLUMN_PERCENT);
	}
	return view;
}

/* When some calls have no value, a sum is marked as too small, but a mean as an estimate. */
static json_t *value_cell(struct view *view, const json_t *count, enum column_kind kind)
{
	const struct column column = { "value", NULL, kind };
	bool partial = has_text(count, "status", "partial"), mean = json_object_get(count, "min");
	bool estimate = has_text(count, "status", "estimate") || json_object_get(count, "coverage");

	if (!json_is_number(json_object_get(count, "value")))
		return json_null();
	view->has_mean |= mean;
	return marked(view, format_cell(&column, count), estimate || (partial && mean),
		      partial && !mean);
}

/*
 * Add the column of one event or metric. Its key starts with @section, since an event or a metric
 * could be called "name" or "depth".
 */
static void add_values(struct view *view, const json_t *regions, const char *section,
		       const char *name, const char *unit)
{
	const char *key = keep_text(view, json_sprintf("%s %s", section, name));
	json_t *region;
	size_t i;

	add_column(view, key,
		   keep_text(view, *unit ? json_sprintf("%s (%s)", name, unit) : json_string(name)),
		   COLUMN_NUMBER);
	json_array_foreach(regions, i, region) {
		const json_t *count = json_object_get(json_object_get(region, section), name);
		bool whole = json_is_integer(json_object_get(count, "value"));

		json_object_set_new(json_array_get(view->rows, i), key,
				    value_cell(view, count, whole ? COLUMN_COUNT : COLUMN_NUMBER));
	}
}

struct view count_view(const json_t *document)
{
	const json_t *regions = json_object_get(document, "regions");
	const json_t *events = json_object_get(document, "events");
	json_t *metrics = json_object(), *item;
	struct view view = new_view();
	const char *name;
	size_t i;

	json_array_foreach(regions, i, item) {
		if (json_array_size(events))
			add_row(&view, item);
		json_object_update_missing(metrics, json_object_get(item, "metrics"));
	}
	json_object_foreach(metrics, name, item)
		add_values(&view, regions, "metrics", name, text_in(item, "unit") ?: "");
	json_array_foreach(events, i, item)
		add_values(&view, regions, "counts", text_in(item, "name"), "");
	json_decref(metrics);
	return view;
}

static void add_rank_cells(struct view *view, json_t *row, const json_t *region)
{
	static const char *const times[] = { "min_seconds", "mean_seconds", "max_seconds" };
	json_t *ranks = json_object_get(region, "ranks");

	json_object_update(row, ranks);
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		json_object_set_new(row, times[i],
				    time_cell(view, region, json_object_get(ranks, times[i])));
	if (number_in(ranks, "count") < 2)
		json_object_del(row, "imbalance");
}

struct view imbalance_view(const json_t *document)
{
	const json_t *regions = json_object_get(document, "regions");
	bool has_ranks = false, has_threads = false;
	struct view view = new_view();
	json_t *region;
	size_t i;

	json_array_foreach(regions, i, region) {
		const json_t *threads = json_object_get(region, "threads");
		json_t *row = add_row(&view, region);

		add_rank_cells(&view, row, region);
		has_ranks |= number_in(row, "count") > 1;
		json_object_set(row, "threads", json_object_get(threads, "most_in_a_rank"));
		if (number_in(row, "threads") > 1) {
			json_object_set(row, "uneven", json_object_get(threads, "imbalance"));
			has_threads = true;
		}
	}
	if (has_ranks) {
		add_column(&view, "count", "Ranks", COLUMN_COUNT);
		add_column(&view, "min_seconds", "Min", COLUMN_NUMBER);
		add_column(&view, "mean_seconds", "Mean", COLUMN_NUMBER);
		add_column(&view, "max_seconds", "Max", COLUMN_NUMBER);
		add_column(&view, "slowest", "At rank", COLUMN_NUMBER);
		add_column(&view, "imbalance", "Max/mean", COLUMN_NUMBER);
	}
	if (has_threads) {
		add_column(&view, "threads", "Threads", COLUMN_COUNT);
		if (!has_ranks)
			add_column(&view, "max_seconds", "Max", COLUMN_NUMBER);
		add_column(&view, "uneven", has_ranks ? "Their max/mean" : "Max/mean",
			   COLUMN_NUMBER);
	}
	if (!has_ranks && !has_threads)
		json_array_clear(view.rows);
	return view;
}
