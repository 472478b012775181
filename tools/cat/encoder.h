/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The few instructions that the loops are made of. Each is exactly one
 * machine instruction on every architecture, so a loop is written once and no
 * compiler has a say in what it does.
 *
 * The registers: pointer, counter and store_distance are the loop's arguments; random,
 * scratch and target are its own; and there are eight for floating point.
 */
#ifndef PAPI_CAT_ENCODER_H
#define PAPI_CAT_ENCODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "quantity.h"

/*
 * OP_MULTIPLY and then OP_INCREMENT is a congruential generator of full period.
 * So the bit that OP_TEST_RANDOM tests is set in exactly half of any
 * RANDOM_PERIOD steps, and the lowest bit alternates.
 */
#define RANDOM_MULTIPLIER 0xe66d
#define RANDOM_BIT 17
#define RANDOM_PERIOD (2L << RANDOM_BIT)

#define NR_FP_REGISTERS 8
/* The size of OP_ADD everywhere, with which cache lines are filled. */
#define ADD_BYTES 4

enum op {
	OP_NOP,
	OP_ADD, /* scratch += 1 */
	OP_DIVIDE, /* scratch = a quotient */
	OP_MULTIPLY, /* random *= RANDOM_MULTIPLIER */
	OP_INCREMENT, /* random += 1 */
	OP_LOAD, /* scratch = *pointer */
	OP_CHASE, /* pointer = *pointer */
	OP_STORE, /* *(pointer + store_distance) = scratch */
	OP_TEST_RANDOM, /* these four set the zero flag, or clear it */
	OP_TEST_ALTERNATING,
	OP_TEST_ZERO,
	OP_COUNT_DOWN,
	OP_JUMP_TO_TARGET,
	OP_RETURN,
	NR_OPS
};

/* Those that name a place in the code. */
enum branch {
	IF_ZERO,
	IF_NOT_ZERO,
	JUMP,
	CALL,
	SET_TARGET,
	NR_BRANCHES
};

enum fp_op {
	FP_OP_ADD, /* to += from, and likewise the next three */
	FP_OP_SUBTRACT,
	FP_OP_MULTIPLY,
	FP_OP_DIVIDE,
	FP_OP_SQRT, /* to = sqrt(from) */
	FP_OP_FMA, /* to += from * factor */
	FP_OP_LOAD, /* to = *(pointer + offset) */
	FP_OP_STORE, /* *(pointer + offset) = to */
	NR_FP_OPS
};

struct fp_instruction {
	enum fp_op op;
	enum precision precision;
	enum width width;
	int to, from, factor;
	int offset; /* in bytes; 0 for a vector */
};

/* Each function writes at @at, and returns the number of bytes. */
struct encoder {
	const char *name;
	size_t (*prologue)(uint8_t *at, enum width width);
	size_t (*epilogue)(uint8_t *at, enum width width); /* returns the pointer */
	size_t (*op)(uint8_t *at, enum op op);
	size_t (*branch)(uint8_t *at, enum branch branch, ptrdiff_t distance);
	size_t (*fp)(uint8_t *at, const struct fp_instruction *instruction);
};

extern const struct encoder x86_64_encoder, arm64_encoder;

struct processor {
	const struct encoder *encoder; /* NULL where we have none */
	bool has_width[NR_WIDTHS];
	bool has_fma;
	int sve_bits;
};

/* What this processor and its loop allow. */
void detect_processor(struct processor *processor);

static inline size_t put_word(uint8_t *at, uint32_t word)
{
	for (size_t i = 0; i < sizeof(word); i++)
		at[i] = word >> 8 * i;
	return sizeof(word);
}

#endif
