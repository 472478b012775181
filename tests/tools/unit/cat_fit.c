// SPDX-License-Identifier: BSD-3-Clause
/*
 * papi analyze's fit on synthetic responses with noise. No test machine counts
 * cache misses or arithmetic, so these events are models, written here from the
 * loops' names and sizes where they can be.
 */
#include <math.h>

#include "../../../tools/papi/analyze/preset_check.h"
#include "check.h"
#include "tool.h"

#define L1 8192
#define L2 65536
#define L3 524288
#define TRIALS 5

typedef double model(const struct benchmark *benchmark, const struct point *point);

static struct subject subject;
static unsigned short seed[3];

static double known(const struct point *point, int quantity)
{
	return isnan(point->known[quantity]) ? 0.3 : point->known[quantity];
}

/* Misses set in gradually, some lines survive any overflow, and prefetching hides others. */
static double misses(const struct point *point, double cache)
{
	double rate = fmax(0, 1 - 0.45 * cache / point->size);

	if (strstr(point->series, "sequential") || strstr(point->series, "straight"))
		return 0.05 * rate;
	return strstr(point->series, "stride 64") ? 0.6 * rate : rate;
}

static double l1_load_misses(const struct benchmark *benchmark, const struct point *point)
{
	return sweeps_data(benchmark) ? misses(point, L1) : 0;
}

static double l2_load_misses(const struct benchmark *benchmark, const struct point *point)
{
	return sweeps_data(benchmark) ? misses(point, L2) : 0;
}

static double l3_load_misses(const struct benchmark *benchmark, const struct point *point)
{
	return sweeps_data(benchmark) ? misses(point, L3) : 0;
}

static double l2_load_hits(const struct benchmark *benchmark, const struct point *point)
{
	return l1_load_misses(benchmark, point) - l2_load_misses(benchmark, point);
}

static double l1_store_misses(const struct benchmark *benchmark, const struct point *point)
{
	return benchmark == &write_benchmark ? misses(point, L1) : 0;
}

static double l1_data_misses(const struct benchmark *benchmark, const struct point *point)
{
	return l1_load_misses(benchmark, point) + l1_store_misses(benchmark, point);
}

static double l1_code_misses(const struct benchmark *benchmark, const struct point *point)
{
	return benchmark == &icache_benchmark ? misses(point, L1) : 0;
}

static double mispredictions(const struct benchmark *benchmark, const struct point *point)
{
	return benchmark == &branch_benchmark && strstr(point->series, "random") ? 0.48 : 0.002;
}

/* The textbook's counts for the dense loops. */
static double operations(const struct benchmark *benchmark, const struct point *point)
{
	double n = point->size, bits = strstr(point->series, "SVE") ? 512 : atoi(point->series);

	if (strstr(point->series, "normalisation"))
		return 3 * n;
	if (strstr(point->series, "Cholesky"))
		return n * (n + 1) * (2 * n + 1) / 6;
	if (strstr(point->series, "product"))
		return n * n * (2 * n - 1);
	if (benchmark != &vector_benchmark && !strstr(point->series, "scalar"))
		return 0;
	return n * (bits ? bits / (strstr(point->series, "single") ? 32 : 64) : 1) *
	       (strstr(point->series, "fma") ? 2 : 1);
}

static double double_operations(const struct benchmark *benchmark, const struct point *point)
{
	return strstr(point->series, "double") ? operations(benchmark, point) : 0;
}

/* As Intel's FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE. */
static double packed_256_single(const struct benchmark *benchmark, const struct point *point)
{
	return strstr(point->series, "256-bit single") ? operations(benchmark, point) / 8 : 0;
}

static double twice_the_loads(const struct benchmark *benchmark, const struct point *point)
{
	return 2 * known(point, LOADS);
}

static double loads_and_branches(const struct benchmark *benchmark, const struct point *point)
{
	return known(point, LOADS) + known(point, TAKEN_CONDITIONALS);
}

static double chance(const struct benchmark *benchmark, const struct point *point)
{
	return erand48(seed) * known(point, INSTRUCTIONS);
}

static double nothing(const struct benchmark *benchmark, const struct point *point)
{
	return 0;
}

static double interrupts(const struct benchmark *benchmark, const struct point *point)
{
	return 1e-6 * known(point, INSTRUCTIONS);
}

static void build(struct subject *built, const struct config *config)
{
	for (int which = 0; which < NR_BENCHMARKS; which++) {
		struct response *response = &built->responses[which];

		init_response(response, "model", benchmarks[which], config);
		for (int i = 0; i < response->nr_points; i++) {
			struct loop loop = { 0 };

			benchmarks[which]->build(config, i, &loop);
			response->points[i] = loop.point;
			release_loop(&loop);
		}
	}
}

/* A processor with every width. Only the data loops are run, while they are built. */
static int set_up(void **state)
{
	struct config config;

	default_config(&config);
	memset(config.processor.has_width, true, sizeof(config.processor.has_width));
	config.processor.has_fma = true;
	config.processor.sve_bits = 512;
	for (int side = 0; side < NR_SIDES; side++) {
		config.levels[0].size[side] = L1;
		config.levels[1].size[side] = L2;
		config.levels[2].size[side] = L3;
	}
	for (int level = 0; level < NR_CACHE_LEVELS; level++)
		config.levels[level].points = 3;
	build(&subject, &config);
	return 0;
}

/* Each count is off by up to @noise of itself, and by a stray event in 1 / @noise² instructions. */
static struct finding respond(model *event, double noise)
{
	for (int which = 0; which < NR_BENCHMARKS; which++) {
		struct response *response = &subject.responses[which];

		for (int i = 0; i < response->nr_points; i++) {
			const struct point *point = &response->points[i];

			response->values[i] =
				event(benchmarks[which], point) *
					(1 + noise * (2 * erand48(seed) - 1)) +
				noise * noise * erand48(seed) * known(point, INSTRUCTIONS);
		}
	}
	return examine(&subject);
}

static void assert_counts(model *event, double noise, const char *expected, enum verdict worst)
{
	for (int trial = 0; trial < (noise ? TRIALS : 1); trial++) {
		struct finding finding = respond(event, noise);
		char *text = describe_finding(&finding);

		assert_string_equal(text, expected);
		assert_in_range(finding.verdict, VERDICT_EXACT, worst);
		free(text);
		free_finding(&finding);
	}
}

static void tallies_are_the_textbook_counts(void **state)
{
	assert_counts(operations, 0, "FP operations", VERDICT_EXACT);
	assert_counts(double_operations, 0, "double-precision operations", VERDICT_EXACT);
}

static void arithmetic_is_found_under_noise(void **state)
{
	assert_counts(operations, 0.03, "FP operations", VERDICT_CLOSE);
	assert_counts(packed_256_single, 0.03, "256-bit single-precision instructions (FMA twice)",
		      VERDICT_CLOSE);
}

static void caches_are_told_apart_under_noise(void **state)
{
	assert_counts(l1_load_misses, 0.1, "L1 load misses", VERDICT_ROUGH);
	assert_counts(l2_load_misses, 0.1, "L2 load misses", VERDICT_ROUGH);
	assert_counts(l3_load_misses, 0.1, "L3 load misses", VERDICT_ROUGH);
	assert_counts(l2_load_hits, 0.1, "L2 load hits", VERDICT_ROUGH);
	assert_counts(l1_store_misses, 0.1, "L1 store misses", VERDICT_ROUGH);
	assert_counts(l1_data_misses, 0.1, "L1 data misses", VERDICT_ROUGH);
	assert_counts(l1_code_misses, 0.1, "L1 code misses", VERDICT_ROUGH);
}

static void mispredictions_are_found_under_noise(void **state)
{
	assert_counts(mispredictions, 0.1, "mispredicted branches", VERDICT_ROUGH);
}

static void a_multiple_has_its_factor(void **state)
{
	struct finding finding = respond(twice_the_loads, 0.01);

	assert_int_equal(finding.nr_fits, 1);
	assert_string_equal(finding.fits->signature->name, "loads");
	assert_between(finding.fits->factor, 1.98, 2.02);
	free_finding(&finding);
}

static void assert_verdict(model *event, enum verdict verdict)
{
	struct finding finding = respond(event, 0);

	assert_int_equal(finding.verdict, verdict);
	assert_int_equal(finding.nr_fits, 0);
	free_finding(&finding);
}

static void nothing_is_made_up(void **state)
{
	assert_verdict(nothing, VERDICT_DEAD);
	assert_verdict(interrupts, VERDICT_RARE);
	assert_verdict(loads_and_branches, VERDICT_NONE);
	for (int trial = 0; trial < TRIALS; trial++)
		assert_verdict(chance, VERDICT_NONE);
}

static void assert_status(const char *preset, model *event, const char *note, const char *status,
			  bool passes)
{
	struct finding finding = respond(event, 0);
	json_t *row = json_object();

	subject.event = preset;
	assert_int_equal(check_preset(row, &subject, &finding, note), passes);
	assert_string_equal(json_string_value(json_object_get(row, "status")), status);
	json_decref(row);
	free_finding(&finding);
}

static void presets_are_held_to_their_meanings(void **state)
{
	assert_status("PAPI_DP_OPS", double_operations, NULL, "ok", true);
	assert_status("PAPI_L1_DCM", l1_data_misses, NULL, "ok", true);
	assert_status("PAPI_L2_DCA", l1_data_misses, NULL, "ok", true);
	assert_status("PAPI_L2_DCM", l1_data_misses, NULL, "differs", false);
	assert_status("PAPI_L1_DCM", l1_load_misses, NULL, "differs", false);
	assert_status("PAPI_L1_DCM", l1_load_misses, "loads only", "approximate", true);
	assert_status("PAPI_LD_INS", twice_the_loads, NULL, "differs", false);
	assert_status("PAPI_FP_OPS", nothing, "a note", "dead", false);
	assert_status("PAPI_HW_INT", interrupts, NULL, "untested", true);
}

static void signatures_claim_only_real_presets(void **state)
{
	static const char *const presets[] = {
#define PRESET(name, ...) "PAPI_" #name,
#include "events/preset_list.h"
	};
	size_t count;
	const struct signature *signatures = list_signatures(&count);
	int claimed = 0, found = 0;

	for (size_t i = 0; i < count; i++)
		for (const char *next = signatures[i].presets; *next; next++)
			claimed += *next == ' ';
	for (int i = 0; i < NR_OF(presets); i++)
		found += !!preset_signature(presets[i]);
	assert_int_equal(found, claimed);
	assert_int_equal(found, 60);
}

/* As on an architecture that has no encoder. */
static void data_benchmarks_run_without_generated_code(void **state)
{
	bool chosen[NR_BENCHMARKS] = { true, true, true, true, true, true, true };
	struct loop loop = { 0 };
	struct config config;
	void *start;

	default_config(&config);
	config.processor.encoder = NULL;
	config.levels[0].size[DATA_SIDE] = L1;
	assert_int_equal(drop_impossible_benchmarks(&config, chosen), NR_BENCHMARKS - 2);
	assert_true(chosen[find_benchmark("dcr")] && chosen[find_benchmark("dcw")]);

	/* All of L1: 64 links, in one cycle. */
	write_benchmark.build(&config, 3, &loop);
	assert_true(isnan(loop.point.known[INSTRUCTIONS]));
	start = loop.pointer;
	run_loop(&loop, 2);
	assert_ptr_not_equal(loop.pointer, start);
	run_loop(&loop, 2);
	assert_ptr_equal(loop.pointer, start);
	release_loop(&loop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tallies_are_the_textbook_counts),
		cmocka_unit_test(arithmetic_is_found_under_noise),
		cmocka_unit_test(caches_are_told_apart_under_noise),
		cmocka_unit_test(mispredictions_are_found_under_noise),
		cmocka_unit_test(a_multiple_has_its_factor),
		cmocka_unit_test(nothing_is_made_up),
		cmocka_unit_test(presets_are_held_to_their_meanings),
		cmocka_unit_test(signatures_claim_only_real_presets),
		cmocka_unit_test(data_benchmarks_run_without_generated_code),
	};

	return cmocka_run_group_tests(tests, set_up, NULL);
}
