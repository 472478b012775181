// SPDX-License-Identifier: BSD-3-Clause
/*
 * The device queries: PAPI_enum_dev_type() and the attributes of CPUs and GPUs. All of the
 * machine's CPUs together are one device.
 */
#include <stdio.h>
#include <stdlib.h>

#include "components/gpu/gpu.h"
#include "base/error.h"
#include "base/lock.h"
#include "system/probe.h"

struct device_type {
	const char *vendor; /* NULL for the CPU, whose vendor is detected */
	const struct gpu_type *gpus;
};

/* A device type's handle is a pointer into this array. */
static const struct device_type types[PAPI_DEV_TYPE_ID__MAX_NUM] = {
	[PAPI_DEV_TYPE_ID__CPU] = { NULL, NULL },
	[PAPI_DEV_TYPE_ID__CUDA] = { "NVIDIA", &papi_cuda_gpus },
	[PAPI_DEV_TYPE_ID__ROCM] = { "AMD/ATI", &papi_amd_gpus },
};

int PAPI_enum_dev_type(int mask, void **handle)
{
	static _Thread_local int next;

	if (!handle)
		return papi_fail_null();
	if (mask == PAPI_DEV_TYPE_ENUM__FIRST) {
		next = 0;
		*handle = (void *)&types[0];
		return PAPI_OK;
	}
	while (next < PAPI_DEV_TYPE_ID__MAX_NUM) {
		int type = next++;

		if (mask & 1 << type) {
			*handle = (void *)&types[type];
			return PAPI_OK;
		}
	}
	next = 0;
	return papi_fail(PAPI_EINVAL, "there are no more device types");
}

static int type_of_handle(const void *handle)
{
	for (int type = 0; type < PAPI_DEV_TYPE_ID__MAX_NUM; type++)
		if (handle == &types[type])
			return type;
	return papi_fail(PAPI_EINVAL, "the handle did not come from PAPI_enum_dev_type()");
}

/* Returns the count or a transient error. If the count is 0, papi_last_message() says why. */
static int count_devices(int type)
{
	int count;

	if (!types[type].gpus)
		return 1;
	papi_lock();
	count = types[type].gpus->count();
	papi_unlock();
	return count < 0 ? papi_transient_only(count) : count;
}

static int get_status(int type, const char **status)
{
	int err, count;

	papi_lock();
	count = count_devices(type);
	if (count < 0)
		err = count;
	else
		err = papi_keep_text(count ? "Device Initialized" : papi_last_message(), status);
	papi_unlock();
	return err;
}

static int get_vendor(int type, int *id, const char **name)
{
	const PAPI_hw_info_t *hw;
	int err;

	if (types[type].vendor) {
		*id = PAPI_VENDOR_UNKNOWN;
		*name = types[type].vendor;
		return PAPI_OK;
	}
	err = papi_hardware(&hw);
	if (err)
		return err;
	*id = hw->vendor;
	*name = hw->vendor_string;
	return PAPI_OK;
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attr, void *value)
{
	int type = type_of_handle(handle), number;
	const char *name;

	if (type < 0)
		return type;
	if (!value)
		return papi_fail_null();

	switch (attr) {
	case PAPI_DEV_TYPE_ATTR__INT_PAPI_ID:
		*(int *)value = type;
		return PAPI_OK;
	case PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID:
		return get_vendor(type, value, &name);
	case PAPI_DEV_TYPE_ATTR__CHAR_NAME:
		return get_vendor(type, &number, value);
	case PAPI_DEV_TYPE_ATTR__INT_COUNT:
		number = count_devices(type);
		if (number < 0)
			return number;
		*(int *)value = number;
		return PAPI_OK;
	case PAPI_DEV_TYPE_ATTR__CHAR_STATUS:
		return get_status(type, value);
	}
	return papi_fail(PAPI_ENOSUPP, "device types have no such attribute");
}

/* The helpers for CPU attributes below return the attribute's value, or a negative error code. */

/*
 * The 16 cache attributes are consecutive: the sizes of L1I, L1D, L2 and L3, then their line sizes,
 * their numbers of lines, and their associativities.
 */
static int cache_attribute(const PAPI_mh_info_t *memory, PAPI_dev_attr_e attr)
{
	static const struct {
		int level, type;
	} caches[] = {
		{ 0, PAPI_MH_TYPE_INST },
		{ 0, PAPI_MH_TYPE_DATA },
		{ 1, PAPI_MH_TYPE_DATA },
		{ 2, PAPI_MH_TYPE_DATA },
	};
	unsigned int index = attr - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE;
	const PAPI_mh_cache_info_t *cache = memory->level[caches[index % 4].level].cache;

	for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++, cache++) {
		const int values[] = { cache->size, cache->line_size, cache->num_lines,
				       cache->associativity };

		if (cache->type & caches[index % 4].type)
			return values[index / 4];
	}
	return 0;
}

/*
 * The kernel's number of the NUMA node at @position. Programs count nodes from 0, but the kernel's
 * numbers can have gaps. Returns -1 if the kernel has no NUMA support.
 */
static int kernel_node(int position, int *node)
{
	char list[CPU_LIST_SIZE];
	int err = papi_read_optional(list, sizeof(list), SYSFS_SYSTEM "/node/online");

	*node = -1;
	while (position-- >= 0)
		*node = papi_cpu_list_next(list, *node);
	return err;
}

static int node_cpus(int position, char list[CPU_LIST_SIZE])
{
	int node, length, err = kernel_node(position, &node);

	if (err)
		return err;
	if (node < 0)
		length = papi_read_text(list, CPU_LIST_SIZE, SYSFS_SYSTEM "/cpu/present");
	else
		length = papi_read_text(list, CPU_LIST_SIZE, SYSFS_SYSTEM "/node/node%d/cpulist",
					node);
	return length < 0 ? papi_fail_errno("a NUMA node's CPUs") : papi_cpu_list_count(list);
}

static int node_mib(int position)
{
	char path[64] = "/proc/meminfo", key[32] = "MemTotal";
	struct text_field total = { .key = key };
	int node, err = kernel_node(position, &node);

	if (err)
		return err;
	if (node >= 0) {
		snprintf(path, sizeof(path), SYSFS_SYSTEM "/node/node%d/meminfo", node);
		snprintf(key, sizeof(key), "Node %d MemTotal", node);
	}
	if (papi_read_fields(path, &total, 1))
		return papi_fail_errno(path);
	return (int)(strtoll(total.value, NULL, 10) / 1024);
}

static int node_of_cpu(const PAPI_hw_info_t *hw, int cpu)
{
	char list[CPU_LIST_SIZE];

	for (int position = 0; position < hw->nnodes; position++) {
		int count = node_cpus(position, list);

		if (count < 0)
			return count;
		if (papi_cpu_list_has(list, cpu))
			return position;
	}
	return papi_failf(PAPI_EINVAL, "no NUMA node has a CPU %d", cpu);
}

static int node_attribute(const PAPI_hw_info_t *hw, int position, PAPI_dev_attr_e attr)
{
	char list[CPU_LIST_SIZE];

	if (position < 0 || position >= hw->nnodes)
		return papi_failf(PAPI_EINVAL, "there is no NUMA node %d", position);
	if (attr == PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE)
		return node_mib(position);
	return node_cpus(position, list);
}

static int cpu_attribute(const PAPI_hw_info_t *hw, int id, PAPI_dev_attr_e attr)
{
	switch (attr) {
	case PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE ... PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC:
		return cache_attribute(&hw->mem_hierarchy, attr);
	case PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT:
		return hw->sockets;
	case PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT:
		return hw->nnodes;
	case PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT:
		return hw->cores;
	case PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT:
		return hw->totalcpus;
	case PAPI_DEV_ATTR__CPU_UINT_FAMILY:
		return hw->cpuid_family;
	case PAPI_DEV_ATTR__CPU_UINT_MODEL:
		return hw->cpuid_model;
	case PAPI_DEV_ATTR__CPU_UINT_STEPPING:
		return hw->cpuid_stepping;
	case PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY:
		return node_of_cpu(hw, id);
	case PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE:
	case PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA:
		return node_attribute(hw, id, attr);
	default:
		return papi_fail(PAPI_ENOSUPP, "CPUs have no such attribute");
	}
}

static int get_gpu_attribute(int type, int id, PAPI_dev_attr_e attr, void *value)
{
	int err, count;

	papi_lock();
	count = count_devices(type);
	if (count < 0)
		err = count;
	else if (!count)
		err = papi_failf(PAPI_EINVAL, "there are no devices of that type: %s",
				 papi_last_message());
	else if (id < 0 || id >= count)
		err = papi_failf(PAPI_EINVAL, "there is no GPU %d; they are numbered from 0 to %d",
				 id, count - 1);
	else
		err = types[type].gpus->get(id, attr, value);
	papi_unlock();
	return err;
}

int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attr, void *value)
{
	int type = type_of_handle(handle), number, err;
	const PAPI_hw_info_t *hw;

	if (type < 0)
		return type;
	if (!value)
		return papi_fail_null();
	if (types[type].gpus)
		return get_gpu_attribute(type, id, attr, value);
	err = papi_hardware(&hw);
	if (err)
		return err;
	if (attr == PAPI_DEV_ATTR__CPU_CHAR_NAME) {
		*(const char **)value = hw->model_string;
		return PAPI_OK;
	}
	number = cpu_attribute(hw, id, attr);
	if (number < 0)
		return number;
	*(unsigned int *)value = number;
	return PAPI_OK;
}
