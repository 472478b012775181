// SPDX-License-Identifier: BSD-3-Clause
/* The presets for data caches, on chains that one known level of the model's caches serves. */
#include "guest.h"
#include "loops.h"

#define TURNS 20000

/* Where a line comes from. */
enum {
	L1 = 1 << 0,
	L2 = 1 << 1,
	L3 = 1 << 2,
	MEMORY = 1 << 3
};

static const struct preset {
	const char *name;
	int loads, stores; /* the levels whose loads, and whose stores, the preset counts */
	bool needs_intel;
} presets[] = {
	{ "PAPI_L1_DCM", L2 | L3 | MEMORY, L2 | L3 | MEMORY, false },
	{ "PAPI_L1_LDM", L2 | L3 | MEMORY, 0, false },
	{ "PAPI_L1_STM", 0, L2 | L3 | MEMORY, false },
	{ "PAPI_L2_DCA", L2 | L3 | MEMORY, L2 | L3 | MEMORY, false },
	{ "PAPI_L2_DCH", L2, L2, false },
	{ "PAPI_L2_DCM", L3 | MEMORY, L3 | MEMORY, false },
	{ "PAPI_L2_LDM", L3 | MEMORY, 0, true },
	{ "PAPI_L2_STM", 0, L3 | MEMORY, true },
	{ "PAPI_L3_DCR", L3 | MEMORY, 0, true },
	{ "PAPI_L3_LDM", MEMORY, 0, true },
	{ "PAPI_L3_TCH", L3, L3, true },
	{ "PAPI_L3_TCM", MEMORY, MEMORY, true },
};

/* The tolerance is for the library's own accesses. */
static void assert_counts(int set, const char *name, loop_fn *loop, struct chain *chain, bool all)
{
	long long count;

	assert_ok(PAPI_start(set));
	loop(TURNS, chain);
	assert_ok(PAPI_stop(set, &count));
	if (count < (all ? TURNS : 0) - TURNS / 50 || count > (all ? TURNS : 0) + TURNS / 50)
		fail_msg("%s counts %lld for %d %s in %zu KiB", name, count, TURNS,
			 loop == chase ? "loads" : "stores", chain->size / 1024);
}

static void assert_served_by(int level, size_t size)
{
	struct chain chain = chain_create(size);
	int set = set_of("PAPI_L1_DCM");

	/* The caches run only while they are counted, so warm them under a set. */
	assert_ok(PAPI_start(set));
	chase(size / LINE_SIZE, &chain);
	assert_ok(PAPI_stop(set, NULL));
	for (const struct preset *preset = presets; preset < presets + NR_OF(presets); preset++) {
		if (preset->needs_intel && !pmu_is("intel"))
			continue;
		assert_ok(PAPI_cleanup_eventset(set));
		add_all(set, preset->name);
		assert_counts(set, preset->name, chase, &chain, preset->loads & level);
		assert_counts(set, preset->name, sweep, &chain, preset->stores & level);
	}
	chain_destroy(&chain);
}

static void half_the_l1_is_served_by_the_l1(void **state)
{
	assert_served_by(L1, cache_size(1) / 2);
}

static void twice_the_l1_is_served_by_the_l2(void **state)
{
	assert_served_by(L2, 2 * cache_size(1));
}

static void twice_the_l2_is_served_by_the_l3(void **state)
{
	assert_served_by(L3, 2 * cache_size(2));
}

static void twice_the_l3_is_served_by_memory(void **state)
{
	assert_served_by(MEMORY, 2 * cache_size(3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pinned_test(half_the_l1_is_served_by_the_l1),
		pinned_test(twice_the_l1_is_served_by_the_l2),
		pinned_test(twice_the_l2_is_served_by_the_l3),
		pinned_test(twice_the_l3_is_served_by_memory),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
