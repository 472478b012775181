// SPDX-License-Identifier: BSD-3-Clause
/* The HTML page of the region report: an icicle chart, self times, load balance and tables. */
#include <math.h>

#include "describe.h"
#include "document.h"
#include "html.h"
#include "metrics/bottleneck.h"
#include "page.h"
#include "views.h"

#define NR_COLORS 8
#define MAX_LEVELS 14
#define LEAST_BLOCK_SHARE 0.002
#define LEAST_LABEL_SHARE 0.04
#define NR_SELF_BARS 12
#define NR_BALANCE_CHARTS 6
#define MAX_SKIPPED 10
#define NR_SPREAD_REGIONS 20

static void print_time(FILE *page, double seconds)
{
	char *text = format_time(seconds);

	fputs(text, page);
	free(text);
}

static const char *time_mark(const json_t *region)
{
	const char *status = text_in(region, "time_status");

	return !strcmp(status, "partial") ? ">" : !strcmp(status, "estimate") ? "~" : "";
}

static void put_tiles(FILE *page, const struct tree *tree, const json_t *document)
{
	static const struct column columns[] = {
		{ "time", "Time, all threads", COLUMN_TEXT },
		{ "regions", "Regions", COLUMN_COUNT },
		{ "calls", "Calls", COLUMN_COUNT },
		{ "ranks", "Ranks", COLUMN_COUNT },
		{ "threads", "Threads", COLUMN_COUNT },
		{ "hosts", "Hosts", COLUMN_COUNT },
		{ 0 },
	};
	json_t *regions = json_object_get(document, "regions"), *region, *tiles;
	char *time = format_time(number_in(document, "seconds"));
	const char *mark = "";
	json_int_t nr_hosts = (json_int_t)json_array_size(json_object_get(document, "hosts"));
	json_int_t calls = 0;
	size_t i;

	for (const struct node *node = next_node(&tree->root); node; node = next_node(node))
		calls += node->sums.calls;
	json_array_foreach(regions, i, region)
		mark = *mark ? mark : time_mark(region);
	tiles = json_pack("{sI sI sO sO}", "regions", (json_int_t)tree->nr_nodes, "calls", calls,
			  "ranks", json_object_get(document, "ranks"), "threads",
			  json_object_get(document, "threads"));
	if (number_in(document, "seconds") > 0)
		json_object_set_new(tiles, "time", json_sprintf("%s%s", mark, time));
	if (nr_hosts)
		json_object_set_new(tiles, "hosts", json_integer(nr_hosts));
	free(time);
	page_tiles(page, columns, tiles);
	json_decref(tiles);
}

static void put_warnings(FILE *page, const json_t *document)
{
	const json_t *skipped = json_object_get(document, "skipped");
	json_t *item;
	char *text;
	size_t i;

	for (i = 0; i < json_array_size(skipped) && i <= MAX_SKIPPED; i++) {
		item = json_array_get(skipped, i);
		text = i < MAX_SKIPPED ? format_text("Skipped %s: %s", text_in(item, "file"),
						     text_in(item, "reason")) :
					 format_text("Further files that were skipped: %zu",
						     json_array_size(skipped) - i);
		page_warning(page, text);
		free(text);
	}
	json_array_foreach(json_object_get(document, "warnings"), i, item)
		page_warning(page, json_string_value(item));
}

/* A region name has the same colour everywhere. New names cycle through the colours. */
static json_int_t color_of(json_t *colors, const char *name)
{
	if (!json_object_get(colors, name))
		json_object_set_new(colors, name,
				    json_integer((json_int_t)json_object_size(colors) % NR_COLORS));
	return integer_in(colors, name);
}

static void put_block(FILE *page, const json_t *region, double left, json_int_t color)
{
	double share = number_in(region, "share");

	fprintf(page,
		"<div class=\"c%lld\" style=\"left:%.3f%%;width:%.3f%%;--level:%.0f\" title=\"",
		color, 100 * left, 100 * share, number_in(region, "depth"));
	print_markup(page, text_in(region, "name"));
	fputs(": ", page);
	print_markup(page, time_mark(region));
	print_time(page, number_in(region, "seconds"));
	fprintf(page, ", %.1f%%\">", 100 * share);
	if (share >= LEAST_LABEL_SHARE) {
		fputs("<span class=\"name\"><bdi>", page);
		print_markup(page, text_in(region, "name"));
		fprintf(page, "</bdi> <small>%.0f%%</small></span>", 100 * share);
	}
	fputs("</div>\n", page);
}

static void put_icicle(FILE *page, const json_t *regions)
{
	json_t *region, *colors = json_object();
	double left[MAX_LEVELS + 1] = { 0 };
	int levels = 0;
	size_t i;

	json_array_foreach(regions, i, region) {
		if (number_in(region, "share") >= LEAST_BLOCK_SHARE)
			levels = (int)fmax(levels, number_in(region, "depth") + 1);
	}
	page_section(
		page, "Where the time goes",
		levels > MAX_LEVELS ?
			"Each region is as wide as its time, and lies below its parent. The deepest levels are left out." :
			"Each region is as wide as its time, and lies below its parent.");
	fprintf(page, "<div class=\"icicle\" style=\"--levels:%d\">\n",
		levels < MAX_LEVELS ? levels : MAX_LEVELS);
	json_array_foreach(regions, i, region) {
		int depth = (int)number_in(region, "depth");

		if (depth >= MAX_LEVELS)
			continue;
		if (number_in(region, "share") >= LEAST_BLOCK_SHARE)
			put_block(page, region, left[depth],
				  color_of(colors, text_in(region, "name")));
		left[depth + 1] = left[depth];
		left[depth] += number_in(region, "share");
	}
	fputs("</div>\n", page);
	json_decref(colors);
}

/* Returns the key of the largest value in @numbers, or NULL if no value is above 0. */
static const char *largest_key(json_t *numbers)
{
	const char *key, *largest = NULL;
	double most = 0;
	json_t *number;

	json_object_foreach(numbers, key, number) {
		if (json_number_value(number) > most) {
			most = json_number_value(number);
			largest = key;
		}
	}
	return largest;
}

static void put_self_times(FILE *page, const struct tree *tree, double total)
{
	static const struct column columns[] = {
		{ "name", "Region", COLUMN_TEXT },
		{ "share", "Share", COLUMN_PERCENT },
		{ "time", "Time", COLUMN_NUMBER },
		{ 0 },
	};
	json_t *by_name = json_object(), *rows = json_array();

	for (const struct node *node = next_node(&tree->root); node; node = next_node(node))
		json_object_set_new(by_name, node->name,
				    json_real(number_in(by_name, node->name) +
					      self_time(node) / NSEC_PER_SECOND));
	for (const char *name;
	     json_array_size(rows) < NR_SELF_BARS && (name = largest_key(by_name));) {
		double seconds = number_in(by_name, name);

		json_array_append_new(rows, json_pack("{ss sf so}", "name", name, "share",
						      seconds / total, "time", json_time(seconds)));
		json_object_set_new(by_name, name, json_real(0));
	}
	page_section(page, "Largest self times",
		     "Time outside any nested region, summed over all places where a name occurs.");
	page_bar_chart(page, columns, rows);
	json_decref(rows);
	json_decref(by_name);
}

static char *format_nsec(double nsec)
{
	return format_time(nsec / NSEC_PER_SECOND);
}

static const struct spread *charted_times(const struct tree *tree, const struct node *node)
{
	return tree->by_thread ? &node->threads : &node->ranks;
}

/*
 * Find the regions whose slowest rank or thread exceeds the mean by the most time, since better
 * balance would save that time. Returns their number.
 */
static int find_most_uneven(const struct tree *tree,
			    const struct node *worst[NR_BALANCE_CHARTS + 1])
{
	int count = 0;

	for (const struct node *node = next_node(&tree->root); node; node = next_node(node)) {
		const struct spread *times = charted_times(tree, node);
		int i = count;

		if (times->nr_ranks < 2 || times->max <= 0)
			continue;
		for (; i && spread_excess(charted_times(tree, worst[i - 1])) < spread_excess(times);
		     i--)
			worst[i] = worst[i - 1];
		worst[i] = node;
		count += count < NR_BALANCE_CHARTS;
	}
	return count;
}

static void put_balance_charts(FILE *page, const struct tree *tree)
{
	const struct node *worst[NR_BALANCE_CHARTS + 1];
	struct rank_chart charts[NR_BALANCE_CHARTS];
	char *notes[NR_BALANCE_CHARTS];
	int count = find_most_uneven(tree, worst);
	char *choice = format_text("The regions whose slowest %s is furthest above the mean.",
				   tree->axis.noun);

	for (int i = 0; i < count; i++) {
		const struct node *node = worst[i];

		notes[i] = node->depth ? format_text("in %s", node->parent->name) : NULL;
		charts[i] = (struct rank_chart){
			.title = node->name,
			.note = notes[i],
			.axis = &tree->axis,
			.heights = node->heights,
			.spread = charted_times(tree, node),
			.mark = tally_of(&node->sums, FIELD_NSEC)->partial ? ">" :
				tree->time_quality != TIME_EXACT	   ? "~" :
									     NULL,
			.format = format_nsec,
		};
	}
	page_rank_charts(page, "Load balance", choice, charts, count);
	while (count--)
		free(notes[count]);
	free(choice);
}

static void put_view(FILE *page, struct view view, const char *heading, const char *explanation,
		     const char *bar_key)
{
	char *marks = explain_marks(&view), *text = format_text("%s %s", explanation, marks);

	if (json_array_size(view.rows)) {
		page_section(page, heading, text);
		page_table(page, view.columns, view.rows, bar_key);
	}
	free(text);
	free(marks);
	free_view(&view);
}

static void put_bottlenecks(FILE *page, const json_t *document)
{
	json_t *regions = regions_to_explain(document), *operands = record_operands(document),
	       *region;
	const char *name;

	put_view(page, bottleneck_view(document), "Bottlenecks", "In percent, with nested regions.",
		 NULL);
	json_object_foreach(regions, name, region) {
		char *heading = format_text("In the region %s", text_in(region, "name"));

		put_view(page, share_tree_view(document, region), heading,
			 "Of the regions with this bottleneck, this one takes the most time.",
			 NULL);
		page_bottleneck(page, json_object_get(region, "bottleneck"), operands);
		free(heading);
	}
	json_decref(operands);
	json_decref(regions);
}

void write_region_page(const char *path, const struct tree *tree, const json_t *document,
		       const struct roofline *roofline)
{
	const json_t *regions = json_object_get(document, "regions");
	const char *cpu = text_in(document, "cpu");
	char *text =
		format_text("%s%s%s", text_in(document, "path"), cpu ? ", on " : "", cpu ?: "");
	FILE *page = open_page(path, "Region report", text);

	free(text);
	put_tiles(page, tree, document);
	put_warnings(page, document);
	if (number_in(document, "seconds") > 0) {
		put_icicle(page, regions);
		put_self_times(page, tree, number_in(document, "seconds"));
	}
	put_bottlenecks(page, document);
	page_result_roofline(page, roofline);
	put_balance_charts(page, tree);

	text = json_array_size(regions) == tree->nr_nodes ?
		       format_text("Times are sums over all ranks and threads.") :
		       format_text(
			       "The %zu longest of %zu regions. Times are sums over all ranks and threads.",
			       json_array_size(regions), tree->nr_nodes);
	put_view(page, time_view(document), "Regions", text, "share");
	free(text);
	put_view(
		page, count_view(document), "Metrics and events",
		"Counts include nested regions. A rate is that of one thread, or of one node for an event of a whole node.",
		NULL);
	put_view(
		page, rank_view(document), "Time by rank",
		"A rank takes as long as its slowest thread. Max/mean is 1.00 when all take the same time.",
		NULL);
	put_view(
		page, thread_view(document), "Time by thread",
		"Max/mean is over the threads of each rank. The times are from the rank whose threads differ most.",
		NULL);
	text = format_text(
		"%sAn event of a whole node is compared between hosts, each named by its first rank.",
		json_array_size(regions) > NR_SPREAD_REGIONS ? "For the longest regions. " : "");
	put_view(page, spread_view(document, NR_SPREAD_REGIONS), "Metrics and events by rank", text,
		 NULL);
	free(text);
	close_page(page);
}
