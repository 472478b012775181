// SPDX-License-Identifier: BSD-3-Clause
/*
 * Verdicts, charts and the choice among stored roofs. The fixture has 16 cores. One core has a peak
 * of 80 GFLOP/s, or 10 in scalar code, and 20 GB/s from DRAM; all have 1000, 125 and 100.
 */
#include "check.h"
#include "document.h"
#include "roofline/chart.h"
#include "roofline/store.h"
#include "tool.h"

#define FIXTURE "tests/fixtures/roofs_v1.json"
#define assert_near(value, wanted) assert_between(value, 0.999 * (wanted), 1.001 * (wanted))
#define assert_says(key, part) assert_has(text_in(item, key), part)
#define assert_has(text, part)                                   \
	do {                                                     \
		if (!strstr((text) ?: "", part))                 \
			fail_msg("no '%s' in '%s'", part, text); \
	} while (0)

typedef void write_fn(FILE *, const json_t *, const struct roofline_point *, int);

static json_t *roofs, *item;
static char *output, folder[] = "/tmp/papi-roofline-XXXXXX";

static struct roofline_point point_of(double gflops, double dram_gb, int threads)
{
	struct roofline_point point = UNKNOWN_POINT;

	point.name = "loop";
	point.seconds = 2;
	point.flops = 2e9 * gflops;
	point.bytes[LEVEL_DRAM] = 2e9 * dram_gb;
	point.double_share = point.vector_share = 1;
	point.threads = threads;
	return point;
}

static void judge(struct roofline_point point)
{
	json_t *document = roofline_json(roofs, &point, 1);

	json_decref(item);
	item = json_incref(json_array_get(json_object_get(document, "points"), 0));
	json_decref(document);
}

static void assert_verdict(const char *standing, const char *bound, double share)
{
	assert_string_equal(text_in(item, "standing"), standing);
	assert_string_equal(text_in(item, "bound"), bound);
	assert_near(number_in(item, "share"), share);
}

static void write_out(write_fn *write, const struct roofline_point *points, int count)
{
	size_t size;
	FILE *stream;

	free(output);
	stream = open_memstream(&output, &size);
	write(stream, roofs, points, count);
	fclose(stream);
}

static int occurrences(const char *part)
{
	int count = 0;

	for (const char *at = output; (at = strstr(at, part)); at++)
		count++;
	return count;
}

static void the_lowest_roof_binds(void **state)
{
	struct roofline_point point = point_of(1.5, 18, 1);

	point.traffic[LEVEL_DRAM] = "DRAM, from the memory controllers";
	judge(point);
	assert_verdict("at roof", "DRAM", 0.9);
	assert_says("finding", "DRAM bandwidth: 18 GB/s is 90% of the 20 GB/s of 1 core");
	assert_says("advice", "16 cores have 5.0 times");
	assert_says("caveats", "from the memory controllers");

	point.bytes[LEVEL_L2] = 2 * 95e9;
	judge(point);
	assert_verdict("at roof", "L2", 0.95);

	point = point_of(72, 1, 1);
	point.bytes[LEVEL_L1] = 2 * 150e9;
	judge(point);
	assert_near(number_in(item, "flops_per_byte"), 72);
	assert_verdict("at roof", "compute", 0.9);
	assert_says("roof", "AVX-512 double-precision peak");
	judge(point_of(32, 1, 1));
	assert_verdict("below", "compute", 0.4);
	judge(point_of(0.1, 1, 1));
	assert_verdict("far below", "DRAM", 0.05);
}

static void a_loop_that_only_reads_can_be_at_its_roof(void **state)
{
	judge(point_of(1, 11, 1));
	assert_verdict("at roof", "DRAM", 0.55);
	assert_says("finding", "reads alone reach 12 GB/s");
}

static void the_peak_follows_precision_and_vectors(void **state)
{
	struct roofline_point point = point_of(9, 5, 1);

	point.vector_share = 0;
	judge(point);
	assert_verdict("at roof", "compute", 0.9);
	assert_says("roof", "scalar double");
	assert_says("advice", "up to 4.0 times as fast before it meets the DRAM");

	point.vector_share = 0.5;
	judge(point);
	assert_near(number_in(item, "compute_roof"), 1 / (0.5 / 80 + 0.5 / 10));
	point.vector_share = NAN;
	point.double_share = 0.5;
	judge(point);
	assert_near(number_in(item, "compute_roof"), 1 / (0.5 / 80 + 0.5 / 160));

	point = point_of(120, 1, 1);
	point.double_share = NAN;
	judge(point);
	assert_verdict("at roof", "compute", 0.75);
	assert_says("caveats", "taken to be single");
}

static void roofs_scale_with_cores_and_nodes(void **state)
{
	struct roofline_point point = point_of(1, 50, 4);

	judge(point);
	assert_near(number_in(item, "share"), 50.0 / 80);
	assert_says("caveats", "upper bound");
	judge(point_of(1, 50, 8));
	assert_near(number_in(item, "share"), 0.5);
	judge(point_of(500, 1, 32));
	assert_near(number_in(item, "share"), 0.5);
	assert_near(number_in(item, "cores"), 16);

	point = point_of(1, 150, 48);
	point.nodes = 3;
	judge(point);
	assert_says("finding", "50% of the 300 GB/s of 3 nodes of 16 cores");
}

static void odd_points_are_named_and_not_misplaced(void **state)
{
	struct roofline_point points[] = {
		point_of(0, 18, 1), point_of(NAN, NAN, 1), point_of(5, NAN, 1),
		point_of(5, 1, 1),  point_of(-1, -1, 0),   UNKNOWN_POINT,
	};

	points[3].seconds = 0;
	judge(points[0]);
	assert_verdict("at roof", "DRAM", 0.9);
	assert_says("finding", "no floating-point work");
	judge(points[1]);
	assert_says("finding", "FLOPs are unknown");
	assert_true(json_is_null(json_object_get(item, "share")));
	judge(points[2]);
	assert_says("caveats", "DRAM may bind it instead");
	judge(points[3]);
	assert_says("finding", "time is unknown");
	write_out(page_roofline, points, NR_OF(points));
	assert_int_equal(occurrences("class=\"dot"), 0);
	assert_int_equal(occurrences("class=\"finding\""), NR_OF(points));
	assert_int_equal(occurrences("nan"), 0);

	judge(point_of(1, 30, 1));
	assert_verdict("above", "DRAM", 1.5);
	points[0] = point_of(50, 0, 1);
	write_out(page_roofline, points, 1);
	assert_int_equal(occurrences("<path class=\"dot\""), 1);
}

/* Read numbers from @output, where it first has the part of @format that precedes them. */
#define scan(start, format, ...) \
	assert_true(sscanf(strstr(output, start) ?: "", start format, __VA_ARGS__) > 0)

static void a_dot_at_the_roof_lies_on_its_line(void **state)
{
	struct roofline_point point = point_of(10, 20, 1);
	double x = 0, y = 0, x1 = 0, y1 = 0, x2 = 0, y2 = 0;

	write_out(page_roofline, &point, 1);
	scan("<circle class=\"dot\" cx=\"", "%lf\" cy=\"%lf", &x, &y);
	scan("DRAM bandwidth: 20 GB/s</title><path class=\"roof\" d=\"M", "%lf %lfL%lf %lf", &x1,
	     &y1, &x2, &y2);
	assert_between(x, x1 + 1, x2 - 1);
	assert_between(y - (y1 + (y2 - y1) * (x - x1) / (x2 - x1)), -0.3, 0.3);
	/* The scalar peak is also at 10 GFLOP/s. */
	scan("10 GFLOP/s</title><path class=\"roof peak lower\" d=\"M", "%lf %lf", &x1, &y1);
	assert_near(y, y1);
}

static void labels_of_crowded_dots_do_not_overlap(void **state)
{
	const char *start = "<text class=\"label strong\" transform=\"translate(";
	struct roofline_point points[30];
	double x[NR_OF(points)], y[NR_OF(points)];
	int count = 0;

	for (int i = 0; i < NR_OF(points); i++)
		points[i] = point_of(2 + 0.01 * i, 5, 1);
	write_out(page_roofline, points, NR_OF(points));
	assert_int_equal(occurrences("class=\"dot\""), NR_OF(points));
	for (const char *at = output; (at = strstr(at, start)); at++, count++) {
		assert_int_equal(sscanf(at + strlen(start), "%lf %lf", &x[count], &y[count]), 2);
		for (int i = 0; i < count; i++)
			assert_true(fabs(x[i] - x[count]) > 4 * 7.2 || fabs(y[i] - y[count]) > 12);
	}
	assert_true(count >= 10);
}

static void each_number_of_cores_has_its_chart(void **state)
{
	struct roofline_point points[] = { point_of(1, 5, 1), point_of(9, 5, 16),
					   point_of(2, 5, 1) };

	write_out(page_roofline, points, NR_OF(points));
	assert_int_equal(occurrences("<svg"), 2);
	assert_has(output, "DRAM: 100 GB/s");
	assert_has(output, "DRAM: 20 GB/s");
}

static void names_stay_text(void **state)
{
	struct roofline_point point = point_of(1, 18, 1);

	point.name = "\xff日本語のとても長い名前の計算領域<script>\"%n\033[2J";
	point.traffic[LEVEL_DRAM] = "<script>\033";
	point.is_estimate = true;
	write_out(page_roofline, &point, 1);
	assert_int_equal(occurrences("<script") + occurrences("\033") + occurrences("\xff"), 0);
	assert_has(output, "&#60;script&#62;&#34;%n");
	assert_has(output, "class=\"dot estimate\"");
	write_out(print_roofline, &point, 1);
	assert_int_equal(occurrences("\033") + occurrences("\xff"), 0);
	assert_has(output, "<script>\"%n?[2J");
	assert_has(output, "an estimated 18 GB/s");
}

/* Store the fixture as a jq program changes it. */
static void store(const char *name, const char *change)
{
	char *command = format_text("jq '.host = \"%s\" | %s' " FIXTURE " >%s/%s.json", name,
				    change, folder, name);

	assert_int_equal(system(command), 0);
	free(command);
}

static void assert_loads(const json_t *node, int threads, const char *host_or_reason)
{
	char *why_not = NULL;
	json_t *loaded = load_roofs(node, threads, &why_not);

	assert_has(loaded ? text_in(loaded, "host") : why_not, host_or_reason);
	json_decref(loaded);
	free(why_not);
}

static void the_best_stored_roofs_are_loaded(void **state)
{
	json_t *node = json_deep_copy(json_object_get(roofs, "node"));
	json_t *model = json_pack("{ss}", "model", text_in(node, "model"));
	char *why_not;

	json_object_set_new(json_object_get(node, "used"), "cpus", json_integer(4));
	json_object_set_new(json_object_get(node, "used"), "cores", json_integer(2));
	store("other", ".node.model = \"Other\"");
	assert_loads(node, 1, "no roofs are stored");
	assert_loads(NULL, 1, "does not say on which type");

	store("pair", ".node.used += { cpus: 4, cores: 2 }");
	json_decref(roofs);
	roofs = load_roofs(node, 8, &why_not);
	judge(point_of(1, 50, 8));
	assert_says("caveats", "extrapolated from 2 cores");

	store("whole", ".");
	assert_loads(node, 4, "pair");
	assert_loads(node, 8, "whole");
	assert_loads(model, 1, "whole");
	store("pair", ".node.used += { cpus: 4, cores: 2 } | .doubts = [\"busy\"]");
	assert_loads(node, 4, "whole");

	store("fat", ".node.memory_gib = 1536");
	assert_loads(node, 8, "whole");
	assert_loads(model, 1, "several types of node");
	json_decref(model);
	json_decref(node);
}

static void doubts_are_shown(void **state)
{
	struct roofline_point point = point_of(1, 18, 1);

	json_array_append_new(json_object_get(roofs, "doubts"), json_string("busy"));
	write_out(page_roofline, &point, 1);
	assert_has(output, "class=\"warning\">These roofs may be too low or incomplete: busy.");
	write_out(print_roofline, &point, 1);
	assert_has(output, "may be too low or incomplete: busy.");
}

static int load_fixture(void **state)
{
	json_decref(roofs);
	roofs = json_load_file(FIXTURE, 0, NULL);
	return !roofs || find_fault_in_roofs(roofs);
}

static int make_folder(void **state)
{
	return !mkdtemp(folder) || setenv("PAPI_ROOF_DIR", folder, 1) ||
	       setenv("XDG_CACHE_HOME", folder, 1);
}

static int remove_folder(void **state)
{
	return system("rm -r \"$PAPI_ROOF_DIR\"");
}

#define roofs_test(function) cmocka_unit_test_setup(function, load_fixture)

int main(void)
{
	const struct CMUnitTest tests[] = {
		roofs_test(the_lowest_roof_binds),
		roofs_test(a_loop_that_only_reads_can_be_at_its_roof),
		roofs_test(the_peak_follows_precision_and_vectors),
		roofs_test(roofs_scale_with_cores_and_nodes),
		roofs_test(odd_points_are_named_and_not_misplaced),
		roofs_test(a_dot_at_the_roof_lies_on_its_line),
		roofs_test(labels_of_crowded_dots_do_not_overlap),
		roofs_test(each_number_of_cores_has_its_chart),
		roofs_test(names_stay_text),
		roofs_test(the_best_stored_roofs_are_loaded),
		roofs_test(doubts_are_shown),
	};

	return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
