// SPDX-License-Identifier: BSD-3-Clause
/* Loads and initialises the CUDA driver, and answers the device queries for NVIDIA GPUs. */
#include <string.h>

#include "base/compiler.h"
#include "components/gpu/gpu.h"
#include "driver.h"
#include "base/error.h"

struct cuda_driver papi_cu;

#define REQUIRED(name) VENDOR_FUNCTION(papi_cu, name, false)

static const struct vendor_function functions[] = { DRIVER_FUNCTIONS(REQUIRED){ 0 } };

static struct vendor_library library = {
	.override = "PAPI_CUDA_DRIVER",
	.roots = VENDOR_LIST("PAPI_CUDA_ROOT"),
	.files = VENDOR_LIST("libcuda.so.1"),
	.if_absent = "it comes with NVIDIA's driver",
	.if_too_old = "a driver for CUDA 12 or later is needed",
	.functions = functions,
	.table = &papi_cu,
};

int papi_cuda_check(CUresult result, const char *doing)
{
	static const struct vendor_cause causes[] = {
		{ CUDA_ERROR_NO_DEVICE, PAPI_ENOSUPP,
		  "the driver finds no GPU; check that NVIDIA's module is loaded, and that CUDA_VISIBLE_DEVICES does not hide every GPU" },
		{ CUDA_ERROR_STUB_LIBRARY, PAPI_ENOSUPP,
		  "libcuda is the toolkit's stub; take its folder off the loader's path" },
		{ CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, PAPI_ENOSUPP,
		  "libcuda and the loaded kernel module are of different releases; reload the module" },
		{ CUDA_ERROR_NOT_INITIALIZED, PAPI_ENOSUPP,
		  "CUDA does not work in the child of a process that has used it; fork earlier" },
		{ CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, PAPI_ECNFLCT,
		  "PAPI had not seen the begin of the program's graph capture, and has now broken that capture; add the events before the capture, or run with PAPI_CUDA_EARLY=1" },
		{ CUDA_ERROR_OUT_OF_MEMORY, PAPI_ENOMEM, "CUDA is out of memory" },
		{ 0 },
	};
	const char *text = NULL;

	if (!result)
		return PAPI_OK;
	papi_cu.cuGetErrorString(result, &text);
	return papi_vendor_fail(causes, (int)result, doing, text);
}

int papi_cuda_load_driver(void)
{
	int version, err = papi_vendor_load(&library);

	return err ?: papi_cuda_check(papi_cu.cuDriverGetVersion(&version), "CUDA does not load");
}

int papi_cuda_count_devices(void)
{
	int count = 0, err = papi_vendor_load(&library);
	CUresult result;

	if (err)
		return err;
	result = papi_cu.cuInit(0) ?: papi_cu.cuDeviceGetCount(&count);
	if (!result && !count)
		result = CUDA_ERROR_NO_DEVICE;
	return papi_cuda_check(result, "CUDA does not start") ?: count;
}

#define SAME(ours, theirs) [PAPI_DEV_ATTR__CUDA_UINT_##ours] = CU_DEVICE_ATTRIBUTE_##theirs

static const CUdevice_attribute attributes[] = {
	SAME(WARP_SIZE, WARP_SIZE),
	SAME(SHM_PER_BLK, MAX_SHARED_MEMORY_PER_BLOCK),
	SAME(SHM_PER_SM, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
	SAME(BLK_DIM_X, MAX_BLOCK_DIM_X),
	SAME(BLK_DIM_Y, MAX_BLOCK_DIM_Y),
	SAME(BLK_DIM_Z, MAX_BLOCK_DIM_Z),
	SAME(GRD_DIM_X, MAX_GRID_DIM_X),
	SAME(GRD_DIM_Y, MAX_GRID_DIM_Y),
	SAME(GRD_DIM_Z, MAX_GRID_DIM_Z),
	SAME(THR_PER_BLK, MAX_THREADS_PER_BLOCK),
	SAME(SM_COUNT, MULTIPROCESSOR_COUNT),
	SAME(MULTI_KERNEL, CONCURRENT_KERNELS),
	SAME(MAP_HOST_MEM, CAN_MAP_HOST_MEMORY),
	SAME(MEMCPY_OVERLAP, GPU_OVERLAP),
	SAME(UNIFIED_ADDR, UNIFIED_ADDRESSING),
	SAME(MANAGED_MEM, MANAGED_MEMORY),
	SAME(COMP_CAP_MAJOR, COMPUTE_CAPABILITY_MAJOR),
	SAME(COMP_CAP_MINOR, COMPUTE_CAPABILITY_MINOR),
	SAME(BLK_PER_SM, MAX_BLOCKS_PER_MULTIPROCESSOR),
};

static int check_query(CUresult result)
{
	return papi_cuda_check(result, "CUDA cannot describe the GPU");
}

/* The UID is the first bytes of the UUID, big-endian, so in hex it matches nvidia-smi's output. */
static int get_uid(CUdevice device, unsigned long *uid)
{
	CUuuid uuid;
	int err = check_query(papi_cu.cuDeviceGetUuid(&uuid, device));

	if (err)
		return err;
	*uid = 0;
	for (size_t i = 0; i < sizeof(*uid); i++)
		*uid = *uid << 8 | (unsigned char)uuid.bytes[i];
	return PAPI_OK;
}

static int get_attribute(int id, PAPI_dev_attr_e attr, void *value)
{
	char name[PAPI_2MAX_STR_LEN];
	CUdevice device;
	int number, err = check_query(papi_cu.cuDeviceGet(&device, id));

	if (err)
		return err;
	if (attr == PAPI_DEV_ATTR__CUDA_ULONG_UID)
		return get_uid(device, value);
	if (attr == PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME)
		return check_query(papi_cu.cuDeviceGetName(name, sizeof(name), device)) ?:
			       papi_keep_text(name, value);
	if ((unsigned int)attr >= ARRAY_SIZE(attributes) || !attributes[attr])
		return papi_fail(PAPI_ENOSUPP, "NVIDIA's GPUs have no such attribute");
	err = check_query(papi_cu.cuDeviceGetAttribute(&number, attributes[attr], device));
	if (!err)
		*(unsigned int *)value = number;
	return err;
}

const struct gpu_type papi_cuda_gpus = { papi_cuda_count_devices, get_attribute };
