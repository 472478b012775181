// SPDX-License-Identifier: GPL-2.0-only
/* Tests the decoding of what PEBS and IBS hand to an overflow handler. Written for x86. */
#include <kunit/test.h>

#include "../counter.h"
#include "../overflow.h"
#include "../ring.h"
#include "../set.h"

#define USER_CODE 0x401000ULL
#define USER_DATA 0x7f0000001000ULL
#define KERNEL_ADDRESS 0xffffffff81000000ULL
#define L2_HIT (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L2))
#define ALL_DATA (PAPI_RECORD_DATA_ADDRESS | PAPI_RECORD_LATENCY | PAPI_RECORD_DATA_SOURCE)

struct interrupt {
	struct papi_counter counter;
	struct perf_sample_data data;
	struct pt_regs regs;
};

/* A precise sample of a load in user mode. */
static int make_interrupt(struct kunit *test)
{
	struct interrupt *interrupt = kunit_kzalloc(test, sizeof(*interrupt), GFP_KERNEL);

	if (!interrupt)
		return -ENOMEM;
	interrupt->counter.class = PAPI_PMU_CORE;
	interrupt->counter.rights = PAPI_RIGHT_SELF;
	interrupt->counter.precision = 2;
	interrupt->regs =
		(struct pt_regs){ .cs = __USER_CS, .ip = USER_CODE, .flags = PERF_EFLAGS_EXACT };
	interrupt->data.sample_flags =
		PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC;
	interrupt->data.addr = USER_DATA;
	interrupt->data.weight.full = 14;
	interrupt->data.data_src.val = L2_HIT;
	test->priv = interrupt;
	return 0;
}

static struct papi_record decode(struct interrupt *interrupt)
{
	struct papi_record record = {};

	papi_overflow_decode(&record, &interrupt->counter, &interrupt->data, &interrupt->regs);
	return record;
}

static void a_precise_load_has_every_field(struct kunit *test)
{
	struct papi_record record = decode(test->priv);

	KUNIT_EXPECT_EQ(test, record.flags, PAPI_RECORD_EXACT | ALL_DATA);
	KUNIT_EXPECT_EQ(test, record.address, USER_CODE);
	KUNIT_EXPECT_EQ(test, record.data_address, USER_DATA);
	KUNIT_EXPECT_EQ(test, record.latency, 14);
	KUNIT_EXPECT_EQ(test, record.data_source, L2_HIT);
}

static void what_the_driver_left_unset_is_not_passed_on(struct kunit *test)
{
	struct interrupt *interrupt = test->priv;
	struct papi_record record;

	interrupt->data.sample_flags = 0;
	interrupt->regs.flags = 0;
	record = decode(interrupt);
	KUNIT_EXPECT_EQ(test, record.flags | record.data_address | record.latency, 0);

	interrupt->data.sample_flags = PERF_SAMPLE_DATA_SRC;
	interrupt->data.data_src.val = PERF_MEM_NA;
	KUNIT_EXPECT_EQ(test, decode(interrupt).flags, 0);
}

static void kernel_code_is_hidden_without_the_right(struct kunit *test)
{
	struct interrupt *interrupt = test->priv;
	struct papi_record record;

	/* The hardware has rewritten the address, but not the mode. */
	interrupt->regs.ip = KERNEL_ADDRESS;
	record = decode(interrupt);
	KUNIT_EXPECT_EQ(test, record.flags, PAPI_RECORD_DEFERRED);
	KUNIT_EXPECT_EQ(test, record.address | record.data_address | record.latency, 0);

	interrupt->counter.rights |= PAPI_RIGHT_KERNEL;
	record = decode(interrupt);
	KUNIT_EXPECT_EQ(test, record.flags, PAPI_RECORD_KERNEL | PAPI_RECORD_EXACT | ALL_DATA);
	KUNIT_EXPECT_EQ(test, record.address, KERNEL_ADDRESS);
}

static void kernel_data_is_hidden_without_the_right(struct kunit *test)
{
	struct interrupt *interrupt = test->priv;
	struct papi_record record;

	interrupt->data.addr = KERNEL_ADDRESS;
	record = decode(interrupt);
	KUNIT_EXPECT_EQ(test, record.flags, PAPI_RECORD_EXACT);
	KUNIT_EXPECT_EQ(test, record.data_address | record.latency | record.data_source, 0);
	interrupt->counter.rights |= PAPI_RIGHT_KERNEL;
	KUNIT_EXPECT_EQ(test, decode(interrupt).data_address, KERNEL_ADDRESS);
}

/* IBS cannot exclude a mode, so the handler has to drop that mode's samples. */
static void a_separate_sampler_reports_only_the_counters_modes(struct kunit *test)
{
	const struct papi_ioc_ring request = { .nr_records = 4 };
	struct perf_event *event = kunit_kzalloc(test, sizeof(*event), GFP_KERNEL);
	struct papi_set *set = kunit_kzalloc(test, sizeof(*set), GFP_KERNEL);
	struct interrupt *interrupt = test->priv;
	struct papi_counter *counter = &interrupt->counter;

	KUNIT_ASSERT_TRUE(test, event && set);
	set->ring = papi_ring_create(NULL, &request, NULL);
	KUNIT_ASSERT_FALSE(test, IS_ERR(set->ring));
	set->running = true;
	counter->set = set;
	counter->sampler = event;
	counter->modes = PAPI_ADD_USER;
	counter->action = PAPI_ACTION_RECORD;
	event->overflow_handler_context = counter;

	preempt_disable();
	papi_overflow_handler(event, &interrupt->data, &interrupt->regs);
	interrupt->regs.cs = __KERNEL_CS;
	papi_overflow_handler(event, &interrupt->data, &interrupt->regs);
	preempt_enable();
	KUNIT_EXPECT_EQ(test, atomic64_read(&counter->overflows), 1);
	KUNIT_EXPECT_EQ(test, set->ring->records[0].address, USER_CODE);
	KUNIT_EXPECT_EQ(test, set->ring->records[1].stamp, 0);
	papi_ring_destroy(set->ring);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_precise_load_has_every_field),
	KUNIT_CASE(what_the_driver_left_unset_is_not_passed_on),
	KUNIT_CASE(kernel_code_is_hidden_without_the_right),
	KUNIT_CASE(kernel_data_is_hidden_without_the_right),
	KUNIT_CASE(a_separate_sampler_reports_only_the_counters_modes),
	{},
};

static struct kunit_suite suite = { .name = "papi_overflow",
				    .init = make_interrupt,
				    .test_cases = cases };
kunit_test_suite(suite);
