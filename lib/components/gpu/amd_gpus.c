// SPDX-License-Identifier: BSD-3-Clause
/*
 * The device queries for AMD GPUs. They read the topology that the kernel's compute driver, KFD,
 * exports in sysfs; kfd_topology.c in the kernel's source defines the files.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "gpu.h"
#include "components/polled/polled.h"
#include "system/system.h"

#define NODES "/sys/class/kfd/kfd/topology/nodes"

struct properties {
	char text[4096 + 2];
};

/* Returns 0 if the driver does not list the property @key. */
static unsigned long long property(const struct properties *properties, const char *key)
{
	const char *value = papi_find_line(properties->text, key);

	return value ? strtoull(value, NULL, 10) : 0;
}

/*
 * Walk the topology's nodes up to GPU @id, leaving its properties in @properties. Returns the
 * number of GPUs before that one, the number of all GPUs if there is no GPU @id, or a transient
 * error.
 *
 * The walk skips CPU nodes, and GPUs whose node is unreadable because the cgroup denies them. ROCm
 * skips the same nodes, so the numbering matches ROCm's.
 */
static int walk_to(int id, struct properties *properties, bool *denied)
{
	int count = 0;

	for (int node = 0;; node++) {
		int length = papi_read_text(properties->text, sizeof(properties->text) - 1,
					    NODES "/%d/properties", node);

		if (papi_is_transient(length))
			return length;
		if (length < 0 && errno != EPERM && errno != EACCES)
			return count;
		if (length < 0) {
			*denied = true;
			continue;
		}
		strcpy(properties->text + length, "\n");
		if (property(properties, "simd_count") && count++ == id)
			return id;
	}
}

static int count_gpus(void)
{
	struct properties properties;
	bool denied = false;
	int count = walk_to(INT_MAX, &properties, &denied);

	if (count)
		return count;
	if (denied)
		return papi_fail(
			PAPI_EPERM,
			"the job's cgroup or container has no AMD GPU; request a GPU for the job");
	return papi_fail(PAPI_ENOSUPP, access(NODES, F_OK) ?
					       "there is no AMD GPU, or amdgpu is not loaded" :
					       "the amdgpu driver has no GPU that can compute");
}

/* @target is decimal: the major version, then two digits each for minor version and stepping. */
static int get_name(unsigned int target, const char **name)
{
	char text[32];

	snprintf(text, sizeof(text), "gfx%u%x%x", target / 10000, target / 100 % 100, target % 100);
	return papi_keep_text(text, name);
}

static int get_attribute(int id, PAPI_dev_attr_e attr, void *value)
{
	unsigned int number = 0, target, simds_per_unit;
	struct properties gpu;
	bool denied;
	int position = walk_to(id, &gpu, &denied);

	if (position < 0)
		return position;
	target = property(&gpu, "gfx_target_version");
	simds_per_unit = property(&gpu, "simd_per_cu");

	switch (attr) {
	case PAPI_DEV_ATTR__ROCM_ULONG_UID:
		*(unsigned long *)value = property(&gpu, "unique_id");
		return PAPI_OK;
	case PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME:
		if (target)
			return get_name(target, value);
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE:
		number = property(&gpu, "wave_front_size");
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU:
		number = property(&gpu, "max_waves_per_simd") * simds_per_unit;
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG:
		number = property(&gpu, "lds_size_in_kb") * 1024;
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT:
		number = simds_per_unit ? property(&gpu, "simd_count") / simds_per_unit : 0;
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_SIMD_PER_CU:
		number = simds_per_unit;
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR:
		number = target / 10000;
		break;
	case PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR:
		if (!target)
			break;
		*(unsigned int *)value = target / 100 % 100;
		return PAPI_OK;
	default:
		break;
	}
	if (!number)
		return papi_fail(PAPI_ENOSUPP, "the amdgpu driver does not give that attribute");
	*(unsigned int *)value = number;
	return PAPI_OK;
}

const struct gpu_type papi_amd_gpus = { count_gpus, get_attribute };
