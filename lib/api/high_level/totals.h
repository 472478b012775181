/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The log with PAPI_HL_TOTALS, which grows with the number of call paths and not with the calls.
 *
 * The log then has one region for each call path, which every call on that path opens again. Its
 * row holds the readings at the latest begin, and a struct total with the sums follows that row.
 * The region is never marked as closed.
 *
 * A sum must cover all of its calls. So a call that lacks some values is added to a variant: a
 * further region with the same name and parent, for the calls that lack just those values.
 */
#ifndef PAPI_API_HIGH_LEVEL_TOTALS_H
#define PAPI_API_HIGH_LEVEL_TOTALS_H

#include "log.h"
#include "plan.h"

/* The hash table that finds the region of a call path. */
struct paths {
	struct region *hints[NR_NAME_HINTS]; /* a cache, indexed by the caller's pointer */
	struct region **buckets;
	size_t nr_buckets, nr_paths;
};

/* The size of a struct total, which follows each row of the log. */
size_t papi_total_size(const struct plan *plan);

/*
 * The region for a call of @name inside the innermost open region, created if need be. Records
 * PAPI_ENOMEM and returns NULL if there is no memory.
 */
struct region *papi_totals_find(struct paths *paths, struct log *log, const char *name);

/* Add a call of @region that has all its @values. */
void papi_totals_add(struct region *region, const long long *values);

/* Add any call. Overwrites the columns of @values that were lost. May fail with PAPI_ENOMEM. */
int papi_totals_add_checked(struct log *log, struct region *region, long long *values);

/* The functions below are for the one thread that writes the report. */

struct frozen_total {
	const long long *row; /* the sums, and for instant events the means */
	long long nr_calls;
	uint8_t loss; /* as in struct region */
};

/* Copy the sums of @region, so that they stay the same while its thread goes on. */
void papi_total_freeze(struct region *region);
struct frozen_total papi_total_frozen(const struct region *region);

#endif
