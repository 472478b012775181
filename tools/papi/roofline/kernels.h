/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The loops that measure the roofs. Each leaves a result from which its work can be counted, so
 * that check_kernels() can hold it to the FLOPs or bytes that it claims.
 */
#ifndef PAPI_ROOFLINE_KERNELS_H
#define PAPI_ROOFLINE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "roofs.h"

/* The longest vector that SVE allows. The assembly code has this number too. */
#define MAX_VECTOR_BYTES 256
#define MAX_ACCUMULATORS 24
#define MAX_INSTRUCTION_SETS 4

union vector {
	float singles[MAX_VECTOR_BYTES / sizeof(float)];
	double doubles[MAX_VECTOR_BYTES / sizeof(double)];
	uint64_t words[MAX_VECTOR_BYTES / sizeof(uint64_t)];
} __attribute__((aligned(64)));

/*
 * Each accumulator starts at 1, and each FLOP raises it by one unit in the last place (ulp). An
 * addition adds @ulp, a multiplication is by @one_plus_ulp, and a fused multiply-add, which is two
 * FLOPs, adds @four_ulps times @half.
 */
struct operands {
	union vector one, ulp, one_plus_ulp, four_ulps, half;
};

/* Works in registers only, and then stores each accumulator in an item of @results. */
typedef void compute_fn(const struct operands *operands, union vector *results, long iterations);

/* What a stream kernel does with the 64-bit words of its two arrays, a and b. */
enum pattern {
	PATTERN_READ, /* sum += a[i] + b[i] */
	PATTERN_UPDATE, /* a[i] += 1, b[i] += 1 */
	PATTERN_ADD, /* a[i] += b[i] */
	NR_PATTERNS
};

/*
 * Sweeps @passes times over the arrays, which have @bytes each. Array b directly follows @a. @bytes
 * is a multiple of stream_step(). The lanes of @sum add up to the result of PATTERN_READ.
 *
 * No pattern writes a line that it has not read. So the bytes that the instructions move are also
 * those that move between the caches, whether or not the processor reads a line before a write.
 */
typedef void stream_fn(char *a, size_t bytes, long passes, union vector *sum);

struct instruction_set {
	const char *name;
	int vector_bytes; /* 0 for scalar instructions */
	int accumulators;
	bool multiplies_and_adds; /* each accumulator gets two FLOPs in an iteration, and not one */
	compute_fn *compute[NR_PRECISIONS];
	stream_fn *stream[NR_PATTERNS]; /* all NULL if the set has none */
};

/*
 * These fill in @sets, the narrowest first, and return how many there are. The native sets are
 * those of this processor. An architecture without assembly code has the portable ones instead.
 */
int native_instruction_sets(struct instruction_set sets[MAX_INSTRUCTION_SETS]);
int portable_instruction_sets(struct instruction_set sets[MAX_INSTRUCTION_SETS]);

void fill_operands(struct operands *operands, enum precision precision);
int flops_per_iteration(const struct instruction_set *set, enum precision precision);

/* Returns the bytes of each array that one iteration of a stream kernel covers. */
size_t stream_step(const struct instruction_set *set);
/* Returns the bytes that one pass loads and stores, for arrays of @bytes each. */
size_t stream_traffic(enum pattern pattern, size_t bytes);

/* Run each kernel of @set briefly. Returns whether all did exactly the work that they claim. */
bool check_kernels(const struct instruction_set *set);

#endif
