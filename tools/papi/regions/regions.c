// SPDX-License-Identifier: BSD-3-Clause
/* papi report DIR: reads the reports of a run, and prints tables, JSON, CSV or an HTML page. */
#include <limits.h>

#include "describe.h"
#include "document.h"
#include "html.h"
#include "metrics/bottleneck.h"
#include "report/report.h"
#include "roofline/results.h"
#include "rows.h"
#include "terminal.h"
#include "views.h"

#define DEFAULT_ROWS 50
#define DEFAULT_PAGE_ROWS 300
/* The table of metrics and events by rank has several rows for each region, so it shows fewer. */
#define DEFAULT_SPREAD_REGIONS 8
/* Each point of the roofline takes a paragraph, and a label in the chart. */
#define DEFAULT_POINTS 6
#define DEFAULT_PAGE_POINTS 24
/* A region that is nested deeper than this is not indented further, but shows its depth. */
#define MAX_INDENT 12
#define LINE_WIDTH 100

static void indent_names(const json_t *rows)
{
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		const char *name = text_in(row, "name");
		int depth = (int)number_in(row, "depth");

		json_object_set_new(
			row, "name",
			depth <= MAX_INDENT ?
				json_sprintf("%*s%s", 2 * depth, "", name) :
				json_sprintf("%*s[%d] %s", 2 * MAX_INDENT, "", depth, name));
	}
}

/* Print @view, split into several tables if it is too wide. Each table repeats the region names. */
static void print_columns(const struct view *view)
{
	struct column *columns = allocate(view->nr_columns + 1, sizeof(*columns));
	int names = measure_column(view->columns, view->rows, INT_MAX);

	columns[0] = view->columns[0];
	for (int next = 1; next < view->nr_columns;) {
		int count = 1, width = names < LINE_WIDTH / 4 ? names : LINE_WIDTH / 4;

		if (next > 1)
			putchar('\n');
		do {
			width += 2 + measure_column(&view->columns[next], view->rows, INT_MAX);
			if (width > LINE_WIDTH && count > 1)
				break;
			columns[count++] = view->columns[next++];
		} while (next < view->nr_columns);
		columns[count] = (struct column){ 0 };
		print_table(stdout, columns, view->rows);
	}
	free(columns);
}

static void print_view(struct view view, const char *title)
{
	char *marks = explain_marks(&view);

	if (json_array_size(view.rows)) {
		printf("\n%s\n", title);
		indent_names(view.rows);
		if (view.is_indivisible)
			print_table(stdout, view.columns, view.rows);
		else
			print_columns(&view);
		if (*marks) {
			set_style(stdout, STYLE_DIM);
			puts(marks);
			set_style(stdout, STYLE_PLAIN);
		}
	}
	free(marks);
	free_view(&view);
}

/* The first region that is explained, where the most time is spent, also gets its whole tree. */
static void print_bottlenecks(const json_t *document)
{
	json_t *regions = regions_to_explain(document), *operands = record_operands(document),
	       *region;
	bool is_first = true;
	const char *name;

	print_view(bottleneck_view(document), "Bottlenecks, in percent, with nested regions:");
	json_object_foreach(regions, name, region) {
		fputs("\nIn the region ", stdout);
		print_text(stdout, text_in(region, "name"));
		puts(":");
		if (is_first) {
			struct view tree = share_tree_view(document, region);

			print_table(stdout, tree.columns, tree.rows);
			free_view(&tree);
		}
		print_bottleneck(stdout, json_object_get(region, "bottleneck"), operands);
		is_first = false;
	}
	json_decref(operands);
	json_decref(regions);
}

static void print_amount(const char *before, long long count, const char *noun, const char *after)
{
	char text[COUNT_TEXT_SIZE];
	const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";

	printf("%s%s %s%s%s", before, format_count(text, count), noun, count == 1 ? "" : ending,
	       after);
}

/* The warnings have the details, but they go to standard error, which a saved report lacks. */
static void print_headline(const struct job *job, const struct tree *tree, const json_t *document)
{
	print_text(stdout, job->path);
	print_amount(": ", (long long)tree->nr_nodes, "region", "");
	print_amount(" in ", tree->nr_ranks, "rank", "");
	if (tree->nr_extra)
		print_amount(" and ", tree->nr_extra, "other process", "");
	print_amount(" with ", tree->nr_threads, "thread", "");
	if (job->nr_hosts > 2)
		print_amount(" on ", job->nr_hosts - 1, "host", "");
	if (job->missing.count)
		print_amount("; ", job->missing.count, "rank", " missing");
	if (json_array_size(job->skipped))
		print_amount("; ", (long long)json_array_size(job->skipped), "file", " skipped");
	if (json_array_size(json_object_get(document, "uncounted")))
		fputs("; some threads were not counted", stdout);
	if (json_array_size(json_object_get(document, "cut_short")))
		fputs("; the run was cut short", stdout);
	putchar('\n');
}

static void print_tables(const struct run *run, const struct tree *tree, int top)
{
	json_t *document = describe_tree(run, tree, top < 0 ? DEFAULT_ROWS : top);
	size_t shown = json_array_size(json_object_get(document, "regions"));
	char *title = top < 0 && shown > DEFAULT_SPREAD_REGIONS ?
			      format_text("Metrics and events by rank, in the %d longest regions:",
					  DEFAULT_SPREAD_REGIONS) :
			      format_text("Metrics and events by rank:");
	struct roofline roofline;

	print_headline(&run->job, tree, document);
	if (shown < tree->nr_nodes)
		printf("These are the %zu longest; -n 0 shows all.\n", shown);
	print_view(time_view(document), "Time, summed over all threads:");
	print_view(count_view(document), "Metrics and events, with nested regions:");
	print_bottlenecks(document);
	print_view(rank_view(document), "Time by rank:");
	print_view(thread_view(document), "Time by thread:");
	print_view(spread_view(document, top < 0 ? DEFAULT_SPREAD_REGIONS : 0), title);
	free(title);
	roofline = make_roofline(document, NULL, top < 0 ? DEFAULT_POINTS : top);
	print_result_roofline(stdout, &roofline);
	free_roofline(&roofline);
	json_decref(document);
}

static void write_page_and_json(const struct run *run, const struct tree *tree,
				const struct report_options *options)
{
	int top = options->top;
	/* Without a page, only the roofline needs this, and the JSON must not hold all regions at once. */
	json_t *document =
		describe_tree(run, tree, top < 0 || !options->html ? DEFAULT_PAGE_ROWS : top);
	struct roofline roofline =
		make_roofline(document, NULL, top < 0 ? DEFAULT_PAGE_POINTS : top);

	if (options->html)
		write_region_page(options->html, tree, document, &roofline);
	if (options->json)
		print_tree_json(run, tree, top < 0 ? 0 : top, describe_roofline(&roofline));
	free_roofline(&roofline);
	json_decref(document);
}

int report_regions(const struct report_options *options)
{
	const struct merge_options merging = {
		.for_charts = options->html,
		.watch = options->csv ? print_region_rows : NULL,
	};
	json_t *warnings;
	struct tree tree;
	struct run run;

	open_run_at(&run, &options->source);
	if (options->csv)
		print_region_header();
	merge_run(&tree, &run, &merging);
	warnings = describe_warnings(&run, &tree);
	print_warnings(warnings);
	json_decref(warnings);

	if (options->html || options->json)
		write_page_and_json(&run, &tree, options);
	else if (!options->csv)
		print_tables(&run, &tree, options->top);

	free_tree(&tree);
	close_run(&run);
	return EXIT_SUCCESS;
}
