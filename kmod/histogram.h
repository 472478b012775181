/* SPDX-License-Identifier: GPL-2.0-only */
/* The mapped histogram of overflow addresses. */
#ifndef PAPI_HISTOGRAM_H
#define PAPI_HISTOGRAM_H

#include <linux/papi_maps.h>

#include "buffer.h"

/* Each overflow searches them, in an NMI. */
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

/* No writer may be left. Accepts NULL. */
void papi_histogram_destroy(struct papi_histogram *histogram);

/* -EINVAL unless @histogram exists and has these regions. */
int papi_histogram_check_range(const struct papi_histogram *histogram, u32 first, u32 count);

/* From any context, with a checked range of regions. */
void papi_histogram_hit(struct papi_histogram *histogram, u32 first, u32 count, u64 address);

#endif
