// SPDX-License-Identifier: BSD-3-Clause
/*
 * Loops with known bottlenecks: known_bottlenecks CALLS NAME...
 * Each named loop does its work in CALLS equal calls, which are regions.
 *
 * With WITHOUT_PAPI this is the static program bare_bottlenecks, for tools that count a whole
 * command. On the model's small, cold caches, loading shared libraries would outweigh the loops.
 */
#include <assert.h>
#include <papi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "loops.h"

#ifdef WITHOUT_PAPI
#define PAPI_hl_region_begin(name) PAPI_OK
#define PAPI_hl_region_end(name) PAPI_OK
#endif

/* Four times the L3 of the model's recent cores. */
#define MEMORY_SIZE (8 << 20)
#define NR_LINES (MEMORY_SIZE / LINE_SIZE)
/* Enough that the cache misses of the start, which differ between runs, take under 1% of the slots. */
#define TURNS 2048000

static struct chain chain;
static char *array;

static void run_stream(unsigned long turns, void *unused)
{
	static unsigned long line;

	for (unsigned long part; turns; turns -= part, line = (line + part) % NR_LINES) {
		part = turns < NR_LINES - line ? turns : NR_LINES - line;
		stream(part, array + line * LINE_SIZE);
	}
}

static void run_division(unsigned long turns, void *unused)
{
	const struct fp_loop *loop = fp_loops;

	while (loop->operation != FP_DIVIDE)
		loop++;
	loop->run(turns, NULL);
}

static const struct {
	const char *name;
	loop_fn *run;
	unsigned long turns;
} loops[] = {
	{ "chase", chase, 2 * NR_LINES },  { "stream", run_stream, 2 * NR_LINES },
	{ "fma", multiply_add, TURNS },	   { "branches", branch_at_random, TURNS },
	{ "divide", run_division, TURNS },
};

static void run_loop(const char *name, long nr_calls)
{
	size_t index = 0;

	while (strcmp(loops[index].name, name) != 0)
		assert(++index < sizeof(loops) / sizeof(*loops));
	if (loops[index].run == chase)
		chain = chain_create(MEMORY_SIZE);
	for (long call = 0; call < nr_calls; call++) {
		assert(!PAPI_hl_region_begin(name));
		loops[index].run(loops[index].turns / nr_calls, &chain);
		assert(!PAPI_hl_region_end(name));
	}
}

int main(int argc, char **argv)
{
	array = calloc(1, MEMORY_SIZE + LINE_SIZE);
	assert(argc > 2 && array);
	array += -(uintptr_t)array % LINE_SIZE;
	for (int i = 2; i < argc; i++)
		run_loop(argv[i], strtol(argv[1], NULL, 10));
	return 0;
}
