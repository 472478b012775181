// SPDX-License-Identifier: BSD-3-Clause
/* The working-set sizes of the cache benchmarks, and the misses predicted for each size. */
#include <math.h>

#include "sweep.h"
#include "tool.h"

/*
 * Working-set sizes, as multiples of a cache's size. Between the two, the misses depend on the
 * replacement policy and on the physical addresses of the pages, so none are predicted.
 */
#define SURELY_FITS 0.5
#define SURELY_OVERFLOWS 4

/* The sizes of a sweep grow from this fraction of L1. */
#define SMALLEST_PART_OF_L1 16
/* The limit of swept code: well within the 128 MiB that an arm64 jump can reach. */
#define MAX_CODE_SIZE (64 << 20)

/*
 * The number of cache levels that a sweep covers. Code is swept through at most two: enough code to
 * overflow L3 would be slow to generate, and unlike any real program.
 */
static int swept_levels(const struct config *config, enum side side)
{
	int levels = 0, most = side == CODE_SIDE ? 2 : NR_CACHE_LEVELS;

	while (levels < most && cache_share(config, side, levels))
		levels++;
	return levels;
}

const char *why_no_sweep(const struct config *config, enum side side)
{
	double memory = (double)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), largest;

	if (!swept_levels(config, side))
		return side == CODE_SIDE ?
			       "the cache sizes are unknown; set L1_ICACHE_SIZE and L2_UCACHE_SIZE in .cat_cfg" :
			       "the cache sizes are unknown; set L1_DCACHE_SIZE and L2_UCACHE_SIZE in .cat_cfg";
	for (int level = 1; level < swept_levels(config, side); level++)
		if (cache_share(config, side, level) <= cache_share(config, side, level - 1))
			return "each cache level must give a thread more space than the level before; check the Ln_*CACHE_SIZE and Ln_SPLIT settings in .cat_cfg";

	largest = sweep_size(config, side, sweep_length(config, side) - 1);
	if (side == CODE_SIDE && largest > MAX_CODE_SIZE)
		return "the benchmark needs more than 64 MiB of code; set L2_ICACHE_SIZE=0 in .cat_cfg";
	if (side == DATA_SIDE && largest * config->threads > memory / 2)
		return "the benchmark needs more than half of the memory; use fewer threads, or smaller cache sizes in .cat_cfg";
	return NULL;
}

int sweep_length(const struct config *config, enum side side)
{
	int length = config->memory_points;

	for (int level = 0; level < swept_levels(config, side); level++)
		length += config->levels[level].points;
	return length;
}

/*
 * The sizes are evenly spaced on a logarithmic scale within each cache level, and end at that
 * level's size. The sizes beyond the last swept level end at eight times its size.
 */
long long sweep_size(const struct config *config, enum side side, int index)
{
	int levels = swept_levels(config, side);
	double low = (double)cache_share(config, side, 0) / SMALLEST_PART_OF_L1;
	long long grain = 4 * config->line_size;

	for (int level = 0;; level++) {
		int points = level < levels ? config->levels[level].points : config->memory_points;
		double high = level < levels ? cache_share(config, side, level) :
					       2 * SURELY_OVERFLOWS * low;

		if (index < points || level == levels)
			return (llround(low * pow(high / low, (index + 1.0) / points) / grain) ?:
												 1) *
			       grain;
		index -= points;
		low = high;
	}
}

void predict_misses(const struct config *config, enum side side, long long size, bool must_miss,
		    double misses[NR_MISS_LEVELS])
{
	bool fits = false;

	for (int level = 0; level < NR_MISS_LEVELS; level++) {
		long long cache = cache_share(config, side, level);

		fits |= size <= SURELY_FITS * cache;
		if (fits)
			misses[level] = 0;
		else if (must_miss && cache && size >= SURELY_OVERFLOWS * cache)
			misses[level] = 1;
		else
			misses[level] = NAN;
	}
}

uint32_t *shuffled_order(size_t count, size_t block)
{
	uint32_t *order = allocate(count, sizeof(*order));
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < count; i++) {
		size_t other = i - nrand48(seed) % (i % block + 1);

		order[i] = order[other];
		order[other] = i;
	}
	return order;
}
