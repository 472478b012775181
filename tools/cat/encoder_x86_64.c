// SPDX-License-Identifier: BSD-3-Clause
/*
 * The encoder for x86-64. The registers of encoder.h are: pointer rdi, counter rsi, store_distance
 * r8, random rcx, scratch rax and target r10. r9 holds RANDOM_MULTIPLIER.
 */
#include <string.h>

#include "encoder.h"

struct bytes {
	size_t size;
	const char *text;
};

/* clang-format off */
#define BYTES(text) { sizeof(text) - 1, text }
/* clang-format on */
#define PUT(at, text) put(at, &(struct bytes)BYTES(text))

static size_t put(uint8_t *at, const struct bytes *bytes)
{
	memcpy(at, bytes->text, bytes->size);
	return bytes->size;
}

static size_t encode_prologue(uint8_t *at, enum width width __attribute__((unused)))
{
	size_t size = PUT(at, "\x49\x89\xd0" /* mov r8, rdx */
			      "\x31\xc0" /* xor eax, eax */
			      "\x31\xc9" /* xor ecx, ecx */
			      "\x31\xd2" /* xor edx, edx */
			      "\x41\xb9"); /* mov r9d, ... */

	return size + put_word(at + size, RANDOM_MULTIPLIER);
}

static size_t encode_epilogue(uint8_t *at, enum width width)
{
	size_t size = width > BITS_128 ? PUT(at, "\xc5\xf8\x77") : 0; /* vzeroupper */

	return size + PUT(at + size, "\x48\x89\xf8\xc3"); /* mov rax, rdi; ret */
}

static size_t encode_op(uint8_t *at, enum op op)
{
	static const struct bytes ops[NR_OPS] = {
		[OP_NOP] = BYTES("\x90"),
		[OP_ADD] = BYTES("\x48\x83\xc0\x01"), /* add rax, 1 */
		[OP_DIVIDE] = BYTES("\x49\xf7\xf1"), /* div r9; rdx < r9, so it cannot trap */
		[OP_MULTIPLY] = BYTES("\x49\x0f\xaf\xc9"), /* imul rcx, r9 */
		[OP_INCREMENT] = BYTES("\x48\x83\xc1\x01"), /* add rcx, 1 */
		[OP_LOAD] = BYTES("\x48\x8b\x07"), /* mov rax, [rdi] */
		[OP_CHASE] = BYTES("\x48\x8b\x3f"), /* mov rdi, [rdi] */
		[OP_STORE] = BYTES("\x4a\x89\x04\x07"), /* mov [rdi + r8], rax */
		[OP_TEST_RANDOM] = BYTES("\xf7\xc1"), /* test ecx, ... */
		[OP_TEST_ALTERNATING] = BYTES("\xf6\xc1\x01"), /* test cl, 1 */
		[OP_TEST_ZERO] = BYTES("\x39\xc9"), /* cmp ecx, ecx */
		[OP_COUNT_DOWN] = BYTES("\x48\x83\xee\x01"), /* sub rsi, 1 */
		[OP_JUMP_TO_TARGET] = BYTES("\x41\xff\xe2"), /* jmp r10 */
		[OP_RETURN] = BYTES("\xc3"),
	};
	size_t size = put(at, &ops[op]);

	return op == OP_TEST_RANDOM ? size + put_word(at + size, 1 << RANDOM_BIT) : size;
}

static size_t encode_branch(uint8_t *at, enum branch branch, ptrdiff_t distance)
{
	static const struct bytes opcodes[NR_BRANCHES] = {
		[IF_ZERO] = BYTES("\x0f\x84"),
		[IF_NOT_ZERO] = BYTES("\x0f\x85"),
		[JUMP] = BYTES("\xe9"),
		[CALL] = BYTES("\xe8"),
		[SET_TARGET] = BYTES("\x4c\x8d\x15"), /* lea r10, [rip + ...] */
	};
	size_t size = put(at, &opcodes[branch]);

	return size + put_word(at + size, distance - size - sizeof(uint32_t));
}

/*
 * Write the bytes that precede the opcode: an EVEX prefix for 512 bits, a VEX prefix for 256 bits
 * and for FMA, and otherwise the legacy SSE encoding, which every x86-64 processor can run.
 */
static size_t encode_fp_prefix(uint8_t *at, const struct fp_instruction *fp)
{
	bool fma = fp->op == FP_OP_FMA, scalar = fp->width == SCALAR;
	int is_double = fp->precision == DOUBLE, map = fma ? 2 : 1;
	int type = fma ? 1 : 2 * scalar + is_double;
	int source = fma ? fp->factor : fp->op < FP_OP_SQRT ? fp->to : 0;
	int operands = is_double << 7 | (~source & 15) << 3 | type;
	uint8_t *next = at;

	if (fp->width == BITS_512) {
		*next++ = 0x62;
		*next++ = 0xf0 | map;
		*next++ = operands | 4;
		*next++ = 0x48;
	} else if (fp->width == BITS_256 || fma) {
		*next++ = 0xc4;
		*next++ = 0xe0 | map;
		*next++ = (operands & (fma ? 0xff : 0x7f)) | (fp->width == BITS_256) << 2;
	} else {
		if (type)
			*next++ = (uint8_t[]){ 0, 0x66, 0xf3, 0xf2 }[type];
		*next++ = 0x0f;
	}
	return next - at;
}

static size_t encode_fp(uint8_t *at, const struct fp_instruction *fp)
{
	static const uint8_t opcodes[NR_FP_OPS] = {
		[FP_OP_ADD] = 0x58,    [FP_OP_SUBTRACT] = 0x5c, [FP_OP_MULTIPLY] = 0x59,
		[FP_OP_DIVIDE] = 0x5e, [FP_OP_SQRT] = 0x51,	[FP_OP_FMA] = 0xb8,
		[FP_OP_LOAD] = 0x10,   [FP_OP_STORE] = 0x11,
	};
	size_t size = encode_fp_prefix(at, fp);

	at[size++] = opcodes[fp->op] | (fp->op == FP_OP_FMA && fp->width == SCALAR);
	if (fp->op < FP_OP_LOAD) {
		at[size++] = 0xc0 | fp->to << 3 | fp->from;
		return size;
	}
	at[size++] = 0x87 | fp->to << 3; /* [rdi + ...] */
	return size + put_word(at + size, fp->offset);
}

const struct encoder x86_64_encoder = {
	.name = "x86-64",
	.prologue = encode_prologue,
	.epilogue = encode_epilogue,
	.op = encode_op,
	.branch = encode_branch,
	.fp = encode_fp,
};
