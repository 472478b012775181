// SPDX-License-Identifier: BSD-3-Clause
/*
 * The branch benchmark: loops with different numbers of taken, mispredicted and unconditional
 * branches. Each loop has up to two nested branches besides the one that closes it.
 */
#include "benchmark.h"
#include "tool.h"

/* When a branch is taken. NONE means that the loop does not have the branch. */
enum outcome {
	NONE,
	NEVER,
	ALWAYS,
	ALTERNATING,
	RANDOM,
	UNCONDITIONAL
};

/*
 * The condition of a "late" branch depends on this many multiplications. The processor therefore
 * notices a misprediction later, and speculates further down the wrong path.
 */
#define LATE 5

static const struct variant {
	const char *name;
	enum outcome outer, inner; /* the inner branch runs when the outer is not taken */
	int multiplications; /* must be odd: an even power of the multiplier is a worse generator */
} variants[] = {
	{ "alternating", ALTERNATING, NONE, 1 },
	{ "never taken", NEVER, NONE, 1 },
	{ "always taken", ALWAYS, NONE, 1 },
	{ "random", RANDOM, NONE, 1 },
	{ "random, untaken", RANDOM, NEVER, 1 },
	{ "random, taken", RANDOM, ALWAYS, 1 },
	{ "late random", RANDOM, NONE, LATE },
	{ "late random, untaken", RANDOM, NEVER, LATE },
	{ "late random, taken", RANDOM, ALWAYS, LATE },
	{ "untaken, jump", NEVER, UNCONDITIONAL, 1 },
	{ "loop alone", NONE, NONE, 1 },
};

static struct pending_branch branch_with(struct loop *loop, enum outcome outcome)
{
	switch (outcome) {
	case NEVER:
		emit(loop, OP_TEST_ZERO, 1);
		return emit_branch(loop, IF_NOT_ZERO, 0);
	case ALWAYS:
		emit(loop, OP_TEST_ZERO, 1);
		return emit_branch(loop, IF_ZERO, 1);
	case ALTERNATING:
		emit(loop, OP_TEST_ALTERNATING, 1);
		return emit_branch(loop, IF_ZERO, 0.5);
	case RANDOM:
		/* A predictor can only guess, and is wrong half of the time. */
		loop->point.known[MISPREDICTIONS] += loop->frequency / 2;
		emit(loop, OP_TEST_RANDOM, 1);
		return emit_branch(loop, IF_ZERO, 0.5);
	default:
		return emit_branch(loop, JUMP, 1);
	}
}

static void build(const struct config *config, int index, struct loop *loop)
{
	const struct variant *variant = &variants[index];
	const enum outcome outcomes[] = { variant->outer, variant->inner };
	struct pending_branch branches[ARRAY_SIZE(outcomes)];
	size_t depth;

	strcpy(loop->point.series, variant->name);
	begin_code(loop, config->processor.encoder, SCALAR, SMALL_CODE_SIZE);
	begin_loop(loop);
	emit(loop, OP_MULTIPLY, variant->multiplications);
	emit(loop, OP_INCREMENT, 1);
	for (depth = 0; depth < ARRAY_SIZE(outcomes) && outcomes[depth] != NONE; depth++)
		branches[depth] = branch_with(loop, outcomes[depth]);
	while (depth--) {
		emit(loop, OP_ADD, 1);
		resolve_branch(loop, branches[depth]);
	}
	end_loop(loop);
	finish_code(loop, 1);
	/* Over a whole period, a random branch is taken exactly half of the time. */
	loop->iterations = RANDOM_PERIOD;
}

static int nr_loops(const struct config *config __attribute__((unused)))
{
	return ARRAY_SIZE(variants);
}

const struct benchmark branch_benchmark = {
	.name = "branch",
	.suffix = ".branch",
	.title = "Branches",
	.unit = "iteration",
	.nr_loops = nr_loops,
	.build = build,
};
