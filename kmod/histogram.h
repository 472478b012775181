/* SPDX-License-Identifier: GPL-2.0-only */
/* The mapped histogram of overflow addresses. A "region" here is an address range. */
#ifndef PAPI_HISTOGRAM_H
#define PAPI_HISTOGRAM_H

#include <linux/papi_maps.h>

#include "buffer.h"

/* Limited because each overflow searches the address ranges one by one, in an NMI. */
#define PAPI_MAX_REGIONS 256

struct papi_histogram {
	struct papi_buffer buffer;
	u32 nr_regions;
	u32 nr_buckets;
	u32 nr_summary_words; /* 0 without PAPI_HISTOGRAM_SUMMARY */
	u32 first_bucket[PAPI_MAX_REGIONS];
	struct papi_histogram_region regions[];
};

struct papi_histogram *papi_histogram_create(struct papi_quota *quota,
					     const struct papi_histogram_region *regions,
					     u32 nr_regions, bool with_summary);

/* No overflow handler may still be using the histogram. Accepts NULL. */
void papi_histogram_destroy(struct papi_histogram *histogram);

/* Returns -EINVAL unless @histogram exists and has @count address ranges from @first on. */
int papi_histogram_check_range(const struct papi_histogram *histogram, u32 first, u32 count);

/*
 * Counts a hit of @address, in any context. @first and @count have passed
 * papi_histogram_check_range().
 */
void papi_histogram_hit(struct papi_histogram *histogram, u32 first, u32 count, u64 address);

#endif
