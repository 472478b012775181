// SPDX-License-Identifier: BSD-3-Clause
/* The instruction benchmark: each loop repeats one kind of instruction many times. */
#include <math.h>

#include "benchmark.h"
#include "tool.h"

static const int lengths[] = { 16, 48 };

static void skip_an_add(struct loop *loop, struct pending_branch pending)
{
	emit(loop, OP_ADD, 1);
	resolve_branch(loop, pending);
}

static void jump(struct loop *loop)
{
	skip_an_add(loop, emit_branch(loop, JUMP, 1));
}

static void taken_branch(struct loop *loop)
{
	emit(loop, OP_TEST_ZERO, 1);
	skip_an_add(loop, emit_branch(loop, IF_ZERO, 1));
}

static void untaken_branch(struct loop *loop)
{
	emit(loop, OP_TEST_ZERO, 1);
	skip_an_add(loop, emit_branch(loop, IF_NOT_ZERO, 0));
}

static void indirect_jump(struct loop *loop)
{
	struct pending_branch target = emit_branch(loop, SET_TARGET, 1);

	emit(loop, OP_JUMP_TO_TARGET, 1);
	skip_an_add(loop, target);
	/* Mitigations for Spectre may disable the prediction of indirect jumps. */
	loop->point.known[MISPREDICTIONS] = NAN;
}

static void call_and_return(struct loop *loop)
{
	struct pending_branch call = emit_branch(loop, CALL, 1);
	struct pending_branch onwards = emit_branch(loop, JUMP, 1);

	resolve_branch(loop, call);
	emit(loop, OP_RETURN, 1);
	resolve_branch(loop, onwards);
	/*
	 * On x86 a call stores the return address and a return loads it, but only some events count
	 * those accesses.
	 */
	loop->point.known[LOADS] = loop->point.known[STORES] = NAN;
}

static const struct kind {
	const char *name;
	enum op op;
	void (*generate)(struct loop *loop); /* if set, emits the code, and op is unused */
} kinds[] = {
	{ "nop", .op = OP_NOP },
	{ "integer add", .op = OP_ADD },
	{ "integer multiply", .op = OP_MULTIPLY },
	{ "integer divide", .op = OP_DIVIDE },
	{ "load", .op = OP_LOAD },
	{ "store", .op = OP_STORE },
	{ "taken branch", .generate = taken_branch },
	{ "untaken branch", .generate = untaken_branch },
	{ "jump", .generate = jump },
	{ "indirect jump", .generate = indirect_jump },
	{ "call and return", .generate = call_and_return },
};

static void build(const struct config *config, int index, struct loop *loop)
{
	size_t series = index / ARRAY_SIZE(lengths);
	int length = lengths[index % ARRAY_SIZE(lengths)];

	if (series >= ARRAY_SIZE(kinds)) {
		build_fp_loop(config, loop, series - ARRAY_SIZE(kinds), DOUBLE, SCALAR, length);
		return;
	}
	loop->point.size = length;
	strcpy(loop->point.series, kinds[series].name);
	allocate_data(loop, sizeof(long));
	begin_code(loop, config->processor.encoder, SCALAR, SMALL_CODE_SIZE);
	begin_loop(loop);
	for (int i = 0; i < length; i++) {
		if (kinds[series].generate)
			kinds[series].generate(loop);
		else
			emit(loop, kinds[series].op, 1);
	}
	end_loop(loop);
	finish_code(loop, 1);
}

static int nr_loops(const struct config *config)
{
	return (ARRAY_SIZE(kinds) + (config->processor.has_fma ? NR_FP_KINDS : FP_FMA)) *
	       ARRAY_SIZE(lengths);
}

const struct benchmark instruction_benchmark = {
	.name = "instr",
	.suffix = ".instr",
	.title = "Kinds of instruction",
	.unit = "iteration",
	.size_name = "length",
	.nr_loops = nr_loops,
	.build = build,
};
