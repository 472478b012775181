// SPDX-License-Identifier: BSD-3-Clause
/* papi report DIR: reads the reports of a run, and prints tables, JSON or an HTML page. */
#include <limits.h>

#include "describe.h"
#include "document.h"
#include "html.h"
#include "report/report.h"
#include "terminal.h"
#include "views.h"

#define DEFAULT_ROWS 50
#define DEFAULT_PAGE_ROWS 300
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

static void print_amount(long long count, const char *noun, const char *after)
{
	char text[COUNT_TEXT_SIZE];

	printf("%s %s%s%s", format_count(text, count), noun, count == 1 ? "" : "s", after);
}

static void print_report(const struct run *run, const struct tree *tree, const json_t *document)
{
	size_t shown = json_array_size(json_object_get(document, "regions"));

	print_text(stdout, run->path);
	fputs(": ", stdout);
	print_amount((long long)tree->nr_nodes, "region", " in ");
	print_amount(tree->nr_ranks, "rank", " with ");
	print_amount(tree->nr_threads, "thread", json_array_size(run->skipped) ? "; " : "\n");
	if (json_array_size(run->skipped))
		print_amount((long long)json_array_size(run->skipped), "file", " skipped\n");
	if (shown < tree->nr_nodes)
		printf("These are the %zu longest; -n 0 shows all.\n", shown);

	print_view(time_view(document), "Time, summed over all threads:");
	print_view(count_view(document), "Metrics and events, with nested regions:");
	print_view(imbalance_view(document), "Imbalance:");
}

int report_regions(const struct report_options *options)
{
	int top = options->top;
	json_t *document;
	struct tree tree;
	struct run run;

	open_run(&run, options->path);
	init_tree(&tree, run.nr_files, options->html ? CHART_BUCKETS : 0);
	read_run(&run, false, add_rank, &tree);
	if (top < 0)
		top = options->json ? 0 : options->html ? DEFAULT_PAGE_ROWS : DEFAULT_ROWS;
	document = describe_tree(&run, &tree, top);
	print_warnings(json_object_get(document, "warnings"));

	if (options->html)
		write_region_page(options->html, &tree, document);
	if (options->json)
		print_json(stdout, document);
	else if (!options->html)
		print_report(&run, &tree, document);

	json_decref(document);
	free_tree(&tree);
	close_run(&run);
	return EXIT_SUCCESS;
}
