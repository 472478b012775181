// SPDX-License-Identifier: BSD-3-Clause
/* Top-down events on Zen 4 and Golden Cove, and the latter's metrics and counter constraints. */
#include <stdio.h>
#include <unistd.h>

#include "guest.h"
#include "loops.h"

#define TURNS 50000
#define SLOTS_PER_CYCLE 6

enum {
	SLOTS,
	RETIRING,
	BAD_SPECULATION,
	FRONTEND,
	BACKEND,
	NR_CATEGORIES
};

static const char *const metrics[NR_CATEGORIES] = { "slots", "topdown-retiring", "topdown-bad-spec",
						    "topdown-fe-bound", "topdown-be-bound" };
static const char *const intel_events[NR_CATEGORIES] = { "r01a4", "r02c2", "r04a4", "r019c",
							 "r02a4" };
/* Cycles, and dispatched operations for bad speculation; see to_slots(). */
static const char *const amd_events[NR_CATEGORIES] = { "r76", "rc1", "r07aa", "r1000001a0",
						       "r100001ea0" };

static const char *core_event(const char *terms)
{
	static char name[64];

	snprintf(name, sizeof(name), "%s/%s/",
		 guest_is("hybrid") || guest_is("big-cores") ? "cpu_core" : "cpu", terms);
	return name;
}

static int add_categories(int set, const char *const *events)
{
	for (int i = 0; i < NR_CATEGORIES; i++)
		add_all(set, core_event(events[i]));
	return set;
}

static void to_slots(long long *counts)
{
	if (pmu_is("amd")) {
		counts[SLOTS] *= SLOTS_PER_CYCLE;
		counts[BAD_SPECULATION] -= counts[RETIRING];
	}
}

static void count_slots(loop_fn *loop, void *data, long long *slots)
{
	int set = add_categories(empty_set(), pmu_is("amd") ? amd_events : intel_events);

	assert_ok(PAPI_start(set));
	loop(TURNS, data);
	assert_ok(PAPI_stop(set, slots));
	to_slots(slots);
	/* The counters are read one after the other. */
	assert_between(slots[RETIRING] + slots[BAD_SPECULATION] + slots[FRONTEND] + slots[BACKEND],
		       0.98 * slots[SLOTS], 1.02 * slots[SLOTS]);
}

static void a_chase_through_memory_is_bound_by_the_back_end(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	long long slots[NR_CATEGORIES];

	count_slots(chase, &chain, slots);
	assert_between(slots[RETIRING], 4 * TURNS, 4 * TURNS + 5000);
	assert_between(slots[BACKEND], 0.98 * slots[SLOTS], slots[SLOTS]);
	chain_destroy(&chain);
}

static void random_branches_are_bad_speculation(void **state)
{
	long long slots[NR_CATEGORIES], mispredicted;

	count_slots(branch_at_random, NULL, slots);
	assert_between(slots[BAD_SPECULATION], 0.75 * slots[SLOTS], 0.9 * slots[SLOTS]);
	count_loop(set_of("PAPI_BR_MSP"), branch_at_random, TURNS, NULL, &mispredicted);
	assert_between(mispredicted, 0.48 * TURNS, 0.52 * TURNS);
}

static struct chain chain;

/* Each category gets a tenth of the slots or more. The sleeps take the counters off the PMU. */
static void mixed_work(void *unused)
{
	for (int i = 0; i < 3; i++) {
		spin(5 * TURNS);
		branch_at_random(TURNS / 4, NULL);
		usleep(1000);
		chase(TURNS / 100, &chain);
	}
}

/* A metric is a multiple of 1/255 of the slots, and the driver rounds at each context switch. */
static void assert_metrics_match_events(const long long *counts)
{
	const long long *exact = counts + NR_CATEGORIES;

	for (int i = 0; i < NR_CATEGORIES; i++) {
		assert_true(exact[i] > exact[SLOTS] / 10);
		assert_between(counts[i], exact[i] - 0.04 * exact[SLOTS],
			       exact[i] + 0.04 * exact[SLOTS]);
	}
}

static int set_of_metrics_and_events(int set)
{
	chain = chain_create(2 * cache_size(3));
	chain.next = chain.lines + chain.size / 2;
	return add_categories(add_categories(set, metrics), intel_events);
}

static int free_chain(void **state)
{
	chain_destroy(&chain);
	return shut_papi_down(state);
}

#define metrics_test(function) cmocka_unit_test_setup_teardown(function, init_on_cpu_0, free_chain)

static void metrics_agree_with_the_ordinary_events(void **state)
{
	int set = set_of_metrics_and_events(empty_set());
	long long counts[2 * NR_CATEGORIES];

	for (int run = 0; run < 2; run++) {
		assert_ok(PAPI_start(set));
		mixed_work(NULL);
		assert_ok(PAPI_read(set, counts));
		assert_metrics_match_events(counts);
		mixed_work(NULL);
		assert_ok(PAPI_stop(set, counts));
		assert_metrics_match_events(counts);
	}
}

static void metrics_are_inherited(void **state)
{
	long long counts[2 * NR_CATEGORIES];
	int set = bound_set();

	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(set_of_metrics_and_events(set)));
	in_child(mixed_work, NULL);
	assert_ok(PAPI_stop(set, counts));
	assert_metrics_match_events(counts);
}

/* spin() retires two instructions in a turn, and its taken branch costs two more slots. */
static void a_metric_gets_its_leader_unasked(void **state)
{
	int set = set_of("PAPI_TOT_INS", core_event("topdown-retiring"));
	long long counts[2];

	assert_ok(PAPI_start(set));
	spin(20 * TURNS);
	assert_ok(PAPI_stop(set, counts));
	assert_between(counts[1], 0.96 * counts[0], 1.04 * counts[0]);
}

static void slots_alone_are_six_in_a_cycle(void **state)
{
	long long counts[2];

	count_loop(set_of("PAPI_TOT_CYC", core_event("slots")), branch_at_random, TURNS, NULL,
		   counts);
	assert_between(counts[1], 0.99 * SLOTS_PER_CYCLE * counts[0],
		       1.01 * SLOTS_PER_CYCLE * counts[0]);
}

static void events_conflict_over_particular_counters(void **state)
{
	static const char *const first_four[] = { "r81d0", "r82d0", "r0151", "r04a4" };
	char line[LINE_SIZE] = "";
	int set = empty_set();
	long long counts[8];

	for (int i = 0; i < NR_OF(first_four); i++)
		add_all(set, core_event(first_four[i]));
	assert_code(PAPI_add_named_event(set, core_event("r01d1")), PAPI_ECNFLCT);
	assert_ok(PAPI_remove_named_event(set, core_event("r0151")));
	/* Like r04a4, this has only counter 0. */
	assert_code(PAPI_add_named_event(set, core_event("r08a4")), PAPI_ECNFLCT);
	add_all(set, core_event("r01d1"));
	add_all(set, "PAPI_BR_INS", "PAPI_BR_CN");
	count_loop(set, load_and_store, TURNS, line, counts);
	assert_int_equal(counts[0], 3 * TURNS);
	assert_int_equal(counts[1], 2 * TURNS);
	assert_between(counts[3], 3 * TURNS - 100, 3 * TURNS + 100);
	assert_int_equal(counts[4], TURNS);
	assert_int_equal(counts[5], TURNS);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		pinned_test(a_chase_through_memory_is_bound_by_the_back_end),
		pinned_test(random_branches_are_bad_speculation),
	};
	const struct CMUnitTest intel[] = {
		metrics_test(metrics_agree_with_the_ordinary_events),
		pinned_test(a_metric_gets_its_leader_unasked),
		pinned_test(slots_alone_are_six_in_a_cycle),
		pinned_test(events_conflict_over_particular_counters),
	};
	/* An inherited set takes no event that only one type of core has. */
	const struct CMUnitTest one_type_of_core[] = { metrics_test(metrics_are_inherited) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (pmu_is("intel") && cmocka_run_group_tests(intel, NULL, NULL)) |
	       (pmu_is("intel") && !guest_is("hybrid") &&
		cmocka_run_group_tests(one_type_of_core, NULL, NULL));
}
