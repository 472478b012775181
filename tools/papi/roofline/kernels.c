// SPDX-License-Identifier: BSD-3-Clause
/* The work that the kernels claim, and the check that they do it. */
#include <float.h>
#include <math.h>

#include "kernels.h"
#include "tool.h"

#define VECTORS_PER_STEP 4
#define CHECKED_ITERATIONS 101
#define CHECKED_STEPS 5
#define CHECKED_PASSES 3

static double ulp_of(enum precision precision)
{
	return precision == PRECISION_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
}

static int lanes_in(int bytes, enum precision precision)
{
	return bytes / (int)(precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float));
}

static void fill_vector(union vector *vector, enum precision precision, double value)
{
	for (int i = 0; i < lanes_in(MAX_VECTOR_BYTES, precision); i++) {
		if (precision == PRECISION_DOUBLE)
			vector->doubles[i] = value;
		else
			vector->singles[i] = value;
	}
}

void fill_operands(struct operands *operands, enum precision precision)
{
	fill_vector(&operands->one, precision, 1);
	fill_vector(&operands->ulp, precision, ulp_of(precision));
	fill_vector(&operands->one_plus_ulp, precision, 1 + ulp_of(precision));
	fill_vector(&operands->four_ulps, precision, 4 * ulp_of(precision));
	fill_vector(&operands->half, precision, 0.5);
}

int flops_per_iteration(const struct instruction_set *set, enum precision precision)
{
	int lanes = lanes_in(set->vector_bytes, precision) ?: 1;

	return set->accumulators * lanes * (set->multiplies_and_adds ? 2 : 1);
}

size_t stream_step(const struct instruction_set *set)
{
	return VECTORS_PER_STEP * set->vector_bytes;
}

size_t stream_traffic(enum pattern pattern, size_t bytes)
{
	static const int arrays_moved[] = {
		[PATTERN_READ] = 2,
		[PATTERN_UPDATE] = 4,
		[PATTERN_ADD] = 3,
	};

	return arrays_moved[pattern] * bytes;
}

static bool check_compute(const struct instruction_set *set, enum precision precision)
{
	union vector results[MAX_ACCUMULATORS] = { 0 };
	struct operands operands;
	long flops = 0;

	fill_operands(&operands, precision);
	set->compute[precision](&operands, results, CHECKED_ITERATIONS);
	for (int i = 0; i < MAX_ACCUMULATORS; i++) {
		for (int lane = 0; lane < lanes_in(MAX_VECTOR_BYTES, precision); lane++) {
			double value = precision == PRECISION_DOUBLE ? results[i].doubles[lane] :
								       results[i].singles[lane];

			if (value > 1)
				flops += lround((value - 1) / ulp_of(precision));
		}
	}
	return flops == (long)CHECKED_ITERATIONS * flops_per_iteration(set, precision);
}

static uint64_t initial_word(size_t index)
{
	return (index + 1) * (index + 1) * 0x9e3779b97f4a7c15;
}

/* Returns what the word @index must hold after @pattern has run on arrays of @length words. */
static uint64_t final_word(enum pattern pattern, size_t index, size_t length)
{
	if (pattern == PATTERN_UPDATE && index < 2 * length)
		return initial_word(index) + CHECKED_PASSES;
	if (pattern == PATTERN_ADD && index < length)
		return initial_word(index) + CHECKED_PASSES * initial_word(length + index);
	return initial_word(index);
}

static bool check_stream(const struct instruction_set *set, enum pattern pattern)
{
	/* The words after the two arrays must stay as they are. */
	uint64_t words[3 * CHECKED_STEPS * VECTORS_PER_STEP * MAX_VECTOR_BYTES / sizeof(uint64_t)]
		__attribute__((aligned(64)));
	size_t bytes = CHECKED_STEPS * stream_step(set), length = bytes / sizeof(*words);
	uint64_t unread = 0;
	union vector sum = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = initial_word(i);
	set->stream[pattern]((char *)words, bytes, CHECKED_PASSES, &sum);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (words[i] != final_word(pattern, i, length))
			return false;
		if (i < 2 * length)
			unread += CHECKED_PASSES * words[i];
	}
	for (size_t i = 0; i < ARRAY_SIZE(sum.words); i++)
		unread -= sum.words[i];
	return pattern != PATTERN_READ || !unread;
}

bool check_kernels(const struct instruction_set *set)
{
	for (int precision = 0; precision < NR_PRECISIONS; precision++) {
		if (!check_compute(set, precision))
			return false;
	}
	for (int pattern = 0; pattern < NR_PATTERNS; pattern++) {
		if (set->stream[pattern] && !check_stream(set, pattern))
			return false;
	}
	return true;
}
