// SPDX-License-Identifier: BSD-3-Clause
/* The HTML page of the region report: an icicle chart, self times, load balance and tables. */
#include <math.h>

#include "describe.h"
#include "document.h"
#include "html.h"
#include "page.h"
#include "views.h"

#define NR_COLORS 8
#define MAX_LEVELS 14
#define LEAST_BLOCK_SHARE 0.002
#define LEAST_LABEL_SHARE 0.04
#define NR_SELF_BARS 12
#define NR_BALANCE_CHARTS 6
#define MAX_SKIPPED 10
/* A rank's or thread's column is highlighted if its time is over this many times the mean. */
#define STRAGGLER 1.2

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
		{ "time", "Time in regions, all threads", COLUMN_TEXT },
		{ "regions", "Regions", COLUMN_COUNT },
		{ "calls", "Calls", COLUMN_COUNT },
		{ "ranks", "Ranks", COLUMN_COUNT },
		{ "threads", "Threads", COLUMN_COUNT },
		{ 0 },
	};
	json_t *regions = json_object_get(document, "regions"), *region, *tiles;
	char *time = format_time(number_in(document, "seconds"));
	const char *mark = "";
	json_int_t calls = 0;
	size_t i;

	for (const struct node *node = next_node(&tree->root); node; node = next_node(node))
		calls += node->calls;
	json_array_foreach(regions, i, region)
		mark = *mark ? mark : time_mark(region);
	tiles = json_pack("{sI sI sO sO}", "regions", (json_int_t)tree->nr_nodes, "calls", calls,
			  "ranks", json_object_get(document, "ranks"), "threads",
			  json_object_get(document, "threads"));
	if (number_in(document, "seconds") > 0)
		json_object_set_new(tiles, "time", json_sprintf("%s%s", mark, time));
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

static const char *member_name(const struct tree *tree)
{
	return tree->max_ranks > 1 ? "rank" : "thread";
}

static void put_column(FILE *page, const struct tree *tree, const struct node *node, int index,
		       double mean)
{
	const struct bucket *bucket = &tree->buckets[index];
	double time = node->bucket_times[index];

	if (time < 0) {
		fputs("<i></i>", page);
		return;
	}
	fprintf(page, "<i class=\"%s\" style=\"height:%.1f%%\" title=\"",
		time > STRAGGLER * mean ? "hot" : "even", 100 * time / node->ranks.max);
	if (bucket->first == bucket->last)
		fprintf(page, "%s %lld: ", member_name(tree), bucket->first);
	else
		fprintf(page, "slowest of %ss %lld to %lld: ", member_name(tree), bucket->first,
			bucket->last);
	print_time(page, time / NSEC_PER_SECOND);
	fputs("\"></i>", page);
}

static double mean_time(const struct tree *tree, const struct node *node)
{
	return tree->max_ranks > 1 ? node->ranks.sum / (double)node->ranks.count :
				     node->mean_threads;
}

static void put_balance_chart(FILE *page, const struct tree *tree, const struct node *node)
{
	const char *mark = tree->estimated_time ? "~" : "";
	double mean = mean_time(tree, node);

	fputs("<figure><figcaption><b class=\"name\"><bdi>", page);
	print_markup(page, node->name);
	fputs("</bdi>", page);
	if (node->depth) {
		fputs(" <small>in ", page);
		print_markup(page, node->parent->name);
		fputs("</small>", page);
	}
	fprintf(page, "</b><b>%.2f&#215;</b></figcaption>\n", node->ranks.max / mean);
	fprintf(page, "<div class=\"columns\" style=\"--count:%d\">", tree->nr_buckets);
	for (int i = 0; i < tree->nr_buckets; i++)
		put_column(page, tree, node, i, mean);
	fprintf(page, "<hr style=\"bottom:%.1f%%\"/></div>\n", 100 * mean / node->ranks.max);
	fprintf(page, "<div class=\"axis\"><span>%s %lld</span><span>mean %s", member_name(tree),
		tree->buckets[0].first, mark);
	print_time(page, mean / NSEC_PER_SECOND);
	fprintf(page, ", max %s", mark);
	print_time(page, node->ranks.max / NSEC_PER_SECOND);
	fprintf(page, "</span><span>%lld</span></div></figure>\n",
		tree->buckets[tree->nr_buckets - 1].last);
}

/*
 * Chart the regions whose slowest rank or thread exceeds the mean by the most time, since better
 * balance would save that time.
 */
static void put_balance_charts(FILE *page, const struct tree *tree)
{
	const struct node *worst[NR_BALANCE_CHARTS + 1];
	int count = 0;
	char *text;

	for (const struct node *node = next_node(&tree->root); node; node = next_node(node)) {
		long long members = tree->max_ranks > 1 ? node->ranks.count : node->nr_threads;
		int i = count;

		if (members < 2 || node->ranks.max <= 0)
			continue;
		for (; i && worst[i - 1]->ranks.max - mean_time(tree, worst[i - 1]) <
				    node->ranks.max - mean_time(tree, node);
		     i--)
			worst[i] = worst[i - 1];
		worst[i] = node;
		count += count < NR_BALANCE_CHARTS;
	}
	if (!count)
		return;
	text = format_text(
		"The regions whose slowest %s is furthest above the mean. The line marks the mean, and an orange column is over 20%% above the mean.%s",
		member_name(tree),
		tree->bucket_size > 1 ? " Each column shows the slowest of several." : "");
	page_section(page, tree->max_ranks > 1 ? "Time by rank" : "Time by thread", text);
	free(text);
	fputs("<div class=\"multiples\">\n", page);
	for (int i = 0; i < count; i++)
		put_balance_chart(page, tree, worst[i]);
	fputs("</div>\n", page);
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

void write_region_page(const char *path, const struct tree *tree, const json_t *document)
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
	put_balance_charts(page, tree);

	text = json_array_size(regions) == tree->nr_nodes ?
		       format_text("Times are sums over all ranks and threads.") :
		       format_text(
			       "The %zu longest of %zu regions. Times are sums over all ranks and threads.",
			       json_array_size(regions), tree->nr_nodes);
	put_view(page, time_view(document), "Regions", text, "share");
	free(text);
	put_view(page, count_view(document), "Metrics and events",
		 "Counts include nested regions. Rates are those of one thread.", NULL);
	put_view(
		page, imbalance_view(document), "Imbalance",
		"A rank takes as long as its slowest thread. Max/mean is 1.00 when all take the same time.",
		NULL);
	close_page(page);
}
