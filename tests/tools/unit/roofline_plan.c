// SPDX-License-Identifier: BSD-3-Clause
/* The cores and working sets that the roofline chooses, on made-up nodes and cgroups. */
#include <math.h>

#include "check.h"
#include "document.h"
#include "roofline/allowance.h"
#include "roofline/working_sets.h"
#include "tool.h"

#define KIB 1024.0
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* 256 cores with two threads each, in groups of eight that share 32 MiB of L3. */
#define LARGE_NODE                                                                  \
	"pack:2 numa:4(memory=99000000000) l3:4(size=33554432) l2:8(size=1048576) " \
	"l1d:1(size=49152) core:1 pu:2"

static struct node node;
static struct working_sets sets[256];

static void make_node(const char *synthetic, const char *cpus, double quota)
{
	hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
	hwloc_topology_t topology;

	assert_int_equal(hwloc_bitmap_list_sscanf(allowed, cpus), 0);
	assert_int_equal(hwloc_topology_init(&topology), 0);
	assert_int_equal(hwloc_topology_set_synthetic(topology, synthetic), 0);
	assert_int_equal(hwloc_topology_load(topology), 0);
	free_node(&node);
	read_node(&node, topology, allowed, quota);
	hwloc_topology_destroy(topology);
	hwloc_bitmap_free(allowed);
}

static json_int_t used(const char *key)
{
	return integer_in(json_object_get(node.type, "used"), key);
}

static double planned_bytes(void)
{
	double bytes = 0;

	for (int i = 0; i < node.nr_cores; i++)
		bytes += sets[i].total_bytes;
	return bytes;
}

static void a_whole_node_is_described(void **state)
{
	make_node(LARGE_NODE, "0-511", INFINITY);
	assert_int_equal(node.nr_cores, 256);
	assert_int_equal(node.cores[255].nr_cpus, 2);
	assert_int_equal(node.cores[255].cpus[1], 511);
	assert_int_equal(integer_in(node.type, "memory_gib"), 768);
	assert_int_equal(used("numa_nodes"), 8);
	assert_int_equal(used("l3_bytes"), GIB);
}

static void a_cpuset_limits_the_cores_but_not_the_type(void **state)
{
	make_node(LARGE_NODE, "1,14-17", INFINITY);
	assert_int_equal(node.nr_cores, 3);
	assert_int_equal(node.cores[0].nr_cpus, 1);
	assert_int_equal(node.cores[0].cpus[0], 1);
	assert_int_equal(used("cpus"), 5);
	assert_int_equal(used("l3_bytes"), 64 * MIB);
	assert_int_equal(integer_in(node.type, "cores"), 256);
}

static void a_quota_keeps_that_many_cores_spread_out(void **state)
{
	make_node(LARGE_NODE, "0-511", 4.5);
	assert_int_equal(used("cpus"), 4);
	assert_int_equal(used("numa_nodes"), 4);
	make_node(LARGE_NODE, "0-511", 0.1);
	assert_int_equal(used("cpus"), 1);
	make_node(LARGE_NODE, "0-511", 300);
	assert_int_equal(used("cpus"), 256);
}

static void each_set_fits_its_level_and_not_the_one_inside(void **state)
{
	const size_t *one = sets[9].bytes[SCOPE_ONE_CORE], *all = sets[9].bytes[SCOPE_ALL_CORES];

	make_node(LARGE_NODE, "0-511", INFINITY);
	assert_true(!plan_working_sets(sets, &node, 9, 100 * GIB));
	assert_between(all[LEVEL_L1], 12 * KIB, 32 * KIB);
	assert_between(all[LEVEL_L2], 4 * 48 * KIB, MIB / 2);
	assert_between(all[LEVEL_L3], 2 * MIB, 4 * MIB);
	assert_between(one[LEVEL_L3], 4 * MIB, 16 * MIB);
	assert_between(all[LEVEL_DRAM], 8 * 5 * MIB, 9 * 5 * MIB);
	assert_between(one[LEVEL_DRAM], 8 * 33 * MIB, 9 * 33 * MIB);
	assert_int_equal(sets[8].bytes[SCOPE_ONE_CORE][LEVEL_L1], 0);
	assert_true(sets[9].dram_offset >= one[LEVEL_L3]);
	assert_true(sets[9].total_bytes >= sets[9].dram_offset + one[LEVEL_DRAM]);
}

static void the_budget_is_never_exceeded(void **state)
{
	make_node(LARGE_NODE, "0-511", INFINITY);
	for (int step = 0; step < 16; step++) {
		double budget = ldexp(MIB, step),
		       needed = plan_working_sets(sets, &node, 0, budget);
		size_t dram = sets[1].bytes[SCOPE_ALL_CORES][LEVEL_DRAM];

		assert_true(planned_bytes() <= budget);
		assert_true(needed ? needed > budget && !dram : dram >= 4 * 5 * MIB);
		assert_int_equal(!needed, budget >= 8 * GIB);
	}
}

static void a_small_or_unknown_cache_gets_no_roof(void **state)
{
	make_node("l3:1(size=33554432) l2:96(size=2097152) l1d:1(size=65536) core:1 pu:1", "0-95",
		  INFINITY);
	plan_working_sets(sets, &node, 0, 100 * GIB);
	assert_int_equal(sets[0].bytes[SCOPE_ALL_CORES][LEVEL_L3], 0);
	assert_between(sets[0].bytes[SCOPE_ONE_CORE][LEVEL_L3], 8 * MIB, 16 * MIB);

	make_node("core:4 pu:1", "0-3", INFINITY);
	plan_working_sets(sets, &node, 0, 100 * GIB);
	assert_int_equal(sets[0].dram_offset, 0);
	assert_true(sets[0].bytes[SCOPE_ONE_CORE][LEVEL_DRAM] >= 256 * MIB);
}

/* Two big cores with an L2 each, and four small ones that share theirs. */
static void hybrid_cores_get_sets_for_their_own_caches(void **state)
{
	struct core cores[6];
	struct node hybrid = { .cores = cores, .nr_cores = NR_OF(cores) };

	for (int i = 0; i < NR_OF(cores); i++)
		cores[i] = (struct core){ .caches = { { i < 2 ? 48 * KIB : 32 * KIB, i },
						      { i < 2 ? MIB : MIB / 2, i < 2 ? i : 2 } } };
	plan_working_sets(sets, &hybrid, 0, GIB);
	assert_int_equal(sets[0].bytes[SCOPE_ALL_CORES][LEVEL_L1], 24 * KIB);
	assert_int_equal(sets[5].bytes[SCOPE_ALL_CORES][LEVEL_L1], 16 * KIB);
	assert_int_equal(sets[0].bytes[SCOPE_ALL_CORES][LEVEL_L2], 192 * KIB);
	assert_int_equal(sets[5].bytes[SCOPE_ALL_CORES][LEVEL_L2], 96 * KIB);
}

/* @script fills an empty folder, with "put FILE TEXT". */
static struct allowance allowance_after(const char *script)
{
	char root[] = "/tmp/papi-roofline-XXXXXX", *command;
	struct allowance allowance;

	assert_non_null(mkdtemp(root));
	command =
		format_text("put() { mkdir -p ${1%%/*} && printf \"$2\\n\" >$1; }; set -e; cd %s; "
			    "put proc/meminfo 'MemTotal: 99 kB\nMemAvailable:   50 kB'; "
			    "C=sys/fs/cgroup; %s",
			    root, script);
	assert_int_equal(system(command), 0);
	free(command);
	allowance = read_allowance(root);
	command = format_text("rm -r %s", root);
	assert_int_equal(system(command), 0);
	free(command);
	return allowance;
}

static void without_limits_the_available_memory_counts(void **state)
{
	struct allowance allowance = allowance_after(
		"put proc/self/cgroup 0::/a; put $C/a/cpu.max 'max 100000'; put $C/a/memory.max max");

	assert_true(isinf(allowance.cpus));
	assert_int_equal(allowance.bytes, 50 * KIB);
}

static void limits_of_ancestors_apply(void **state)
{
	struct allowance allowance = allowance_after(
		"put proc/self/cgroup 0::/job/step; put $C/job/step/memory.max 40000; "
		"put $C/job/cpu.max '250000 100000'; put $C/job/memory.max 9000; "
		"put $C/job/memory.current 5000; put $C/job/memory.stat 'anon 1\ninactive_file 2000'");

	assert_true(allowance.cpus == 2.5);
	assert_int_equal(allowance.bytes, 6000);
}

static void a_containers_version_1_limits_apply(void **state)
{
	struct allowance allowance = allowance_after(
		"put proc/self/cgroup '4:memory:/docker/x\n2:cpu,cpuacct:/docker/x\n0::/'; "
		"put $C/cpu/cpu.cfs_quota_us 300000; put $C/cpu/cpu.cfs_period_us 100000; "
		"put $C/cpu/docker/cpu.cfs_quota_us ' -1'; put $C/cpu/docker/cpu.cfs_period_us 100; "
		"put $C/memory/memory.limit_in_bytes 9000; put $C/memory/memory.usage_in_bytes 1000");

	assert_true(allowance.cpus == 3);
	assert_int_equal(allowance.bytes, 8000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_whole_node_is_described),
		cmocka_unit_test(a_cpuset_limits_the_cores_but_not_the_type),
		cmocka_unit_test(a_quota_keeps_that_many_cores_spread_out),
		cmocka_unit_test(each_set_fits_its_level_and_not_the_one_inside),
		cmocka_unit_test(the_budget_is_never_exceeded),
		cmocka_unit_test(a_small_or_unknown_cache_gets_no_roof),
		cmocka_unit_test(hybrid_cores_get_sets_for_their_own_caches),
		cmocka_unit_test(without_limits_the_available_memory_counts),
		cmocka_unit_test(limits_of_ancestors_apply),
		cmocka_unit_test(a_containers_version_1_limits_apply),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
