// SPDX-License-Identifier: BSD-3-Clause
/* The amd_smi component on AMD's real library. Runs under amd-tree. */
#include "readings.h"

#define SMI "amd_smi:::"
#define DEVICE "/sys/class/drm/card0/device/"

static void each_event_has_its_own_reading(void **state)
{
	static const struct reading all[] = {
		{ SMI "pci_id:device=1", 0x8300 },
		{ SMI "power:device=0", 41 },
		{ SMI "energy_count:device=0", 15300 },
		{ SMI "gfx_activity:device=0", 36 },
		{ SMI "umc_activity:device=0", 4 },
		{ SMI "mem_total_VRAM:device=0", 68702699520 },
		{ SMI "mem_usage_VRAM:device=0", 10960896 },
		{ SMI "mem_usage_GTT:device=0", 4096 },
		{ SMI "temp_current:device=0:sensor=0", 45 },
		{ SMI "temp_current:device=0:sensor=1", 47 },
		{ SMI "temp_critical:device=0:sensor=0", 100 },
	};

	assert_readings(all, NR_OF(all));
	assert_int_equal(component("amd_smi")->num_native_events, 2 * NR_OF(all));
}

/* Without a prefix the name is rocm_smi's, whose units differ. */
static void it_starts_only_for_a_name_with_its_prefix(void **state)
{
	assert_code(PAPI_query_named_event("gfx_activity:device=0"), PAPI_ENOEVNT);
	assert_int_equal(component("amd_smi")->disabled, PAPI_EDELAY_INIT);
	assert_code(PAPI_query_named_event(SMI "mm_activity:device=0"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(SMI "temp_current:device=0:sensor=3"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event(SMI "power:device=2"), PAPI_ENOEVNT);
}

static void readings_follow_the_files(void **state)
{
	int set = started(SMI "temp_current:device=0:sensor=0", SMI "mem_usage_VRAM:device=0");

	put(DEVICE "hwmon/hwmon0/temp1_input", "81000\n");
	put(DEVICE "mem_info_vram_used", "5000000000\n");
	assert_reads(set, 81, 5000000000);
	require(!unlink(DEVICE "hwmon/hwmon0/temp1_input"));
	assert_read_fails(set, PAPI_ENOSUPP, "temp_current");
	put(DEVICE "power/runtime_status", "suspended\n");
	assert_read_fails(set, PAPI_ECLOST, "0000:43:00.0/power/control");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(each_event_has_its_own_reading),
		papi_test(it_starts_only_for_a_name_with_its_prefix),
		papi_test(readings_follow_the_files),
	};

	/* These write to /sys. */
	require(getenv("IN_AMD_TREE"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
