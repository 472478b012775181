// SPDX-License-Identifier: BSD-3-Clause
/* Generating and running a benchmark loop, and adding up its expected counts. */
#include <assert.h>
#include <math.h>
#include <sys/mman.h>

#include "loop.h"
#include "tool.h"

/* The default length of a measured run: long enough to make the noise of a read negligible. */
#define MEASURED_INSTRUCTIONS 300000
#define LONGEST_ENCODING 32

static void *map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu bytes for a benchmark", size);
	return memory;
}

void *allocate_data(struct loop *loop, size_t size)
{
	loop->data_size = size;
	loop->data = map(size);
	loop->pointer = loop->data;
	return loop->data;
}

static uint8_t *here(struct loop *loop)
{
	assert(loop->position + LONGEST_ENCODING <= loop->code_size);
	return loop->code + loop->position;
}

void begin_code(struct loop *loop, const struct encoder *encoder, enum width width, size_t size)
{
	loop->encoder = encoder;
	loop->width = width;
	loop->code_size = size + LONGEST_ENCODING;
	loop->code = map(loop->code_size);
	loop->position = encoder->prologue(loop->code, width);
}

void begin_loop(struct loop *loop)
{
	loop->start = loop->position;
	loop->frequency = 1;
}

/* Add the instruction just emitted to the expected instructions, and to @quantity. */
static void tally(struct loop *loop, int quantity)
{
	loop->point.known[INSTRUCTIONS] += loop->frequency;
	if (quantity != INSTRUCTIONS)
		loop->point.known[quantity] += loop->frequency;
}

void emit(struct loop *loop, enum op op, int times)
{
	static const enum quantity quantities[NR_OPS] = {
		[OP_NOP] = NOPS,
		[OP_DIVIDE] = DIVIDES,
		[OP_MULTIPLY] = MULTIPLIES,
		[OP_LOAD] = LOADS,
		[OP_CHASE] = LOADS,
		[OP_STORE] = STORES,
		[OP_JUMP_TO_TARGET] = INDIRECT_JUMPS,
		[OP_RETURN] = RETURNS,
	};

	while (times--) {
		loop->position += loop->encoder->op(here(loop), op);
		tally(loop, quantities[op]);
	}
	/* Execution does not fall through; only a branch can reach the next instruction. */
	if (op == OP_JUMP_TO_TARGET || op == OP_RETURN)
		loop->frequency = 0;
}

void emit_fp(struct loop *loop, struct fp_instruction instruction)
{
	static const enum fp_kind kinds[] = {
		[FP_OP_ADD] = FP_ADD,		[FP_OP_SUBTRACT] = FP_ADD,
		[FP_OP_MULTIPLY] = FP_MULTIPLY, [FP_OP_DIVIDE] = FP_DIVIDE,
		[FP_OP_SQRT] = FP_SQRT,		[FP_OP_FMA] = FP_FMA,
	};

	instruction.width = loop->width;
	loop->position += loop->encoder->fp(here(loop), &instruction);
	if (instruction.op < FP_OP_LOAD)
		tally(loop, fp_quantity(kinds[instruction.op], instruction.precision, loop->width));
	else
		tally(loop, instruction.op == FP_OP_LOAD ? LOADS : STORES);
}

struct pending_branch emit_branch(struct loop *loop, enum branch branch, double taken)
{
	struct pending_branch pending = { branch, loop->position, taken * loop->frequency };
	double *known = loop->point.known;

	loop->position += loop->encoder->branch(here(loop), branch, 0);
	tally(loop, branch == JUMP ? JUMPS : branch == CALL ? CALLS : INSTRUCTIONS);
	if (branch == IF_ZERO || branch == IF_NOT_ZERO) {
		known[TAKEN_CONDITIONALS] += pending.taken;
		known[UNTAKEN_CONDITIONALS] += loop->frequency - pending.taken;
	}
	if (branch != CALL && branch != SET_TARGET)
		loop->frequency -= pending.taken;
	return pending;
}

static void patch_branch(struct loop *loop, struct pending_branch pending, size_t target)
{
	loop->encoder->branch(loop->code + pending.position, pending.branch,
			      (ptrdiff_t)(target - pending.position));
}

void resolve_branch(struct loop *loop, struct pending_branch pending)
{
	patch_branch(loop, pending, loop->position);
	loop->frequency += pending.taken;
}

void end_loop(struct loop *loop)
{
	emit(loop, OP_COUNT_DOWN, 1);
	patch_branch(loop, emit_branch(loop, IF_NOT_ZERO, 1), loop->start);
	loop->position += loop->encoder->epilogue(here(loop), loop->width);
}

void finish_code(struct loop *loop, double units)
{
	loop->iterations = lround(ceil(MEASURED_INSTRUCTIONS / loop->point.known[INSTRUCTIONS]));
	loop->warm_up = loop->iterations / 16 + 1;
	loop->units = units;
	for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
		loop->point.known[quantity] /= units;

	if (mprotect(loop->code, loop->code_size, PROT_READ | PROT_EXEC))
		err(EXIT_FAILURE,
		    "this system does not allow the benchmarks to execute the code that they generate");
	__builtin___clear_cache((char *)loop->code, (char *)loop->code + loop->code_size);
	loop->run = (typeof(loop->run))loop->code;
}

void run_loop(struct loop *loop, long iterations)
{
	loop->pointer = loop->run(loop->pointer, iterations, loop->store_distance);
}

void release_loop(struct loop *loop)
{
	if (loop->code)
		munmap(loop->code, loop->code_size);
	if (loop->data)
		munmap(loop->data, loop->data_size);
	*loop = (struct loop){ 0 };
}
