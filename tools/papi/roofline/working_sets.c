// SPDX-License-Identifier: BSD-3-Clause
/* The sizes of the working sets. */
#include <math.h>

#include "tool.h"
#include "working_sets.h"

#define MIB (1024.0 * 1024)
/*
 * The data for DRAM are a multiple of the caches' size. A cache that resists streams keeps a part
 * of them, so the larger multiple is used if there is enough memory.
 */
#define BEST_DRAM_MULTIPLE 8
#define LEAST_DRAM_MULTIPLE 4
/* Firmware and hypervisors may hide a cache, so for DRAM the caches count as at least this large. */
#define LEAST_CACHE_OF_NODE (32 * MIB)
#define LEAST_CACHE_OF_CORE (2 * MIB)

/* Returns the bytes of its cache at @level that @core has to itself while all of @team run. */
static double share_of_cache(const struct core *core, int level, const struct core *team, int size)
{
	int sharers = 0;

	for (int i = 0; i < size; i++)
		sharers += team[i].caches[level].bytes &&
			   team[i].caches[level].id == core->caches[level].id;
	return sharers ? (double)core->caches[level].bytes / sharers : 0;
}

/*
 * A cache's working set must be far beyond the @inner caches, and well within this one. The sizes
 * add up, because the L3 caches that are not much larger than L2 hold only what L2 has evicted.
 * Returns 0 if the cache adds too little to be told from the inner ones.
 */
static double set_for_cache(double share, double inner)
{
	if (!inner)
		return share / 2;
	return share < inner / 2 ? 0 : fmin(4 * inner, inner + share / 2);
}

static void size_sets(size_t bytes[NR_LEVELS], const struct core *core, const struct core *team,
		      int size, int dram_multiple)
{
	double inner = 0;

	for (int level = 0; level < MAX_CACHE_LEVELS; level++) {
		double share = share_of_cache(core, level, team, size);

		if (level < LEVEL_DRAM)
			bytes[level] = set_for_cache(share, inner);
		inner += share;
	}
	inner = fmax(inner, fmax(LEAST_CACHE_OF_NODE / size, LEAST_CACHE_OF_CORE));
	bytes[LEVEL_DRAM] = fmin(dram_multiple * inner, (double)(SIZE_MAX >> 1));
}

static size_t largest_set(const struct working_sets *sets, int first_level, int end_level)
{
	size_t largest = 0;

	for (int scope = 0; scope < NR_SCOPES; scope++) {
		for (int level = first_level; level < end_level; level++) {
			if (sets->bytes[scope][level] > largest)
				largest = sets->bytes[scope][level];
		}
	}
	return (largest + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
}

/* Plan for the first @nr_levels levels. Returns the memory that this needs. */
static double plan(struct working_sets *sets, const struct node *node, int lone_core, int nr_levels,
		   int dram_multiple)
{
	double total = 0;

	for (int i = 0; i < node->nr_cores; i++) {
		const struct core *core = &node->cores[i];
		struct working_sets *own = &sets[i];

		*own = (struct working_sets){ 0 };
		size_sets(own->bytes[SCOPE_ALL_CORES], core, node->cores, node->nr_cores,
			  dram_multiple);
		if (i == lone_core)
			size_sets(own->bytes[SCOPE_ONE_CORE], core, core, 1, dram_multiple);
		for (int level = nr_levels; level < NR_LEVELS; level++)
			own->bytes[SCOPE_ONE_CORE][level] = own->bytes[SCOPE_ALL_CORES][level] = 0;
		own->dram_offset = largest_set(own, LEVEL_L1, LEVEL_DRAM);
		own->total_bytes = own->dram_offset + largest_set(own, LEVEL_DRAM, NR_LEVELS);
		total += own->total_bytes;
	}
	return total;
}

double plan_working_sets(struct working_sets *sets, const struct node *node, int lone_core,
			 double budget)
{
	double needed = 0;

	for (int multiple = BEST_DRAM_MULTIPLE; multiple >= LEAST_DRAM_MULTIPLE; multiple--) {
		needed = plan(sets, node, lone_core, NR_LEVELS, multiple);
		if (needed <= budget)
			return 0;
	}
	for (int nr_levels = LEVEL_DRAM; nr_levels >= 0; nr_levels--) {
		if (plan(sets, node, lone_core, nr_levels, 0) <= budget)
			break;
	}
	return needed;
}
