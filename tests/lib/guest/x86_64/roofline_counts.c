// SPDX-License-Identifier: BSD-3-Clause
/* The PMU counts the FLOPs, loads and stores that the roofline's kernels claim. */
#include "guest.h"
#include "roofline/kernels.h"

/* The difference between two runs leaves out what a kernel does before and after its loop. */
#define SHORT_RUN 100
#define LONG_RUN 300

static struct instruction_set sets[MAX_INSTRUCTION_SETS];
static union vector results[MAX_ACCUMULATORS], data[16];

static long long count_flops(int set, compute_fn *kernel, enum precision precision, long iterations)
{
	struct operands operands;
	long long count;

	fill_operands(&operands, precision);
	assert_ok(PAPI_start(set));
	kernel(&operands, results, iterations);
	assert_ok(PAPI_stop(set, &count));
	return count;
}

static long long count_accesses(int set, stream_fn *kernel, long passes)
{
	long long counts[2];

	assert_ok(PAPI_start(set));
	kernel((char *)data, sizeof(data) / 2, passes, results);
	assert_ok(PAPI_stop(set, counts));
	return counts[0] + counts[1];
}

static void flops_are_as_claimed(void **state)
{
	int set = set_of("PAPI_FP_OPS"), count = native_instruction_sets(sets);

	assert_int_equal(count, 3);
	for (int i = 0; i < count; i++) {
		for (int precision = 0; precision < NR_PRECISIONS; precision++)
			assert_int_equal(
				count_flops(set, sets[i].compute[precision], precision, LONG_RUN),
				LONG_RUN * flops_per_iteration(&sets[i], precision));
	}
}

static void bytes_are_as_claimed(void **state)
{
	int set = set_of("PAPI_LD_INS", "PAPI_SR_INS"), count = native_instruction_sets(sets);

	/* The first start of a set takes another path than the later ones. */
	count_accesses(set, sets[1].stream[PATTERN_READ], 1);
	for (int i = 1; i < count; i++) {
		for (int pattern = 0; pattern < NR_PATTERNS; pattern++) {
			long long accesses =
				count_accesses(set, sets[i].stream[pattern], LONG_RUN) -
				count_accesses(set, sets[i].stream[pattern], SHORT_RUN);
			double claimed =
				(LONG_RUN - SHORT_RUN) * stream_traffic(pattern, sizeof(data) / 2);

			/* The library's own loads vary by a few, with the state of the set. */
			assert_between(accesses * sets[i].vector_bytes, 0.99 * claimed,
				       1.01 * claimed);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(flops_are_as_claimed),
		papi_test(bytes_are_as_claimed),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
