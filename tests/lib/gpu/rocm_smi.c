// SPDX-License-Identifier: BSD-3-Clause
/* The rocm_smi component on AMD's real library, and the device queries. Runs under amd-tree. */
#include "readings.h"

#define SMI "rocm_smi:::"
#define DEVICE "/sys/class/drm/card0/device/"
#define HWMON DEVICE "hwmon/hwmon0/"

static void each_event_has_its_own_reading(void **state)
{
	static const struct reading all[] = {
		{ "NUMDevices", 2 },
		{ "busy_percent:device=0", 37 },
		{ SMI "busy_percent:device=1", 38 },
		{ SMI "memory_busy_percent:device=0", 5 },
		{ SMI "device_id:device=0", 0x740f },
		{ SMI "pci_id:device=1", 0x8300 },
		{ SMI "unique_id:device=1", (long long)0xf000000000000001 },
		{ SMI "pci_replay_counter:device=0", 3 },
		{ SMI "power:device=0", 42000000 },
		{ SMI "power_average:device=0:sensor=0", 42000000 },
		{ SMI "power_cap:device=0:sensor=0", 290000000 },
		{ SMI "power_cap_range_min:device=0:sensor=0", 100000000 },
		{ SMI "power_cap_range_max:device=0:sensor=0", 300000000 },
		{ SMI "energy_count:device=0", 15300 },
		{ SMI "gpu_clk_freq_System:device=0:current", 800000000 },
		{ SMI "gpu_clk_freq_System:device=0:count", 3 },
		{ SMI "gpu_clk_freq_System:device=0:idx=2", 1700000000 },
		{ SMI "gpu_clk_freq_Memory:device=0:current", 1600000000 },
		{ SMI "temp_current:device=0:sensor=0", 45000 },
		{ SMI "temp_current:device=0:sensor=1", 47000 },
		{ SMI "temp_critical:device=0:sensor=0", 100000 },
		{ SMI "fan_rpms:device=1:sensor=0", 1200 },
		{ SMI "fan_speed:device=1:sensor=0", 80 },
		{ SMI "fan_speed_max:device=1:sensor=0", 255 },
		{ SMI "mem_total_VRAM:device=0", 68702699520 },
		{ SMI "mem_usage_VRAM:device=0", 10960896 },
		{ SMI "mem_usage_GTT:device=0", 4096 },
		{ SMI "ecc_count_correctable:device=0:block=UMC", 7 },
		{ SMI "ecc_count_uncorrectable:device=0:block=UMC", 1 },
	};

	assert_readings(all, NR_OF(all));
}

static void only_what_a_gpu_has_is_offered(void **state)
{
	assert_int_equal(component("rocm_smi")->disabled, PAPI_EDELAY_INIT);
	assert_code(PAPI_query_named_event(SMI "fan_rpms:device=0:sensor=0"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(SMI "temp_current:device=0:sensor=3"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(SMI "gpu_clk_freq_System:device=0:idx=3"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(SMI "busy_percent:device=2"), PAPI_ENOEVNT);
	assert_int_equal(component("rocm_smi")->num_native_events, 2 + 29 + 32);
}

static void readings_follow_the_files(void **state)
{
	int set = started(SMI "power_average:device=0:sensor=0",
			  SMI "ecc_count_correctable:device=0:block=UMC");

	put(HWMON "power1_average", "250000000\n");
	put(DEVICE "ras/umc_err_count", "ue: 1\nce: 9\n");
	assert_reads(set, 250000000, 9);
	require(!rename(HWMON "power1_average", HWMON "gone"));
	assert_read_fails(set, PAPI_ENOSUPP, "power_average");
	put(HWMON "power1_average", "42000000\n");
	put(DEVICE "ras/umc_err_count", "ue: 1\nce: 7\n");
	assert_read_fails(set, PAPI_ECLOST, "reset the counter");
}

/* The driver refuses to read the sensors of a GPU that it has switched off. */
static void a_sleeping_gpu_keeps_its_events(void **state)
{
	int set = new_set();

	put(DEVICE "power/runtime_status", "suspended\n");
	require(!rename(HWMON "power1_average", HWMON "gone"));
	assert_code(PAPI_add_named_event(set, SMI "power_average:device=0:sensor=0"), PAPI_ENOEVNT);
	assert_reason("0000:43:00.0/power/control");

	put(DEVICE "power/runtime_status", "active\n");
	require(!rename(HWMON "gone", HWMON "power1_average"));
	assert_reads(start(add_all(set, SMI "power_average:device=0:sensor=0")), 42000000);
}

static void the_cap_is_written(void **state)
{
	int set = started(SMI "busy_percent:device=0", SMI "power_cap:device=0:sensor=0");

	assert_code(PAPI_write(set, (long long[]){ 0, 300000001 }), PAPI_EINVAL);
	assert_code(PAPI_write(set, (long long[]){ 0, -1 }), PAPI_EINVAL);
	assert_reads(set, 37, 290000000);
	assert_ok(PAPI_write(set, (long long[]){ 0, 150000000 }));
	assert_reads(set, 37, 150000000);
	shell("grep -qx 150000000 " HWMON "power1_cap");

	require(!chmod(HWMON "power1_cap", 0444));
	override_modes(false);
	assert_code(PAPI_write(set, (long long[]){ 0, 290000000 }), PAPI_EPERM);
	override_modes(true);
	assert_ok(PAPI_write(set, (long long[]){ 0, 290000000 }));
}

static unsigned int number_of(void *type, PAPI_dev_attr_e attr)
{
	unsigned int value;

	assert_ok(PAPI_get_dev_attr(type, 1, attr, &value));
	return value;
}

static void device_queries_ask_the_kernel(void **state)
{
	unsigned long uid;
	const char *text;
	void *type;
	int count;

	assert_ok(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ROCM, &type));
	assert_ok(PAPI_get_dev_attr(type, 1, PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME, &text));
	assert_string_equal(text, "gfx90a");
	assert_ok(PAPI_get_dev_attr(type, 1, PAPI_DEV_ATTR__ROCM_ULONG_UID, &uid));
	assert_int_equal(uid, 0xf000000000000001);
	assert_int_equal(number_of(type, PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT), 104);
	assert_int_equal(number_of(type, PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU), 32);
	assert_int_equal(number_of(type, PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG), 65536);
	assert_int_equal(number_of(type, PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR), 9);
	assert_int_equal(number_of(type, PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR), 0);
	assert_code(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_X, &count),
		    PAPI_ENOSUPP);

	/* So the driver hides the GPUs of other jobs. */
	shell("chmod 0 /sys/class/kfd/kfd/topology/nodes/1/properties");
	override_modes(false);
	assert_ok(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count));
	assert_int_equal(count, 1);
	require(!chmod("/sys/class/kfd/kfd/topology/nodes/2/properties", 0));
	assert_ok(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__CHAR_STATUS, &text));
	assert_non_null(strstr(text, "cgroup"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(each_event_has_its_own_reading),
		papi_test(only_what_a_gpu_has_is_offered),
		papi_test(readings_follow_the_files),
		papi_test(a_sleeping_gpu_keeps_its_events),
		papi_test(the_cap_is_written),
		papi_test(device_queries_ask_the_kernel),
	};

	/* These write to /sys. */
	require(getenv("IN_AMD_TREE"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
