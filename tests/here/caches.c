// SPDX-License-Identifier: BSD-3-Clause
/*
 * The presets for data cache misses against the cache sizes that the machine reports. Random loads
 * from a buffer must hit if the buffer fits well, and mostly miss if it is many times too large.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "here.h"

#define STEPS 200000
#define FITS_WELL 0.25
#define TOO_LARGE 8.0

static struct {
	const volatile char *bytes;
	size_t nr_lines, line_size;
} buffer;

/* The order never repeats, so that no prefetcher can learn it. */
static void load_at_random(unsigned long count)
{
	const volatile char *bytes = buffer.bytes;
	size_t nr_lines = buffer.nr_lines, line_size = buffer.line_size;
	static uint64_t seed = 1;
	uint64_t state = seed;

	while (count--) {
		state = state * 6364136223846793005ULL + 1;
		/* Each address depends on the last load, which gives 0, so misses do not overlap. */
		state += bytes[((state >> 32) * nr_lines >> 32) * line_size];
	}
	seed = state;
}

static void expect_misses(int level, int code, const PAPI_mh_cache_info_t *cache, double factor)
{
	size_t size = (size_t)(cache->size * factor);
	char *bytes = malloc(size);
	char check[128];

	snprintf(check, sizeof(check),
		 "PAPI_L%d_DCM for each load from %zu KiB, in a cache of %d KiB", level,
		 size / 1024, cache->size / 1024);
	if (!bytes) {
		skip_check(check, "there is no memory for the buffer");
		return;
	}
	/* Without a write, all the pages would share one page of zeros. */
	explicit_bzero(bytes, size);
	buffer.bytes = bytes;
	buffer.line_size = cache->line_size;
	buffer.nr_lines = size / buffer.line_size;
	/* Some processors also count the lines that they prefetch, and page walks. */
	expect_count(check, code, load_at_random, STEPS, factor < 1 ? 0 : 0.5,
		     factor < 1 ? 0.1 : 3);
	free(bytes);
}

static void check_level(int level, int code)
{
	const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();

	for (int i = 0; hardware && i < PAPI_MH_MAX_LEVELS; i++) {
		const PAPI_mh_cache_info_t *cache =
			&hardware->mem_hierarchy.level[level - 1].cache[i];

		if (!(cache->type & PAPI_MH_TYPE_DATA) || !cache->size || !cache->line_size)
			continue;
		expect_misses(level, code, cache, FITS_WELL);
		expect_misses(level, code, cache, TOO_LARGE);
		return;
	}
	skip_check(level == 1 ? "PAPI_L1_DCM" : "PAPI_L2_DCM", "the size of the cache is unknown");
}

void check_caches(void)
{
	check_level(1, PAPI_L1_DCM);
	check_level(2, PAPI_L2_DCM);
}
