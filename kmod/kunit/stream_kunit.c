// SPDX-License-Identifier: GPL-2.0-only
/* Tests a stream's ring: wrapping, the room for side-band records, a hostile tail, many writers. */
#include <kunit/test.h>
#include <linux/workqueue.h>

#include "../arch.h"
#include "../stream.h"
#include "../stream_sample.h"

#define SIZE PAPI_MIN_STREAM_SIZE
#define NR_WRITERS 4
#define PER_WRITER 1000

static int make_stream(struct kunit *test)
{
	const struct papi_ioc_stream request = { .data_size = SIZE, .wakeup_size = 1024 };
	struct papi_stream *stream = papi_stream_create(NULL, &request);

	/* The exit function runs after a failure too. */
	test->priv = IS_ERR(stream) ? NULL : stream;
	return PTR_ERR_OR_ZERO(stream);
}

static void free_stream(struct kunit *test)
{
	papi_stream_put(test->priv);
}

/* The record says how many bytes follow it, and each of them is the low byte of @number. */
static bool append(struct papi_stream *stream, u16 type, u32 writer, u64 number, u32 rest_size)
{
	struct papi_stream_record record = {
		.type = type,
		.fixed_size = sizeof(record),
		.time = number,
		.tag = rest_size,
		.tid = writer,
	};
	void *rest;

	preempt_disable();
	rest = papi_stream_reserve(stream, &record, rest_size);
	if (rest) {
		memset(rest, (u8)number, rest_size);
		papi_stream_commit(stream, &record);
	}
	preempt_enable();
	return rest;
}

/* Reads one record, as <linux/papi_stream.h> tells user space to. A torn one gets the time 0. */
static bool take(struct papi_stream *stream, struct papi_stream_record *record)
{
	struct papi_stream_header *header = stream->header;
	struct papi_stream_record *next;

	do {
		next = (void *)header + header->data_offset +
		       (header->tail & (header->data_size - 1));
		/* Pairs with the smp_wmb() in stream_stamp(). */
		if (smp_load_acquire(&next->stamp) != header->key + header->tail)
			return false;
		record->type = next->type;
		if (record->type != PAPI_STREAM_PADDING) {
			*record = *next;
			if ((void *)next + next->size > stream->data + SIZE ||
			    memchr_inv(next + 1, (u8)next->time, next->tag))
				record->time = 0;
		}
		/* Pairs with the cmpxchg of the head in papi_stream_reserve(). */
		smp_store_release(&header->tail, header->tail + next->size);
	} while (record->type == PAPI_STREAM_PADDING);
	return true;
}

static void records_of_any_size_stay_in_one_piece(struct kunit *test)
{
	const u32 most = SIZE / 4 - sizeof(struct papi_stream_record);
	struct papi_stream_record record;
	u32 i;

	for (i = 1; i <= 300; i++) {
		KUNIT_ASSERT_TRUE(test,
				  append(test->priv, PAPI_STREAM_SAMPLE, 0, i, i * 397 % most));
		KUNIT_ASSERT_TRUE(test, take(test->priv, &record));
		KUNIT_EXPECT_EQ(test, record.time, i);
		KUNIT_EXPECT_FALSE(test, take(test->priv, &record));
	}
}

static void side_band_records_get_the_last_eighth(struct kunit *test)
{
	const u32 rest_size = SIZE / 16 - sizeof(struct papi_stream_record);
	struct papi_stream *stream = test->priv;
	struct papi_stream_record record;
	int i;

	KUNIT_EXPECT_FALSE(test, papi_stream_is_readable(stream));
	for (i = 1; i <= 20; i++)
		KUNIT_EXPECT_EQ(test, append(stream, PAPI_STREAM_SAMPLE, 0, i, rest_size), i <= 14);
	for (i = 1; i <= 3; i++)
		KUNIT_EXPECT_EQ(test, append(stream, PAPI_STREAM_EXIT, 0, i, rest_size), i <= 2);
	KUNIT_EXPECT_TRUE(test, papi_stream_is_readable(stream));
	KUNIT_EXPECT_EQ(test, stream->header->lost_samples, 6);
	KUNIT_EXPECT_EQ(test, stream->header->lost_side_band, 1);
	KUNIT_EXPECT_TRUE(test, take(stream, &record) && record.time == 1);
}

static void nothing_in_the_header_is_trusted(struct kunit *test)
{
	struct papi_stream *stream = test->priv;
	const struct papi_stream_record *first = stream->data;

	memset(stream->header, 0xff, sizeof(*stream->header));
	stream->header->tail = 0;
	KUNIT_EXPECT_TRUE(test, append(stream, PAPI_STREAM_SAMPLE, 0, 7, 0) && first->time == 7);
	stream->header->tail = SIZE;
	KUNIT_EXPECT_FALSE(test, append(stream, PAPI_STREAM_EXIT, 0, 8, 0));
}

struct writer {
	struct work_struct work;
	struct papi_stream *stream;
	u32 id;
	atomic_t *nr_running;
};

static void write_many(struct work_struct *work)
{
	struct writer *writer = container_of(work, struct writer, work);
	u32 i;

	for (i = 1; i <= PER_WRITER; i++) {
		append(writer->stream, PAPI_STREAM_SAMPLE, writer->id, i, i * 37 % 500);
		cond_resched();
	}
	atomic_dec_return(writer->nr_running);
}

static void many_writers_lose_and_tear_nothing(struct kunit *test)
{
	struct writer *writers = kunit_kcalloc(test, NR_WRITERS, sizeof(*writers), GFP_KERNEL);
	u64 last[NR_WRITERS] = {}, total = 0, wrong = 0;
	atomic_t nr_running = ATOMIC_INIT(NR_WRITERS);
	struct papi_stream *stream = test->priv;
	struct papi_stream_record record;
	bool more;
	u32 i;

	KUNIT_ASSERT_NOT_NULL(test, writers);
	for (i = 0; i < NR_WRITERS; i++) {
		writers[i] =
			(struct writer){ .stream = stream, .id = i, .nr_running = &nr_running };
		INIT_WORK(&writers[i].work, write_many);
		queue_work(system_unbound_wq, &writers[i].work);
	}
	do {
		more = atomic_read_acquire(&nr_running);
		for (; take(stream, &record); total++) {
			wrong += record.time <= last[record.tid];
			last[record.tid] = record.time;
		}
		cond_resched();
	} while (more);

	for (i = 0; i < NR_WRITERS; i++)
		flush_work(&writers[i].work);
	KUNIT_EXPECT_EQ(test, wrong, 0);
	KUNIT_EXPECT_EQ(test, total + stream->header->lost_samples, NR_WRITERS * PER_WRITER);
}

static void stack_copies_have_a_budget(struct kunit *test)
{
	struct papi_copy_budget budget = {};
	u64 start = NSEC_PER_SEC;

	KUNIT_EXPECT_TRUE(test, papi_copy_budget_take(&budget, start, PAPI_COPY_BUDGET - 8));
	KUNIT_EXPECT_FALSE(test, papi_copy_budget_take(&budget, start + NSEC_PER_MSEC - 1, 16));
	KUNIT_EXPECT_TRUE(test, papi_copy_budget_take(&budget, start + NSEC_PER_MSEC, 16));
}

static void a_lost_record_wakes_the_reader(struct kunit *test)
{
	struct papi_stream *stream = test->priv;

	while (append(stream, PAPI_STREAM_SAMPLE, 0, 1, 0))
		;
	/* The reader has asked before the ring filled up, and no record gets in any more. */
	atomic_set(&stream->reader_waits, 1);
	KUNIT_EXPECT_FALSE(test, append(stream, PAPI_STREAM_SAMPLE, 0, 1, 0));
	KUNIT_EXPECT_EQ(test, atomic_read(&stream->reader_waits), 0);
}

/* Whether a sample with this stack pointer and code segment gets the saved registers @user. */
static bool gets_registers(struct pt_regs *user, unsigned long sp, unsigned long cs)
{
	return papi_check_user_regs(user, &(struct pt_regs){ .sp = sp, .cs = cs });
}

static void only_the_registers_of_this_entry_are_shown(struct kunit *test)
{
	struct pt_regs *user = kunit_kzalloc(test, sizeof(*user), GFP_KERNEL);
	const unsigned long user_sp = 0x7000, saved_at = (unsigned long)user;

	KUNIT_ASSERT_NOT_NULL(test, user);
	user->sp = user_sp;
	KUNIT_EXPECT_TRUE(test, gets_registers(user, user_sp, __USER_CS));
	KUNIT_EXPECT_TRUE(test, gets_registers(user, saved_at - 256, __KERNEL_CS));
	/* On the way in: on the user's stack, on the entry stack, and while they are being saved. */
	KUNIT_EXPECT_FALSE(test, gets_registers(user, user_sp - 8, __KERNEL_CS));
	KUNIT_EXPECT_FALSE(test, gets_registers(user, CPU_ENTRY_AREA_BASE + 0x3000, __KERNEL_CS));
	KUNIT_EXPECT_FALSE(test, gets_registers(user, saved_at + 8, __KERNEL_CS));
	/* A thread that has put a kernel address in its stack pointer. */
	user->sp = saved_at - 256;
	KUNIT_EXPECT_FALSE(test, gets_registers(user, user->sp, __USER_CS));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_the_registers_of_this_entry_are_shown),
	KUNIT_CASE(a_lost_record_wakes_the_reader),
	KUNIT_CASE(stack_copies_have_a_budget),
	KUNIT_CASE(records_of_any_size_stay_in_one_piece),
	KUNIT_CASE(side_band_records_get_the_last_eighth),
	KUNIT_CASE(nothing_in_the_header_is_trusted),
	KUNIT_CASE(many_writers_lose_and_tear_nothing),
	{},
};

static struct kunit_suite suite = {
	.name = "papi_stream", .init = make_stream, .exit = free_stream, .test_cases = cases
};
kunit_test_suite(suite);
