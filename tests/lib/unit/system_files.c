// SPDX-License-Identifier: BSD-3-Clause
/* Machines made up of files in the formats of /proc/cpuinfo and sysfs. */
#include "system/probe.h"
#include "scratch_dir.h"

static void arm_is_known_by_implementer_and_part(void **state)
{
	PAPI_hw_info_t hw = { 0 };
	char id[CPU_ID_SIZE];

	write_file(
		"processor\t: 0\nBogoMIPS\t: 50.00\nCPU implementer\t: 0x46\n"
		"CPU architecture: 8\nCPU variant\t: 0x1\nCPU part\t: 0x001\nCPU revision\t: 2\n",
		"cpuinfo");
	assert_int_equal(papi_cpuinfo_identify("cpuinfo", &hw, id), PAPI_OK);
	assert_string_equal(id, "arm-0x46-0x001");
	assert_int_equal(hw.vendor, PAPI_VENDOR_ARM_FUJITSU);
	assert_string_equal(hw.vendor_string, "ARM_FUJITSU");
	assert_string_equal(hw.model_string, "ARMv8 part 0x001 r1p2");
	assert_int_equal(papi_cpuinfo_mhz("cpuinfo"), 0);
}

static void power_is_known_by_its_pvr(void **state)
{
	PAPI_hw_info_t hw = { 0 };
	char id[CPU_ID_SIZE];

	write_file("processor\t: 0\ncpu\t\t: POWER9 (architected), altivec supported\n"
		   "clock\t\t: 2750.000000MHz\nrevision\t: 2.2 (pvr 004e 1202)\n",
		   "cpuinfo");
	assert_int_equal(papi_cpuinfo_identify("cpuinfo", &hw, id), PAPI_OK);
	assert_string_equal(id, "power-0x004e");
	assert_int_equal(hw.vendor, PAPI_VENDOR_IBM);
	assert_string_equal(hw.model_string, "POWER9");
	assert_int_equal(hw.model, 9);
	assert_float_equal(hw.revision, 2.2, 1e-6);
	assert_int_equal(papi_cpuinfo_mhz("cpuinfo"), 2750);
}

static void other_processors_are_unknown(void **state)
{
	PAPI_hw_info_t hw = { 0 };
	char id[CPU_ID_SIZE];

	write_file("processor\t: 0\nisa\t\t: rv64imafdc\n", "cpuinfo");
	assert_int_equal(papi_cpuinfo_identify("cpuinfo", &hw, id), PAPI_OK);
	assert_string_equal(id, "unknown");
	assert_int_equal(hw.vendor, PAPI_VENDOR_UNKNOWN);
}

static void write_cpu(int cpu, const char *core, const char *package)
{
	write_file(core, "cpu/cpu%d/topology/thread_siblings_list", cpu);
	write_file(package, "cpu/cpu%d/topology/core_siblings_list", cpu);
}

static void topology_with_an_offline_thread_and_a_node_of_memory(void **state)
{
	PAPI_hw_info_t hw = { 0 };

	write_file("0-7\n", "cpu/present");
	write_file("0-6\n", "cpu/online");
	write_file("0,8,255\n", "node/online");
	write_file("0,8\n", "node/has_cpu");
	for (int first = 0; first <= 4; first += 4) {
		write_cpu(first, "0,4\n", "0-1,4-5\n");
		write_cpu(first + 1, "1,5\n", "0-1,4-5\n");
		write_cpu(first + 2, "2,6\n", "2-3,6\n");
	}
	write_cpu(3, "3\n", "2-3,6\n");

	assert_int_equal(papi_sysfs_topology(".", &hw), PAPI_OK);
	assert_int_equal(hw.totalcpus, 8);
	assert_int_equal(hw.sockets, 2);
	assert_int_equal(hw.cores, 2);
	assert_int_equal(hw.threads, 2);
	assert_int_equal(hw.nnodes, 3);
	assert_int_equal(hw.ncpu, 4);
}

static void no_sysfs_means_one_socket_and_no_caches(void **state)
{
	PAPI_hw_info_t hw = { 0 };

	assert_int_equal(papi_sysfs_topology(".", &hw), PAPI_OK);
	assert_int_equal(papi_sysfs_caches(".", &hw.mem_hierarchy), PAPI_OK);
	assert_int_equal(hw.sockets * hw.cores * hw.threads, sysconf(_SC_NPROCESSORS_CONF));
	assert_int_equal(hw.nnodes * hw.ncpu, hw.totalcpus);
	assert_int_equal(hw.mem_hierarchy.levels, 0);
}

static void write_cache(int index, const char *name, const char *value)
{
	write_file(value, "cpu/cpu1/cache/index%d/%s", index, name);
}

static void caches_are_those_of_the_first_online_cpu(void **state)
{
	const PAPI_mh_cache_info_t data = {
		PAPI_MH_TYPE_DATA | PAPI_MH_TYPE_WB | PAPI_MH_TYPE_RW_ALLOC, 49152, 64, 768, 12
	};
	const PAPI_mh_cache_info_t bare = { .type = PAPI_MH_TYPE_INST };
	PAPI_mh_info_t memory = { 0 };

	write_file("1-3\n", "cpu/online");
	write_cache(0, "level", "1\n");
	write_cache(0, "type", "Data\n");
	write_cache(0, "size", "48K\n");
	write_cache(0, "coherency_line_size", "64\n");
	write_cache(0, "ways_of_associativity", "12\n");
	write_cache(0, "write_policy", "WriteBack\n");
	write_cache(0, "allocation_policy", "ReadWriteAllocate\n");
	write_cache(1, "level", "1\n");
	write_cache(1, "type", "Instruction\n");
	write_cache(2, "level", "2\n");
	write_cache(2, "type", "Unified\n");
	write_cache(2, "number_of_sets", "1\n");
	write_cache(3, "level", "5\n");

	assert_int_equal(papi_sysfs_caches(".", &memory), PAPI_OK);
	assert_int_equal(memory.levels, 2);
	assert_memory_equal(&memory.level[0].cache[0], &data, sizeof(data));
	assert_memory_equal(&memory.level[0].cache[1], &bare, sizeof(bare));
	assert_int_equal(memory.level[1].cache[0].associativity, SHRT_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_dir_test(arm_is_known_by_implementer_and_part),
		scratch_dir_test(power_is_known_by_its_pvr),
		scratch_dir_test(other_processors_are_unknown),
		scratch_dir_test(topology_with_an_offline_thread_and_a_node_of_memory),
		scratch_dir_test(no_sysfs_means_one_socket_and_no_caches),
		scratch_dir_test(caches_are_those_of_the_first_online_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
