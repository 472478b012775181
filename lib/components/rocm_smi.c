// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rocm_smi component: a polled component that reads AMD's management library, ROCm SMI.
 * rocm_smi.h documents that library, which does its own locking for each device.
 */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <rocm_smi/rocm_smi.h>

#include "base/error.h"
#include "components/gpu/amd_board.h"
#include "components/gpu/gpu.h"
#include "components/gpu/vendor.h"

/* clang-format off */
#define FUNCTIONS(X)				\
	X(rsmi_init)				\
	X(rsmi_shut_down)			\
	X(rsmi_status_string)			\
	X(rsmi_version_get)			\
	X(rsmi_num_monitor_devices)		\
	X(rsmi_dev_id_get)			\
	X(rsmi_dev_unique_id_get)		\
	X(rsmi_dev_pci_id_get)			\
	X(rsmi_dev_pci_replay_counter_get)	\
	X(rsmi_dev_power_ave_get)		\
	X(rsmi_dev_power_cap_get)		\
	X(rsmi_dev_power_cap_set)		\
	X(rsmi_dev_power_cap_range_get)		\
	X(rsmi_dev_energy_count_get)		\
	X(rsmi_dev_gpu_clk_freq_get)		\
	X(rsmi_dev_temp_metric_get)		\
	X(rsmi_dev_fan_rpms_get)		\
	X(rsmi_dev_fan_speed_get)		\
	X(rsmi_dev_fan_speed_max_get)		\
	X(rsmi_dev_memory_total_get)		\
	X(rsmi_dev_memory_usage_get)		\
	X(rsmi_dev_memory_busy_percent_get)	\
	X(rsmi_dev_busy_percent_get)		\
	X(rsmi_dev_ecc_count_get)
/* clang-format on */

static struct {
	FUNCTIONS(VENDOR_POINTER)
	/* New in ROCm 6, so older headers do not declare it. @type is really an enum. */
	rsmi_status_t (*rsmi_dev_power_get)(uint32_t device, uint64_t *power, unsigned int *type);
} smi;

#define REQUIRED(name) VENDOR_FUNCTION(smi, name, false)

static const struct vendor_function functions[] = { FUNCTIONS(REQUIRED) VENDOR_FUNCTION(
	smi, rsmi_dev_power_get, true){ 0 } };

static struct vendor_library library = {
	.override = "PAPI_ROCMSMI_LIB",
	.roots = VENDOR_LIST("PAPI_ROCMSMI_ROOT", "PAPI_ROCM_ROOT"),
	.default_roots = VENDOR_LIST("/opt/rocm"),
	.files = VENDOR_LIST("librocm_smi64.so", "librocm_smi64.so.7", "librocm_smi64.so.6",
			     "librocm_smi64.so.5", "librocm_smi64.so.1"),
	.if_absent = "it comes with ROCm",
	.if_too_old = "ROCm 5.2 or later is needed",
	.functions = functions,
	.table = &smi,
};

static pid_t initialised_by;

/*
 * ROCm 6 changed the layout of rsmi_frequencies_t. The sonames and version numbers of Debian's and
 * conda-forge's builds do not show which layout a library has. So get_clock() checks for
 * rsmi_dev_power_get(), which came in the same release.
 */
union clock_levels {
	rsmi_frequencies_t as_compiled;
	struct {
		uint32_t count, current;
		uint64_t hertz[32];
	} rocm5;
	struct {
		bool has_deep_sleep;
		uint32_t count, current;
		uint64_t hertz[33];
	} rocm6;
};

_Static_assert(sizeof(rsmi_frequencies_t) == sizeof(((union clock_levels *)0)->rocm5) ||
		       sizeof(rsmi_frequencies_t) == sizeof(((union clock_levels *)0)->rocm6),
	       "rsmi_frequencies_t has changed again");

enum quantity {
	NR_DEVICES,
	VERSION,
	DEVICE_ID,
	UNIQUE_ID,
	PCI_ID,
	PCI_REPLAYS,
	AVERAGE_POWER,
	SOCKET_POWER,
	POWER_CAP,
	MIN_POWER_CAP,
	MAX_POWER_CAP,
	ENERGY,
	CLOCK,
	NR_CLOCK_LEVELS,
	CLOCK_LEVEL,
	TEMPERATURE,
	FAN_RPM,
	FAN,
	MAX_FAN,
	TOTAL_MEMORY,
	USED_MEMORY,
	MEMORY_BUSY,
	GPU_BUSY,
	CORRECTED,
	UNCORRECTED,
};

/* The qualifier that follows "name:device=N" in an event's name; see format_suffix(). */
enum suffix {
	PLAIN,
	SENSOR, /* only ":sensor=0": ROCm SMI accepts other numbers, but the driver has none */
	THERMOMETERS,
	CURRENT,
	COUNT,
	INDEXES,
	BLOCKS,
};

/* clang-format off */
#define CLOCKS(name, which, text)								\
	{ "gpu_clk_freq_" name, "Hz", "Clock of " text, CURRENT, POLLED_LEVEL, CLOCK, which },	\
	{ "gpu_clk_freq_" name, "", "Number of clock levels of " text, COUNT, POLLED_LEVEL,	\
	  NR_CLOCK_LEVELS, which },								\
	{ "gpu_clk_freq_" name, "Hz", "A clock level of " text, INDEXES, POLLED_LEVEL,		\
	  CLOCK_LEVEL, which }
#define MEMORY(name, which, text)								\
	{ "mem_total_" name, "bytes", "Size of " text, PLAIN, POLLED_LEVEL, TOTAL_MEMORY, which }, \
	{ "mem_usage_" name, "bytes", "Use of " text, PLAIN, POLLED_LEVEL, USED_MEMORY, which }
#define DEGREES(name, which, text) \
	{ "temp_" name, "millidegrees C", text, THERMOMETERS, POLLED_LEVEL, TEMPERATURE, which }
/* clang-format on */

struct query {
	const char *name, *units, *text;
	enum suffix suffix;
	enum polled_kind kind;
	enum quantity quantity;
	int selector; /* which clock, memory or temperature, for the calls that take one */
};

static const struct query of_library[] = {
	{ "NUMDevices", "", "Number of GPUs", PLAIN, POLLED_LEVEL, NR_DEVICES, 0 },
	{ "rsmi_version", "", "Version of the library: major, minor and patch in 16 bits each",
	  PLAIN, POLLED_LEVEL, VERSION, 0 },
};

static const struct query of_device[] = {
	{ "device_id", "", "PCI device id", PLAIN, POLLED_LEVEL, DEVICE_ID, 0 },
	{ "unique_id", "", "Serial number of the chip", PLAIN, POLLED_LEVEL, UNIQUE_ID, 0 },
	{ "pci_id", "", "PCI domain, bus, device and function", PLAIN, POLLED_LEVEL, PCI_ID, 0 },
	{ "pci_replay_counter", "", "PCIe packets sent again since boot", PLAIN, POLLED_TOTAL,
	  PCI_REPLAYS, 0 },
	{ "power_average", "uW", "Power, averaged over a short time", SENSOR, POLLED_LEVEL,
	  AVERAGE_POWER, 0 },
	{ "power", "uW", "Power of the socket now, or else its average", PLAIN, POLLED_LEVEL,
	  SOCKET_POWER, 0 },
	{ "power_cap", "uW", "Power cap", SENSOR, POLLED_SETTING, POWER_CAP, 0 },
	{ "power_cap_range_min", "uW", "Lowest power cap that can be set", SENSOR, POLLED_LEVEL,
	  MIN_POWER_CAP, 0 },
	{ "power_cap_range_max", "uW", "Highest power cap that can be set", SENSOR, POLLED_LEVEL,
	  MAX_POWER_CAP, 0 },
	{ "energy_count", "uJ", "Energy used since the GPU started", PLAIN, POLLED_TOTAL, ENERGY,
	  0 },
	CLOCKS("System", RSMI_CLK_TYPE_SYS, "the compute units"),
	CLOCKS("DataFabric", RSMI_CLK_TYPE_DF, "the data fabric"),
	CLOCKS("DisplayEngine", RSMI_CLK_TYPE_DCEF, "the display engine"),
	CLOCKS("SOC", RSMI_CLK_TYPE_SOC, "the rest of the chip"),
	CLOCKS("Memory", RSMI_CLK_TYPE_MEM, "the memory"),
	DEGREES("current", RSMI_TEMP_CURRENT, "Temperature"),
	DEGREES("critical", RSMI_TEMP_CRITICAL, "Temperature at which the GPU slows down"),
	DEGREES("critical_hyst", RSMI_TEMP_CRITICAL_HYST, "Hysteresis of the critical temperature"),
	DEGREES("emergency", RSMI_TEMP_EMERGENCY, "Temperature at which the GPU shuts down"),
	{ "fan_rpms", "RPM", "Speed of the fan", SENSOR, POLLED_LEVEL, FAN_RPM, 0 },
	{ "fan_speed", "", "Drive of the fan, up to fan_speed_max", SENSOR, POLLED_LEVEL, FAN, 0 },
	{ "fan_speed_max", "", "Full drive of the fan", SENSOR, POLLED_LEVEL, MAX_FAN, 0 },
	MEMORY("VRAM", RSMI_MEM_TYPE_VRAM, "the GPU's memory"),
	MEMORY("VIS_VRAM", RSMI_MEM_TYPE_VIS_VRAM, "the part of the GPU's memory that CPUs see"),
	MEMORY("GTT", RSMI_MEM_TYPE_GTT, "the system's memory that the GPU may map"),
	{ "busy_percent", "%", "How busy the GPU is", PLAIN, POLLED_LEVEL, GPU_BUSY, 0 },
	{ "memory_busy_percent", "%", "How busy the memory is", PLAIN, POLLED_LEVEL, MEMORY_BUSY,
	  0 },
	{ "ecc_count_correctable", "", "Corrected errors", BLOCKS, POLLED_TOTAL, CORRECTED, 0 },
	{ "ecc_count_uncorrectable", "", "Uncorrected errors", BLOCKS, POLLED_TOTAL, UNCORRECTED,
	  0 },
};

/* Indexed by bit number in rsmi_gpu_block_t. ROCm SMI reads the errors of no other block. */
static const char *const blocks[] = { "UMC",   "SDMA",	   "GFX", "MMHUB",
				      "ATHUB", "PCIE_BIF", "HDP", "XGMI_WAFL" };

static int fail(rsmi_status_t status, const char *doing)
{
	static const struct vendor_cause causes[] = {
		{ RSMI_STATUS_PERMISSION, PAPI_EPERM, "permission denied; only root may do that" },
		{ RSMI_STATUS_NOT_SUPPORTED, PAPI_ENOSUPP,
		  "the GPU, or this virtual machine, does not support that" },
		{ RSMI_STATUS_NO_DATA, PAPI_ENOSUPP, "the GPU gives no value" },
		{ 0 },
	};
	const char *text = NULL;

	smi.rsmi_status_string(status, &text);
	return papi_vendor_fail(causes, (int)status, doing, text);
}

static rsmi_status_t get_clock(uint32_t device, const struct query *query, uint32_t index,
			       uint64_t *value)
{
	bool is_new = smi.rsmi_dev_power_get;
	union clock_levels levels = { 0 };
	rsmi_status_t status =
		smi.rsmi_dev_gpu_clk_freq_get(device, query->selector, &levels.as_compiled);
	uint32_t count = is_new ? levels.rocm6.count : levels.rocm5.count;

	if (status)
		return status;
	if (query->quantity == CLOCK)
		index = is_new ? levels.rocm6.current : levels.rocm5.current;
	if (index >= count || count > ARRAY_SIZE(levels.rocm5.hertz) + (uint32_t)is_new)
		return RSMI_STATUS_NO_DATA;
	if (query->quantity == NR_CLOCK_LEVELS)
		*value = count;
	else
		*value = is_new ? levels.rocm6.hertz[index] : levels.rocm5.hertz[index];
	return RSMI_STATUS_SUCCESS;
}

static rsmi_status_t get_energy(uint32_t device, uint64_t *microjoules)
{
	uint64_t count = 0, timestamp;
	float step = 0;
	rsmi_status_t status = smi.rsmi_dev_energy_count_get(device, &count, &step, &timestamp);

	if (!status && !papi_amd_scale_energy(count, step, microjoules))
		return RSMI_STATUS_NOT_SUPPORTED;
	return status;
}

static rsmi_status_t get_temperature(uint32_t device, const struct query *query, uint32_t sensor,
				     int64_t *value)
{
	rsmi_status_t status = smi.rsmi_dev_temp_metric_get(device, sensor, query->selector, value);

	/* An HBM stack that does not exist reads as all bits set, or as 0 with some firmware. */
	if (!status && sensor >= RSMI_TEMP_TYPE_HBM_0 && (!*value || *value == UINT16_MAX * 1000))
		return RSMI_STATUS_NOT_SUPPORTED;
	return status;
}

/* Stores the value in either *@narrow or *@wide, as the ROCm SMI call's type requires. */
static rsmi_status_t get_quantity(uint32_t device, const struct query *query, uint32_t index,
				  uint32_t *narrow, uint64_t *wide)
{
	rsmi_error_count_t errors = { 0 };
	rsmi_version_t version = { 0 };
	rsmi_status_t status;
	unsigned int type;
	uint64_t unused;
	uint16_t id = 0;

	switch (query->quantity) {
	case NR_DEVICES:
		return smi.rsmi_num_monitor_devices(narrow);
	case VERSION:
		status = smi.rsmi_version_get(&version);
		*wide = (uint64_t)version.major << 32 | version.minor << 16 | version.patch;
		return status;
	case DEVICE_ID:
		status = smi.rsmi_dev_id_get(device, &id);
		*narrow = id;
		return status;
	case UNIQUE_ID:
		return smi.rsmi_dev_unique_id_get(device, wide);
	case PCI_ID:
		return smi.rsmi_dev_pci_id_get(device, wide);
	case PCI_REPLAYS:
		return smi.rsmi_dev_pci_replay_counter_get(device, wide);
	case SOCKET_POWER:
		if (smi.rsmi_dev_power_get)
			return smi.rsmi_dev_power_get(device, wide, &type);
		return smi.rsmi_dev_power_ave_get(device, 0, wide);
	case AVERAGE_POWER:
		return smi.rsmi_dev_power_ave_get(device, index, wide);
	case POWER_CAP:
		return smi.rsmi_dev_power_cap_get(device, index, wide);
	case MIN_POWER_CAP:
		return smi.rsmi_dev_power_cap_range_get(device, index, &unused, wide);
	case MAX_POWER_CAP:
		return smi.rsmi_dev_power_cap_range_get(device, index, wide, &unused);
	case ENERGY:
		return get_energy(device, wide);
	case CLOCK:
	case NR_CLOCK_LEVELS:
	case CLOCK_LEVEL:
		return get_clock(device, query, index, wide);
	case TEMPERATURE:
		return get_temperature(device, query, index, (int64_t *)wide);
	case FAN_RPM:
		return smi.rsmi_dev_fan_rpms_get(device, index, (int64_t *)wide);
	case FAN:
		return smi.rsmi_dev_fan_speed_get(device, index, (int64_t *)wide);
	case MAX_FAN:
		return smi.rsmi_dev_fan_speed_max_get(device, index, wide);
	case TOTAL_MEMORY:
		return smi.rsmi_dev_memory_total_get(device, query->selector, wide);
	case USED_MEMORY:
		return smi.rsmi_dev_memory_usage_get(device, query->selector, wide);
	case MEMORY_BUSY:
		return smi.rsmi_dev_memory_busy_percent_get(device, narrow);
	case GPU_BUSY:
		return smi.rsmi_dev_busy_percent_get(device, narrow);
	case CORRECTED:
	case UNCORRECTED:
		status = smi.rsmi_dev_ecc_count_get(device, 1U << index, &errors);
		*wide = query->quantity == CORRECTED ? errors.correctable_err :
						       errors.uncorrectable_err;
		return status;
	}
	return RSMI_STATUS_NOT_SUPPORTED;
}

static int smi_get(const struct polled_event *event, long long *value)
{
	uint32_t narrow = 0;
	uint64_t wide = 0;
	rsmi_status_t status = get_quantity(event->arguments[ARG_DEVICE], event->detail,
					    event->arguments[ARG_INDEX], &narrow, &wide);

	if (status)
		return papi_amd_check_awake(event->arguments[ARG_BOARD]) ?:
									   fail(status, event->name);
	*value = (long long)(wide ?: narrow);
	return PAPI_OK;
}

static int smi_set(const struct polled_event *event, long long value)
{
	rsmi_status_t status = smi.rsmi_dev_power_cap_set(event->arguments[ARG_DEVICE],
							  event->arguments[ARG_INDEX], value);

	if (status == RSMI_STATUS_INVALID_ARGS)
		return papi_fail(PAPI_EINVAL, "the GPU has refused that power cap");
	return status ? fail(status, event->name) : PAPI_OK;
}

/* Write the suffix with this @index to @text. Returns false if @index is past the last one. */
static bool format_suffix(char *text, size_t size, enum suffix suffix, int index)
{
	static const int counts[] = {
		[THERMOMETERS] = RSMI_TEMP_TYPE_HBM_3 + 1,
		[INDEXES] = ARRAY_SIZE(((union clock_levels *)0)->rocm6.hertz),
		[BLOCKS] = ARRAY_SIZE(blocks),
	};

	if (index >= (counts[suffix] ?: 1))
		return false;
	if (suffix == SENSOR || suffix == THERMOMETERS)
		snprintf(text, size, ":sensor=%d", index);
	else if (suffix == INDEXES)
		snprintf(text, size, ":idx=%d", index);
	else if (suffix == BLOCKS)
		snprintf(text, size, ":block=%s", blocks[index]);
	else
		snprintf(text, size, "%s",
			 suffix == CURRENT ? ":current" :
			 suffix == COUNT   ? ":count" :
					     "");
	return true;
}

/* Offer every event of @query that can be read. @device is -1 for the queries in of_library[]. */
static int offer_query(struct polled_component *polled, const struct query *query, int device,
		       long long board)
{
	char name[PAPI_MAX_STR_LEN], suffix[32];
	struct polled_event event = {
		.name = name,
		.source = name,
		.text = query->text,
		.units = query->units,
		.kind = query->kind,
		.data_type =
			query->quantity == UNIQUE_ID ? PAPI_DATATYPE_UINT64 : PAPI_DATATYPE_INT64,
		.detail = query,
		.arguments = { [ARG_DEVICE] = device, [ARG_BOARD] = board },
	};
	uint64_t least = 0, most = LLONG_MAX;
	int err = PAPI_OK;

	if (query->kind == POLLED_SETTING)
		smi.rsmi_dev_power_cap_range_get(device, 0, &most, &least);
	event.min = (long long)least;
	event.max = (long long)most;
	for (int i = 0; !err && format_suffix(suffix, sizeof(suffix), query->suffix, i); i++) {
		int nr_before = polled->nr_events;

		if (device < 0)
			snprintf(name, sizeof(name), "%s", query->name);
		else
			snprintf(name, sizeof(name), "%s:device=%d%s", query->name, device, suffix);
		event.arguments[ARG_INDEX] = i;
		err = papi_amd_offer(polled, &event);
		/* Clock levels have no gaps, and each try queries the firmware, so stop early. */
		if (query->suffix == INDEXES && polled->nr_events == nr_before)
			break;
	}
	return err;
}

/* Is the quantity one that gets added up over GPUs, or set, and that a partition does not have? */
static bool is_of_board(const struct query *query)
{
	return query->kind != POLLED_LEVEL || query->quantity == AVERAGE_POWER ||
	       query->quantity == SOCKET_POWER;
}

static int offer_device(struct polled_component *polled, int device)
{
	uint64_t pci_id;
	long long board = smi.rsmi_dev_pci_id_get(device, &pci_id) ? UNKNOWN_BOARD :
								     papi_amd_board_of(pci_id);
	bool is_first = !papi_amd_board_is_offered(polled, board);
	int err = PAPI_OK;

	for (int i = 0; i < ARRAY_SIZE(of_device) && !err; i++) {
		if (is_first || !is_of_board(&of_device[i]))
			err = offer_query(polled, &of_device[i], device, board);
	}
	return err;
}

static int smi_scan(struct polled_component *polled)
{
	/* Check with the kernel driver first, because ROCm SMI prints errors if there is no GPU. */
	int err = papi_amd_gpus.count();
	rsmi_status_t status;
	uint32_t count;

	err = err < 0 ? err : papi_vendor_load(&library);
	if (err)
		return err;
	status = smi.rsmi_init(0);
	if (status)
		return fail(status, "ROCm SMI does not start");
	initialised_by = getpid();
	status = smi.rsmi_num_monitor_devices(&count);
	if (status)
		return fail(status, "ROCm SMI cannot count the GPUs");

	for (int i = 0; count && i < ARRAY_SIZE(of_library) && !err; i++)
		err = offer_query(polled, &of_library[i], -1, UNKNOWN_BOARD);
	for (uint32_t device = 0; device < count && !err; device++)
		err = offer_device(polled, (int)device);
	return err;
}

/* rsmi_shut_down() releases the device locks, which a forked child shares with its parent. */
static void smi_release(void)
{
	if (initialised_by == getpid())
		smi.rsmi_shut_down();
	initialised_by = 0;
}

static struct polled_component polled_smi = {
	.scan = smi_scan,
	.release = smi_release,
	.if_absent = "ROCm SMI knows none of this machine's GPUs; try a newer release",
	.get = smi_get,
	.set = smi_set,
};

DEFINE_POLLED_OPS(smi_ops, polled_smi);

static bool smi_may_own(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(of_library); i++) {
		if (!strcmp(name, of_library[i].name))
			return true;
	}
	/* The names of cuda have two underscores in a row, and those of rocp_sdk start with a capital. */
	return strstr(name, ":device=") && islower((unsigned char)*name) && !strstr(name, "__");
}

struct component papi_rocm_smi_component = {
	.name = "rocm_smi",
	.short_name = "rocm_smi",
	.description = ROCM_SMI_DESCRIPTION,
	.ops = &smi_ops,
	.prefixed = true,
	.may_own = smi_may_own,
};
