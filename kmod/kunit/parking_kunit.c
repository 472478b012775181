// SPDX-License-Identifier: GPL-2.0-only
/* Tests that a start on a thread comes after the stop of that thread's expired parking. */
#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/papi_maps.h>

#include "../parking.h"
#include "../set.h"

struct starter {
	struct work_struct work;
	struct papi_set *set;
};

static void start_set(struct work_struct *work)
{
	papi_set_start(container_of(work, struct starter, work)->set, false);
}

/* Returns true with the set parked and its mutex held, or false if the word expired too early. */
static bool start_and_park(struct papi_set *set)
{
	papi_set_stop(set);
	papi_set_start(set, false);
	/* While the test holds the mutex, the worker can expire the parking but not stop the set. */
	mutex_lock(&set->mutex);
	if (!(xchg((u32 *)set->parking->buffer.memory, PAPI_PARKING_PARKED) & PAPI_PARKING_EXPIRED))
		return true;
	mutex_unlock(&set->mutex);
	return false;
}

static void a_start_waits_for_the_stop_of_an_expired_parking(struct kunit *test)
{
	struct papi_set *parked = papi_set_create(0, current, -1, 1, "kunit");
	struct starter starter = { .set = papi_set_create(0, current, -1, 1, "kunit") };
	u32 size;

	KUNIT_ASSERT_FALSE(test, IS_ERR(parked) || IS_ERR(starter.set));
	KUNIT_ASSERT_EQ(test, papi_set_add_parking(parked, &size), 0);
	while (!start_and_park(parked))
		cond_resched();
	while (!READ_ONCE(parked->parking->expired))
		msleep(20);

	INIT_WORK_ONSTACK(&starter.work, start_set);
	queue_work(system_unbound_wq, &starter.work);
	msleep(200);
	KUNIT_EXPECT_FALSE(test, READ_ONCE(starter.set->running));
	mutex_unlock(&parked->mutex);
	flush_work(&starter.work);
	KUNIT_EXPECT_TRUE(test, starter.set->running && !parked->running);

	destroy_work_on_stack(&starter.work);
	papi_set_destroy(starter.set);
	papi_set_destroy(parked);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_start_waits_for_the_stop_of_an_expired_parking),
	{},
};

static struct kunit_suite suite = { .name = "papi_parking", .test_cases = cases };
kunit_test_suite(suite);
