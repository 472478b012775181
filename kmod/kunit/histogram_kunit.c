// SPDX-License-Identifier: GPL-2.0-only
/* Tests the mapping of addresses to buckets, and the summary tree. */
#include <kunit/test.h>

#include "../histogram.h"

static s64 bucket_in(u64 start, u32 scale, u32 nr_buckets, u64 address)
{
	const struct papi_histogram_region region = { start, scale, nr_buckets };
	u32 position;

	return papi_histogram_bucket(&region, 1, address, &position);
}

static void the_scale_sets_the_width_of_a_bucket(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 131072, 100, 0x1007), 7);
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 65536, 100, 0x1007), 3);
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 32768, 100, 0x1007), 1);
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 3, 100, 0x1000 + 1000000), 22);
}

static void addresses_outside_have_no_bucket(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 65536, 4, 0xfff), -1);
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 65536, 4, 0x1007), 3);
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 65536, 4, 0x1008), -1);
	/* A product in 64 bits would wrap to bucket 0. */
	KUNIT_EXPECT_EQ(test, bucket_in(0x1000, 131072, 4, 0x1000 + (1ULL << 47)), -1);
	KUNIT_EXPECT_EQ(test, bucket_in(0, 2, 4, U64_MAX), 0);
}

static void hits_go_to_the_nearest_region_below_of_their_own_counter(struct kunit *test)
{
	static const struct papi_histogram_region regions[] = {
		{ 0x5000, 131072, 2 },
		{ 0x9000, 131072, 3 },
		{ 0x5000, 131072, 4 },
	};
	struct papi_histogram *histogram = papi_histogram_create(NULL, regions, 3, false);
	u32 *buckets;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, histogram);
	buckets = histogram->buffer.memory;
	papi_histogram_hit(histogram, 0, 1, 0x5001);
	papi_histogram_hit(histogram, 1, 2, 0x9002);
	papi_histogram_hit(histogram, 1, 2, 0x5003);
	papi_histogram_hit(histogram, 1, 2, 0x5004);
	KUNIT_EXPECT_MEMEQ(test, buckets, ((u32[]){ 0, 1, 0, 0, 1, 0, 0, 0, 1, 0 }),
			   10 * sizeof(u32));

	buckets[0] = PAPI_BUCKET_FULL - 1;
	papi_histogram_hit(histogram, 0, 1, 0x5000);
	papi_histogram_hit(histogram, 0, 1, 0x5000);
	KUNIT_EXPECT_EQ(test, buckets[0], PAPI_BUCKET_FULL);
	papi_histogram_destroy(histogram);
}

static void the_summary_leads_from_its_root_to_a_new_hit(struct kunit *test)
{
	static const struct papi_histogram_region region = { 0x1000, 131072, 100 };
	struct papi_histogram *histogram = papi_histogram_create(NULL, &region, 1, true);
	u32 *summary;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, histogram);
	summary = (u32 *)histogram->buffer.memory + 100;
	/*
	 * There are 4 summary words, so the buckets are nodes 4 and 103. Node 103 is a child of
	 * node 3.
	 */
	papi_histogram_hit(histogram, 0, 1, 0x1000);
	papi_histogram_hit(histogram, 0, 1, 0x1000 + 99);
	KUNIT_EXPECT_MEMEQ(test, summary, ((u32[]){ BIT(2) | BIT(3), 0, 0, BIT(6), 0 }),
			   5 * sizeof(u32));
	papi_histogram_destroy(histogram);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_scale_sets_the_width_of_a_bucket),
	KUNIT_CASE(addresses_outside_have_no_bucket),
	KUNIT_CASE(hits_go_to_the_nearest_region_below_of_their_own_counter),
	KUNIT_CASE(the_summary_leads_from_its_root_to_a_new_hit),
	{},
};

static struct kunit_suite suite = { .name = "papi_histogram", .test_cases = cases };
kunit_test_suite(suite);
