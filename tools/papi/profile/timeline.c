// SPDX-License-Identifier: BSD-3-Clause
/*
 * The timeline chart of the HTML page: a stacked column of samples for each interval of time, with
 * one colour for each of the top functions.
 */
#include "document.h"
#include "profile.h"

#define NR_TICKS 6

/*
 * The colours differ in lightness as well as hue, and show on both the light and the dark theme.
 * The last colour is for all remaining functions together.
 */
static const char *const colours[CHARTED_FUNCTIONS + 1] = {
	"#4478e0", "#e8833a", "#2fa88a", "#b65fc4", "#d9b52b", "#d9536a", "#8f98aa",
};

static const char style[] =
	"<style>\n"
	".timeline { display: block; width: 100%; height: 12rem; "
	"border: solid var(--line); border-width: 1px 0; }\n"
	".times { position: relative; height: 1.5rem; color: var(--dim); font-size: .78rem; }\n"
	".times span { position: absolute; padding: .15rem .3rem; white-space: nowrap; "
	"border-left: 1px solid var(--line); }\n"
	".legend { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem; margin-top: .7rem; }\n"
	".legend .name { max-width: min(22rem, 100%); }\n"
	".legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .4rem; "
	"border-radius: 2px; }\n"
	"</style>\n";

static double samples_at(const json_t *all_series, size_t position, size_t interval)
{
	const json_t *samples = json_object_get(json_array_get(all_series, position), "samples");

	return json_number_value(json_array_get(samples, interval));
}

/* The samples in @interval of all series before the one with index @position. */
static double stack_height(const json_t *all_series, size_t position, size_t interval)
{
	double height = 0;

	while (position--)
		height += samples_at(all_series, position, interval);
	return height;
}

static void print_series_name(FILE *page, const json_t *series)
{
	const char *function = text_in(series, "function");

	print_markup(page, function ?: "all others");
	if (function && *function == '[') {
		fputs(" in ", page);
		print_markup(page, text_in(series, "object"));
	}
}

static void print_series(FILE *page, const json_t *all_series, size_t position, size_t nr_intervals,
			 double highest)
{
	fprintf(page, "<path fill=\"%s\" d=\"", colours[position]);
	for (size_t i = 0; i < nr_intervals; i++) {
		if (samples_at(all_series, position, i) > 0)
			fprintf(page, "M%zu %.2fh.88v%.2fh-.88z", i,
				100 - 100 * stack_height(all_series, position + 1, i) / highest,
				100 * samples_at(all_series, position, i) / highest);
	}
	fputs("\"><title>", page);
	print_series_name(page, json_array_get(all_series, position));
	fputs("</title></path>\n", page);
}

static void print_axis(FILE *page, size_t nr_intervals, double interval)
{
	size_t step = nr_intervals > 10 * NR_TICKS ? 20 : nr_intervals > NR_TICKS ? 10 : 1;

	fputs("<div class=\"times\">", page);
	/* Leave the last tenth of the axis without labels, which would run over the right edge. */
	for (size_t i = 0; 10 * i < 9 * nr_intervals; i += step)
		fprintf(page, "<span style=\"left:%.2f%%\">%g s</span>",
			100.0 * (double)i / (double)nr_intervals, (double)i * interval);
	fputs("</div>\n", page);
}

static void print_legend(FILE *page, const json_t *all_series)
{
	fputs("<div class=\"legend\">\n", page);
	for (size_t position = 0; position < json_array_size(all_series); position++) {
		fprintf(page, "<span class=\"name\"><i style=\"background:%s\"></i>",
			colours[position]);
		print_series_name(page, json_array_get(all_series, position));
		fputs("</span>\n", page);
	}
	fputs("</div>\n", page);
}

void page_timeline(FILE *page, const json_t *profile)
{
	const json_t *timeline = json_object_get(profile, "timeline");
	const json_t *all_series = json_object_get(timeline, "series");
	double interval = json_real_value(json_object_get(timeline, "interval")), highest = 1;
	size_t nr_series = json_array_size(all_series);
	size_t nr_intervals =
		json_array_size(json_object_get(json_array_get(all_series, 0), "samples"));

	for (size_t i = 0; i < nr_intervals; i++) {
		if (stack_height(all_series, nr_series, i) > highest)
			highest = stack_height(all_series, nr_series, i);
	}
	fprintf(page, "%s<div class=\"times\">%.0f samples in %g s</div>\n", style, highest,
		interval);
	fprintf(page,
		"<svg class=\"timeline\" viewBox=\"0 0 %zu 100\" preserveAspectRatio=\"none\" "
		"role=\"img\" aria-label=\"Samples over time\">\n",
		nr_intervals);
	for (size_t position = 0; position < nr_series; position++)
		print_series(page, all_series, position, nr_intervals, highest);
	fputs("</svg>\n", page);
	print_axis(page, nr_intervals, interval);
	print_legend(page, all_series);
}
