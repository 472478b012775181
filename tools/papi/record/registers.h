/* SPDX-License-Identifier: BSD-3-Clause */
/* The registers that unwinding needs, by their DWARF numbers, and a frame's view of them. */
#ifndef PAPI_RECORD_REGISTERS_H
#define PAPI_RECORD_REGISTERS_H

#include <papi_ext.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__aarch64__)
#define IS_ARM64 true
#define REGISTER_FP 29
#define REGISTER_RETURN 30
/* The upper bits of a return address can hold a pointer authentication code. */
#define CODE_ADDRESS_MASK ((1ULL << 48) - 1)
#else
#define IS_ARM64 false
#define REGISTER_FP 6
#define REGISTER_RETURN PAPIX_REGISTER_PC
#define CODE_ADDRESS_MASK UINT64_MAX
#endif

/* The library copies registers and stacks only on these. */
#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__LP64__)
#define CAN_UNWIND true
#else
#define CAN_UNWIND false
#endif

#define WORD_SIZE 8

struct registers {
	uint64_t values[PAPIX_NR_REGISTERS];
	uint64_t known; /* a bit for each register */
};

/* The copy of the top of a thread's stack that a sample has. */
struct stack_copy {
	uint64_t start, size;
	const char *bytes;
};

static inline bool is_known(const struct registers *registers, uint64_t number)
{
	return number < PAPIX_NR_REGISTERS && (registers->known >> number & 1);
}

/* Returns false if the word at the run-time @address is not in the copy. */
static inline bool read_word(const struct stack_copy *stack, uint64_t address, uint64_t *word)
{
	if (stack->size < WORD_SIZE || address - stack->start > stack->size - WORD_SIZE)
		return false;
	memcpy(word, stack->bytes + (address - stack->start), WORD_SIZE);
	return true;
}

#endif
