// SPDX-License-Identifier: BSD-3-Clause
/*
 * The data-cache benchmarks: pointer chasing through buffers of growing size. The write benchmark
 * keeps the chain of pointers in the first half of the buffer and stores into the second half,
 * because a store to the line that was just loaded could never miss.
 */
#include <math.h>

#include "benchmark.h"
#include "sweep.h"
#include "tool.h"

#define STEPS 16 /* pointers followed in one iteration */
#define MEASURED_ITERATIONS 4096
#define SMALL_BLOCK_PAGES 16
/*
 * The offset of a store within its cache line. At offset 0, the next load could wait for the store,
 * because the low 12 bits of their addresses match (4K aliasing).
 */
#define STORE_OFFSET 16

/* The order of the chain: random within blocks of many or of few pages, or sequential. */
enum order {
	LARGE_BLOCKS,
	SMALL_BLOCKS,
	SEQUENTIAL
};

static const struct pattern {
	enum order order;
	int stride; /* in cache lines */
	bool must_miss; /* no prefetcher can follow this pattern, so its misses are predictable */
} patterns[] = {
	{ LARGE_BLOCKS, 1, false }, { SMALL_BLOCKS, 1, false }, { LARGE_BLOCKS, 2, true },
	{ SMALL_BLOCKS, 2, false }, { SEQUENTIAL, 1, false },	{ SEQUENTIAL, 2, false },
};

/* Link @links pointers, @stride bytes apart, into one cycle that is shuffled in blocks. */
static void link_chain(char *buffer, size_t links, size_t stride, size_t block)
{
	uint32_t *order = shuffled_order(links, block);

	for (size_t i = 0; i < links; i++)
		*(void **)(buffer + order[i] * stride) = buffer + order[(i + 1) % links] * stride;
	free(order);
}

/* The same loop in C, for architectures without an encoder. */
static void *chase_in_c(void *pointer, long iterations, long store_distance)
{
	for (long step = 0; step < iterations * STEPS; step++) {
		pointer = *(void *volatile *)pointer;
		if (store_distance)
			*(volatile long *)((char *)pointer + store_distance) = step;
	}
	return pointer;
}

static void generate_chase(const struct config *config, struct loop *loop)
{
	double *known = loop->point.known;

	if (!config->processor.encoder) {
		loop->run = chase_in_c;
		loop->units = STEPS;
		/* The compiler chooses the instructions, so their numbers are unknown. */
		for (int quantity = 0; quantity < NANOSECONDS; quantity++)
			known[quantity] = NAN;
		return;
	}
	begin_code(loop, config->processor.encoder, SCALAR, SMALL_CODE_SIZE);
	begin_loop(loop);
	for (int step = 0; step < STEPS; step++) {
		emit(loop, OP_CHASE, 1);
		emit(loop, OP_STORE, !!loop->store_distance);
	}
	end_loop(loop);
	finish_code(loop, STEPS);
}

static void build(const struct config *config, int index, struct loop *loop, bool writes)
{
	int length = sweep_length(config, DATA_SIDE);
	const struct pattern *pattern = &patterns[index / length];
	struct point *point = &loop->point;
	size_t size = sweep_size(config, DATA_SIDE, index % length);
	size_t stride = pattern->stride * config->line_size, links = size / stride / (1 + writes);
	size_t pages = pattern->order == LARGE_BLOCKS ? config->pages_per_block : SMALL_BLOCK_PAGES;
	long lap = links / STEPS + 1;

	point->size = size;
	if (pattern->order == SEQUENTIAL)
		snprintf(point->series, SERIES_SIZE, "sequential, stride %zu", stride);
	else
		snprintf(point->series, SERIES_SIZE, "random, stride %zu, %zu pages per block",
			 stride, pages);

	link_chain(allocate_data(loop, size), links, stride,
		   pattern->order == SEQUENTIAL ? 1 : pages * sysconf(_SC_PAGESIZE) / stride);
	loop->store_distance = writes ? size / 2 + STORE_OFFSET : 0;
	generate_chase(config, loop);
	predict_misses(config, DATA_SIDE, size, pattern->must_miss, &point->known[LOAD_MISSES]);
	if (writes)
		predict_misses(config, DATA_SIDE, size, pattern->must_miss,
			       &point->known[STORE_MISSES]);

	loop->iterations = MEASURED_ITERATIONS;
	loop->warm_up = lap < MEASURED_ITERATIONS ? lap : MEASURED_ITERATIONS;
	/*
	 * Go once around the chain, so that the caches hold what the chase leaves in them, and not
	 * what link_chain() left.
	 */
	run_loop(loop, lap);
}

static void build_reads(const struct config *config, int index, struct loop *loop)
{
	build(config, index, loop, false);
}

static void build_writes(const struct config *config, int index, struct loop *loop)
{
	build(config, index, loop, true);
}

static int nr_loops(const struct config *config)
{
	return ARRAY_SIZE(patterns) * sweep_length(config, DATA_SIDE);
}

const struct benchmark read_benchmark = {
	.name = "dcr",
	.suffix = ".data.reads",
	.title = "Data reads",
	.unit = "step",
	.size_name = "bytes",
	.sweeps_cache = true,
	.side = DATA_SIDE,
	.portable = true,
	.nr_loops = nr_loops,
	.build = build_reads,
};

const struct benchmark write_benchmark = {
	.name = "dcw",
	.suffix = ".data.writes",
	.title = "Data writes",
	.unit = "step",
	.size_name = "bytes",
	.sweeps_cache = true,
	.side = DATA_SIDE,
	.portable = true,
	.nr_loops = nr_loops,
	.build = build_writes,
};
