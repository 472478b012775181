/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A minimal assembler for the benchmark loops, with one implementation for each architecture. Each
 * operation below becomes exactly one machine instruction everywhere. So a loop is written once for
 * all architectures, and no compiler can change the instructions that it executes.
 *
 * The operations work on fixed registers, which each encoder maps to real ones:
 * - pointer, counter and store_distance hold the three arguments of loop->run();
 * - random holds the state of a pseudo-random generator, for unpredictable branches;
 * - scratch takes results that nothing needs;
 * - target holds the address for an indirect jump;
 * - NR_FP_REGISTERS floating-point registers are named by number.
 */
#ifndef PAPI_CAT_ENCODER_H
#define PAPI_CAT_ENCODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "quantity.h"

/*
 * OP_MULTIPLY followed by OP_INCREMENT is one step of a linear congruential generator with full
 * period. Hence RANDOM_BIT, which OP_TEST_RANDOM tests, is set in exactly half of any RANDOM_PERIOD
 * consecutive steps, and bit 0, which OP_TEST_ALTERNATING tests, flips at each step.
 */
#define RANDOM_MULTIPLIER 0xe66d
#define RANDOM_BIT 17
#define RANDOM_PERIOD (2L << RANDOM_BIT)

#define NR_FP_REGISTERS 8
/* The size of OP_ADD on every architecture. icache.c fills cache lines with that operation. */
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
	OP_TEST_RANDOM, /* zero flag = bit RANDOM_BIT of random is 0 */
	OP_TEST_ALTERNATING, /* zero flag = bit 0 of random is 0 */
	OP_TEST_ZERO, /* zero flag = true */
	OP_COUNT_DOWN, /* counter -= 1; zero flag = counter is 0 */
	OP_JUMP_TO_TARGET,
	OP_RETURN,
	NR_OPS
};

/* Instructions whose operand is another place in the code. */
enum branch {
	IF_ZERO,
	IF_NOT_ZERO,
	JUMP,
	CALL,
	SET_TARGET, /* does not branch: loads the address for OP_JUMP_TO_TARGET */
	NR_BRANCHES
};

enum fp_op {
	FP_OP_ADD, /* to += from; subtract, multiply and divide have the same form */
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
	int to, from, factor; /* register numbers */
	int offset; /* in bytes, for a load or store; must be 0 unless the width is SCALAR */
};

/*
 * Each function writes machine code at @at, and returns the number of bytes written. The @distance
 * of a branch is in bytes, from the start of the branch instruction to its target.
 */
struct encoder {
	const char *name;
	size_t (*prologue)(uint8_t *at, enum width width);
	/* The code that this writes returns to the caller, with the pointer register as result. */
	size_t (*epilogue)(uint8_t *at, enum width width);
	size_t (*op)(uint8_t *at, enum op op);
	size_t (*branch)(uint8_t *at, enum branch branch, ptrdiff_t distance);
	size_t (*fp)(uint8_t *at, const struct fp_instruction *instruction);
};

extern const struct encoder x86_64_encoder, arm64_encoder;

struct processor {
	const struct encoder *encoder; /* NULL on architectures other than x86-64 and arm64 */
	bool has_width[NR_WIDTHS];
	bool has_fma;
	int sve_bits;
};

/* Find the vector widths and instructions that both this processor and Linux support. */
void detect_processor(struct processor *processor);

/* Write @word in little-endian order, and return its size. */
static inline size_t put_word(uint8_t *at, uint32_t word)
{
	for (size_t i = 0; i < sizeof(word); i++)
		at[i] = word >> 8 * i;
	return sizeof(word);
}

#endif
