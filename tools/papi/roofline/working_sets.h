/* SPDX-License-Identifier: BSD-3-Clause */
/* Choosing, for each core, data of a size that one level of the memory hierarchy has to serve. */
#ifndef PAPI_ROOFLINE_WORKING_SETS_H
#define PAPI_ROOFLINE_WORKING_SETS_H

#include "node.h"
#include "roofs.h"

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/*
 * One core's memory: an area that all cache levels use, and then one for DRAM. They are apart so
 * that a sweep of DRAM never starts with data that the trial before it has left in a cache.
 */
struct working_sets {
	size_t bytes[NR_SCOPES][NR_LEVELS]; /* 0 if the core takes no part in that roof */
	size_t dram_offset;
	size_t total_bytes; /* a multiple of HUGE_PAGE_BYTES */
};

/*
 * Fill in an item of @sets for each core of @node, with at most @budget bytes in all. The core
 * @lone_core is the one for SCOPE_ONE_CORE. Levels for which the budget is too small are left out,
 * from DRAM inward. Returns 0 if there are none, and otherwise the budget that all levels need.
 */
double plan_working_sets(struct working_sets *sets, const struct node *node, int lone_core,
			 double budget);

#endif
