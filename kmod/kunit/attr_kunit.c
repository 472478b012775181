// SPDX-License-Identifier: GPL-2.0-only
/* Tests the choice of perf attributes, above all for PEBS and IBS, which no emulator has. */
#include <kunit/test.h>

#include "../attr.h"

static const struct papi_ioc_add sampled_cycles = {
	.flags = PAPI_ADD_USER,
	.type = PERF_TYPE_HARDWARE,
	.config = PERF_COUNT_HW_CPU_CYCLES,
	.action = PAPI_ACTION_RECORD,
	.period = 100007,
};

static int plan_with(struct papi_attr_plan *plan, enum papi_sampling sampling, u32 precision)
{
	const struct papi_attr_context context = { PAPI_PMU_CORE, sampling, .pinned = true };

	return papi_attr_plan(plan, &sampled_cycles, &context, precision);
}

static void pebs_samples_on_the_counter_one_record_at_a_time(struct kunit *test)
{
	const u64 data = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	struct papi_attr_plan plan;

	KUNIT_ASSERT_EQ(test, plan_with(&plan, PAPI_SAMPLING_PEBS, 3), 0);
	KUNIT_EXPECT_EQ(test, plan.sampler.size, 0);
	KUNIT_EXPECT_TRUE(test, plan.counter.precise_ip == 3 && plan.counter.exclude_kernel);
	KUNIT_EXPECT_TRUE(test, plan.counter.wakeup_events == 1 && !plan.counter.watermark);
	KUNIT_EXPECT_EQ(test, plan.counter.sample_type & data, data);
	KUNIT_EXPECT_EQ(test, plan.counter.sample_period, 100007);
}

static void ibs_samples_beside_a_counter_without_exclusions(struct kunit *test)
{
	struct papi_attr_plan plan;

	KUNIT_EXPECT_EQ(test, plan_with(&plan, PAPI_SAMPLING_IBS, 3), -ENOENT);
	KUNIT_ASSERT_EQ(test, plan_with(&plan, PAPI_SAMPLING_IBS, 2), 0);
	KUNIT_EXPECT_TRUE(test, plan.counter.exclude_kernel && !plan.counter.sample_period &&
					!plan.counter.precise_ip);
	KUNIT_EXPECT_TRUE(test, plan.sampler.precise_ip == 2 && plan.sampler.disabled);
	KUNIT_EXPECT_EQ(test, plan.sampler.sample_period, 100000);
	KUNIT_EXPECT_FALSE(test, plan.sampler.exclude_user || plan.sampler.exclude_kernel ||
					 plan.sampler.exclude_hv || plan.sampler.exclude_guest);

	KUNIT_ASSERT_EQ(test, plan_with(&plan, PAPI_SAMPLING_IBS, 0), 0);
	KUNIT_EXPECT_TRUE(test, !plan.sampler.size && plan.counter.sample_period == 100007);
}

static void a_driver_that_ignores_precision_is_not_asked(struct kunit *test)
{
	const struct papi_attr_context software = { PAPI_PMU_SOFTWARE, PAPI_SAMPLING_PEBS };
	struct papi_attr_plan plan;

	KUNIT_EXPECT_EQ(test, plan_with(&plan, PAPI_SAMPLING_IMPRECISE, 1), -ENOENT);
	KUNIT_EXPECT_EQ(test, papi_attr_plan(&plan, &sampled_cycles, &software, 1), -ENOENT);
}

static void only_core_events_exclude_guests_and_uncore_ones_nothing(struct kunit *test)
{
	const struct papi_attr_context uncore = { PAPI_PMU_UNCORE, .set_flags = PAPI_SET_CPU_WIDE };
	const struct papi_ioc_add request = { .flags = PAPI_ADD_USER, .type = 42 };
	struct papi_attr_plan plan;

	KUNIT_ASSERT_EQ(test, plan_with(&plan, PAPI_SAMPLING_PEBS, 0), 0);
	KUNIT_EXPECT_TRUE(test, plan.counter.exclude_guest && plan.counter.pinned);
	KUNIT_ASSERT_EQ(test, papi_attr_plan(&plan, &request, &uncore, 0), 0);
	KUNIT_EXPECT_FALSE(test, plan.counter.exclude_kernel || plan.counter.exclude_hv ||
					 plan.counter.exclude_guest || plan.counter.pinned);
	KUNIT_EXPECT_EQ(test, papi_attr_check(&request, PAPI_PMU_UNCORE, 0), -EINVAL);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(pebs_samples_on_the_counter_one_record_at_a_time),
	KUNIT_CASE(ibs_samples_beside_a_counter_without_exclusions),
	KUNIT_CASE(a_driver_that_ignores_precision_is_not_asked),
	KUNIT_CASE(only_core_events_exclude_guests_and_uncore_ones_nothing),
	{},
};

static struct kunit_suite suite = { .name = "papi_attr", .test_cases = cases };
kunit_test_suite(suite);
