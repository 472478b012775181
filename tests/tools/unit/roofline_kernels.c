// SPDX-License-Identifier: BSD-3-Clause
/* The roofline's kernels do the work that they claim. tests/tools/roofline runs this on other CPUs. */
#include <stdio.h>

#include "check.h"
#include "roofline/kernels.h"

static struct instruction_set sets[MAX_INSTRUCTION_SETS];

static void assert_all_pass(int count)
{
	assert_true(count >= 2);
	for (int i = 0; i < count; i++) {
		printf("# %s: %d bits, %s\n", sets[i].name, 8 * sets[i].vector_bytes,
		       sets[i].multiplies_and_adds ? "multiply-add" : "multiply or add");
		assert_true(check_kernels(&sets[i]));
	}
}

static void native_kernels_do_what_they_claim(void **state)
{
	assert_all_pass(native_instruction_sets(sets));
}

static void portable_kernels_do_what_they_claim(void **state)
{
	assert_all_pass(portable_instruction_sets(sets));
}

static void read_one_pass_less(char *a, size_t bytes, long passes, union vector *sum)
{
	sets[1].stream[PATTERN_READ](a, bytes, passes - 1, sum);
}

static void update_too_far(char *a, size_t bytes, long passes, union vector *sum)
{
	sets[1].stream[PATTERN_UPDATE](a, bytes + stream_step(&sets[1]), passes, sum);
}

static void false_claims_are_noticed(void **state)
{
	struct instruction_set liars[7];

	native_instruction_sets(sets);
	for (int i = 0; i < NR_OF(liars); i++)
		liars[i] = sets[1];
	liars[0].accumulators++;
	liars[1].vector_bytes *= 2;
	liars[2].multiplies_and_adds ^= true;
	liars[3].compute[PRECISION_SINGLE] = sets[0].compute[PRECISION_SINGLE];
	liars[4].stream[PATTERN_READ] = read_one_pass_less;
	liars[5].stream[PATTERN_UPDATE] = update_too_far;
	liars[6].stream[PATTERN_ADD] = sets[1].stream[PATTERN_UPDATE];
	for (int i = 0; i < NR_OF(liars); i++)
		assert_false(check_kernels(&liars[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(native_kernels_do_what_they_claim),
		cmocka_unit_test(portable_kernels_do_what_they_claim),
		cmocka_unit_test(false_claims_are_noticed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
