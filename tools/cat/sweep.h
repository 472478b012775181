/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A sweep is a sequence of working-set sizes that grows from well within L1 to well beyond the last
 * cache. This file gives the sizes, and the cache misses that each size must cause.
 */
#ifndef PAPI_CAT_SWEEP_H
#define PAPI_CAT_SWEEP_H

#include "config.h"

/* Returns NULL if a sweep is possible with these caches, or else the reason, for the user. */
const char *why_no_sweep(const struct config *config, enum side side);
/* The number of sizes in the sweep. */
int sweep_length(const struct config *config, enum side side);
/* The size with this @index, in bytes. Every size is a multiple of four cache lines. */
long long sweep_size(const struct config *config, enum side side, int index);

/*
 * Predict the misses per access in each cache level, for a loop that cycles through @size bytes: 0,
 * 1, or NAN if the outcome is uncertain. A miss is predicted only if @must_miss is set, which says
 * that no prefetcher can follow the access pattern.
 */
void predict_misses(const struct config *config, enum side side, long long size, bool must_miss,
		    double misses[NR_MISS_LEVELS]);

/*
 * Returns the numbers from 0 to @count - 1, shuffled within consecutive blocks of @block numbers.
 * The seed is fixed, so every run gets the same order. The caller frees the array.
 */
uint32_t *shuffled_order(size_t count, size_t block);

#endif
