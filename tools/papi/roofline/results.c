// SPDX-License-Identifier: BSD-3-Clause
/* Turning the metrics of a result into points under the roofs. */
#include "results.h"

#include <limits.h>

#include "chart.h"
#include "document.h"
#include "store.h"
#include "text.h"
#include "tool.h"

#define MEGA 1e6
/* A mean number of busy threads that exceeds a whole number by less than this is rounded down. */
#define THREAD_SLACK 0.25

/* @metrics is a stat result's array of rows, or a region's object. */
static const json_t *find_metric(const json_t *metrics, const char *name)
{
	const json_t *row;
	size_t i;

	json_array_foreach(metrics, i, row) {
		if (!strcmp(text_in(row, "name") ?: "", name))
			return row;
	}
	return json_object_get(metrics, name);
}

/* Returns NaN if the metric has no value. One that is an estimate makes @point an estimate. */
static double take_value(struct roofline_point *point, const json_t *metrics, const char *name)
{
	const json_t *metric = find_metric(metrics, name);

	if (!json_is_number(json_object_get(metric, "value")))
		return NAN;
	point->is_estimate |= json_is_false(json_object_get(metric, "exact")) ||
			      strcmp(text_in(metric, "status") ?: "exact", "exact") != 0;
	return number_in(metric, "value");
}

/* @rate_seconds is the time that the result has divided its rates by. */
static struct roofline_point point_of(const json_t *metrics, double rate_seconds)
{
	struct roofline_point point = UNKNOWN_POINT;
	double time_ratio = number_in(find_metric(metrics, "dp_flops"), "time_ratio") ?: 1;
	double double_flops =
		MEGA * take_value(&point, metrics, "dp_flops") * rate_seconds * time_ratio;

	point.flops = MEGA * take_value(&point, metrics, "fp_operations");
	point.vector_share = take_value(&point, metrics, "vector_share") / 100;
	if (point.flops > 0 && !isnan(double_flops))
		point.double_share = fmin(1, double_flops / point.flops);
	point.bytes[LEVEL_L2] = MEGA * take_value(&point, metrics, "l2_bytes");
	point.bytes[LEVEL_L3] = MEGA * take_value(&point, metrics, "l3_bytes");
	point.bytes[LEVEL_DRAM] = MEGA * take_value(&point, metrics, "dram_bytes");
	point.traffic[LEVEL_L2] = "reads from the L2";
	point.traffic[LEVEL_L3] = "reads from the L3";
	point.traffic[LEVEL_DRAM] = "the whole node's DRAM traffic";
	if (isnan(point.bytes[LEVEL_DRAM])) {
		point.bytes[LEVEL_DRAM] = MEGA * take_value(&point, metrics, "core_dram_bytes");
		point.traffic[LEVEL_DRAM] = "the cores' own reads from DRAM";
	}
	return point;
}

/* @busy_seconds is a sum over threads, of which there were at least @least. */
static void place_on_threads(struct roofline_point *point, const json_t *document,
			     double busy_seconds, json_int_t least)
{
	double mean = ceil(busy_seconds / point->seconds - THREAD_SLACK);

	point->threads = (int)fmin(fmax(fmax(mean, (double)least), 1), INT_MAX);
	point->nodes = (int)fmin((double)json_array_size(json_object_get(document, "hosts")),
				 point->threads);
}

static void add_point(struct roofline *roofline, struct roofline_point point)
{
	if (isnan(point.flops) || !(point.seconds > 0))
		return;
	roofline->points = grow_array(roofline->points, roofline->nr_points, sizeof(point));
	roofline->points[roofline->nr_points++] = point;
}

/* Only a command has the CPU time that tells on how many cores it ran. */
static void add_command(struct roofline *roofline, const json_t *result)
{
	const char *program =
		json_string_value(json_array_get(json_object_get(result, "command"), 0));
	double seconds = number_in(result, "seconds");
	struct roofline_point point = point_of(json_object_get(result, "metrics"), seconds);

	if (!program || !json_object_get(result, "user_seconds"))
		return;
	point.name = basename(program);
	point.seconds = seconds;
	place_on_threads(&point, result,
			 number_in(result, "user_seconds") + number_in(result, "system_seconds"),
			 integer_in(result, "ranks"));
	add_point(roofline, point);
}

/* A region's counts and its "seconds" include those of the workers that ran regions within it. */
static void add_region(struct roofline *roofline, const json_t *document, const json_t *region)
{
	double busy_seconds = number_in(region, "seconds");
	struct roofline_point point = point_of(json_object_get(region, "metrics"), busy_seconds);

	point.name = text_in(region, "name");
	point.seconds = number_in(json_object_get(region, "ranks"), "max_seconds");
	place_on_threads(&point, document, busy_seconds,
			 integer_in(json_object_get(region, "threads"), "count"));
	/* A report does not say when each thread was in the region. */
	point.assumes_overlap = integer_in(json_object_get(region, "threads"), "count") >
				integer_in(json_object_get(region, "ranks"), "count");
	point.is_estimate |= point.assumes_overlap;
	add_point(roofline, point);
}

static int compare_longest_first(const void *left, const void *right)
{
	const struct roofline_point *a = left, *b = right;

	return COMPARE(b->seconds, a->seconds) ?: strcmp(a->name, b->name);
}

static json_t *load_roofs_for(const json_t *document, const struct roofline *roofline)
{
	json_t *node = json_pack("{ss sO*}", "model", text_in(document, "cpu") ?: "", "cpus",
				 json_object_get(document, "node_cpus")),
	       *roofs;
	int threads = 1;
	char *why_not;

	for (int i = 0; i < roofline->nr_points; i++) {
		const struct roofline_point *point = &roofline->points[i];

		threads = (int)fmax(threads, ceil((double)point->threads / (point->nodes ?: 1)));
	}
	roofs = load_roofs(node, threads, &why_not);
	if (!roofs) {
		warn_text("the roofline is left out: %s", why_not);
		free(why_not);
	}
	json_decref(node);
	return roofs;
}

struct roofline make_roofline(const json_t *document, json_t *roofs, int top)
{
	const json_t *regions = json_object_get(document, "regions"), *region;
	struct roofline roofline = { 0 };
	size_t i;

	if (!regions)
		add_command(&roofline, document);
	json_array_foreach(regions, i, region)
		add_region(&roofline, document, region);
	if (!roofline.nr_points)
		return roofline;
	qsort(roofline.points, roofline.nr_points, sizeof(*roofline.points), compare_longest_first);
	roofline.nr_points = top && top < roofline.nr_points ? top : roofline.nr_points;
	roofline.roofs = roofs ? json_incref(roofs) : load_roofs_for(document, &roofline);
	if (!roofline.roofs)
		roofline.nr_points = 0;
	return roofline;
}

void free_roofline(struct roofline *roofline)
{
	json_decref(roofline->roofs);
	free(roofline->points);
}

void print_result_roofline(FILE *stream, const struct roofline *roofline)
{
	if (!roofline->nr_points)
		return;
	fputc('\n', stream);
	print_roofline(stream, roofline->roofs, roofline->points, roofline->nr_points);
}

void page_result_roofline(FILE *page, const struct roofline *roofline)
{
	if (roofline->nr_points)
		page_roofline(page, roofline->roofs, roofline->points, roofline->nr_points);
}

json_t *describe_roofline(const struct roofline *roofline)
{
	if (!roofline->nr_points)
		return NULL;
	return roofline_json(roofline->roofs, roofline->points, roofline->nr_points);
}
