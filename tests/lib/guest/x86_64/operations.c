// SPDX-License-Identifier: BSD-3-Clause
/* The presets for floating-point arithmetic, loads and stores, on loops whose counts are known. */
#include "guest.h"
#include "loops.h"

#define TURNS 1000

static int flops_of(const struct fp_loop *loop)
{
	return loop->elements * (loop->operation == FP_FMA ? 2 : 1);
}

static int single_flops_of(const struct fp_loop *loop)
{
	return loop->is_double ? 0 : flops_of(loop);
}

static int double_flops_of(const struct fp_loop *loop)
{
	return loop->is_double ? flops_of(loop) : 0;
}

/* As the presets' notes say: Intel counts a multiply-add twice, and Zen 1 each operation. */
static int instructions_of(const struct fp_loop *loop)
{
	if (pmu_is("intel"))
		return loop->operation == FP_FMA ? 2 : 1;
	return guest_is("zen4") ? 1 : flops_of(loop);
}

static int vector_instructions_of(const struct fp_loop *loop)
{
	return loop->elements > 1 ? instructions_of(loop) : 0;
}

static int additions_of(const struct fp_loop *loop)
{
	return loop->operation == FP_ADD ? instructions_of(loop) : 0;
}

static int multiplications_of(const struct fp_loop *loop)
{
	return loop->operation == FP_MULTIPLY ? instructions_of(loop) : 0;
}

static int multiply_adds_of(const struct fp_loop *loop)
{
	if (loop->operation != FP_FMA)
		return 0;
	return guest_is("zen4") ? 1 : loop->elements;
}

static void assert_counts_arithmetic(const char *preset, int (*per_turn)(const struct fp_loop *))
{
	int set = set_of(preset);

	for (const struct fp_loop *loop = fp_loops; loop->run; loop++) {
		long long count;

		assert_ok(PAPI_start(set));
		loop->run(TURNS, NULL);
		assert_ok(PAPI_stop(set, &count));
		if (count != TURNS * per_turn(loop))
			fail_msg("%s counts %lld for %d of %s, not %d", preset, count, TURNS,
				 loop->instruction, TURNS * per_turn(loop));
	}
}

static void flops_are_exact_for_each_width_and_precision(void **state)
{
	assert_counts_arithmetic("PAPI_FP_OPS", flops_of);
	/* Zen 4 cannot tell the precisions apart. */
	if (guest_is("zen4")) {
		assert_code(PAPI_query_event(PAPI_DP_OPS), PAPI_ENOEVNT);
		return;
	}
	assert_counts_arithmetic("PAPI_SP_OPS", single_flops_of);
	assert_counts_arithmetic("PAPI_DP_OPS", double_flops_of);
}

static void arithmetic_instructions_count_as_their_notes_say(void **state)
{
	assert_counts_arithmetic("PAPI_FP_INS", instructions_of);
	if (pmu_is("intel") || guest_is("zen4"))
		assert_counts_arithmetic("PAPI_VEC_INS", vector_instructions_of);
	if (pmu_is("amd")) {
		assert_counts_arithmetic("PAPI_FAD_INS", additions_of);
		assert_counts_arithmetic("PAPI_FML_INS", multiplications_of);
		assert_counts_arithmetic("PAPI_FMA_INS", multiply_adds_of);
	}
}

static void the_rate_call_counts_flops(void **state)
{
	float real, cpu, rate;
	long long flops, expected = 0;

	assert_ok(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &flops, &rate));
	for (const struct fp_loop *loop = fp_loops; loop->run; loop++) {
		loop->run(TURNS, NULL);
		expected += TURNS * flops_of(loop);
	}
	assert_ok(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &flops, &rate));
	assert_int_equal(flops, expected);
	assert_ok(PAPI_rate_stop());
}

static void loads_and_stores_are_exact(void **state)
{
	int set = set_of("PAPI_LD_INS", "PAPI_SR_INS", "PAPI_LST_INS", "PAPI_TOT_INS");
	char line[LINE_SIZE] = "";
	long long counts[4];

	count_loop(set, load_and_store, TURNS, line, counts);
	assert_int_equal(counts[0], 3 * TURNS);
	assert_int_equal(counts[1], 2 * TURNS);
	assert_int_equal(counts[2], 5 * TURNS);
	assert_int_equal(counts[3], 8 * TURNS);
	count_loop(set, increment, TURNS, line, counts);
	assert_int_equal(counts[0], TURNS);
	assert_int_equal(counts[1], TURNS);
}

static int nr_overflows;

static void count_overflow(int set, void *address, long long vector, void *context)
{
	nr_overflows++;
}

static void loads_overflow(void **state)
{
	int set = set_of("PAPI_LD_INS");
	char line[LINE_SIZE] = "";
	long long count;

	nr_overflows = 0;
	assert_ok(PAPI_overflow(set, PAPI_LD_INS, 100000, 0, count_overflow));
	assert_ok(PAPI_start(set));
	load_and_store(350000, line);
	assert_ok(PAPI_stop(set, &count));
	assert_int_equal(nr_overflows, 10);
	assert_between(count, 1050000, 1060000);
}

/* An instruction can have 16 FLOPs, and a single counter of AMD's adds at most 15 at a time. */
static void each_flop_event_takes_a_pair_of_counters(void **state)
{
	int set = set_of("PAPI_TOT_INS", "cpu/event=3,umask=8/", "PAPI_BR_INS",
			 "cpu/event=3,umask=9/");
	const struct fp_loop *widest = fp_loops;
	long long counts[4];

	while (widest[1].run)
		widest++;
	assert_code(PAPI_add_event(set, PAPI_TOT_CYC), PAPI_ECNFLCT);
	count_loop(set, widest->run, TURNS, NULL, counts);
	assert_int_equal(counts[0], 5 * TURNS);
	assert_int_equal(counts[1], 16 * TURNS);
	assert_int_equal(counts[2], TURNS);
	assert_int_equal(counts[3], 16 * TURNS);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(flops_are_exact_for_each_width_and_precision),
		papi_test(arithmetic_instructions_count_as_their_notes_say),
		papi_test(the_rate_call_counts_flops),
		papi_test(loads_and_stores_are_exact),
		papi_test(loads_overflow),
	};
	const struct CMUnitTest amd[] = { papi_test(each_flop_event_takes_a_pair_of_counters) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (pmu_is("amd") && cmocka_run_group_tests(amd, NULL, NULL));
}
