// SPDX-License-Identifier: BSD-3-Clause
/*
 * The presets for data cache misses against the cache sizes that the machine reports. A chase through
 * a buffer in random order must hit if the buffer fits well, and miss if it is many times too large.
 */
#include <stdio.h>
#include <stdlib.h>

#include "here.h"

#define STEPS 200000
#define FITS_WELL 0.25
#define TOO_LARGE 8.0

static void **position;

static void chase(unsigned long steps)
{
	void **at = position;

	while (steps--)
		at = *at;
	position = at;
}

/* Link @nr_nodes, which are @stride pointers apart, into one cycle in random order. */
static void **make_cycle(size_t nr_nodes, size_t stride)
{
	void **nodes = calloc(nr_nodes * stride, sizeof(*nodes));

	for (size_t i = 0; nodes && i < nr_nodes; i++) {
		size_t before = i ? (size_t)random() % i : 0;

		nodes[i * stride] = nodes[before * stride];
		nodes[before * stride] = &nodes[i * stride];
	}
	return nodes;
}

static void expect_misses(int level, int code, const PAPI_mh_cache_info_t *cache, double factor)
{
	size_t size = (size_t)(cache->size * factor), line = cache->line_size;
	void **nodes = make_cycle(size / line, line / sizeof(*nodes));
	char check[128];

	snprintf(check, sizeof(check),
		 "PAPI_L%d_DCM for each load from %zu KiB, in a cache of %d KiB", level,
		 size / 1024, cache->size / 1024);
	if (!nodes) {
		skip_check(check, "there is no memory for the buffer");
		return;
	}
	position = nodes;
	chase(size / line);
	/* Some processors also count the lines that they prefetch, and page walks. */
	expect_count(check, code, chase, STEPS, factor < 1 ? 0 : 0.5, factor < 1 ? 0.1 : 3);
	free(nodes);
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
