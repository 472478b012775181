// SPDX-License-Identifier: GPL-2.0-only
/* Tests the writer's side of the counter page, with made-up events of two types of core. */
#include <kunit/test.h>

#include "../arch.h"
#include "../counter.h"
#include "../set.h"

#define NR_COUNTERS 3

/* Counters 0 and 1 are on the big cores, and 2 on the little ones. */
struct machine {
	struct pmu big, little;
	struct perf_event events[NR_COUNTERS];
	struct papi_counter counters[NR_COUNTERS];
	struct papi_set *set;
	struct papi_page *page;
};

/* Set by a test, to have the driver's callback act as an NMI in the middle of a write. */
static struct papi_counter *reload_during_write;
static int read_during_write;

static int made_up_index(struct perf_event *event)
{
	struct papi_counter *counter = xchg(&reload_during_write, NULL);
	u64 counts[NR_COUNTERS];

	if (counter) {
		read_during_write = papi_page_read_local(counter->set, counts);
		event->hw.idx = 3;
		local64_set(&event->count, 777);
		papi_page_publish(counter, event);
		return 1;
	}
	return event->hw.idx + 1;
}

static int make_machine(struct kunit *test)
{
	struct machine *machine = kunit_kzalloc(test, sizeof(*machine), GFP_KERNEL);
	struct papi_set *set =
		kunit_kzalloc(test, struct_size(set, counters, NR_COUNTERS), GFP_KERNEL);
	struct papi_page *page = kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL);
	int i;

	if (!machine || !set || !page)
		return -ENOMEM;
	machine->big.event_idx = made_up_index;
	machine->little.event_idx = made_up_index;
	for (i = 0; i < NR_COUNTERS; i++) {
		machine->events[i].pmu = i < 2 ? &machine->big : &machine->little;
		machine->events[i].state = PERF_EVENT_STATE_INACTIVE;
		machine->events[i].hw.idx = i;
		machine->events[i].group_leader = &machine->events[i];
		machine->counters[i] = (struct papi_counter){
			.set = set,
			.leader = &machine->counters[i],
			.event = &machine->events[i],
			.class = PAPI_PMU_CORE,
			.index = i,
		};
		set->counters[i] = &machine->counters[i];
	}
	set->cred = current_cred();
	set->nr_counters = NR_COUNTERS;
	set->hybrid = true;
	set->page.shared = page;
	set->page.mask = U32_MAX;
	machine->set = set;
	machine->page = page;
	test->priv = machine;
	return 0;
}

static void schedule_in(struct machine *machine, int i)
{
	machine->events[i].state = PERF_EVENT_STATE_ACTIVE;
	machine->events[i].hw.state = 0;
	papi_page_publish(&machine->counters[i], &machine->events[i]);
}

/* As in the kernel: the driver calls the hook before the perf core changes the state. */
static void schedule_out(struct machine *machine, int i)
{
	machine->events[i].hw.state = PERF_HES_STOPPED;
	papi_page_publish(&machine->counters[i], &machine->events[i]);
	machine->events[i].state = PERF_EVENT_STATE_INACTIVE;
}

static u64 value_at(const struct papi_slot *slot, u64 raw)
{
	return slot->count + ((raw - slot->start) & slot->mask);
}

static void a_slot_is_right_however_the_driver_left_its_sign(struct kunit *test)
{
	struct machine *machine = test->priv;
	const struct papi_slot *slot = &machine->page->slots[1];
	static const u64 starts[] = { -100ULL, U32_MAX - 99 };
	int i;

	local64_set(&machine->events[1].count, 5000);
	for (i = 0; i < ARRAY_SIZE(starts); i++) {
		local64_set(&machine->events[1].hw.prev_count, starts[i]);
		schedule_in(machine, 1);
		KUNIT_EXPECT_EQ(test, slot->index, 2);
		KUNIT_EXPECT_EQ(test, value_at(slot, U32_MAX - 89), 5010);
		KUNIT_EXPECT_EQ(test, value_at(slot, 5), 5105);
	}
	KUNIT_EXPECT_EQ(test, machine->page->sequence, 4);
}

static void a_removed_or_precise_counter_has_no_index(struct kunit *test)
{
	struct machine *machine = test->priv;

	schedule_in(machine, 0);
	schedule_out(machine, 0);
	KUNIT_EXPECT_EQ(test, machine->page->slots[0].index | machine->page->slots[0].flags, 0);
	machine->counters[0].action = PAPI_ACTION_RECORD;
	machine->counters[0].precision = 1;
	schedule_in(machine, 0);
	KUNIT_EXPECT_EQ(test, machine->page->slots[0].index, 0);
}

static void a_sampling_counter_has_an_index_until_it_is_throttled(struct kunit *test)
{
	struct machine *machine = test->priv;
	const struct papi_slot *slot = &machine->page->slots[0];

	machine->counters[0].action = PAPI_ACTION_RECORD;
	schedule_in(machine, 0);
	KUNIT_EXPECT_EQ(test, slot->index, 1);

	machine->counters[0].group_was_throttled = true;
	papi_page_invalidate(machine->set);
	KUNIT_EXPECT_EQ(test, slot->index, 0);
	KUNIT_EXPECT_EQ(test, machine->page->sequence, 4);
	/* The next tick starts the counter again, but its count stays short. */
	schedule_in(machine, 0);
	KUNIT_EXPECT_EQ(test, slot->index | slot->flags, 0);
	/* So does that of any other member of its group. */
	machine->counters[1].leader = &machine->counters[0];
	schedule_in(machine, 1);
	KUNIT_EXPECT_EQ(test, slot[1].index, 0);
}

static void a_hybrid_set_keeps_the_slot_of_a_software_event(struct kunit *test)
{
	struct machine *machine = test->priv;
	const struct papi_slot *slot = &machine->page->slots[1];

	machine->counters[1].class = PAPI_PMU_SOFTWARE;
	local64_set(&machine->events[1].count, 9);
	schedule_in(machine, 1);
	schedule_in(machine, 0);
	KUNIT_EXPECT_EQ(test, slot->flags, PAPI_SLOT_SOFTWARE);
	KUNIT_EXPECT_EQ(test, slot->count, 9);
}

static void topdown_metrics_and_their_leader_have_no_index(struct kunit *test)
{
	const struct perf_event_attr slots = { .config = 0x0400 }, retiring = { .config = 0x8000 };
	const struct perf_event_attr ordinary = { .config = 0x80c4 };
	struct machine *machine = test->priv;

	KUNIT_EXPECT_TRUE(test, papi_arch_is_metric_of(&retiring, &slots));
	KUNIT_EXPECT_FALSE(test, papi_arch_is_metric_of(&ordinary, &slots));
	KUNIT_EXPECT_FALSE(test, papi_arch_is_metric_of(&retiring, &ordinary));
	KUNIT_EXPECT_FALSE(test, papi_arch_is_metric_of(&slots, &slots));

	machine->counters[0].is_read_by_driver = true;
	schedule_in(machine, 0);
	KUNIT_EXPECT_EQ(test, machine->page->slots[0].index | machine->page->slots[0].flags, 0);
}

static void the_members_of_an_evicted_group_are_not_idle(struct kunit *test)
{
	struct machine *machine = test->priv;

	machine->events[1].group_leader = &machine->events[0];
	schedule_in(machine, 2);
	KUNIT_EXPECT_EQ(test, machine->page->slots[1].flags, PAPI_SLOT_IDLE);
	machine->events[0].state = PERF_EVENT_STATE_ERROR;
	schedule_in(machine, 2);
	KUNIT_EXPECT_EQ(test, machine->page->slots[1].flags, 0);
}

static void a_write_that_an_nmi_overtakes_is_done_again(struct kunit *test)
{
	struct machine *machine = test->priv;

	reload_during_write = &machine->counters[0];
	schedule_in(machine, 0);
	KUNIT_EXPECT_EQ(test, machine->page->slots[0].index, 4);
	KUNIT_EXPECT_EQ(test, machine->page->slots[0].count, 777);
	KUNIT_EXPECT_EQ(test, machine->page->sequence, 4);
	KUNIT_EXPECT_EQ(test, read_during_write, -EAGAIN);
}

static void the_other_core_types_slots_are_idle_unless_evicted(struct kunit *test)
{
	struct machine *machine = test->priv;
	const struct papi_slot *slots = machine->page->slots;

	local64_set(&machine->events[0].count, 42);
	schedule_in(machine, 2);
	KUNIT_EXPECT_EQ(test, slots[0].flags & slots[1].flags, PAPI_SLOT_IDLE);
	KUNIT_EXPECT_EQ(test, slots[0].count, 42);

	/* On a big core, counter 1 is evicted, for which the hook is not called. */
	schedule_out(machine, 2);
	schedule_in(machine, 0);
	machine->events[1].state = PERF_EVENT_STATE_ERROR;
	KUNIT_EXPECT_EQ(test, slots[1].index | slots[1].flags, 0);
	KUNIT_EXPECT_EQ(test, slots[2].flags, PAPI_SLOT_IDLE);

	schedule_out(machine, 0);
	schedule_in(machine, 2);
	KUNIT_EXPECT_EQ(test, slots[0].flags, PAPI_SLOT_IDLE);
	KUNIT_EXPECT_EQ(test, slots[1].index | slots[1].flags, 0);
}

static void a_multiplexed_slot_has_the_perf_cores_times_and_one_stamp(struct kunit *test)
{
	struct perf_event_context *ctx = kunit_kzalloc(test, sizeof(*ctx), GFP_KERNEL);
	struct machine *machine = test->priv;
	struct perf_event *event = &machine->events[0];
	const struct papi_slot *slot = &machine->page->slots[0];

	KUNIT_ASSERT_NOT_NULL(test, ctx);
	machine->set->flags = PAPI_SET_MULTIPLEX;
	machine->page->tick_length = 1;
	event->ctx = ctx;
	event->total_time_enabled = 700;
	event->total_time_running = 300;
	event->tstamp = -50;

	/* A kprobe's breakpoint counts as an NMI, and the times must be written all the same. */
	__preempt_count_add(NMI_OFFSET);
	schedule_in(machine, 0);
	__preempt_count_sub(NMI_OFFSET);
	KUNIT_EXPECT_NE(test, machine->page->set_stamp, 0);
	KUNIT_EXPECT_EQ(test, slot->enabled - slot->running, 400);

	/* A reload's NMI may find the event's total times updated, but not yet its stamp. */
	machine->page->set_stamp = 0;
	event->total_time_enabled += 1000;
	schedule_in(machine, 0);
	event->total_time_enabled -= 1000;
	KUNIT_EXPECT_EQ(test, machine->page->set_stamp, 0);
	KUNIT_EXPECT_EQ(test, slot->enabled, 750);

	schedule_out(machine, 0);
	KUNIT_EXPECT_EQ(test, slot->flags, PAPI_SLOT_WAITING);
	KUNIT_EXPECT_EQ(test, slot->enabled, 750);
	KUNIT_EXPECT_EQ(test, slot->running, 350);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_multiplexed_slot_has_the_perf_cores_times_and_one_stamp),
	KUNIT_CASE(a_slot_is_right_however_the_driver_left_its_sign),
	KUNIT_CASE(a_removed_or_precise_counter_has_no_index),
	KUNIT_CASE(a_sampling_counter_has_an_index_until_it_is_throttled),
	KUNIT_CASE(a_hybrid_set_keeps_the_slot_of_a_software_event),
	KUNIT_CASE(topdown_metrics_and_their_leader_have_no_index),
	KUNIT_CASE(the_members_of_an_evicted_group_are_not_idle),
	KUNIT_CASE(a_write_that_an_nmi_overtakes_is_done_again),
	KUNIT_CASE(the_other_core_types_slots_are_idle_unless_evicted),
	{},
};

static struct kunit_suite suite = { .name = "papi_page",
				    .init = make_machine,
				    .test_cases = cases };
kunit_test_suite(suite);
