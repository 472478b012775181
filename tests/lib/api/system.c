// SPDX-License-Identifier: BSD-3-Clause
/* The calls that describe the machine and the process, against what libc knows. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "check.h"

#define assert_in_segment(address, map, segment)                                 \
	assert_in_range((uintptr_t)(address), (uintptr_t)(map)->segment##_start, \
			(uintptr_t)(map)->segment##_end - 1)

static void descriptions_need_init(void **state)
{
	assert_null(PAPI_get_hardware_info());
	assert_null(PAPI_get_executable_info());
	assert_null(PAPI_get_shared_lib_info());
}

static void hardware_has_room_for_every_online_cpu(void **state)
{
	const PAPI_hw_info_t *hw = PAPI_get_hardware_info();

	assert_non_null(hw);
	assert_in_range(hw->totalcpus, get_nprocs(), get_nprocs_conf());
	assert_true(hw->sockets * hw->cores * hw->threads >= get_nprocs());
	assert_in_range(hw->ncpu, 1, hw->totalcpus);
	assert_in_range(hw->cpu_min_mhz, 1, hw->cpu_max_mhz);
	assert_int_not_equal(hw->vendor, PAPI_VENDOR_UNKNOWN);
	assert_true(hw->model_string[0]);
}

static void executable_has_its_code_and_variables(void **state)
{
	const PAPI_exe_info_t *exe = PAPI_get_executable_info();
	char *path = realpath("/proc/self/exe", NULL);
	static int initialised = 1, zeroed;

	assert_string_equal(exe->fullname, path);
	assert_string_equal(exe->address_info.name, basename(path));
	assert_in_segment(executable_has_its_code_and_variables, &exe->address_info, text);
	assert_in_segment(&initialised, &exe->address_info, data);
	assert_in_segment(&zeroed, &exe->address_info, bss);
	free(path);
}

static const PAPI_address_map_t *find_library(const PAPI_shlib_info_t *list, const char *name)
{
	assert_non_null(list);
	for (int i = 0; i < list->count; i++)
		if (strstr(list->map[i].name, name))
			return &list->map[i];
	return NULL;
}

static void libraries_have_their_code(void **state)
{
	const PAPI_shlib_info_t *list = PAPI_get_shared_lib_info();
	const PAPI_address_map_t *cmocka = find_library(list, "/libcmocka.so");

	assert_non_null(cmocka);
	assert_in_segment(__builtin_return_address(0), cmocka, text);
	for (int i = 0; i < list->count; i++)
		assert_int_equal(access(list->map[i].name, R_OK), 0);
	assert_ptr_equal(PAPI_get_shared_lib_info(), list);
}

static void libraries_follow_dlopen_and_old_lists_last(void **state)
{
	const PAPI_shlib_info_t *before = PAPI_get_shared_lib_info();
	/* The sanitizers load libm themselves, and the guests have no libresolv. */
	const char *name = find_library(before, "/libm.so") ? "libresolv.so.2" : "libm.so.6";
	void *library = dlopen(name, RTLD_NOW);

	assert_non_null(library);
	assert_non_null(find_library(PAPI_get_shared_lib_info(), name));
	assert_null(find_library(before, name));
	assert_non_null(find_library(before, "/libcmocka.so"));
	dlclose(library);
}

static void memory_use_follows_a_mapping(void **state)
{
	const size_t kib = 8192, size = kib * 1024;
	PAPI_dmem_info_t before, mapped, after;
	char *memory;

	assert_code(PAPI_get_dmem_info(NULL), PAPI_EINVAL);
	assert_ok(PAPI_get_dmem_info(&before));
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	assert_ptr_not_equal(memory, MAP_FAILED);
	assert_ok(PAPI_get_dmem_info(&mapped));
	munmap(memory, size);
	assert_ok(PAPI_get_dmem_info(&after));

	assert_in_range(mapped.size - before.size, kib, kib + 1024);
	assert_in_range(mapped.heap - before.heap, kib, kib + 1024);
	/* The kernel adds up resident pages lazily. */
	assert_in_range(mapped.resident - before.resident, kib / 2, kib * 2);
	assert_in_range(mapped.shared, 1, mapped.resident - kib / 2);
	assert_true(after.peak >= mapped.size && after.size < mapped.size);
	assert_int_equal(after.pagesize, getpagesize());
}

static int next_type(int mask)
{
	void *handle;
	int id;

	if (PAPI_enum_dev_type(mask, &handle))
		return -1;
	assert_ok(PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &id));
	return id;
}

static void device_types_come_round_again(void **state)
{
	const int mask = PAPI_DEV_TYPE_ENUM__CPU | PAPI_DEV_TYPE_ENUM__ROCM;

	for (int round = 0; round < 2; round++) {
		assert_int_equal(next_type(mask), PAPI_DEV_TYPE_ID__CPU);
		assert_int_equal(next_type(mask), PAPI_DEV_TYPE_ID__ROCM);
		assert_int_equal(next_type(mask), -1);
	}
}

static void *cpu_device(void)
{
	void *cpu;

	assert_ok(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &cpu));
	return cpu;
}

static unsigned int cpu_number(int id, PAPI_dev_attr_e attr)
{
	unsigned int value;

	assert_ok(PAPI_get_dev_attr(cpu_device(), id, attr, &value));
	return value;
}

static void cpu_device_agrees_with_hardware_info(void **state)
{
	const PAPI_hw_info_t *hw = PAPI_get_hardware_info();
	const PAPI_mh_cache_info_t *l2 = &hw->mem_hierarchy.level[1].cache[0];
	unsigned int threads = 0;
	const char *name;

	assert_ok(PAPI_get_dev_attr(cpu_device(), 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, &name));
	assert_string_equal(name, hw->model_string);
	assert_int_equal(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_FAMILY), hw->cpuid_family);
	assert_int_equal(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_SIZE), l2->size);
	assert_int_equal(cpu_number(0, PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_COUNT),
			 l2->num_lines);
	for (int node = 0; node < hw->nnodes; node++)
		threads += cpu_number(node, PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA);
	assert_in_range(threads, get_nprocs(), hw->totalcpus);
}

static void bad_device_queries_leave_the_value(void **state)
{
	void *cpu = cpu_device();
	unsigned int value = 7;

	assert_code(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, NULL), PAPI_EINVAL);
	assert_code(PAPI_get_dev_type_attr(&value, PAPI_DEV_TYPE_ATTR__INT_COUNT, &value),
		    PAPI_EINVAL);
	assert_code(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, NULL), PAPI_EINVAL);
	assert_code(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE, &value),
		    PAPI_ENOSUPP);
	assert_int_equal(
		PAPI_get_dev_attr(cpu, 99999, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, &value),
		PAPI_EINVAL);
	assert_int_equal(
		PAPI_get_dev_attr(cpu, -1, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, &value),
		PAPI_EINVAL);
	assert_int_equal(value, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(descriptions_need_init),
		papi_test(hardware_has_room_for_every_online_cpu),
		papi_test(executable_has_its_code_and_variables),
		papi_test(libraries_have_their_code),
		papi_test(libraries_follow_dlopen_and_old_lists_last),
		cmocka_unit_test(memory_use_follows_a_mapping),
		cmocka_unit_test(device_types_come_round_again),
		papi_test(cpu_device_agrees_with_hardware_info),
		cmocka_unit_test(bad_device_queries_leave_the_value),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
