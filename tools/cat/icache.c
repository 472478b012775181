// SPDX-License-Identifier: BSD-3-Clause
/*
 * The instruction-cache benchmark: code of growing size, laid out either as one straight run or as
 * scattered cache lines that jump to one another in random order.
 */
#include <math.h>

#include "benchmark.h"
#include "sweep.h"
#include "tool.h"

/*
 * The first HEAD_SIZE bytes hold the instructions that control the loop, and jump to the swept code
 * and back. A conditional branch could not reach across that code on arm64.
 */
#define HEAD_SIZE 256
#define ADDS_BEFORE_A_JUMP 6

static struct pending_branch jump(struct loop *loop)
{
	return emit_branch(loop, JUMP, 1);
}

/*
 * Emit @lines pieces of code, @stride bytes apart, each of which jumps to the next in a random
 * order. The stride is two cache lines, so prefetching the adjacent line does not help. @entry is
 * the jump to the first piece; returns the jump out of the last.
 */
static struct pending_branch scatter(struct loop *loop, struct pending_branch entry, size_t lines,
				     size_t stride)
{
	uint32_t *order = shuffled_order(lines, lines);

	for (size_t i = 0; i < lines; i++) {
		loop->position = HEAD_SIZE + order[i] * stride;
		resolve_branch(loop, entry);
		emit(loop, OP_ADD, ADDS_BEFORE_A_JUMP);
		entry = jump(loop);
	}
	free(order);
	return entry;
}

static void build(const struct config *config, int index, struct loop *loop)
{
	int length = sweep_length(config, CODE_SIDE);
	bool scattered = index >= length;
	size_t size = sweep_size(config, CODE_SIDE, index % length);
	size_t stride = (1 + scattered) * config->line_size, loop_end;
	size_t lines = size / stride;
	struct pending_branch pending;

	loop->point.size = size;
	strcpy(loop->point.series, scattered ? "scattered" : "straight");
	begin_code(loop, config->processor.encoder, SCALAR, HEAD_SIZE + size);
	begin_loop(loop);
	pending = jump(loop);
	loop_end = loop->position;
	if (scattered) {
		pending = scatter(loop, pending, lines, stride);
	} else {
		loop->position = HEAD_SIZE;
		resolve_branch(loop, pending);
		emit(loop, OP_ADD, size / ADD_BYTES);
		pending = jump(loop);
	}
	loop->position = loop_end;
	resolve_branch(loop, pending);
	end_loop(loop);
	finish_code(loop, lines);

	predict_misses(config, CODE_SIDE, size, scattered, &loop->point.known[CODE_MISSES]);
	/*
	 * Some processors count a misprediction when a jump is missing from their branch target
	 * buffer.
	 */
	if (scattered)
		loop->point.known[MISPREDICTIONS] = NAN;
}

static int nr_loops(const struct config *config)
{
	return 2 * sweep_length(config, CODE_SIDE);
}

const struct benchmark icache_benchmark = {
	.name = "ic",
	.suffix = ".icache",
	.title = "Code size",
	.unit = "line of code",
	.size_name = "bytes",
	.sweeps_cache = true,
	.side = CODE_SIDE,
	.nr_loops = nr_loops,
	.build = build,
};
