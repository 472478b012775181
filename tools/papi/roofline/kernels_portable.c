// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernels in C, for architectures that have none in assembly. They use vectors of 16 bytes,
 * which the compiler splits if the processor has none. build.mk fixes the options for this file.
 */
#include "kernels.h"

#define ACCUMULATORS 16
#define VECTOR(type) __typeof__(type __attribute__((vector_size(16), may_alias)))

typedef VECTOR(uint64_t) words;

/* clang-format off */

/* Written out, since an array stays in registers only if no loop is left that indexes it. */
#define EACH_ACCUMULATOR(step)									\
	step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)				\
	step(8) step(9) step(10) step(11) step(12) step(13) step(14) step(15)

/* Volatile, so that the compiler cannot tell that the accumulators are equal. */
#define LOAD(i) values[i] = *one;
/* The product involves the accumulator, or the compiler would compute it only once. */
#define MULTIPLY_AND_ADD(i) values[i] = values[i] * factor + addend;
#define STORE(i) *(__typeof__(factor) *)&results[i] = values[i];

#define COMPUTE(name, type)									\
static void name(const struct operands *operands, union vector *results, long iterations)	\
{												\
	const volatile type *one = (const type *)&operands->one;				\
	type factor = *(const type *)&operands->one_plus_ulp;					\
	type addend = *(const type *)&operands->ulp;						\
	type values[ACCUMULATORS];								\
												\
	EACH_ACCUMULATOR(LOAD)									\
	while (iterations--) {									\
		EACH_ACCUMULATOR(MULTIPLY_AND_ADD)						\
	}											\
	EACH_ACCUMULATOR(STORE)									\
}

/* clang-format on */

COMPUTE(scalar_double, double)
COMPUTE(scalar_single, float)
COMPUTE(vector_double, VECTOR(double))
COMPUTE(vector_single, VECTOR(float))

#define INLINE static inline __attribute__((always_inline))

/* The arrays are volatile, so that the compiler cannot merge the passes. */
INLINE void apply(enum pattern pattern, volatile words *a, volatile words *b, words *sum)
{
	if (pattern == PATTERN_READ) {
		*sum += *a + *b;
	} else if (pattern == PATTERN_UPDATE) {
		*a += 1;
		*b += 1;
	} else {
		*a += *b;
	}
}

INLINE void stream(enum pattern pattern, char *start, size_t bytes, long passes, union vector *sum)
{
	words *middle = (words *)(start + bytes);
	words sums[4] = { 0 };

	while (passes--) {
		for (words *a = (words *)start, *b = middle; a < middle; a += 4, b += 4) {
			apply(pattern, &a[0], &b[0], &sums[0]);
			apply(pattern, &a[1], &b[1], &sums[1]);
			apply(pattern, &a[2], &b[2], &sums[2]);
			apply(pattern, &a[3], &b[3], &sums[3]);
		}
	}
	*(words *)sum = sums[0] + sums[1] + sums[2] + sums[3];
}

static void read_arrays(char *start, size_t bytes, long passes, union vector *sum)
{
	stream(PATTERN_READ, start, bytes, passes, sum);
}

static void update_arrays(char *start, size_t bytes, long passes, union vector *sum)
{
	stream(PATTERN_UPDATE, start, bytes, passes, sum);
}

static void add_arrays(char *start, size_t bytes, long passes, union vector *sum)
{
	stream(PATTERN_ADD, start, bytes, passes, sum);
}

int portable_instruction_sets(struct instruction_set sets[MAX_INSTRUCTION_SETS])
{
	sets[0] = (struct instruction_set){
		.name = "portable C scalar",
		.accumulators = ACCUMULATORS,
		.multiplies_and_adds = true,
		.compute = { scalar_double, scalar_single },
	};
	sets[1] = (struct instruction_set){
		.name = "portable C vector",
		.vector_bytes = sizeof(words),
		.accumulators = ACCUMULATORS,
		.multiplies_and_adds = true,
		.compute = { vector_double, vector_single },
		.stream = { read_arrays, update_arrays, add_arrays },
	};
	return 2;
}

#if !defined(__LP64__) || !(defined(__x86_64__) || defined(__aarch64__))
int native_instruction_sets(struct instruction_set sets[MAX_INSTRUCTION_SETS])
{
	return portable_instruction_sets(sets);
}
#endif
