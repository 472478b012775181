// SPDX-License-Identifier: BSD-3-Clause
/*
 * The amd_smi component: a polled component that reads AMD SMI, the successor of ROCm SMI. amdsmi.h
 * documents that library, which does its own locking for each device.
 */
#include <stdio.h>
#include <string.h>

#include <amd_smi/amdsmi.h>

#include "base/error.h"
#include "components/gpu/amd_board.h"
#include "components/gpu/gpu.h"
#include "components/gpu/vendor.h"

/* clang-format off */
#define FUNCTIONS(X)			\
	X(amdsmi_init)			\
	X(amdsmi_status_code_to_string)	\
	X(amdsmi_get_lib_version)	\
	X(amdsmi_get_socket_handles)	\
	X(amdsmi_get_processor_handles)	\
	X(amdsmi_get_gpu_bdf_id)	\
	X(amdsmi_get_power_info)	\
	X(amdsmi_get_energy_count)	\
	X(amdsmi_get_gpu_activity)	\
	X(amdsmi_get_gpu_memory_total)	\
	X(amdsmi_get_gpu_memory_usage)	\
	X(amdsmi_get_temp_metric)
/* clang-format on */

static struct {
	FUNCTIONS(VENDOR_POINTER)
} smi;

#define REQUIRED(name) VENDOR_FUNCTION(smi, name, false)

static const struct vendor_function functions[] = { FUNCTIONS(REQUIRED){ 0 } };

static struct vendor_library library = {
	.override = "PAPI_AMDSMI_LIB",
	.roots = VENDOR_LIST("PAPI_AMDSMI_ROOT", "PAPI_ROCM_ROOT"),
	.default_roots = VENDOR_LIST("/opt/rocm"),
	.files = VENDOR_LIST("libamd_smi.so", "libamd_smi.so.27", "libamd_smi.so.26",
			     "libamd_smi.so.25", "libamd_smi.so.24", "libamd_smi.so.0"),
	.if_absent = "it comes with ROCm",
	.if_too_old = "ROCm 6.1 or later is needed",
	.functions = functions,
	.table = &smi,
};

/* The first number of the library's version, which changes when its structures do. */
#ifdef AMDSMI_LIB_VERSION_YEAR
#define BUILT_FOR AMDSMI_LIB_VERSION_YEAR
#else
#define BUILT_FOR AMDSMI_LIB_VERSION_MAJOR
#endif

#define MAX_DEVICES 256
/* Edge, junction, memory, and four memory stacks. Their constants were renamed in ROCm 6.2. */
#define NR_THERMOMETERS 7
#define FIRST_STACK 3
/* What the firmware's table of metrics has in place of a value that the GPU lacks. */
#define NO_METRIC UINT16_MAX

enum quantity {
	PCI_ID,
	POWER,
	ENERGY,
	GFX_ACTIVITY,
	UMC_ACTIVITY,
	MM_ACTIVITY,
	TOTAL_MEMORY,
	USED_MEMORY,
	TEMPERATURE,
};

static const struct query {
	const char *name, *units, *text;
	enum quantity quantity;
	int selector; /* which memory or temperature, for the calls that take one */
} queries[] = {
	{ "pci_id", "", "PCI domain, bus, device and function", PCI_ID, 0 },
	{ "power", "W", "Power of the socket now, or else its average", POWER, 0 },
	{ "energy_count", "uJ", "Energy used since the GPU started", ENERGY, 0 },
	{ "gfx_activity", "%", "How busy the compute units are", GFX_ACTIVITY, 0 },
	{ "umc_activity", "%", "How busy the memory controllers are", UMC_ACTIVITY, 0 },
	{ "mm_activity", "%", "How busy the video engines are", MM_ACTIVITY, 0 },
	{ "mem_total_VRAM", "bytes", "Size of the GPU's memory", TOTAL_MEMORY,
	  AMDSMI_MEM_TYPE_VRAM },
	{ "mem_usage_VRAM", "bytes", "Use of the GPU's memory", USED_MEMORY, AMDSMI_MEM_TYPE_VRAM },
	{ "mem_total_VIS_VRAM", "bytes", "Size of the part of the GPU's memory that CPUs see",
	  TOTAL_MEMORY, AMDSMI_MEM_TYPE_VIS_VRAM },
	{ "mem_usage_VIS_VRAM", "bytes", "Use of the part of the GPU's memory that CPUs see",
	  USED_MEMORY, AMDSMI_MEM_TYPE_VIS_VRAM },
	{ "mem_total_GTT", "bytes", "Size of the system's memory that the GPU may map",
	  TOTAL_MEMORY, AMDSMI_MEM_TYPE_GTT },
	{ "mem_usage_GTT", "bytes", "Use of the system's memory that the GPU may map", USED_MEMORY,
	  AMDSMI_MEM_TYPE_GTT },
	{ "temp_current", "degrees C", "Temperature", TEMPERATURE, AMDSMI_TEMP_CURRENT },
	{ "temp_critical", "degrees C", "Temperature at which the GPU slows down", TEMPERATURE,
	  AMDSMI_TEMP_CRITICAL },
	{ "temp_emergency", "degrees C", "Temperature at which the GPU shuts down", TEMPERATURE,
	  AMDSMI_TEMP_EMERGENCY },
};

static amdsmi_processor_handle devices[MAX_DEVICES];

static int fail(amdsmi_status_t status, const char *doing)
{
	static const struct vendor_cause causes[] = {
		{ AMDSMI_STATUS_NO_PERM, PAPI_EPERM,
		  "permission denied; the user may have to be in the group render" },
		{ AMDSMI_STATUS_NOT_SUPPORTED, PAPI_ENOSUPP,
		  "the GPU, or this virtual machine, does not support that" },
		{ AMDSMI_STATUS_NO_DATA, PAPI_ENOSUPP, "the GPU gives no value" },
		{ AMDSMI_STATUS_NOT_INIT, PAPI_ENOSUPP,
		  "the program has called amdsmi_shut_down(); do that after PAPI_shutdown()" },
		{ 0 },
	};
	const char *text = NULL;

	smi.amdsmi_status_code_to_string(status, &text);
	return papi_vendor_fail(causes, (int)status, doing, text);
}

static amdsmi_status_t take_metric(uint32_t metric, uint64_t *value)
{
	*value = metric;
	return metric >= NO_METRIC ? AMDSMI_STATUS_NO_DATA : AMDSMI_STATUS_SUCCESS;
}

/* The call also fails if it has the power and only lacks the power cap, so look at the values. */
static amdsmi_status_t get_power(amdsmi_processor_handle device, uint64_t *watts)
{
	amdsmi_power_info_t info = {
		.current_socket_power = NO_METRIC,
		.average_socket_power = NO_METRIC,
	};
	amdsmi_status_t status = smi.amdsmi_get_power_info(device, &info);

	/* Some releases give 0 for the kind of power that a GPU does not measure. */
	if ((!take_metric(info.current_socket_power, watts) && *watts) ||
	    (!take_metric(info.average_socket_power, watts) && *watts))
		return AMDSMI_STATUS_SUCCESS;
	return status ?: AMDSMI_STATUS_NO_DATA;
}

static amdsmi_status_t get_energy(amdsmi_processor_handle device, uint64_t *microjoules)
{
	uint64_t count = 0, timestamp;
	float step = 0;
	amdsmi_status_t status = smi.amdsmi_get_energy_count(device, &count, &step, &timestamp);

	if (!status && !papi_amd_scale_energy(count, step, microjoules))
		return AMDSMI_STATUS_NOT_SUPPORTED;
	return status;
}

static amdsmi_status_t get_activity(amdsmi_processor_handle device, enum quantity which,
				    uint64_t *percent)
{
	amdsmi_engine_usage_t usage = { 0 };
	amdsmi_status_t status = smi.amdsmi_get_gpu_activity(device, &usage);

	if (status)
		return status;
	if (which == GFX_ACTIVITY)
		return take_metric(usage.gfx_activity, percent);
	return take_metric(which == UMC_ACTIVITY ? usage.umc_activity : usage.mm_activity, percent);
}

static amdsmi_status_t get_temperature(amdsmi_processor_handle device, const struct query *query,
				       int sensor, int64_t *degrees)
{
	amdsmi_status_t status =
		smi.amdsmi_get_temp_metric(device, sensor, query->selector, degrees);

	/* A memory stack has no limits. One that does not exist reads as all bits set, or as 0. */
	if (!status && sensor >= FIRST_STACK &&
	    (query->selector != AMDSMI_TEMP_CURRENT || !*degrees || *degrees == NO_METRIC))
		return AMDSMI_STATUS_NOT_SUPPORTED;
	return status;
}

static amdsmi_status_t get_quantity(const struct polled_event *event, uint64_t *value)
{
	amdsmi_processor_handle device = devices[event->arguments[ARG_DEVICE]];
	const struct query *query = event->detail;

	switch (query->quantity) {
	case PCI_ID:
		return smi.amdsmi_get_gpu_bdf_id(device, value);
	case POWER:
		return get_power(device, value);
	case ENERGY:
		return get_energy(device, value);
	case GFX_ACTIVITY:
	case UMC_ACTIVITY:
	case MM_ACTIVITY:
		return get_activity(device, query->quantity, value);
	case TOTAL_MEMORY:
		return smi.amdsmi_get_gpu_memory_total(device, query->selector, value);
	case USED_MEMORY:
		return smi.amdsmi_get_gpu_memory_usage(device, query->selector, value);
	case TEMPERATURE:
		return get_temperature(device, query, (int)event->arguments[ARG_INDEX],
				       (int64_t *)value);
	}
	return AMDSMI_STATUS_NOT_SUPPORTED;
}

static int smi_get(const struct polled_event *event, long long *value)
{
	uint64_t reading = 0;
	amdsmi_status_t status = get_quantity(event, &reading);

	if (status)
		return papi_amd_check_awake(event->arguments[ARG_BOARD]) ?:
									   fail(status, event->name);
	*value = (long long)reading;
	return PAPI_OK;
}

static int offer_query(struct polled_component *polled, const struct query *query, int device,
		       long long board)
{
	bool has_sensors = query->quantity == TEMPERATURE;
	char name[PAPI_MAX_STR_LEN];
	struct polled_event event = {
		.name = name,
		.source = name,
		.text = query->text,
		.units = query->units,
		.kind = query->quantity == ENERGY ? POLLED_TOTAL : POLLED_LEVEL,
		.detail = query,
		.arguments = { [ARG_DEVICE] = device, [ARG_BOARD] = board },
	};
	int length = snprintf(name, sizeof(name), "%s:device=%d", query->name, device);
	int err = PAPI_OK;

	for (int sensor = 0; sensor < (has_sensors ? NR_THERMOMETERS : 1) && !err; sensor++) {
		if (has_sensors)
			snprintf(name + length, sizeof(name) - length, ":sensor=%d", sensor);
		event.arguments[ARG_INDEX] = sensor;
		err = papi_amd_offer(polled, &event);
	}
	return err;
}

static int offer_device(struct polled_component *polled, int device, bool with_power)
{
	long long board = UNKNOWN_BOARD;
	uint64_t pci_id;
	bool is_first;
	int err = PAPI_OK;

	if (!smi.amdsmi_get_gpu_bdf_id(devices[device], &pci_id))
		board = papi_amd_board_of(pci_id);
	is_first = !papi_amd_board_is_offered(polled, board);
	for (const struct query *query = queries; query < queries + ARRAY_SIZE(queries); query++) {
		if ((query->quantity == POWER && !(is_first && with_power)) ||
		    (query->quantity == ENERGY && !is_first))
			continue;
		err = err ?: offer_query(polled, query, device, board);
	}
	return err;
}

/* Fill in devices[], in the order in which amd-smi numbers them. */
static amdsmi_status_t find_devices(uint32_t *nr_devices)
{
	amdsmi_socket_handle sockets[MAX_DEVICES];
	uint32_t nr_sockets = MAX_DEVICES;
	amdsmi_status_t status = smi.amdsmi_get_socket_handles(&nr_sockets, sockets);

	*nr_devices = 0;
	for (uint32_t i = 0; !status && i < nr_sockets && *nr_devices < MAX_DEVICES; i++) {
		uint32_t count = MAX_DEVICES - *nr_devices;
		uint64_t pci_id;

		status =
			smi.amdsmi_get_processor_handles(sockets[i], &count, devices + *nr_devices);
		/* If the program has started AMD SMI for CPUs too, their sockets are among these. */
		if (!status && count && !smi.amdsmi_get_gpu_bdf_id(devices[*nr_devices], &pci_id))
			*nr_devices += count;
	}
	return status;
}

/* Of the structures that the component uses, only amdsmi_power_info_t differs between versions. */
static bool can_read_power(void)
{
	/* The version's own structure differs too, but always starts with that number. */
	union {
		amdsmi_version_t as_compiled;
		uint32_t numbers[16];
	} version = { .numbers = { 0 } };

	if (!smi.amdsmi_get_lib_version(&version.as_compiled) && version.numbers[0] == BUILT_FOR)
		return true;
	papi_warn(
		"amd_smi: the power events are left out, as libpapi was built for version %d of AMD SMI, and this is version %u; build it again with PAPI_AMDSMI_ROOT set",
		BUILT_FOR, version.numbers[0]);
	return false;
}

/* AMD SMI is never shut down. It does not count its users, and the program may be one of them. */
static int smi_scan(struct polled_component *polled)
{
	/* Check with the kernel driver first, because AMD SMI prints errors if there is no GPU. */
	int err = papi_amd_gpus.count();
	amdsmi_status_t status;
	uint32_t nr_devices;
	bool with_power;

	err = err < 0 ? err : papi_vendor_load(&library);
	if (err)
		return err;
	status = smi.amdsmi_init(AMDSMI_INIT_AMD_GPUS);
	if (status)
		return fail(status, "AMD SMI does not start");
	status = find_devices(&nr_devices);
	if (status)
		return fail(status, "AMD SMI cannot list the GPUs");
	with_power = can_read_power();
	for (uint32_t device = 0; device < nr_devices && !err; device++)
		err = offer_device(polled, (int)device, with_power);
	return err;
}

static struct polled_component polled_smi = {
	.scan = smi_scan,
	.if_absent = "AMD SMI knows none of this machine's GPUs; try a newer release",
	.get = smi_get,
};

DEFINE_POLLED_OPS(smi_ops, polled_smi);

/* Some names are also rocm_smi's, with other units. */
struct component papi_amd_smi_component = {
	.name = "amd_smi",
	.short_name = "amd_smi",
	.description = AMD_SMI_DESCRIPTION,
	.ops = &smi_ops,
	.prefixed = true,
	.may_own = papi_owns_only_prefixed,
};
