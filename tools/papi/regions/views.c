// SPDX-License-Identifier: BSD-3-Clause
/* Building the region report's tables of times, counts and imbalance from its JSON document. */
#include "describe.h"
#include "document.h"
#include "metrics/bottleneck.h"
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
		const json_t *per_call = json_object_get(region, "seconds_per_call");

		json_object_update_missing(row, region);
		json_object_set_new(row, "time", time_cell(&view, region, seconds));
		json_object_set_new(
			row, "self",
			time_cell(&view, region, json_object_get(region, "self_seconds")));
		if (json_is_number(per_call))
			json_object_set_new(row, "per_call",
					    marked(&view, format_time(json_number_value(per_call)),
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

/*
 * Returns a cell for the member @key of @from, which is @count or its spread. When some calls have
 * no value, a sum is marked as too small, but a mean as an estimate.
 */
static json_t *value_cell(struct view *view, const json_t *count, const json_t *from,
			  const char *key)
{
	bool is_whole = json_is_integer(json_object_get(count, "value"));
	const struct column column = { key, NULL, is_whole ? COLUMN_COUNT : COLUMN_NUMBER };
	bool partial = has_text(count, "status", "partial"), mean = json_object_get(count, "min");
	bool estimate = has_text(count, "status", "estimate") || json_object_get(count, "coverage");
	json_t *real;
	char *text;

	if (!json_is_number(json_object_get(from, key)))
		return json_null();
	/* The values of a spread are integers where they can be, but a column should look alike. */
	real = json_pack("{sf}", key, number_in(from, key));
	text = view->has_shares ? format_text(SHARE_FORMAT, number_in(from, key)) :
				  format_cell(&column, is_whole ? from : real);
	json_decref(real);
	view->has_mean |= mean;
	return marked(view, text, estimate || (partial && mean), partial && !mean);
}

static json_t *quantity_name(const char *name, const char *unit)
{
	return unit && *unit ? json_sprintf("%s (%s)", name, unit) : json_string(name);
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

	add_column(view, key, keep_text(view, quantity_name(name, unit)), COLUMN_NUMBER);
	json_array_foreach(regions, i, region) {
		const json_t *count = json_object_get(json_object_get(region, section), name);

		json_object_set_new(json_array_get(view->rows, i), key,
				    value_cell(view, count, count, "value"));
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
		add_row(&view, item);
		json_object_update_missing(metrics, json_object_get(item, "metrics"));
	}
	json_array_foreach(json_object_get(document, "metrics"), i, item) {
		if (is_in_tree(item))
			json_object_del(metrics, text_in(item, "name"));
	}
	json_object_foreach(metrics, name, item)
		add_values(&view, regions, "metrics", name, text_in(item, "unit"));
	json_array_foreach(events, i, item) {
		if (!json_object_get(item, "for_metrics"))
			add_values(&view, regions, "counts", text_in(item, "name"), NULL);
	}
	if (view.nr_columns == 1)
		json_array_clear(view.rows);
	json_decref(metrics);
	return view;
}

struct view bottleneck_view(const json_t *document)
{
	const json_t *regions = json_object_get(document, "regions");
	struct view view = new_view();
	json_t *item;
	size_t i;

	view.is_indivisible = view.has_shares = true;
	json_array_foreach(regions, i, item) {
		const json_t *bottleneck = json_object_get(item, "bottleneck");

		json_object_set(add_row(&view, item), "bottleneck",
				json_object_get(bottleneck, "name"));
	}
	json_array_foreach(json_object_get(document, "metrics"), i, item) {
		if (is_in_tree(item) && !text_in(item, "parent"))
			add_values(&view, regions, "metrics", text_in(item, "name"), NULL);
	}
	if (view.nr_columns == 1)
		json_array_clear(view.rows);
	add_column(&view, "bottleneck", "Bottleneck", COLUMN_TEXT);
	return view;
}

struct view share_tree_view(const json_t *document, const json_t *region)
{
	struct view view = { .rows = json_array(), .texts = json_array(), .has_shares = true };
	json_t *definition;
	size_t i;

	json_array_foreach(json_object_get(document, "metrics"), i, definition) {
		const json_t *metric = json_object_get(json_object_get(region, "metrics"),
						       text_in(definition, "name"));
		json_t *row = is_in_tree(definition) ? json_copy(definition) : NULL;

		if (!row)
			continue;
		json_object_set_new(row, "value", value_cell(&view, metric, metric, "value"));
		json_object_set_new(row, "remarks",
				    json_pack("[O]", json_object_get(row, "description")));
		json_array_append_new(view.rows, row);
	}
	draw_tree(view.rows, json_object_get(region, "bottleneck"));
	add_column(&view, "name", "Metric", COLUMN_TEXT);
	add_column(&view, "value", "%", COLUMN_NUMBER);
	add_column(&view, "remarks", "", COLUMN_TEXT);
	return view;
}

static double own_seconds(const json_t *region)
{
	return number_in(region, json_is_number(json_object_get(region, "self_seconds")) ?
					 "self_seconds" :
					 "seconds");
}

static int compare_own_seconds(const void *left, const void *right)
{
	const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;

	return COMPARE(own_seconds(b), own_seconds(a)) ?:
		       COMPARE(integer_in(a, "id"), integer_in(b, "id"));
}

json_t *regions_to_explain(const json_t *document)
{
	const json_t *regions = json_object_get(document, "regions");
	size_t count = json_array_size(regions);
	json_t **order = allocate(count + 1, sizeof(json_t *)), *chosen = json_object();

	for (size_t i = 0; i < count; i++)
		order[i] = json_array_get(regions, i);
	qsort(order, count, sizeof(json_t *), compare_own_seconds);
	for (size_t i = 0; i < count; i++) {
		const char *name = text_in(json_object_get(order[i], "bottleneck"), "name");

		if (name && !json_object_get(chosen, name))
			json_object_set(chosen, name, order[i]);
	}
	free(order);
	return chosen;
}

json_t *record_operands(const json_t *document)
{
	return json_pack("[ss]", "--", text_in(document, "command") ?: "COMMAND");
}

/* Returns a cell with a rank, and with its host if the run has several. */
static json_t *rank_cell(const json_t *document, const json_t *object, const char *rank_key,
			 const char *host_key)
{
	const char *host = text_in(object, host_key);

	if (!host || json_array_size(json_object_get(document, "hosts")) < 2)
		return json_incref(json_object_get(object, rank_key));
	return json_sprintf("%lld on %s", integer_in(object, rank_key), host);
}

static void add_time_cells(struct view *view, json_t *row, const json_t *region, json_t *times)
{
	static const char *const keys[] = { "min_seconds", "mean_seconds", "max_seconds" };

	json_object_update(row, times);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_set_new(row, keys[i],
				    time_cell(view, region, json_object_get(times, keys[i])));
}

struct view rank_view(const json_t *document)
{
	struct view view = new_view();
	bool has_ranks = false;
	json_t *region;
	size_t i;

	json_array_foreach(json_object_get(document, "regions"), i, region) {
		json_t *row = add_row(&view, region), *ranks = json_object_get(region, "ranks");

		add_time_cells(&view, row, region, ranks);
		json_object_set_new(row, "slowest",
				    rank_cell(document, ranks, "slowest", "slowest_host"));
		if (integer_in(ranks, "count") > 1)
			has_ranks = true;
		else
			json_object_del(row, "imbalance");
	}
	add_column(&view, "count", "Ranks", COLUMN_COUNT);
	add_column(&view, "min_seconds", "Min", COLUMN_NUMBER);
	add_column(&view, "fastest", "At rank", COLUMN_NUMBER);
	add_column(&view, "mean_seconds", "Mean", COLUMN_NUMBER);
	add_column(&view, "max_seconds", "Max", COLUMN_NUMBER);
	add_column(&view, "slowest", "At rank", COLUMN_NUMBER);
	add_column(&view, "imbalance", "Max/mean", COLUMN_NUMBER);
	if (!has_ranks)
		json_array_clear(view.rows);
	return view;
}

/* Add a column with the imbalance of the event @name, if any region has one. */
static void add_uneven_counts(struct view *view, const json_t *regions, const char *name)
{
	const char *key = keep_text(view, json_sprintf("%s max/mean", name));
	bool has_any = false;
	json_t *region;
	size_t i;

	json_array_foreach(regions, i, region) {
		json_t *count = json_object_get(json_object_get(region, "counts"), name);
		json_t *imbalance = json_object_get(count, "thread_imbalance");

		json_object_set(json_array_get(view->rows, i), key, imbalance);
		has_any |= !!imbalance;
	}
	if (has_any)
		add_column(view, key, key, COLUMN_NUMBER);
}

struct view thread_view(const json_t *document)
{
	struct view view = new_view();
	bool has_threads = false;
	json_t *region, *event;
	size_t i;

	json_array_foreach(json_object_get(document, "regions"), i, region) {
		json_t *row = add_row(&view, region), *threads = json_object_get(region, "threads");
		json_t *uneven = json_object_get(threads, "most_uneven");

		json_object_set(row, "threads", json_object_get(threads, "most_in_a_rank"));
		if (!uneven)
			continue;
		add_time_cells(&view, row, region, uneven);
		json_object_set(row, "imbalance", json_object_get(threads, "imbalance"));
		has_threads = true;
	}
	add_column(&view, "threads", "Threads", COLUMN_COUNT);
	add_column(&view, "imbalance", "Max/mean", COLUMN_NUMBER);
	if (integer_in(document, "ranks") > 1)
		add_column(&view, "rank", "Worst rank", COLUMN_NUMBER);
	add_column(&view, "min_seconds", "Min", COLUMN_NUMBER);
	add_column(&view, "mean_seconds", "Mean", COLUMN_NUMBER);
	add_column(&view, "max_seconds", "Max", COLUMN_NUMBER);
	add_column(&view, "slowest", "At thread", COLUMN_NUMBER);
	json_array_foreach(json_object_get(document, "events"), i, event) {
		if (!json_object_get(event, "for_metrics"))
			add_uneven_counts(&view, json_object_get(document, "regions"),
					  text_in(event, "name"));
	}
	if (!has_threads)
		json_array_clear(view.rows);
	return view;
}

static void add_spread_rows(struct view *view, const json_t *region, const char *section,
			    const json_t *hidden)
{
	static const char *const keys[] = { "min", "mean", "max" };
	const char *name;
	json_t *count;

	json_object_foreach(json_object_get(region, section), name, count) {
		json_t *spread = json_object_get(count, "spread"), *row;

		if (!spread || json_object_get(hidden, name))
			continue;
		row = add_row(view, region);
		json_object_update(row, spread);
		json_object_set_new(row, "quantity", quantity_name(name, text_in(count, "unit")));
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			json_object_set_new(row, keys[i], value_cell(view, count, spread, keys[i]));
	}
}

static int compare_longest_first(const void *left, const void *right)
{
	const json_t *a = *(const json_t *const *)left, *b = *(const json_t *const *)right;

	return COMPARE(number_in(b, "seconds"), number_in(a, "seconds")) ?:
		       COMPARE(integer_in(a, "id"), integer_in(b, "id"));
}

/* Returns the last of the @count longest of @regions, or NULL if there are no more than that. */
static const json_t *last_of_longest(const json_t *regions, size_t count)
{
	size_t nr_regions = json_array_size(regions);
	const json_t **order, *last;

	if (!count || nr_regions <= count)
		return NULL;
	order = allocate(nr_regions, sizeof(json_t *));
	for (size_t i = 0; i < nr_regions; i++)
		order[i] = json_array_get(regions, i);
	qsort(order, nr_regions, sizeof(json_t *), compare_longest_first);
	last = order[count - 1];
	free(order);
	return last;
}

struct view spread_view(const json_t *document, size_t top)
{
	static const struct column columns[] = { SPREAD_COLUMNS(COLUMN_NUMBER) };
	const json_t *regions = json_object_get(document, "regions");
	const json_t *last = last_of_longest(regions, top);
	json_t *hidden = json_object(), *event, *region;
	struct view view = new_view();
	size_t i;

	json_array_foreach(json_object_get(document, "events"), i, event)
		json_object_set(hidden, text_in(event, "name"),
				json_object_get(event, "for_metrics"));
	json_array_foreach(regions, i, region) {
		if (last && compare_longest_first(&region, &last) > 0)
			continue;
		add_spread_rows(&view, region, "metrics", NULL);
		add_spread_rows(&view, region, "counts", hidden);
	}
	json_decref(hidden);
	view.is_indivisible = true;
	add_column(&view, "quantity", "Metric or event", COLUMN_TEXT);
	for (i = 0; i < ARRAY_SIZE(columns); i++)
		add_column(&view, columns[i].key, columns[i].heading, columns[i].kind);
	return view;
}
