/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The settings of the benchmarks: cache sizes as libpapi detects them, and the overrides from the
 * user's configuration file. cat_collect(1) lists the keys of that file.
 */
#ifndef PAPI_CAT_CONFIG_H
#define PAPI_CAT_CONFIG_H

#include "encoder.h"

#define NR_CACHE_LEVELS 4
#define MAX_REPEATS 10000

/* Which half of the cache hierarchy is meant. A unified cache belongs to both. */
enum side {
	DATA_SIDE,
	CODE_SIDE,
	NR_SIDES
};

/* One level of the cache hierarchy. */
struct level {
	long long size[NR_SIDES]; /* in bytes; 0 if there is no such cache */
	long long split; /* threads that share the data cache; 0 for the default */
	long long points; /* number of working-set sizes that a sweep has in this level */
};

struct config {
	struct processor processor;
	struct level levels[NR_CACHE_LEVELS];
	long long memory_points; /* number of working-set sizes beyond the last cache */
	long long line_size;
	long long pages_per_block; /* of the large blocks in which data.c shuffles */
	int threads; /* number of threads that run the data-cache benchmarks */
	int repeats; /* measurements of each loop, of which the median is kept */
};

/* Fill in the defaults and the processor's features. All cache sizes stay 0. */
void default_config(struct config *config);
/*
 * Fill in the defaults, the detected caches, and then the settings of the file at @path. If @path
 * is NULL, .cat_cfg is read if it exists. libpapi must be initialised. Exits on errors.
 */
void load_config(struct config *config, const char *path);

/* The bytes of a cache that one thread can use, or 0 if there is no such cache. L1 is @level 0. */
long long cache_share(const struct config *config, enum side side, int level);

#endif
