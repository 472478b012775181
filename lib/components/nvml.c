// SPDX-License-Identifier: BSD-3-Clause
/*
 * The nvml component: a polled component that reads NVIDIA's management library, NVML. nvml.h
 * documents that library, which is thread-safe.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nvml.h>

#include "base/error.h"
#include "components/gpu/gpu.h"
#include "components/gpu/vendor.h"
#include "components/polled/polled.h"

/* nvmlDeviceGetTemperature() is deprecated, but drivers still in use lack its replacement. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* clang-format off */
#define FUNCTIONS(X)					\
	X(nvmlInit_v2)					\
	X(nvmlShutdown)					\
	X(nvmlErrorString)				\
	X(nvmlDeviceGetCount_v2)			\
	X(nvmlDeviceGetHandleByIndex_v2)		\
	X(nvmlDeviceGetName)				\
	X(nvmlDeviceGetPowerUsage)			\
	X(nvmlDeviceGetPowerManagementLimit)		\
	X(nvmlDeviceSetPowerManagementLimit)		\
	X(nvmlDeviceGetPowerManagementLimitConstraints)	\
	X(nvmlDeviceGetTotalEnergyConsumption)		\
	X(nvmlDeviceGetClockInfo)			\
	X(nvmlDeviceGetMaxClockInfo)			\
	X(nvmlDeviceGetMemoryInfo)			\
	X(nvmlDeviceGetUtilizationRates)		\
	X(nvmlDeviceGetFanSpeed)			\
	X(nvmlDeviceGetTemperature)			\
	X(nvmlDeviceGetPerformanceState)		\
	X(nvmlDeviceGetTotalEccErrors)			\
	X(nvmlDeviceGetMemoryErrorCounter)
/* clang-format on */

static struct {
	FUNCTIONS(VENDOR_POINTER)
} nvml;

#define REQUIRED(name) VENDOR_FUNCTION(nvml, name, false)

static const struct vendor_function functions[] = { FUNCTIONS(REQUIRED){ 0 } };

/* Not libnvidia-ml.so, which in a toolkit is a stub that prints a warning. */
static struct vendor_library library = {
	.override = "PAPI_NVML_MAIN",
	.roots = VENDOR_LIST("PAPI_NVML_ROOT", "PAPI_CUDA_ROOT"),
	.files = VENDOR_LIST("libnvidia-ml.so.1"),
	.if_absent = "it comes with NVIDIA's driver",
	.if_too_old = "install a newer NVIDIA driver",
	.functions = functions,
	.table = &nvml,
};

static pid_t initialised_by;

enum quantity {
	POWER,
	POWER_LIMIT,
	MIN_POWER_LIMIT,
	MAX_POWER_LIMIT,
	ENERGY,
	CLOCK,
	MAX_CLOCK,
	TOTAL_MEMORY,
	USED_MEMORY,
	FREE_MEMORY,
	GPU_BUSY,
	MEMORY_BUSY,
	FAN,
	TEMPERATURE,
	PSTATE,
	CORRECTED,
	UNCORRECTED,
	ALL_ERRORS,
};

#define EVERYWHERE (-1)

/* clang-format off */
#define CLOCKS(name, which, text)							\
	{ name "_clock", "MHz", "Clock of " text, POLLED_LEVEL, CLOCK, which },		\
	{ name "_max_clock", "MHz", "Fastest clock of " text, POLLED_LEVEL, MAX_CLOCK, which }
#define ERRORS(name, where, text)							\
	{ name "_single_ecc_errors", "", "Corrected errors " text " since the driver was loaded", \
	  POLLED_TOTAL, CORRECTED, where },						\
	{ name "_double_ecc_errors", "", "Uncorrected errors " text " since the driver was loaded", \
	  POLLED_TOTAL, UNCORRECTED, where }
/* clang-format on */

/* The events of each GPU. */
static const struct query {
	const char *name, *units, *text;
	enum polled_kind kind;
	enum quantity quantity;
	int selector; /* which clock or which memory location, for the calls that take one */
} queries[] = {
	{ "power", "mW", "Power drawn by the board", POLLED_LEVEL, POWER, 0 },
	{ "power_management_limit", "mW", "Power limit", POLLED_SETTING, POWER_LIMIT, 0 },
	{ "power_management_limit_constraint_min", "mW", "Lowest power limit that can be set",
	  POLLED_LEVEL, MIN_POWER_LIMIT, 0 },
	{ "power_management_limit_constraint_max", "mW", "Highest power limit that can be set",
	  POLLED_LEVEL, MAX_POWER_LIMIT, 0 },
	{ "total_energy_consumption", "mJ", "Energy used since the driver was loaded", POLLED_TOTAL,
	  ENERGY, 0 },
	CLOCKS("graphics", NVML_CLOCK_GRAPHICS, "the graphics engine"),
	CLOCKS("sm", NVML_CLOCK_SM, "the multiprocessors"),
	CLOCKS("memory", NVML_CLOCK_MEM, "the memory"),
	{ "total_memory", "bytes", "Size of the memory", POLLED_LEVEL, TOTAL_MEMORY, 0 },
	{ "allocated_memory", "bytes", "Memory in use, with what the driver reserves", POLLED_LEVEL,
	  USED_MEMORY, 0 },
	{ "unallocated_memory", "bytes", "Free memory", POLLED_LEVEL, FREE_MEMORY, 0 },
	{ "gpu_utilization", "%", "Recent share of time in which a kernel ran", POLLED_LEVEL,
	  GPU_BUSY, 0 },
	{ "memory_utilization", "%", "Recent share of time in which memory was read or written",
	  POLLED_LEVEL, MEMORY_BUSY, 0 },
	{ "fan_speed", "%", "Speed that the fan is asked for", POLLED_LEVEL, FAN, 0 },
	{ "temperature", "degrees C", "Temperature of the die", POLLED_LEVEL, TEMPERATURE, 0 },
	{ "pstate", "", "Performance state, from 0 (fastest) to 15", POLLED_LEVEL, PSTATE, 0 },
	ERRORS("l1", NVML_MEMORY_LOCATION_L1_CACHE, "in the L1 cache"),
	ERRORS("l2", NVML_MEMORY_LOCATION_L2_CACHE, "in the L2 cache"),
	ERRORS("memory", NVML_MEMORY_LOCATION_DEVICE_MEMORY, "in the memory"),
	ERRORS("regfile", NVML_MEMORY_LOCATION_REGISTER_FILE, "in the registers"),
	ERRORS("total", EVERYWHERE, "anywhere"),
	{ "total_ecc_errors", "", "All errors since the driver was loaded", POLLED_TOTAL,
	  ALL_ERRORS, EVERYWHERE },
};

/* Indexed by NVML's device index, which is each event's arguments[0]. */
static nvmlDevice_t *devices;

static int fail(nvmlReturn_t result, const char *doing)
{
	static const struct vendor_cause causes[] = {
		{ NVML_ERROR_DRIVER_NOT_LOADED, PAPI_ENOSUPP,
		  "NVIDIA's kernel module is not loaded, or has found no GPU" },
		{ NVML_ERROR_LIB_RM_VERSION_MISMATCH, PAPI_ENOSUPP,
		  "libnvidia-ml and the loaded kernel module are of different releases; reload the module" },
		{ NVML_ERROR_NO_PERMISSION, PAPI_EPERM, "this user may not open /dev/nvidia*" },
		{ NVML_ERROR_OPERATING_SYSTEM, PAPI_EPERM,
		  "the job's cgroup or container has no GPU; request a GPU for the job" },
		{ NVML_ERROR_NOT_SUPPORTED, PAPI_ENOSUPP, "the GPU does not support that" },
		{ NVML_ERROR_NO_DATA, PAPI_ENOSUPP, "the GPU gives no value" },
		{ NVML_ERROR_GPU_IS_LOST, PAPI_ECLOST, "the GPU has fallen off the bus" },
		{ NVML_ERROR_RESET_REQUIRED, PAPI_ECLOST, "the GPU must be reset" },
		{ 0 },
	};

	return papi_vendor_fail(causes, (int)result, doing, nvml.nvmlErrorString(result));
}

static nvmlReturn_t get_errors(nvmlDevice_t device, nvmlMemoryErrorType_t type, int where,
			       unsigned long long *count)
{
	if (where == EVERYWHERE)
		return nvml.nvmlDeviceGetTotalEccErrors(device, type, NVML_VOLATILE_ECC, count);
	return nvml.nvmlDeviceGetMemoryErrorCounter(device, type, NVML_VOLATILE_ECC, where, count);
}

/* Stores the value in either *@narrow or *@wide, as the NVML call's type requires. */
static nvmlReturn_t get_quantity(nvmlDevice_t device, const struct query *query,
				 unsigned int *narrow, unsigned long long *wide)
{
	nvmlUtilization_t busy = { 0 };
	nvmlMemory_t memory = { 0 };
	nvmlPstates_t state = NVML_PSTATE_UNKNOWN;
	unsigned long long more = 0;
	unsigned int unused;
	nvmlReturn_t result;

	switch (query->quantity) {
	case POWER:
		return nvml.nvmlDeviceGetPowerUsage(device, narrow);
	case POWER_LIMIT:
		return nvml.nvmlDeviceGetPowerManagementLimit(device, narrow);
	case MIN_POWER_LIMIT:
		return nvml.nvmlDeviceGetPowerManagementLimitConstraints(device, narrow, &unused);
	case MAX_POWER_LIMIT:
		return nvml.nvmlDeviceGetPowerManagementLimitConstraints(device, &unused, narrow);
	case ENERGY:
		return nvml.nvmlDeviceGetTotalEnergyConsumption(device, wide);
	case CLOCK:
		return nvml.nvmlDeviceGetClockInfo(device, query->selector, narrow);
	case MAX_CLOCK:
		return nvml.nvmlDeviceGetMaxClockInfo(device, query->selector, narrow);
	case TOTAL_MEMORY:
	case USED_MEMORY:
	case FREE_MEMORY:
		result = nvml.nvmlDeviceGetMemoryInfo(device, &memory);
		*wide = query->quantity == TOTAL_MEMORY ? memory.total :
			query->quantity == USED_MEMORY	? memory.used :
							  memory.free;
		return result;
	case GPU_BUSY:
	case MEMORY_BUSY:
		result = nvml.nvmlDeviceGetUtilizationRates(device, &busy);
		*narrow = query->quantity == GPU_BUSY ? busy.gpu : busy.memory;
		return result;
	case FAN:
		return nvml.nvmlDeviceGetFanSpeed(device, narrow);
	case TEMPERATURE:
		return nvml.nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, narrow);
	case PSTATE:
		result = nvml.nvmlDeviceGetPerformanceState(device, &state);
		*narrow = state;
		return result ?: state == NVML_PSTATE_UNKNOWN ? NVML_ERROR_NO_DATA : NVML_SUCCESS;
	case CORRECTED:
		return get_errors(device, NVML_MEMORY_ERROR_TYPE_CORRECTED, query->selector, wide);
	case UNCORRECTED:
		return get_errors(device, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, query->selector,
				  wide);
	case ALL_ERRORS:
		result = get_errors(device, NVML_MEMORY_ERROR_TYPE_CORRECTED, EVERYWHERE, wide);
		if (!result)
			result = get_errors(device, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, EVERYWHERE,
					    &more);
		*wide += more;
		return result;
	}
	return NVML_ERROR_NOT_SUPPORTED;
}

static int nvml_get(const struct polled_event *event, long long *value)
{
	unsigned long long wide = 0;
	unsigned int narrow = 0;
	nvmlReturn_t result =
		get_quantity(devices[event->arguments[0]], event->detail, &narrow, &wide);

	/* NVML_VALUE_NOT_AVAILABLE is -1, which sets all bits in either width. */
	if (!result && (narrow == UINT_MAX || wide > LLONG_MAX))
		result = NVML_ERROR_NO_DATA;
	if (result)
		return fail(result, event->name);
	*value = (long long)(wide ?: narrow);
	return PAPI_OK;
}

static int nvml_set(const struct polled_event *event, long long value)
{
	nvmlReturn_t result =
		nvml.nvmlDeviceSetPowerManagementLimit(devices[event->arguments[0]], value);

	if (result == NVML_ERROR_NO_PERMISSION)
		return papi_fail(PAPI_EPERM, "only root may set a GPU's power limit");
	if (result == NVML_ERROR_INVALID_ARGUMENT)
		return papi_fail(PAPI_EINVAL, "the GPU has refused that power limit");
	return result ? fail(result, event->name) : PAPI_OK;
}

static int offer_device(struct polled_component *polled, unsigned int index, char *model)
{
	unsigned int least = 0, most = UINT_MAX;
	char name[PAPI_2MAX_STR_LEN];
	int err = PAPI_OK;

	for (char *blank = model; (blank = strchr(blank, ' '));)
		*blank = '_';
	nvml.nvmlDeviceGetPowerManagementLimitConstraints(devices[index], &least, &most);
	for (int i = 0; i < ARRAY_SIZE(queries) && !err; i++) {
		struct polled_event event = {
			.name = name,
			.source = name,
			.text = queries[i].text,
			.units = queries[i].units,
			.kind = queries[i].kind,
			.detail = &queries[i],
			.arguments = { index },
			.min = least,
			.max = most,
		};

		snprintf(name, sizeof(name), "%s:device_%u:%s", model, index, queries[i].name);
		err = papi_polled_offer_if_read(polled, &event);
		/* Upstream PAPI has this event with two characters swapped. */
		if (!err && !strcmp(queries[i].name, "l1_double_ecc_errors")) {
			snprintf(name, sizeof(name), "%s:device_%u:1l_double_ecc_errors", model,
				 index);
			event.is_alias = true;
			err = papi_polled_offer_if_read(polled, &event);
		}
	}
	return err;
}

/* Skip a GPU that is broken or belongs to another job, and still offer the other GPUs' events. */
static int offer_devices(struct polled_component *polled, unsigned int count)
{
	char model[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
	nvmlReturn_t last_error = NVML_SUCCESS;
	int err = PAPI_OK;

	for (unsigned int i = 0; i < count && !err; i++) {
		nvmlReturn_t result = nvml.nvmlDeviceGetHandleByIndex_v2(i, &devices[i]);

		result = result ?: nvml.nvmlDeviceGetName(devices[i], model, sizeof(model));
		if (!result) {
			err = offer_device(polled, i, model);
			continue;
		}
		last_error = result;
		fail(result, "it cannot be opened");
		papi_warn("nvml: device_%u is left out, as %s", i, papi_last_message());
	}
	return err || polled->nr_events || !last_error ? err :
							 fail(last_error, "no GPU can be opened");
}

static int nvml_scan(struct polled_component *polled)
{
	int err = papi_vendor_load(&library);
	nvmlReturn_t result;
	unsigned int count;

	if (err)
		return err;
	result = nvml.nvmlInit_v2();
	if (result)
		return fail(result, "NVML does not start");
	initialised_by = getpid();
	result = nvml.nvmlDeviceGetCount_v2(&count);
	if (result)
		return fail(result, "NVML cannot count the GPUs");
	devices = calloc(count + 1, sizeof(nvmlDevice_t));
	return devices ? offer_devices(polled, count) : papi_fail_nomem();
}

/* A forked child shares the driver's descriptors, so a shutdown there would break the parent. */
static void nvml_release(void)
{
	if (initialised_by == getpid())
		nvml.nvmlShutdown();
	initialised_by = 0;
	free(devices);
	devices = NULL;
}

static struct polled_component polled_nvml = {
	.scan = nvml_scan,
	.release = nvml_release,
	.if_absent = "NVML finds no GPU that it can read",
	.get = nvml_get,
	.set = nvml_set,
};

DEFINE_POLLED_OPS(nvml_ops, polled_nvml);

static bool nvml_may_own(const char *name)
{
	return strstr(name, ":device_");
}

struct component papi_nvml_component = {
	.name = "nvml",
	.short_name = "nvml",
	.description = NVML_DESCRIPTION,
	.ops = &nvml_ops,
	.prefixed = true,
	.may_own = nvml_may_own,
};
