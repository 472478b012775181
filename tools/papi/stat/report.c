// SPDX-License-Identifier: BSD-3-Clause
/* papi report for the results of papi stat: its tables, for the terminal and for a page. */
#include <math.h>

#include "document.h"
#include "load.h"
#include "merge.h"
#include "page.h"
#include "parts.h"
#include "print.h"
#include "report/report.h"
#include "roofline/results.h"

#define MAX_COLUMNS 16

/* clang-format off */
static const struct column event_columns[MAX_COLUMNS] = {
	{ "name", "Event", COLUMN_TEXT },
	{ "count", "Total", COLUMN_COUNT },
	{ "unit", "", COLUMN_TEXT },
	{ "deviation", "Stddev", COLUMN_NUMBER },
	SPREAD_COLUMNS(COLUMN_COUNT),
	{ "coverage", "Coverage", COLUMN_PERCENT },
	{ "remarks", "", COLUMN_TEXT },
};

static const struct column metric_columns[MAX_COLUMNS] = {
	{ "name", "Metric", COLUMN_TEXT },
	{ "value", "Whole run", COLUMN_NUMBER },
	{ "unit", "", COLUMN_TEXT },
	{ "deviation", "Stddev", COLUMN_NUMBER },
	SPREAD_COLUMNS(COLUMN_NUMBER),
	{ "remarks", "", COLUMN_TEXT },
};

static const struct column time_columns[MAX_COLUMNS] = {
	{ "name", "Seconds", COLUMN_TEXT },
	SPREAD_COLUMNS(COLUMN_NUMBER),
};

static const struct column slowest_columns[MAX_COLUMNS] = {
	{ "rank", "Slowest ranks", COLUMN_NUMBER },
	{ "host", "Host", COLUMN_TEXT },
	{ "seconds", "Elapsed", COLUMN_NUMBER },
	{ "user_seconds", "User", COLUMN_NUMBER },
	{ "system_seconds", "System", COLUMN_NUMBER },
};
/* clang-format on */

static const char *time_label(const char *key)
{
	return !strcmp(key, "seconds")	    ? "elapsed" :
	       !strcmp(key, "user_seconds") ? "user" :
					      "system";
}

/* The table kinds would give a small time three digits, and a larger one two decimals. */
static json_t *time_rows(const json_t *times)
{
	static const char *const keys[] = { "min",     "mean",	       "max",
					    "seconds", "user_seconds", "system_seconds" };
	json_t *rows = json_deep_copy(times), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		json_object_update(row, json_object_get(row, "spread"));
		if (text_in(row, "name"))
			json_object_set_new(row, "name",
					    json_string(time_label(text_in(row, "name"))));
		for (size_t j = 0; j < ARRAY_SIZE(keys); j++) {
			if (json_is_number(json_object_get(row, keys[j])))
				json_object_set_new(row, keys[j],
						    json_sprintf("%.3f", number_in(row, keys[j])));
		}
	}
	return rows;
}

/*
 * Show @rows on @page, or on standard output if that is NULL, and free them. A column that no row
 * has is left out.
 */
static void show_table(FILE *page, const char *heading, const char *explanation,
		       const struct column *all_columns, json_t *rows)
{
	struct column columns[MAX_COLUMNS] = { 0 }, *end = columns;

	for (; all_columns->key; all_columns++) {
		bool is_used = false;

		for (size_t i = 0; i < json_array_size(rows); i++)
			is_used |=
				json_object_get(json_array_get(rows, i), all_columns->key) != NULL;
		if (is_used)
			*end++ = *all_columns;
	}
	if (page && json_array_size(rows)) {
		page_section(page, heading, explanation);
		page_table(page, columns, rows, NULL);
	} else if (json_array_size(rows)) {
		putchar('\n');
		print_table(stdout, columns, rows);
	}
	json_decref(rows);
}

/* The remarks may be out of sight at the end of a long row, so the value has a mark of its own. */
static json_t *marked_rows(const json_t *document, bool of_metrics)
{
	const struct column *total = of_metrics ? &metric_columns[1] : &event_columns[1];
	json_t *rows = stat_table_rows(document, of_metrics), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		bool is_too_low = !of_metrics && json_is_true(json_object_get(row, "partial"));
		char *text = format_cell(total, row);

		if (json_is_false(json_object_get(row, "exact")) &&
		    !json_is_null(json_object_get(row, total->key)))
			json_object_set_new(row, total->key,
					    json_sprintf("%c%s", is_too_low ? '>' : '~', text));
		free(text);
	}
	return rows;
}

static void show_tables(FILE *page, const json_t *document)
{
	bool has_ranks = json_object_get(document, "ranks");

	show_table(
		page, "Events",
		"~ marks an estimate, and > a count that lacks some of the work. A total has the coverage of its worst rank, thread or CPU.",
		event_columns, marked_rows(document, false));
	show_table(
		page, "Metrics",
		has_ranks ?
			"The value for the whole run comes from the totals of the events, and the elapsed time of the slowest rank." :
			NULL,
		metric_columns, marked_rows(document, true));
	if (!page && json_object_get(document, "bottleneck"))
		putchar('\n');
	show_stat_verdict(page ?: stdout, document, page);
	show_table(page, "Time", NULL, time_columns, time_rows(json_object_get(document, "times")));
	show_table(page, "Slowest ranks", "In seconds.", slowest_columns,
		   time_rows(json_object_get(document, "slowest")));
}

/* Returns a line such as "4 ranks on 2 nodes, job 1234", as a new string. */
static char *describe_size(const json_t *document)
{
	size_t nr_hosts = json_array_size(json_object_get(document, "hosts"));
	const char *job = text_in(document, "job");
	json_int_t nr_ranks = integer_in(document, "ranks");

	return format_text("%lld rank%s on %zu node%s%s%s", nr_ranks, nr_ranks == 1 ? "" : "s",
			   nr_hosts, nr_hosts == 1 ? "" : "s", job ? ", job " : "", job ?: "");
}

static void print_run(const struct merged_stat *run, const json_t *document)
{
	char *heading = stat_heading(document), *size = describe_size(document);

	printf("%s:\n", heading);
	print_text(stdout, size);
	putchar('\n');
	show_tables(NULL, document);
	if (run->has_parts)
		puts("\nThe file of each rank has its threads or CPUs; --csv prints those of all ranks.");
	free(size);
	free(heading);
}

static char *format_short(double value)
{
	int power = value < 1000 ? 0 : (int)fmin(floor(log10(value) / 3), 6);

	return format_text("%.3g%.*s", value / pow(1000, power), power ? 2 : 0,
			   &"   k M G T P E"[2 * power]);
}

/* Chart the times first, then the events, then the metrics. */
static void draw_charts(FILE *page, const struct merged_stat *run)
{
	static const enum row_kind order[] = { ROW_TIME, ROW_EVENT, ROW_METRIC };
	const struct run_totals *all = &run->totals;
	struct rank_chart *charts = allocate(all->count + 1, sizeof(*charts));
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		for (int j = 0; j < all->count; j++) {
			const struct run_total *one = &all->list[j];
			const char *name = text_in(one->row, "name");

			if (one->kind != order[i] || !one->heights || one->spread.min < 0 ||
			    one->spread.max <= 0)
				continue;
			charts[count++] = (struct rank_chart){
				.title = one->kind == ROW_TIME ? time_label(name) : name,
				.note = text_in(one->row, "unit"),
				.axis = &run->axis,
				.heights = one->heights,
				.spread = &one->spread,
				.mark = one->has_inexact_value ? "~" : NULL,
				.format = format_short,
			};
		}
	}
	page_rank_charts(page, "Balance of the ranks", "Each time, event and metric that is not 0.",
			 charts, count);
	free(charts);
}

static void draw_parts(FILE *page, const json_t *document, bool of_metrics)
{
	struct part_table table = make_part_table(document, of_metrics);
	char *heading = format_text("%s by %s", of_metrics ? "Metrics" : "Events",
				    text_in(document, "per") ?: "part");

	if (json_array_size(table.rows)) {
		page_section(page, heading, NULL);
		page_table(page, table.columns, table.rows, NULL);
	}
	free(heading);
	free_part_table(&table);
}

static void write_page(const char *path, const struct merged_stat *run, const json_t *document,
		       const struct roofline *roofline)
{
	static const struct column tiles[MAX_COLUMNS] = {
		{ "ranks", "Ranks", COLUMN_COUNT },
		{ "nodes", "Nodes", COLUMN_COUNT },
		{ "seconds", "Seconds elapsed", COLUMN_NUMBER },
		{ "user_seconds", "Seconds in user mode", COLUMN_NUMBER },
		{ "system_seconds", "Seconds in the kernel", COLUMN_NUMBER },
		{ "job", "Job", COLUMN_TEXT },
	};
	char *heading = stat_heading(document);
	FILE *page = open_page(path, "Event counts", heading);
	json_t *figures = json_copy((json_t *)document), *warning;
	size_t i;

	if (!text_in(figures, "job"))
		json_object_del(figures, "job");
	if (json_object_get(figures, "hosts"))
		json_object_set_new(figures, "nodes", json_integer(run->job.nr_hosts - 1));
	json_array_foreach(json_object_get(document, "warnings"), i, warning)
		page_warning(page, json_string_value(warning));
	page_tiles(page, tiles, figures);
	if (integer_in(document, "ranks") > 1)
		draw_charts(page, run);
	show_tables(page, document);
	page_result_roofline(page, roofline);
	draw_parts(page, document, false);
	draw_parts(page, document, true);
	close_page(page);
	json_decref(figures);
	free(heading);
}

int report_stat(const struct report_options *options)
{
	struct roofline roofline = { 0 };
	struct merged_stat run;
	json_t *document;

	merge_stat_run(&run, &options->source, options->csv ? stdout : NULL);
	document =
		describe_merged_stat(&run, options->top < 0 ? DEFAULT_SLOWEST_RANKS : options->top);
	if (options->html || !options->csv)
		roofline = make_roofline(document, NULL, 0);
	json_object_set_new(document, "roofline", describe_roofline(&roofline));
	if (options->html)
		write_page(options->html, &run, document, &roofline);
	if (options->json)
		print_json(stdout, document);
	else if (!options->html && !options->csv && json_object_get(document, "ranks"))
		print_run(&run, document);
	else if (!options->html && !options->csv)
		print_stat_summary(stdout, document);
	if (!options->json && !options->html)
		print_result_roofline(stdout, &roofline);
	free_roofline(&roofline);
	fflush(stdout);
	print_warnings(json_object_get(document, "warnings"));
	json_decref(document);
	free_merged_stat(&run);
	return EXIT_SUCCESS;
}
