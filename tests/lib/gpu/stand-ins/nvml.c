// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for libnvidia-ml. Each reading has a value of its own, so that a mix-up shows. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include <nvml.h>

#include "stand_in.h"

#define LEAST_LIMIT 200000
#define MOST_LIMIT 700000

struct nvml_state nvml_state = {
	.power = 71000,
	.limits = { 650000, 0, 450000 },
	.energy = 5000000000,
};

static struct nvmlDevice_st {
	const char *name;
	bool is_server;
} gpus[] = { { "NVIDIA H100 80GB HBM3", true }, { 0 }, { "NVIDIA GeForce GTX 1080", false } };

static pid_t owner;

/* Begins each query. */
#define QUERY(device, supported)                                                   \
	do {                                                                       \
		if (!nvml_state.nr_users)                                          \
			return NVML_ERROR_UNINITIALIZED;                           \
		rule(device == &gpus[0] || device == &gpus[2]);                    \
		if (nvml_state.read_result || !(supported))                        \
			return nvml_state.read_result ?: NVML_ERROR_NOT_SUPPORTED; \
	} while (0)

nvmlReturn_t nvmlInit_v2(void)
{
	nvml_state.nr_inits++;
	if (!nvml_state.init_result && !nvml_state.nr_users++)
		owner = getpid();
	return nvml_state.init_result;
}

nvmlReturn_t nvmlShutdown(void)
{
	rule(nvml_state.nr_users > 1 || (nvml_state.nr_users && owner == getpid()));
	nvml_state.nr_users--;
	return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
	return "Unknown Error";
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count)
{
	*count = 3;
	return nvml_state.nr_users ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device)
{
	rule(nvml_state.nr_users && index < 3);
	if (!gpus[index].name)
		return NVML_ERROR_NO_PERMISSION;
	*device = &gpus[index];
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned int length)
{
	QUERY(device, true);
	rule(length >= NVML_DEVICE_NAME_V2_BUFFER_SIZE);
	strcpy(name, device->name);
	return NVML_SUCCESS;
}

/* Kernels of the stand-in for CUDA, if it is loaded, cost energy. */
static long count_launches(void)
{
	void *cuda = dlopen("libcuda-stand-in.so", RTLD_NOW | RTLD_NOLOAD);

	return cuda ? ((struct cuda_state *)dlsym(cuda, "cuda_state"))->nr_launches : 0;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned int *power)
{
	QUERY(device, true);
	*power = device->is_server ? nvml_state.power + 10 * count_launches() : 9000;
	return NVML_SUCCESS;
}

/* Another process adds to it by making the file STAND_IN_ENERGY, with a number in it. */
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
	unsigned long long more = 0;
	FILE *file;

	QUERY(device, device->is_server);
	file = fopen(getenv("STAND_IN_ENERGY") ?: "", "re");
	if (file) {
		rule(fscanf(file, "%llu", &more) == 1);
		fclose(file);
	}
	*energy = nvml_state.energy + more + count_launches();
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned int *limit)
{
	QUERY(device, true);
	*limit = nvml_state.limits[device - gpus];
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceSetPowerManagementLimit(nvmlDevice_t device, unsigned int limit)
{
	QUERY(device, true);
	if (!nvml_state.is_root)
		return NVML_ERROR_NO_PERMISSION;
	if (limit < LEAST_LIMIT || limit > MOST_LIMIT || limit == nvml_state.refused_limit)
		return NVML_ERROR_INVALID_ARGUMENT;
	nvml_state.limits[device - gpus] = limit;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t device, unsigned int *least,
							  unsigned int *most)
{
	QUERY(device, true);
	*least = LEAST_LIMIT;
	*most = MOST_LIMIT;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned int *clock)
{
	QUERY(device, true);
	*clock = type == NVML_CLOCK_GRAPHICS ? 1410 : type == NVML_CLOCK_SM ? 1420 : 2600;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type,
				       unsigned int *clock)
{
	QUERY(device, true);
	*clock = type == NVML_CLOCK_GRAPHICS ? 1980 : type == NVML_CLOCK_SM ? 1990 : 2619;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
	QUERY(device, true);
	*memory = (nvmlMemory_t){ .total = 80ULL << 30, .used = 5ULL << 30, .free = 75ULL << 30 };
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
	QUERY(device, true);
	*utilization = (nvmlUtilization_t){ .gpu = 87, .memory = 23 };
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned int *speed)
{
	QUERY(device, !device->is_server);
	*speed = 31;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
				      unsigned int *degrees)
{
	QUERY(device, sensor == NVML_TEMPERATURE_GPU);
	*degrees = 44;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPerformanceState(nvmlDevice_t device, nvmlPstates_t *state)
{
	QUERY(device, true);
	*state = device->is_server ? NVML_PSTATE_2 : NVML_PSTATE_UNKNOWN;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
					 nvmlEccCounterType_t period, unsigned long long *count)
{
	QUERY(device, device->is_server && period == NVML_VOLATILE_ECC);
	*count = type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? 1000 : 2000;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryErrorCounter(nvmlDevice_t device, nvmlMemoryErrorType_t type,
					     nvmlEccCounterType_t period,
					     nvmlMemoryLocation_t where, unsigned long long *count)
{
	QUERY(device, device->is_server && period == NVML_VOLATILE_ECC);
	*count = (type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? 100 : 200) + where;
	return NVML_SUCCESS;
}
