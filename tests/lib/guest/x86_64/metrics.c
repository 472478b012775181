// SPDX-License-Identifier: BSD-3-Clause
/* The metrics "topdown" and "memory", and the topdown component, on Zen 4 and Sapphire Rapids. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "guest.h"
#include "loops.h"
#include "meters.h"

#define TURNS 50000
/* Long enough for many turns of each multiplexed group. */
#define LEAST_USEC 400000

#define MAX_INPUTS 16

static struct chain chain;

static int create_chain(void **state)
{
	int result = init_on_cpu_0(state);

	chain = chain_create(2 * cache_size(3));
	return result;
}

static int destroy_chain(void **state)
{
	chain_destroy(&chain);
	return disallow(state);
}

#define chain_test(function) cmocka_unit_test_setup_teardown(function, create_chain, destroy_chain)

static void stream_over_chain(unsigned long turns, void *unused)
{
	stream(chain.size / LINE_SIZE, chain.lines);
}

static void divide(unsigned long turns, void *unused)
{
	const struct fp_loop *loop = fp_loops;

	while (loop->operation != FP_DIVIDE)
		loop++;
	loop->run(turns, NULL);
}

static bool is_exact(PAPIX_meter_t *meter)
{
	for (int i = 0; i < PAPIX_meter_num_values(meter); i++) {
		if (!value_at(meter, i).metric && value_at(meter, i).coverage < 1)
			return false;
	}
	return true;
}

static void measure_once(PAPIX_meter_t *meter, loop_fn *loop)
{
	assert_ok(PAPIX_meter_start(meter));
	loop(TURNS, &chain);
	assert_ok(PAPIX_meter_stop(meter));
}

/* For a meter that has to multiplex on Zen 4. */
static void measure_loop(PAPIX_meter_t *meter, loop_fn *loop)
{
	long long end = PAPI_get_real_usec() + (pmu_is("amd") ? LEAST_USEC : 0);

	assert_ok(PAPIX_meter_start(meter));
	do
		loop(TURNS, &chain);
	while (PAPI_get_real_usec() < end);
	assert_ok(PAPIX_meter_stop(meter));
}

/* Each level's shares add up to their parent's. */
static void assert_is_a_tree(PAPIX_meter_t *meter, const char *parent, double whole)
{
	double sum = 0;
	int count = 0;

	for (int i = 0; i < PAPIX_meter_num_values(meter); i++) {
		PAPIX_value_t share = value_at(meter, i);

		if (!share.metric || strcmp(share.metric->parent, parent) != 0)
			continue;
		assert_between(share.value, 0, 100);
		assert_is_a_tree(meter, share.name, share.value);
		sum += share.value;
		count++;
	}
	if (count || !*parent)
		assert_between(sum, 0.97 * whole, whole + 1e-9);
}

static void assert_verdict(loop_fn *loop, const char *wanted, double least, double most)
{
	PAPIX_meter_t *meter = meter_of_metrics("topdown");
	const PAPIX_metric_t *metrics[64];
	int count = PAPIX_meter_num_values(meter), found;
	double values[64];

	measure_loop(meter, loop);
	assert_is_a_tree(meter, "", 100);
	for (int i = 0; i < count; i++) {
		metrics[i] = value_at(meter, i).metric;
		values[i] = value_at(meter, i).value;
	}
	found = PAPIX_find_bottleneck(metrics, values, count);
	assert_true(found >= 0);
	assert_string_equal(metrics[found]->name, wanted);
	assert_between(values[found], least, most);
	assert_true(is_exact(meter) == pmu_is("intel"));
	PAPIX_meter_destroy(meter);
}

/* The shares follow from the costs in tests/harness/x86-pmu/README.md. */
static void known_loops_get_their_verdicts(void **state)
{
	assert_verdict(chase, "memory_bound", 95, 100);
	assert_verdict(stream_over_chain, "memory_bound", 95, 100);
	assert_verdict(multiply_add, "light_operations", 75, 90.1);
	assert_verdict(branch_at_random, "branch_mispredicts", 75, 90);
	assert_verdict(divide, "core_bound", 80, 90);
}

/* One metric at a time, which is exact on Zen 4 too. */
static PAPIX_value_t measure_stream(const char *metric)
{
	PAPIX_meter_t *meter = meter_of_metrics(metric);
	PAPIX_value_t value;

	measure_once(meter, stream_over_chain);
	value = value_named(meter, metric);
	assert_true(value.coverage == 1);
	PAPIX_meter_destroy(meter);
	return value;
}

static void a_stream_has_its_bytes_and_operations(void **state)
{
	double megabytes = chain.size / 1e6, intensity = (double)STREAM_FLOPS / LINE_SIZE;
	PAPIX_value_t bandwidth = measure_stream("l3_bandwidth");

	assert_near(bandwidth.value, megabytes / 1e3 / bandwidth.seconds, 0.02);
	assert_near(measure_stream("l2_bytes").value, megabytes, 0.02);
	assert_near(measure_stream("l3_bytes").value, megabytes, 0.02);
	assert_near(measure_stream("core_dram_bytes").value, megabytes, 0.02);
	assert_near(measure_stream("fp_operations").value, intensity * megabytes, 1e-4);
	assert_near(measure_stream("arithmetic_intensity").value, intensity, 0.02);
}

static void chase_in_l2(unsigned long turns, void *unused)
{
	static struct chain small;

	if (!small.size)
		small = chain_create(cache_size(2) / 2);
	chase(turns, &small);
}

static void a_chain_in_the_l2_has_no_traffic_beyond(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("l2_bytes", "l3_bytes");

	measure_once(meter, chase_in_l2);
	measure_once(meter, chase_in_l2);
	assert_near(value_named(meter, "l2_bytes").value, TURNS * LINE_SIZE / 1e6, 0.02);
	assert_between(value_named(meter, "l3_bytes").value, 0, 0.02 * TURNS * LINE_SIZE / 1e6);
	PAPIX_meter_destroy(meter);
}

static void all_fp_loops(unsigned long turns, void *unused)
{
	for (const struct fp_loop *loop = fp_loops; loop->run; loop++)
		loop->run(turns / 250, NULL);
}

/* The metric's value from exact counts, with a pass for each set of its events that fits. */
static double measure_in_passes(const char *metric, loop_fn *loop)
{
	const char *names[MAX_INPUTS];
	PAPIX_formula_t *formula;
	double counts[MAX_INPUTS], value;
	PAPIX_meter_t *meter;
	int count;

	assert_ok(PAPIX_meter_create(&meter, PAPIX_METER_PASSES));
	assert_ok(PAPIX_meter_add_metric(meter, metric));
	count = PAPIX_meter_num_values(meter) - 1;
	assert_between(count, 1, MAX_INPUTS);
	for (int pass = 0; pass < PAPIX_meter_num_passes(meter); pass++) {
		assert_ok(PAPIX_meter_clear_targets(meter));
		assert_ok(PAPIX_meter_select_pass(meter, pass));
		measure_once(meter, loop);
		for (int i = 0; i < count; i++) {
			names[i] = value_at(meter, i).name;
			if (value_at(meter, i).pass == pass)
				counts[i] = value_at(meter, i).value;
		}
	}
	assert_ok(PAPIX_formula_create(&formula, value_at(meter, count).metric->formula, names,
				       count));
	value = PAPIX_formula_value(formula, counts, 0);
	PAPIX_formula_destroy(formula);
	PAPIX_meter_destroy(meter);
	return value;
}

static void the_vector_share_is_one_of_operations(void **state)
{
	double operations[2] = { 0 }, share = measure_in_passes("vector_share", all_fp_loops);

	for (const struct fp_loop *loop = fp_loops; loop->run; loop++)
		operations[loop->elements > 1] +=
			loop->elements * (loop->operation == FP_FMA ? 2 : 1);
	assert_near(share, 100 * operations[1] / (operations[0] + operations[1]), 1e-4);
}

static void a_metric_without_operations_has_no_value(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("memory");

	measure_loop(meter, chase);
	assert_true(is_exact(meter) == pmu_is("intel"));
	assert_true(isnan(value_named(meter, "vector_share").value));
	assert_non_null(strstr(value_named(meter, "vector_share").reason, "divides by 0"));
	PAPIX_meter_destroy(meter);
}

static void the_controllers_need_their_right(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("memory");
	PAPIX_value_t bytes = value_named(meter, "dram_bytes");

	assert_true(bytes.flags & PAPIX_VALUE_LEFT_OUT);
	assert_true(isnan(bytes.value));
	assert_non_null(strstr(bytes.reason, pmu_is("intel") ? "no PMU \"uncore_imc\"" :
					     on_device()     ? "papi grant" :
							       "perf_event_paranoid"));
	PAPIX_meter_destroy(meter);
}

static void sweep_over_chain(unsigned long turns, void *unused)
{
	sweep(4 * chain.size / LINE_SIZE, &chain);
}

/* A line that is stored to is read first, and written back later. */
static void the_controllers_see_writes_too(void **state)
{
	PAPIX_meter_t *meter;

	allow("uncore");
	meter = meter_of_metrics("dram_bytes", "core_dram_bytes");
	measure_once(meter, sweep_over_chain);
	measure_once(meter, sweep_over_chain);
	assert_near(value_named(meter, "core_dram_bytes").value, 4 * chain.size / 1e6, 0.02);
	assert_near(value_named(meter, "dram_bytes").value, 8 * chain.size / 1e6, 0.1);
	assert_int_equal(value_named(meter, "dram_bytes").scope, PAPIX_SCOPE_NODE);
	PAPIX_meter_destroy(meter);
}

static void passes_give_exact_counts(void **state)
{
	PAPIX_meter_t *meter;
	int nr_passes, nr_exact = 0, nr_events = 0;

	assert_ok(PAPIX_meter_create(&meter, PAPIX_METER_PASSES));
	assert_ok(PAPIX_meter_add_metric(meter, "topdown"));
	assert_ok(PAPIX_meter_add_metric(meter, "memory"));
	nr_passes = PAPIX_meter_num_passes(meter);
	assert_between(nr_passes, 2, pmu_is("intel") ? 2 : 5);
	for (int pass = 0; pass < nr_passes; pass++) {
		assert_ok(PAPIX_meter_clear_targets(meter));
		assert_ok(PAPIX_meter_select_pass(meter, pass));
		assert_ok(PAPIX_meter_start(meter));
		multiply_add(10 * TURNS, NULL);
		assert_ok(PAPIX_meter_stop(meter));
		for (nr_events = 0; !value_at(meter, nr_events).metric; nr_events++) {
			PAPIX_value_t event = value_at(meter, nr_events);

			assert_true(event.pass == pass ? event.coverage == 1 : !!event.reason);
			nr_exact += event.pass == pass;
		}
		if (value_named(meter, "fp_operations").pass == pass)
			assert_near(value_named(meter, "fp_operations").value,
				    10.0 * TURNS * MULTIPLY_ADD_FLOPS / 1e6, 1e-5);
	}
	assert_int_equal(nr_exact, nr_events);
	PAPIX_meter_destroy(meter);
}

#define LEVEL_1                                                               \
	"topdown:::TOPDOWN_RETIRING_PERC", "topdown:::TOPDOWN_BAD_SPEC_PERC", \
		"TOPDOWN_FE_BOUND_PERC", "topdown:::TOPDOWN_BE_BOUND_PERC"

union shares {
	long long values[12];
	double percent[12];
};

static void the_component_gives_shares_since_a_start_or_reset(void **state)
{
	int set = set_of(LEVEL_1);
	union shares shares;

	for (int run = 0; run < 2; run++) {
		assert_ok(PAPI_start(set));
		chase(TURNS, &chain);
		assert_ok(PAPI_read(set, shares.values));
		assert_between(shares.percent[3], 95, 100);
		assert_ok(PAPI_reset(set));
		branch_at_random(TURNS, NULL);
		assert_ok(PAPI_stop(set, shares.values));
		assert_between(shares.percent[1], 70, 90);
		assert_between(shares.percent[0] + shares.percent[1] + shares.percent[2] +
				       shares.percent[3],
			       98, 100 + 1e-9);
	}
}

static void the_component_runs_beside_a_set_of_the_cpu(void **state)
{
	int set = set_of(LEVEL_1), other = set_of("PAPI_BR_INS");
	long long branches;
	union shares shares;

	assert_ok(PAPI_start(other));
	assert_ok(PAPI_start(set));
	multiply_add(TURNS, NULL);
	assert_ok(PAPI_stop(set, shares.values));
	assert_ok(PAPI_stop(other, &branches));
	assert_between(shares.percent[0], 70, 90.1);
	assert_between(branches, TURNS, 1.1 * TURNS);
}

/* Sapphire Rapids has counters for all twelve. On Zen 4 they need a multiplexed set. */
static void the_component_has_level_2(void **state)
{
	int set = empty_set(), component = PAPI_get_component_index("topdown");
	int code = PAPI_NATIVE_MASK, count = 0, position = -1;
	double coverage[12];
	union shares shares;

	assert_ok(PAPI_assign_eventset_component(set, component));
	if (pmu_is("amd")) {
		add_all(set, LEVEL_1);
		assert_code(PAPI_add_named_event(set, "TOPDOWN_MEM_BOUND_PERC"), PAPI_ECNFLCT);
		set = empty_set();
		assert_ok(PAPI_assign_eventset_component(set, component));
		assert_ok(PAPI_set_multiplex(set));
	}
	for (int how = PAPI_ENUM_FIRST; !PAPI_enum_cmp_event(&code, how, component);
	     how = PAPI_ENUM_EVENTS) {
		PAPI_event_info_t info;

		assert_ok(PAPI_get_event_info(code, &info));
		assert_int_equal(info.data_type, PAPI_DATATYPE_FP64);
		assert_ok(PAPI_add_event(set, code));
		position =
			strcmp(info.symbol, "topdown:::TOPDOWN_CORE_BOUND_PERC") ? position : count;
		count++;
	}
	assert_int_equal(count, 12);
	assert_ok(PAPI_start(set));
	for (long long end = PAPI_get_real_usec() + LEAST_USEC; PAPI_get_real_usec() < end;)
		divide(TURNS, NULL);
	assert_ok(PAPIX_read_with_coverage(set, shares.values, coverage));
	assert_between(shares.percent[position], 80, 90);
	assert_true((coverage[position] == 1) == pmu_is("intel"));
}

static void a_meter_refuses_the_component(void **state)
{
	PAPIX_meter_t *meter = meter_of_metrics("ipc");

	assert_code(PAPIX_meter_add_event(meter, "TOPDOWN_RETIRING_PERC"), PAPI_ECOMBO);
	assert_reason("ask for the metrics \"topdown\"");
	PAPIX_meter_destroy(meter);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		chain_test(known_loops_get_their_verdicts),
		chain_test(a_stream_has_its_bytes_and_operations),
		chain_test(a_chain_in_the_l2_has_no_traffic_beyond),
		chain_test(the_vector_share_is_one_of_operations),
		chain_test(a_metric_without_operations_has_no_value),
		chain_test(the_controllers_need_their_right),
		chain_test(passes_give_exact_counts),
		chain_test(the_component_gives_shares_since_a_start_or_reset),
		chain_test(the_component_runs_beside_a_set_of_the_cpu),
		chain_test(the_component_has_level_2),
		chain_test(a_meter_refuses_the_component),
	};
	const struct CMUnitTest amd[] = { chain_test(the_controllers_see_writes_too) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (pmu_is("amd") && cmocka_run_group_tests(amd, NULL, NULL));
}
