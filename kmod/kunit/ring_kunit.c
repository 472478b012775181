// SPDX-License-Identifier: GPL-2.0-only
/* Tests the ring of records: order, a full ring, a hostile header and many writers. */
#include <kunit/test.h>
#include <linux/workqueue.h>

#include "../ring.h"

#define NR_RECORDS 8
#define NR_WRITERS 4
#define PER_WRITER 5000

static int make_ring(struct kunit *test)
{
	const struct papi_ioc_ring request = { .nr_records = NR_RECORDS, .wakeup_records = 3 };
	struct papi_ring *ring = papi_ring_create(NULL, &request, NULL);

	/* The exit function runs after a failure too. */
	test->priv = IS_ERR(ring) ? NULL : ring;
	return PTR_ERR_OR_ZERO(ring);
}

static void free_ring(struct kunit *test)
{
	papi_ring_destroy(test->priv);
}

static bool append(struct papi_ring *ring, u32 writer, u64 number)
{
	const struct papi_record record = { .counter = writer,
					    .address = number,
					    .period = ~number };

	return papi_ring_append(ring, &record);
}

/* Reads one record, as <linux/papi_maps.h> tells user space to. */
static bool take(struct papi_ring *ring, struct papi_record *record)
{
	struct papi_ring_header *header = ring->header;
	struct papi_record *next = (void *)header + header->records_offset +
				   (header->tail % header->nr_records) * header->record_size;

	/* Pairs with the smp_wmb() in papi_ring_append(). */
	if (smp_load_acquire(&next->stamp) != header->tail + 1)
		return false;
	*record = *next;
	/* Pairs with the cmpxchg of the head in papi_ring_append(). */
	smp_store_release(&header->tail, header->tail + 1);
	return true;
}

static void records_come_out_in_order_over_many_laps(struct kunit *test)
{
	struct papi_record record;
	u64 i;

	for (i = 0; i < 5 * NR_RECORDS; i++) {
		KUNIT_ASSERT_TRUE(test, append(test->priv, 0, i) && take(test->priv, &record));
		KUNIT_EXPECT_EQ(test, record.address, i);
		KUNIT_EXPECT_FALSE(test, take(test->priv, &record));
	}
}

static void a_full_ring_drops_and_overwrites_nothing(struct kunit *test)
{
	struct papi_record record;
	int i;

	for (i = 0; i < NR_RECORDS; i++) {
		KUNIT_EXPECT_EQ(test, papi_ring_is_readable(test->priv), i >= 3);
		KUNIT_EXPECT_TRUE(test, append(test->priv, 0, i));
	}
	KUNIT_EXPECT_FALSE(test, append(test->priv, 0, 99));
	KUNIT_ASSERT_TRUE(test, take(test->priv, &record));
	KUNIT_EXPECT_EQ(test, record.address, 0);
	KUNIT_EXPECT_TRUE(test, append(test->priv, 0, 100));
}

static void nothing_in_the_header_is_trusted(struct kunit *test)
{
	struct papi_ring *ring = test->priv;

	ring->header->nr_records = U32_MAX;
	ring->header->records_offset = U32_MAX;
	KUNIT_EXPECT_TRUE(test, append(ring, 0, 7) && ring->records[0].address == 7);
	ring->header->tail = 2;
	KUNIT_EXPECT_FALSE(test, append(ring, 0, 8));
}

struct writer {
	struct work_struct work;
	struct papi_ring *ring;
	u32 id, dropped;
	atomic_t *nr_running;
};

static void write_many(struct work_struct *work)
{
	struct writer *writer = container_of(work, struct writer, work);
	u64 i;

	for (i = 1; i <= PER_WRITER; i++) {
		writer->dropped += !append(writer->ring, writer->id, i);
		cond_resched();
	}
	atomic_dec_return(writer->nr_running);
}

static void many_writers_lose_and_tear_nothing(struct kunit *test)
{
	struct writer *writers = kunit_kcalloc(test, NR_WRITERS, sizeof(*writers), GFP_KERNEL);
	u64 last[NR_WRITERS] = {}, total = 0, wrong = 0;
	atomic_t nr_running = ATOMIC_INIT(NR_WRITERS);
	struct papi_record record;
	bool more;
	u32 i;

	KUNIT_ASSERT_NOT_NULL(test, writers);
	for (i = 0; i < NR_WRITERS; i++) {
		writers[i] =
			(struct writer){ .ring = test->priv, .id = i, .nr_running = &nr_running };
		INIT_WORK(&writers[i].work, write_many);
		queue_work(system_unbound_wq, &writers[i].work);
	}
	do {
		more = atomic_read_acquire(&nr_running);
		for (; take(test->priv, &record); total++) {
			wrong += record.period != ~record.address ||
				 record.address <= last[record.counter];
			last[record.counter] = record.address;
		}
		cond_resched();
	} while (more);

	for (i = 0; i < NR_WRITERS; i++) {
		flush_work(&writers[i].work);
		total += writers[i].dropped;
	}
	KUNIT_EXPECT_EQ(test, wrong, 0);
	KUNIT_EXPECT_EQ(test, total, NR_WRITERS * PER_WRITER);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(records_come_out_in_order_over_many_laps),
	KUNIT_CASE(a_full_ring_drops_and_overwrites_nothing),
	KUNIT_CASE(nothing_in_the_header_is_trusted),
	KUNIT_CASE(many_writers_lose_and_tear_nothing),
	{},
};

static struct kunit_suite suite = {
	.name = "papi_ring", .init = make_ring, .exit = free_ring, .test_cases = cases
};
kunit_test_suite(suite);
