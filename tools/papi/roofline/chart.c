// SPDX-License-Identifier: BSD-3-Clause
/* The three forms of a roofline: JSON, the terminal's, and a page's. */
#include "document.h"
#include "embedded_file.h"
#include "page.h"
#include "paragraph.h"
#include "plot.h"
#include "terminal.h"
#include "words.h"

/* The build makes this from chart.css. */
extern const struct embedded_file chart_style[];

json_t *roofline_json(const json_t *roofs, const struct roofline_point *points, int nr_points)
{
	json_t *items = json_array();

	for (int i = 0; i < nr_points; i++) {
		struct verdict verdict = judge_point(roofs, &points[i]);

		json_array_append_new(items, describe_verdict(&verdict));
	}
	return json_pack("{so so}", "roofs", json_deep_copy(roofs), "points", items);
}

static void print_and_free(FILE *stream, enum style style, int indent, char *text)
{
	if (!text)
		return;
	set_style(stream, style);
	print_paragraph(stream, indent, text);
	set_style(stream, STYLE_PLAIN);
	free(text);
}

void print_roofline(FILE *stream, const json_t *roofs, const struct roofline_point *points,
		    int nr_points)
{
	static const struct column columns[] = {
		{ "name", "Name", COLUMN_TEXT },
		{ "cores", "Cores", COLUMN_COUNT },
		{ "gflops", "GFLOP/s", COLUMN_NUMBER },
		{ "flops_per_byte", "FLOP/byte", COLUMN_NUMBER },
		{ "share", "Of roof", COLUMN_PERCENT },
		{ "mark", "", COLUMN_TEXT },
		{ "roof", "Roof", COLUMN_TEXT },
		{ 0 },
	};
	json_t *document = roofline_json(roofs, points, nr_points), *item;
	json_t *items = json_object_get(document, "points");
	size_t i;

	print_and_free(stream, STYLE_DIM, 0, tell_origin(roofs));
	print_and_free(stream, STYLE_DOUBTFUL, 0, tell_doubts(roofs));
	json_array_foreach(items, i, item)
		json_object_set_new(item, "mark", json_string(points[i].is_estimate ? "~" : ""));
	fputc('\n', stream);
	print_table(stream, columns, items);
	json_array_foreach(items, i, item) {
		fputc('\n', stream);
		set_style(stream, STYLE_BOLD);
		print_text(stream, text_in(item, "name"));
		set_style(stream, STYLE_PLAIN);
		fputc('\n', stream);
		print_and_free(stream, STYLE_PLAIN, 2, tell_verdict(item));
	}
	json_decref(document);
}

static void put_element(FILE *page, const char *tag, const char *class, const char *text)
{
	if (!text)
		return;
	fprintf(page, "<%s class=\"%s\">", tag, class);
	print_markup(page, text);
	fprintf(page, "</%s>", tag);
}

static void put_chart(FILE *page, const json_t *roofs, struct extent extent,
		      const struct verdict *verdicts, int count)
{
	char *name = name_extent(extent), *title = format_text("On %s", name);

	put_element(page, "h3", "chart-title", title);
	plot_roofline(page, roofs, extent, verdicts, count);
	free(title);
	free(name);
}

static int compare_extents(const struct verdict *a, const struct verdict *b)
{
	return COMPARE(b->extent.nodes, a->extent.nodes) ?:
							   COMPARE(b->extent.cores, a->extent.cores);
}

/* The largest extent comes first, and within it the longest time. */
static int compare_verdicts(const void *first, const void *second)
{
	const struct verdict *a = first, *b = second;

	return compare_extents(a, b) ?: COMPARE(b->point.seconds, a->point.seconds);
}

static void put_charts(FILE *page, const json_t *roofs, const struct roofline_point *points,
		       int nr_points)
{
	struct verdict *dots = allocate(nr_points, sizeof(*dots));
	int nr_dots = 0;

	for (int i = 0; i < nr_points; i++) {
		dots[nr_dots] = judge_point(roofs, &points[i]);
		nr_dots += dots[nr_dots].dot_level != NO_LEVEL;
	}
	qsort(dots, nr_dots, sizeof(*dots), compare_verdicts);
	for (int first = 0, end = 0; first < nr_dots; first = end) {
		while (end < nr_dots && !compare_extents(&dots[first], &dots[end]))
			end++;
		put_chart(page, roofs, dots[first].extent, &dots[first], end - first);
	}
	if (!nr_dots && measured_cores(roofs) > 1)
		put_chart(page, roofs, (struct extent){ measured_cores(roofs), 1 }, NULL, 0);
	if (!nr_dots)
		put_chart(page, roofs, (struct extent){ 1, 1 }, NULL, 0);
	free(dots);
}

static void put_verdict(FILE *page, const struct verdict *verdict)
{
	json_t *item = describe_verdict(verdict);
	int level = verdict->binding_level;

	fprintf(page, "<div class=\"verdict %s\"><div><span class=\"name\" title=\"",
		level == NO_LEVEL ? "compute" : level_words[level]);
	print_markup(page, verdict->point.name);
	fputs("\">", page);
	print_markup(page, verdict->point.name);
	fputs("</span>", page);
	if (verdict->standing != STANDING_UNKNOWN)
		fprintf(page,
			"<span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>"
			"<small>%s%s of its roof, in %.3g s</small>",
			100 * fmin(verdict->share, 1), verdict->point.is_estimate ? "~" : "",
			share_text(verdict->share).text, verdict->point.seconds);
	fputs("</div><div>", page);
	put_element(page, "p", "finding", text_in(item, "finding"));
	put_element(page, "p", "advice", text_in(item, "advice"));
	put_element(page, "p", "caveats", text_in(item, "caveats"));
	fputs("</div></div>\n", page);
	json_decref(item);
}

void page_roofline(FILE *page, const json_t *roofs, const struct roofline_point *points,
		   int nr_points)
{
	char *origin = tell_origin(roofs), *doubts = tell_doubts(roofs);

	page_section(
		page, "Roofline",
		nr_points ?
			"Each dot is placed by the traffic of one level, and has the colour of that level's "
			"roof. A dotted line leads to the roof that binds it. A ring is an estimate, and "
			"an arrow lies beyond the chart. Point at a dot for its figures and its other levels." :
			"A sloping roof is the bandwidth of a cache or of DRAM, and a flat roof "
			"is the peak of one kind of arithmetic.");
	fprintf(page, "<style>\n%s</style>\n", chart_style->text);
	if (doubts)
		page_warning(page, doubts);
	put_charts(page, roofs, points, nr_points);
	put_element(page, "small", "origin", origin);
	if (nr_points)
		page_section(page, "Distance from the roof", NULL);
	for (int i = 0; i < nr_points; i++) {
		struct verdict verdict = judge_point(roofs, &points[i]);

		put_verdict(page, &verdict);
	}
	free(doubts);
	free(origin);
}
