// SPDX-License-Identifier: BSD-3-Clause
/*
 * The encoder for arm64. The registers of encoder.h are: pointer x0, counter x1, store_distance x2,
 * random x3, scratch x5 and target x6. x4 holds RANDOM_MULTIPLIER, and x7 saves the link register,
 * which a CALL overwrites.
 */
#include "encoder.h"

#define RET 0xd65f03c0

static size_t encode_prologue(uint8_t *at, enum width width)
{
	size_t size = put_word(at, 0xd2800003); /* mov x3, 0 */

	size += put_word(at + size, 0xd2800004 | RANDOM_MULTIPLIER << 5); /* mov x4, ... */
	size += put_word(at + size, 0xaa1e03e7); /* mov x7, lr */
	if (width == SVE)
		size += put_word(at + size, 0x2518e3e0); /* ptrue p0.b */
	return size;
}

static size_t encode_epilogue(uint8_t *at, enum width width __attribute__((unused)))
{
	size_t size = put_word(at, 0xaa0703fe); /* mov lr, x7 */

	return size + put_word(at + size, RET);
}

static size_t encode_op(uint8_t *at, enum op op)
{
	static const uint32_t ops[NR_OPS] = {
		[OP_NOP] = 0xd503201f,
		[OP_ADD] = 0x910004a5, /* add x5, x5, 1 */
		[OP_DIVIDE] = 0x9ac40825, /* udiv x5, x1, x4 */
		[OP_MULTIPLY] = 0x9b047c63, /* mul x3, x3, x4 */
		[OP_INCREMENT] = 0x91000463, /* add x3, x3, 1 */
		[OP_LOAD] = 0xf9400005, /* ldr x5, [x0] */
		[OP_CHASE] = 0xf9400000, /* ldr x0, [x0] */
		[OP_STORE] = 0xf8226805, /* str x5, [x0, x2] */
		[OP_TEST_RANDOM] = 0x7200007f | (32 - RANDOM_BIT) << 16, /* tst w3, ... */
		[OP_TEST_ALTERNATING] = 0x7200007f, /* tst w3, 1 */
		[OP_TEST_ZERO] = 0x6b03007f, /* cmp w3, w3 */
		[OP_COUNT_DOWN] = 0xf1000421, /* subs x1, x1, 1 */
		[OP_JUMP_TO_TARGET] = 0xd61f00c0, /* br x6 */
		[OP_RETURN] = RET,
	};

	return put_word(at, ops[op]);
}

static size_t encode_branch(uint8_t *at, enum branch branch, ptrdiff_t distance)
{
	static const uint32_t opcodes[NR_BRANCHES] = {
		[IF_ZERO] = 0x54000000, /* b.eq */
		[IF_NOT_ZERO] = 0x54000001, /* b.ne */
		[JUMP] = 0x14000000, /* b */
		[CALL] = 0x94000000, /* bl */
		[SET_TARGET] = 0x10000006, /* adr x6 */
	};
	uint32_t words = distance / 4;

	if (branch == JUMP || branch == CALL)
		return put_word(at, opcodes[branch] | (words & 0x3ffffff));
	return put_word(at, opcodes[branch] | (words & 0x7ffff) << 5);
}

static uint32_t fp_access(const struct fp_instruction *fp)
{
	uint32_t load = fp->op == FP_OP_LOAD;

	if (fp->width == SVE)
		return load ? 0x85804000 : 0xe5804000;
	if (fp->width == BITS_128)
		return 0x3d800000 | load << 22;
	if (fp->precision == DOUBLE)
		return 0xfd000000 | load << 22 | fp->offset / sizeof(double) << 10;
	return 0xbd000000 | load << 22 | fp->offset / sizeof(float) << 10;
}

static uint32_t fp_arithmetic(const struct fp_instruction *fp)
{
	/*
	 * The opcodes for single precision; bit 22 selects double precision. The SVE forms use the
	 * predicate register p0, which the prologue sets to all true.
	 */
	static const uint32_t opcodes[][NR_WIDTHS] = {
		[FP_OP_ADD] = { 0x1e202800, 0x4e20d400, [SVE] = 0x65808000 },
		[FP_OP_SUBTRACT] = { 0x1e203800, 0x4ea0d400, [SVE] = 0x65818000 },
		[FP_OP_MULTIPLY] = { 0x1e200800, 0x6e20dc00, [SVE] = 0x65828000 },
		[FP_OP_DIVIDE] = { 0x1e201800, 0x6e20fc00, [SVE] = 0x658d8000 },
		[FP_OP_SQRT] = { 0x1e21c000, 0x6ea1f800, [SVE] = 0x658da000 },
		[FP_OP_FMA] = { 0x1f000000, 0x4e20cc00, [SVE] = 0x65a00000 },
	};
	uint32_t word = opcodes[fp->op][fp->width] | (fp->precision == DOUBLE) << 22;

	if (fp->op == FP_OP_FMA)
		return word | fp->factor << 16 | (fp->width == SCALAR ? fp->to << 10 : 0) |
		       fp->from << 5;
	if (fp->op == FP_OP_SQRT || fp->width == SVE)
		return word | fp->from << 5;
	return word | fp->from << 16 | fp->to << 5;
}

static size_t encode_fp(uint8_t *at, const struct fp_instruction *fp)
{
	return put_word(at, (fp->op < FP_OP_LOAD ? fp_arithmetic(fp) : fp_access(fp)) | fp->to);
}

const struct encoder arm64_encoder = {
	.name = "arm64",
	.prologue = encode_prologue,
	.epilogue = encode_epilogue,
	.op = encode_op,
	.branch = encode_branch,
	.fp = encode_fp,
};
