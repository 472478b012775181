// SPDX-License-Identifier: BSD-3-Clause
/*
 * Drawing an event's counts as SVG: curves over the working-set size for the cache benchmarks, and
 * bars for the others. Rings mark the expected counts.
 */
#include <math.h>

#include "plot.h"
#include "text.h"
#include "tool.h"

#define PAGE_WIDTH 960
#define HEAD_HEIGHT 96
#define PANEL_HEIGHT 330
#define MARGIN 24
/* The frame of a chart within its panel. */
#define LEFT 84
#define RIGHT (PAGE_WIDTH - MARGIN)
#define TOP 44
#define BOTTOM 214
#define LONGEST_TITLE 76 /* bytes */
#define LEGEND_COLUMNS 3

/* Okabe and Ito's palette, whose colours colour-blind readers can tell apart. */
static const char *const colours[] = { "#0072b2", "#56b4e9", "#d55e00",
				       "#e69f00", "#009e73", "#cc79a7" };

static const char style[] = "<style>\n"
			    "text { font: 11px sans-serif; fill: #5d667a }\n"
			    ".title { font: bold 18px sans-serif; fill: #1b2130 }\n"
			    ".heading { font: bold 13px sans-serif; fill: #1b2130 }\n"
			    ".finding { font: 13px sans-serif; fill: #1b2130 }\n"
			    ".middle { text-anchor: middle }\n"
			    ".end { text-anchor: end }\n"
			    ".grid { stroke: #e2e5ec }\n"
			    ".cache { stroke: #98a1b5; stroke-dasharray: 4 3 }\n"
			    ".expected { fill: none; stroke: #1b2130; stroke-width: 1.2 }\n"
			    "</style>\n";

struct chart {
	FILE *svg;
	const struct response *response;
	const struct fit *fit; /* fit->signature is NULL if nothing is expected */
	double low, high, step; /* the range of the y axis, and the distance of its grid lines */
	double smallest, largest; /* the range of the x axis, as log2 of a size */
};

static void put_text(FILE *svg, const char *class, double x, double y, const char *text)
{
	fprintf(svg, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
	print_markup(svg, text);
	fputs("</text>\n", svg);
}

static void put_line(FILE *svg, const char *class, double x1, double y1, double x2, double y2)
{
	fprintf(svg, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, x1, y1, x2, y2);
}

static void put_ring(FILE *svg, double x, double y)
{
	fprintf(svg, "<circle class=\"expected\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"/>\n", x, y);
}

static double expected_count(const struct chart *chart, int point)
{
	if (!chart->fit->signature)
		return NAN;
	return chart->fit->factor * expected_value(chart->fit->signature, chart->response, point);
}

static double y_of(const struct chart *chart, double value)
{
	return BOTTOM - (value - chart->low) / (chart->high - chart->low) * (BOTTOM - TOP);
}

static double x_of(const struct chart *chart, double size)
{
	return LEFT +
	       (log2(size) - chart->smallest) / (chart->largest - chart->smallest) * (RIGHT - LEFT);
}

/*
 * The y axis extends at least to the count of one expected event, so that noise near 0 is not
 * magnified until it looks like a signal.
 */
static void choose_value_axis(struct chart *chart)
{
	double low = 0, high = chart->fit->signature ? chart->fit->factor : 0, decade, wanted;

	for (int i = 0; i < chart->response->nr_points; i++) {
		low = fmin(low, response_value(chart->response, i));
		high = fmax(high,
			    fmax(response_value(chart->response, i), expected_count(chart, i)));
	}
	if (!(high - low > 1e-12))
		high = 1;
	wanted = (high - low) / 5.1;
	decade = pow(10, floor(log10(wanted)));
	chart->step = decade * (wanted <= decade     ? 1 :
				wanted <= 2 * decade ? 2 :
				wanted <= 5 * decade ? 5 :
						       10);
	/* Values may overshoot the outermost grid line by a tenth of a step. */
	chart->low = chart->step * floor(low / chart->step + 0.1);
	chart->high = chart->step * ceil(high / chart->step - 0.1);
}

static void draw_value_axis(const struct chart *chart)
{
	for (long i = lround(chart->low / chart->step); i <= lround(chart->high / chart->step);
	     i++) {
		double y = y_of(chart, i * chart->step);
		char label[32];

		snprintf(label, sizeof(label), "%g", i * chart->step);
		put_line(chart->svg, "grid", LEFT, y, RIGHT, y);
		put_text(chart->svg, "end", LEFT - 8, y + 4, label);
	}
}

static void draw_expected(const struct chart *chart, int point, double x)
{
	double expected = expected_count(chart, point);

	if (!isnan(expected))
		put_ring(chart->svg, x, y_of(chart, expected));
}

static int series_length(const struct response *response, int first)
{
	int end = first + 1;

	while (end < response->nr_points && !starts_series(response, end))
		end++;
	return end - first;
}

static void draw_bars(const struct chart *chart)
{
	const struct response *response = chart->response;
	double pitch = (double)(RIGHT - LEFT) / response->nr_points, width = fmin(0.8 * pitch, 36);
	int series = 0;

	for (int i = 0; i < response->nr_points; i++) {
		double x = LEFT + (i + 0.5) * pitch, zero = y_of(chart, 0);
		double y = y_of(chart, response_value(response, i));

		if (starts_series(response, i)) {
			series++;
			fprintf(chart->svg, "<g transform=\"translate(%.1f %d) rotate(-40)\">",
				x + (series_length(response, i) - 1) * pitch / 2, BOTTOM + 12);
			put_text(chart->svg, "end", 0, 4, response->points[i].series);
			fputs("</g>\n", chart->svg);
		}
		fprintf(chart->svg,
			"<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"><title>%g</title></rect>\n",
			x - width / 2, fmin(y, zero), width, fabs(y - zero),
			series % 2 ? "#56b4e9" : "#a5d6f3", response_value(response, i));
		draw_expected(chart, i, x);
	}
}

static void draw_size_axis(struct chart *chart)
{
	const struct response *response = chart->response;
	char label[32];

	chart->smallest = INFINITY;
	for (int i = 0; i < response->nr_points; i++) {
		chart->smallest = fmin(chart->smallest, log2(response->points[i].size) - 0.25);
		chart->largest = fmax(chart->largest, log2(response->points[i].size) + 0.25);
	}
	for (unsigned int power = ceil(chart->smallest); power < chart->largest; power++) {
		snprintf(label, sizeof(label), "%d %.1s%s", 1 << power % 10, &" KMGTPE"[power / 10],
			 power < 10 ? "B" : "iB");
		put_text(chart->svg, "middle", x_of(chart, exp2(power)), BOTTOM + 20, label);
	}
	for (int level = 0; level < NR_CACHE_LEVELS; level++) {
		double x = x_of(chart, response->caches[level]);

		if (!(x >= LEFT && x <= RIGHT))
			continue;
		snprintf(label, sizeof(label), "L%d", level + 1);
		put_line(chart->svg, "cache", x, TOP, x, BOTTOM);
		put_text(chart->svg, "middle", x, TOP - 6, label);
	}
}

static void draw_curve(const struct chart *chart, int first, int series)
{
	const struct response *response = chart->response;
	const char *colour = colours[series % ARRAY_SIZE(colours)];
	int x = LEFT + series / 2 % LEGEND_COLUMNS * (RIGHT - LEFT) / LEGEND_COLUMNS;
	int y = BOTTOM + 46 + series % 2 * 18;

	fprintf(chart->svg, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" d=\"M%d %dh20",
		colour, x, y - 4);
	for (int i = first; i < first + series_length(response, first); i++)
		fprintf(chart->svg, "%c%.1f %.1f", i == first ? 'M' : 'L',
			x_of(chart, response->points[i].size),
			y_of(chart, response_value(response, i)));
	fputs("\"/>\n", chart->svg);
	put_text(chart->svg, "", x + 26, y, response->points[first].series);
}

static void draw_curves(struct chart *chart)
{
	const struct response *response = chart->response;
	int series = 0;

	draw_size_axis(chart);
	for (int i = 0; i < response->nr_points; i++)
		if (starts_series(response, i))
			draw_curve(chart, i, series++);
	for (int i = 0; i < response->nr_points; i++)
		draw_expected(chart, i, x_of(chart, response->points[i].size));
}

static void draw_panel(FILE *svg, const struct response *response, const struct fit *fit, int top)
{
	struct chart chart = { .svg = svg, .response = response, .fit = fit };

	fprintf(svg, "<g transform=\"translate(0 %d)\">\n", top);
	fprintf(svg, "<text class=\"heading\" x=\"%d\" y=\"18\">%s: count per %s</text>\n", MARGIN,
		response->benchmark->title, response->benchmark->unit);
	choose_value_axis(&chart);
	draw_value_axis(&chart);
	if (response->benchmark->sweeps_cache)
		draw_curves(&chart);
	else
		draw_bars(&chart);
	fputs("</g>\n", svg);
}

static void draw_head(FILE *svg, const char *event, const struct finding *finding,
		      const struct fit *fit)
{
	char *description = describe_finding(finding), *text;
	int length = strnlen(event, LONGEST_TITLE);

	/* Do not cut the title inside a UTF-8 character. */
	while (length && (event[length] & 0xc0) == 0x80)
		length--;
	text = format_text("%.*s%s", length, event, event[length] ? "…" : "");
	put_text(svg, "title", MARGIN, 34, text);
	free(text);

	if (finding->nr_fits)
		text = format_text("Counts %s. The fit is %s: %.1f%%.", description,
				   verdict_name(finding->verdict), 100 * (1 - fit->error));
	else if (finding->verdict == VERDICT_NONE)
		text = format_text("The event counts something, but %s.", description);
	else
		text = format_text("The event is %s: it counts %s in these benchmarks.",
				   verdict_name(finding->verdict), description);
	put_text(svg, "finding", MARGIN, 58, text);
	free(text);
	free(description);

	if (fit->signature) {
		text = format_text("expected count, where predictable: %.3g × %s", fit->factor,
				   fit->signature->name);
		put_ring(svg, MARGIN + 5, 75);
		put_text(svg, "", MARGIN + 16, 79, text);
		free(text);
	}
}

void plot(FILE *svg, const struct subject *subject, const struct finding *finding)
{
	const struct fit *fit = finding->nr_fits ? finding->fits : &finding->nearest;
	int height = HEAD_HEIGHT, top = HEAD_HEIGHT;

	for (int i = 0; i < NR_BENCHMARKS; i++)
		height += subject->responses[i].benchmark ? PANEL_HEIGHT : 0;
	fprintf(svg,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" viewBox=\"0 0 %1$d %2$d\">\n<title>",
		PAGE_WIDTH, height);
	print_markup(svg, subject->event);
	fprintf(svg, "</title>\n%s<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n", style);
	draw_head(svg, subject->event, finding, fit);
	for (int i = 0; i < NR_BENCHMARKS; i++) {
		if (subject->responses[i].benchmark) {
			draw_panel(svg, &subject->responses[i], fit, top);
			top += PANEL_HEIGHT;
		}
	}
	fputs("</svg>\n", svg);
}
