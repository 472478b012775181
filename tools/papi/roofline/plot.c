// SPDX-License-Identifier: BSD-3-Clause
/* Drawing the roofs and the dots on logarithmic axes. chart.css has the classes. */
#include "canvas.h"
#include "document.h"
#include "plot.h"
#include "text.h"
#include "tool.h"
#include "words.h"

/* The frame. The labels of the peaks are to the right of it. */
#define LEFT 64
#define RIGHT (CANVAS_WIDTH - 200)
#define TOP 12
#define BOTTOM (CANVAS_HEIGHT - 48)
/* Labels are in a monospaced font, so that their width is known without the browser. */
#define CHARACTER_WIDTH 7.3
#define LABEL_HEIGHT 14
#define BASELINE 4 /* below the middle of a label */
#define LONGEST_LABEL 28 /* columns */
#define MAX_LABELS 40
#define MAX_PEAKS 12
#define DOT_RADIUS 6
/* The axes grow by at most this factor for the dots. A dot beyond becomes an arrow at the edge. */
#define MOST_ZOOM 1000

struct axis {
	double low, high;
	double from, to; /* in pixels */
};

struct peak {
	const json_t *row;
	double rate;
	bool is_top; /* of its precision */
};

struct plot {
	FILE *svg;
	struct canvas canvas;
	struct axis x, y; /* FLOP/byte, and FLOP/s */
	double bandwidths[NR_LEVELS];
	double widest_bandwidth, narrowest_bandwidth; /* NaN if there is none */
	struct peak peaks[MAX_PEAKS]; /* the highest first */
	int nr_peaks;
	const struct verdict *verdicts;
	int nr_verdicts;
};

struct spot {
	double x, y;
};

static double position(const struct axis *axis, double value)
{
	double share = log(value / axis->low) / log(axis->high / axis->low);

	return axis->from + fmin(fmax(share, 0), 1) * (axis->to - axis->from);
}

static struct spot spot_of(const struct plot *plot, double intensity, double rate)
{
	return (struct spot){ position(&plot->x, intensity), position(&plot->y, rate) };
}

static double dot_intensity(const struct verdict *verdict)
{
	return intensity_at(verdict, verdict->dot_level);
}

static struct spot dot_of(const struct plot *plot, const struct verdict *verdict)
{
	return spot_of(plot, dot_intensity(verdict), verdict->flop_rate);
}

static int compare_peaks(const void *a, const void *b)
{
	return COMPARE(((const struct peak *)b)->rate, ((const struct peak *)a)->rate);
}

/*
 * Most peaks of one precision coincide with those of the other. So the precision of most dots gets
 * all its peaks, and the other one only its highest, unless no dot has any use for that.
 */
static void choose_peaks(struct plot *plot, const json_t *roofs, struct extent extent)
{
	double shares[NR_PRECISIONS] = { 0 };
	enum precision usual;
	const json_t *row;
	size_t index;

	for (int i = 0; i < plot->nr_verdicts; i++) {
		shares[PRECISION_DOUBLE] += plot->verdicts[i].double_share;
		shares[PRECISION_SINGLE] += 1 - plot->verdicts[i].double_share;
	}
	usual = shares[PRECISION_SINGLE] > shares[PRECISION_DOUBLE] ? PRECISION_SINGLE :
								      PRECISION_DOUBLE;
	for (enum precision precision = 0; precision < NR_PRECISIONS; precision++) {
		const json_t *top = find_peak(roofs, precision, false, extent);

		if (plot->nr_verdicts && !shares[precision])
			continue;
		json_array_foreach(json_object_get(roofs, "peaks"), index, row) {
			if (plot->nr_peaks < MAX_PEAKS &&
			    (row == top || (precision == usual && !strcmp(text_in(row, "precision"),
									  precision_words[usual]))))
				plot->peaks[plot->nr_peaks++] =
					(struct peak){ row, scaled_rate(roofs, row, extent),
						       row == top };
		}
	}
	qsort(plot->peaks, plot->nr_peaks, sizeof(*plot->peaks), compare_peaks);
}

/* Widen @axis so that @value is well inside it, unless @value is beyond @limits. */
static void include(struct axis *axis, const struct axis *limits, double value)
{
	if (value > limits->low / MOST_ZOOM && value < limits->high * MOST_ZOOM) {
		axis->low = fmin(axis->low, value / 1.8);
		axis->high = fmax(axis->high, value * 1.8);
	}
}

static void choose_axes(struct plot *plot)
{
	double top = plot->peaks[0].rate, lowest = plot->peaks[plot->nr_peaks - 1].rate;
	struct axis x = { fmin(1.0 / 32, lowest / plot->widest_bandwidth / 2),
			  fmax(32, 4 * top / plot->narrowest_bandwidth), LEFT, RIGHT };
	struct axis y = { fmin(lowest / 2, x.low * plot->narrowest_bandwidth), 1.8 * top, BOTTOM,
			  TOP };

	plot->x = x;
	plot->y = y;
	for (int i = 0; i < plot->nr_verdicts; i++) {
		include(&plot->x, &x, dot_intensity(&plot->verdicts[i]));
		include(&plot->y, &y, plot->verdicts[i].flop_rate);
	}
	/* Every bandwidth starts at the left edge, so that no dot lacks a roof above it. */
	plot->y.low = fmin(plot->y.low, plot->x.low * plot->narrowest_bandwidth);
}

static struct box box_between(struct spot a, struct spot b)
{
	return (struct box){ a.x, a.y, hypot(b.x - a.x, b.y - a.y), 2,
			     atan2(b.y - a.y, b.x - a.x) };
}

static void put_line(struct plot *plot, const char *class, struct spot a, struct spot b)
{
	fprintf(plot->svg, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>", class, a.x, a.y, b.x,
		b.y);
}

/* As put_line(), for a line that labels should avoid. */
static void put_obstacle(struct plot *plot, const char *class, struct spot a, struct spot b)
{
	struct box box = box_between(a, b);

	put_line(plot, class, a, b);
	paint_box(&plot->canvas, &box, INK_LINE);
}

static void put_text(struct plot *plot, const char *class, struct box box, const char *text)
{
	fprintf(plot->svg,
		"<text class=\"%s\" transform=\"translate(%.1f %.1f) rotate(%.1f)\" y=\"%d\">",
		class, box.x, box.y, box.angle * 180 / M_PI, BASELINE);
	print_markup(plot->svg, text);
	fputs("</text>\n", plot->svg);
}

static void put_title(struct plot *plot, char *text)
{
	fputs("<title>", plot->svg);
	print_markup(plot->svg, text);
	fputs("</title>", plot->svg);
	free(text);
}

/* Each power of ten gets a line and a number, and its multiples get fainter lines. */
static void draw_grid(struct plot *plot, const struct axis *axis, double unit)
{
	for (int power = floor(log10(axis->low)); power < log10(axis->high); power++) {
		for (int multiple = 1; multiple < 10; multiple++) {
			double value = multiple * exp10(power), at = position(axis, value);
			bool is_x = axis == &plot->x;
			char label[32];

			if (value < axis->low || value > axis->high)
				continue;
			put_line(plot, multiple == 1 ? "grid" : "grid minor",
				 is_x ? (struct spot){ at, TOP } : (struct spot){ LEFT, at },
				 is_x ? (struct spot){ at, BOTTOM } : (struct spot){ RIGHT, at });
			if (multiple != 1)
				continue;
			snprintf(label, sizeof(label), "%g", value / unit);
			put_text(plot, is_x ? "middle" : "end",
				 (struct box){ .x = is_x ? at : LEFT - 8,
					       .y = is_x ? BOTTOM + 14 : at },
				 label);
		}
	}
}

static void draw_frame(struct plot *plot)
{
	const struct box margins[] = {
		{ 0, TOP / 2.0, CANVAS_WIDTH, TOP, 0 },
		{ 0, CANVAS_HEIGHT / 2.0, LEFT, CANVAS_HEIGHT, 0 },
		{ RIGHT, CANVAS_HEIGHT / 2.0, CANVAS_WIDTH - RIGHT, CANVAS_HEIGHT, 0 },
		{ 0, (BOTTOM + CANVAS_HEIGHT) / 2.0, CANVAS_WIDTH, CANVAS_HEIGHT - BOTTOM, 0 },
	};

	draw_grid(plot, &plot->x, 1);
	draw_grid(plot, &plot->y, 1e9);
	fprintf(plot->svg, "<path class=\"frame\" d=\"M%d %dV%dH%dV%dZ\"/>\n", LEFT, TOP, BOTTOM,
		RIGHT, TOP);
	put_text(plot, "middle caption",
		 (struct box){ .x = (LEFT + RIGHT) / 2.0, .y = BOTTOM + 36 },
		 "Arithmetic intensity (FLOP/byte)");
	put_text(plot, "middle caption",
		 (struct box){ .x = 9, .y = (TOP + BOTTOM) / 2.0, .angle = -M_PI_2 }, "GFLOP/s");
	for (size_t i = 0; i < ARRAY_SIZE(margins); i++)
		paint_box(&plot->canvas, &margins[i], INK_SOLID);
}

/* A label starts with the value on the axis. It moves down if the one above is in the way. */
static void draw_peaks(struct plot *plot)
{
	double free_y = 0;

	for (int i = 0; i < plot->nr_peaks; i++) {
		const struct peak *peak = &plot->peaks[i];
		struct spot start = spot_of(plot, peak->rate / plot->widest_bandwidth, peak->rate);
		struct box label = { .x = RIGHT + 14, .y = fmax(start.y, free_y) };
		char *name = format_text("%s %s", text_in(peak->row, "instructions"),
					 text_in(peak->row, "precision"));
		char *text = format_text("%.*f  %s", peak->rate < 1e11, peak->rate / 1e9, name);

		fputs("<g>", plot->svg);
		put_title(plot, format_text("%s-precision peak: %s", name,
					    rate_text(peak->rate, "FLOP/s").text));
		put_obstacle(plot, peak->is_top ? "roof peak" : "roof peak lower", start,
			     (struct spot){ RIGHT, start.y });
		put_line(plot, "leader", (struct spot){ RIGHT, start.y },
			 (struct spot){ label.x - 3, label.y });
		put_text(plot, peak->is_top ? "strong" : "lesser", label, text);
		fputs("</g>\n", plot->svg);
		free_y = label.y + LABEL_HEIGHT;
		free(text);
		free(name);
	}
}

/* A bandwidth rises from the left edge to the highest peak. */
static void ends_of_bandwidth(const struct plot *plot, int level, struct spot ends[2])
{
	double bandwidth = plot->bandwidths[level], top = plot->peaks[0].rate;

	ends[0] = spot_of(plot, plot->x.low, plot->x.low * bandwidth);
	ends[1] = spot_of(plot, top / bandwidth, top);
}

static void draw_bandwidth(struct plot *plot, int level)
{
	struct spot ends[2];

	ends_of_bandwidth(plot, level, ends);
	fprintf(plot->svg, "<g class=\"%s\">", level_words[level]);
	put_title(plot, format_text("%s bandwidth: %s", level_words[level],
				    rate_text(plot->bandwidths[level], "B/s").text));
	put_obstacle(plot, "roof", ends[0], ends[1]);
	fputs("</g>\n", plot->svg);
}

/* The cheapest of the places that have been offered for a label. */
struct choice {
	struct box box;
	double cost;
};

static void offer(struct plot *plot, struct choice *choice, struct box box, double penalty)
{
	double cost =
		penalty < choice->cost ? penalty + cost_of_box(&plot->canvas, &box) : INFINITY;

	if (cost < choice->cost)
		*choice = (struct choice){ box, cost };
}

static void put_label(struct plot *plot, const char *class, struct box box, const char *text)
{
	put_text(plot, class, box, text);
	box.x -= 2 * cos(box.angle);
	box.y -= 2 * sin(box.angle);
	box.width += 4;
	paint_box(&plot->canvas, &box, INK_SOLID);
}

/* The label lies along the line: above it if there is room, and as far to the left as it can. */
static void label_bandwidth(struct plot *plot, int level)
{
	char *text = format_text("%s: %s", level_words[level],
				 rate_text(plot->bandwidths[level], "B/s").text);
	struct choice choice = { .cost = INFINITY };
	struct spot ends[2];
	struct box line;

	ends_of_bandwidth(plot, level, ends);
	line = box_between(ends[0], ends[1]);
	for (int along = 16; along + CHARACTER_WIDTH * strlen(text) < line.width; along += 8) {
		for (int across = -11; across <= 11; across += 22) {
			struct box box = {
				line.x + along * cos(line.angle) - across * sin(line.angle),
				line.y + along * sin(line.angle) + across * cos(line.angle),
				CHARACTER_WIDTH * strlen(text),
				LABEL_HEIGHT - 2,
				line.angle,
			};

			offer(plot, &choice, box, along / 4.0 + (across > 0 ? 40 : 0));
		}
	}
	fprintf(plot->svg, "<g class=\"%s\">", level_words[level]);
	if (isfinite(choice.cost))
		put_label(plot, "label bandwidth", choice.box, text);
	fputs("</g>\n", plot->svg);
	free(text);
}

/* Returns as much of @name as fits a label, as a new string. */
static char *shorten(const char *name)
{
	char *text = as_valid_utf8(name), *end = text, *shortened;

	if (text_width(text) <= LONGEST_LABEL)
		return text;
	/* The end is kept, because the paths of nested regions differ there. */
	while (text_width(end) >= LONGEST_LABEL)
		end += (unsigned char)*end < 0x80 ? 1 : utf8_character_length(end) ?: 1;
	shortened = format_text("\u2026%s", end);
	free(text);
	return shortened;
}

/* Try eight directions, at growing distances. A label that finds no room is left to the tooltip. */
static void label_dot(struct plot *plot, const struct verdict *verdict)
{
	static const int directions[][2] = { { 1, 0 },	{ -1, 0 }, { 1, 1 },   { 0, 1 },
					     { -1, 1 }, { 1, -1 }, { -1, -1 }, { 0, -1 } };
	char *text = shorten(verdict->point.name);
	double width = CHARACTER_WIDTH * text_width(text);
	struct choice choice = { .cost = INFINITY };
	struct spot dot = dot_of(plot, verdict), nearest;

	for (int distance = DOT_RADIUS + 5; distance < 90; distance += 12) {
		for (size_t i = 0; i < ARRAY_SIZE(directions); i++) {
			int right = directions[i][0], down = directions[i][1];
			double step = distance / hypot(right, down);
			struct box box = { dot.x + right * step + (right - 1) * width / 2,
					   dot.y + down * (step + LABEL_HEIGHT / 2.0), width,
					   LABEL_HEIGHT, 0 };

			offer(plot, &choice, box, 8 * distance + i);
		}
	}
	if (isfinite(choice.cost)) {
		nearest.x = fmin(fmax(dot.x, choice.box.x), choice.box.x + width);
		nearest.y = fmin(fmax(dot.y, choice.box.y - LABEL_HEIGHT / 2.0),
				 choice.box.y + LABEL_HEIGHT / 2.0);
		put_obstacle(plot, "leader", dot, nearest);
		put_label(plot, "label strong", choice.box, text);
	}
	free(text);
}

/* Returns the direction, in degrees, in which the dot lies beyond the frame, or NaN. */
static double direction_off_scale(const struct plot *plot, const struct verdict *verdict)
{
	double intensity = dot_intensity(verdict), rate = verdict->flop_rate;
	int right = (intensity > plot->x.high) - (intensity < plot->x.low);
	int down = (rate < plot->y.low) - (rate > plot->y.high);

	return right || down ? atan2(down, right) * 180 / M_PI : NAN;
}

static void put_marker(struct plot *plot, const struct verdict *verdict)
{
	const char *class = verdict->point.is_estimate ? "dot estimate" : "dot";
	double direction = direction_off_scale(plot, verdict);
	struct spot dot = dot_of(plot, verdict);

	if (isnan(direction))
		fprintf(plot->svg, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%d\"/>", class,
			dot.x, dot.y, DOT_RADIUS);
	else
		fprintf(plot->svg,
			"<path class=\"%s\" transform=\"translate(%.1f %.1f) rotate(%.0f)\" "
			"d=\"M7 0L-6 7V-7Z\"/>",
			class, dot.x, dot.y, direction);
}

/* The same work has another intensity at each level. These marks show while the dot is pointed at. */
static void put_other_levels(struct plot *plot, const struct verdict *verdict)
{
	struct spot dot = dot_of(plot, verdict);

	for (int level = 0; level < NR_LEVELS; level++) {
		double intensity = intensity_at(verdict, level);
		struct spot spot = { position(&plot->x, intensity), dot.y };

		if (level == verdict->dot_level ||
		    !(intensity >= plot->x.low && intensity <= plot->x.high))
			continue;
		fprintf(plot->svg, "<g class=\"other %s\">", level_words[level]);
		put_line(plot, "leader", dot, spot);
		fprintf(plot->svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\"/></g>", spot.x, spot.y);
	}
}

static char *tooltip(const struct verdict *verdict)
{
	json_t *item = describe_verdict(verdict);
	char *text =
		format_text("%s: %s at %.3g FLOP/byte (%s). %s", verdict->point.name,
			    rate_text(verdict->flop_rate, "FLOP/s").text, dot_intensity(verdict),
			    verdict->point.traffic[verdict->dot_level], text_in(item, "finding"));

	json_decref(item);
	return text;
}

/* A stem leads from the dot to the speed that its binding roof allows. */
static void draw_stem(struct plot *plot, const struct verdict *verdict)
{
	struct spot dot = dot_of(plot, verdict);
	struct spot roof = { dot.x, position(&plot->y, verdict->flop_rate / verdict->share) };
	struct box box = { dot.x - DOT_RADIUS - 1, dot.y, 2 * DOT_RADIUS + 2, 2 * DOT_RADIUS + 2,
			   0 };

	fprintf(plot->svg, "<g class=\"%s\">", level_words[verdict->dot_level]);
	put_obstacle(plot, "stem", dot, roof);
	put_line(plot, "tick", (struct spot){ roof.x - 4, roof.y },
		 (struct spot){ roof.x + 4, roof.y });
	fputs("</g>\n", plot->svg);
	paint_box(&plot->canvas, &box, INK_SOLID);
}

static void draw_dot(struct plot *plot, const struct verdict *verdict)
{
	fprintf(plot->svg, "<g class=\"point %s\">", level_words[verdict->dot_level]);
	put_title(plot, tooltip(verdict));
	put_other_levels(plot, verdict);
	put_marker(plot, verdict);
	fputs("</g>\n", plot->svg);
}

static void draw(struct plot *plot)
{
	draw_frame(plot);
	draw_peaks(plot);
	for (int level = 0; level < NR_LEVELS; level++) {
		if (!isnan(plot->bandwidths[level]))
			draw_bandwidth(plot, level);
	}
	for (int i = 0; i < plot->nr_verdicts; i++)
		draw_stem(plot, &plot->verdicts[i]);
	for (int level = 0; level < NR_LEVELS; level++) {
		if (!isnan(plot->bandwidths[level]))
			label_bandwidth(plot, level);
	}
	for (int i = 0; i < plot->nr_verdicts && i < MAX_LABELS; i++)
		label_dot(plot, &plot->verdicts[i]);
	/* The first dots come last, so that they are on top. */
	for (int i = plot->nr_verdicts - 1; i >= 0; i--)
		draw_dot(plot, &plot->verdicts[i]);
}

void plot_roofline(FILE *page, const json_t *roofs, struct extent extent,
		   const struct verdict *verdicts, int nr_verdicts)
{
	struct plot *plot = allocate(1, sizeof(*plot));

	plot->svg = page;
	plot->verdicts = verdicts;
	plot->nr_verdicts = nr_verdicts;
	plot->widest_bandwidth = plot->narrowest_bandwidth = NAN;
	for (int level = 0; level < NR_LEVELS; level++) {
		plot->bandwidths[level] = bandwidth_roof(roofs, level, extent);
		plot->widest_bandwidth = fmax(plot->widest_bandwidth, plot->bandwidths[level]);
		plot->narrowest_bandwidth =
			fmin(plot->narrowest_bandwidth, plot->bandwidths[level]);
	}
	choose_peaks(plot, roofs, extent);
	choose_axes(plot);
	fprintf(page,
		"<div class=\"scroll\" tabindex=\"0\"><svg class=\"roofline\" viewBox=\"0 0 %d %d\" "
		"role=\"img\" aria-label=\"Roofline chart\">\n",
		CANVAS_WIDTH, CANVAS_HEIGHT);
	draw(plot);
	fputs("</svg></div>\n", page);
	free(plot);
}
