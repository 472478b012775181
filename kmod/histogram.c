// SPDX-License-Identifier: GPL-2.0-only
/* The histogram of overflow addresses, and its summary tree. <linux/papi_maps.h> has the layout. */
#include <linux/slab.h>

#include "histogram.h"

struct papi_histogram *papi_histogram_create(struct papi_quota *quota,
					     const struct papi_histogram_region *regions,
					     u32 nr_regions, bool with_summary)
{
	struct papi_histogram *histogram;
	u64 nr_buckets = 0;
	int err = 0;
	u32 i;

	histogram = kzalloc(struct_size(histogram, regions, nr_regions), GFP_KERNEL_ACCOUNT);
	if (!histogram)
		return ERR_PTR(-ENOMEM);
	histogram->nr_regions = nr_regions;

	for (i = 0; i < nr_regions; i++) {
		if (regions[i].scale < PAPI_REGION_MIN_SCALE ||
		    regions[i].scale > PAPI_REGION_MAX_SCALE || !regions[i].nr_buckets)
			err = -EINVAL;
		histogram->regions[i] = regions[i];
		histogram->first_bucket[i] = nr_buckets;
		nr_buckets += regions[i].nr_buckets;
	}
	/* If these numbers are truncated to 32 bits, the size below is too large to allocate. */
	histogram->nr_buckets = nr_buckets;
	histogram->nr_summary_words = with_summary ? papi_summary_words(nr_buckets) : 0;
	if (!err)
		err = papi_buffer_alloc(&histogram->buffer, quota,
					(nr_buckets + histogram->nr_summary_words) * sizeof(u32));
	if (err) {
		kfree(histogram);
		return ERR_PTR(err);
	}
	return histogram;
}

void papi_histogram_destroy(struct papi_histogram *histogram)
{
	if (!histogram)
		return;
	papi_buffer_free(&histogram->buffer);
	kfree(histogram);
}

int papi_histogram_check_range(const struct papi_histogram *histogram, u32 first, u32 count)
{
	return histogram && count && (u64)first + count <= histogram->nr_regions ? 0 : -EINVAL;
}

/*
 * Sets the bits on the path from @bucket up to the root. The bucket's increment and each
 * atomic_fetch_or() are fully ordered. They pair with the atomic exchanges by which the reader
 * empties the tree from the root down, so a reader that finds a bit set also finds the hit below
 * it.
 */
static void mark_in_summary(struct papi_histogram *histogram, u32 bucket)
{
	atomic_t *summary = (atomic_t *)histogram->buffer.memory + histogram->nr_buckets;
	u32 node = histogram->nr_summary_words + bucket, parent;

	for (; node; node = parent) {
		parent = (node - 1) / PAPI_SUMMARY_FANOUT;
		atomic_fetch_or(BIT((node - 1) % PAPI_SUMMARY_FANOUT), &summary[parent]);
	}
}

void papi_histogram_hit(struct papi_histogram *histogram, u32 first, u32 count, u64 address)
{
	atomic_t *bucket = histogram->buffer.memory;
	u32 region;
	s64 position = papi_histogram_bucket(&histogram->regions[first], count, address, &region);

	if (position < 0)
		return;
	position += histogram->first_bucket[first];
	bucket += position;
	/*
	 * The limit is checked without a compare-and-swap loop, because user space could keep such
	 * a loop spinning by writing to the bucket. PAPI_BUCKET_FULL leaves room for the writers
	 * that pass this check at the same time.
	 */
	if ((u32)atomic_read(bucket) >= PAPI_BUCKET_FULL)
		return;
	/* Only the first hit since the reader emptied the bucket has to be marked. */
	if (atomic_inc_return(bucket) == 1 && histogram->nr_summary_words)
		mark_in_summary(histogram, position);
}
