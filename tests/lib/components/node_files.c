// SPDX-License-Identifier: BSD-3-Clause
/* coretemp, stealtime, infiniband and lustre, on files written from the documented formats. */
#include "tree.h"

#define HWMON "/sys/class/hwmon/hwmon"
#define PORT "/sys/class/infiniband/mlx4_0/ports/"
#define OLD_LUSTRE "/proc/fs/lustre/llite/home-ffff01/"
#define NEW_LUSTRE "/sys/kernel/debug/lustre/llite/scratch-ffff02/"

static void an_absent_component_keeps_its_index_and_says_why(void **state)
{
	static const char *const remedies[][2] = {
		{ "perf_event_uncore", "intel_uncore" },
		{ "infiniband", "ibstat" },
		{ "lustre", "debugfs" },
		{ "powercap", "modprobe intel_rapl_msr" },
		{ "powercap", "Xeon 6 or later, intel_rapl_tpmi" },
		{ "rapl", "modprobe rapl" },
		{ "rapl", "Xeon 6 or later, intel_rapl_tpmi" },
		{ "powercap_ppc", "OPAL" },
		{ "sensors_ppc", "OPAL" },
		{ "coretemp", "k10temp" },
	};

	assert_int_equal(PAPI_get_component_index("perf_event_uncore"), 1);
	for (int i = 0; i < NR_OF(remedies); i++) {
		assert_int_equal(component(remedies[i][0])->disabled, PAPI_ENOSUPP);
		assert_non_null(strstr(component(remedies[i][0])->disabled_reason, remedies[i][1]));
	}
}

static void a_preset_wakes_no_other_component(void **state)
{
	PAPI_shutdown();
	setenv("PAPI_CSV_EVENT_FILE",
	       temporary_file("CPU,*\nPRESET,PAPI_TOT_INS,NOT_DERIVED,NO_SUCH_EVENT\n"), 1);
	init_papi(state);
	assert_code(PAPI_query_event(PAPI_TOT_INS), PAPI_ENOEVNT);
	assert_reason("NO_SUCH_EVENT");
	unsetenv("PAPI_CSV_EVENT_FILE");
	put(HWMON "0/temp1_input", "45000\n");
	assert_ok(PAPI_query_named_event("coretemp:::hwmon0:temp1_input"));
}

/* As in all these tests, the files are made after init, which must not have looked for them. */
static void sensors_are_levels(void **state)
{
	int set;

	put(HWMON "0/name", "coretemp\n");
	put(HWMON "0/temp1_input", "45000\n");
	put(HWMON "0/temp1_label", "Core 0\n");
	put(HWMON "0/temp2_input", "");
	put(HWMON "12/device/in0_input", "1200\n");
	put(HWMON "12/device/fan3_input", "900\n");
	assert_int_equal(component("coretemp")->num_native_events, 3);
	assert_string_equal(info_of("coretemp:::hwmon0:temp1_input")->long_descr,
			    "Temperature: coretemp, Core 0");
	assert_int_equal(info_of("hwmon0:temp1_input")->value_type, PAPI_VALUETYPE_ABSOLUTE);

	set = started("coretemp:::hwmon0:temp1_input", "coretemp:::hwmon12:in0_input",
		      "coretemp:::hwmon12:fan3_input");
	assert_reads(set, 45000, 1200, 900);
	put(HWMON "0/temp1_input", "-5500\n");
	assert_ok(PAPI_reset(set));
	assert_reads(set, -5500, 1200, 900);
	assert_code(PAPI_write(set, (long long[3]){ 0 }), PAPI_ENOSUPP);
}

/* As ACPI's power meter on Grace, and a device with an energy counter. */
static void hwmon_gives_power_and_energy(void **state)
{
	int set;

	put(HWMON "1/device/name", "power_meter\n");
	put(HWMON "1/device/power1_average", "95000000\n");
	put(HWMON "1/device/power1_average_interval", "50\n");
	put(HWMON "1/device/power1_oem_info", "Grace Power Socket 0\n");
	put(HWMON "2/power1_input", "12000000\n");
	put(HWMON "2/power1_input_highest", "99000000\n");
	put(HWMON "2/curr1_input", "1500\n");
	put(HWMON "2/energy1_input", "5000000000000\n");
	assert_int_equal(component("coretemp")->num_native_events, 4);
	assert_string_equal(info_of("hwmon1:power1_average")->long_descr,
			    "Power: power_meter, Grace Power Socket 0");
	assert_string_equal(info_of("hwmon2:energy1_input")->units, "uJ");
	set = started("hwmon1:power1_average", "hwmon2:power1_input", "hwmon2:curr1_input",
		      "hwmon2:energy1_input");
	put(HWMON "2/energy1_input", "5000000000700\n");
	assert_reads(set, 95000000, 12000000, 1500, 700);
	put(HWMON "1/device/power1_average", "4294967295000\n");
	assert_read_fails(set, PAPI_ECLOST, "does not answer");
}

static void a_faulty_sensor_gives_no_value(void **state)
{
	int set;

	put(HWMON "0/temp1_input", "45000\n");
	put(HWMON "0/temp1_fault", "0\n");
	put(HWMON "0/temp2_input", "127000\n");
	put(HWMON "0/temp2_fault", "1\n");
	set = events("coretemp:::hwmon0:temp1_input");
	assert_code(PAPI_add_named_event(set, "coretemp:::hwmon0:temp2_input"), PAPI_ENOEVNT);
	assert_reason("reports a fault");
	assert_reads(start(set), 45000);
	put(HWMON "0/temp1_fault", "1\n");
	assert_read_fails(set, PAPI_ECLOST, "reports a fault");
}

static void a_garbled_file_is_an_error(void **state)
{
	static const char *const texts[] = {
		"", "\n", "450", "4x\n", "4 5\n", "-\n", "N/A (no PMA)\n", "9223372036854775808\n",
	};
	int set;

	put(HWMON "0/temp1_input", "1\n");
	set = started("coretemp:::hwmon0:temp1_input");
	for (int i = 0; i < NR_OF(texts); i++) {
		put(HWMON "0/temp1_input", texts[i]);
		assert_read_fails(set, PAPI_ESYS, "garbled");
	}
	put(HWMON "0/temp1_input", "9223372036854775807\n");
	assert_reads(set, 9223372036854775807);
}

static void put_stat(int nr_cpus, int steal)
{
	FILE *file = fopen("/sys/stat", "w");

	fprintf(file, "cpu  1 2 3 4 5 6 7 %d 9 10\n", 1000 * steal);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		fprintf(file, "cpu%d 1000000 2 3 4 5 6 7 %d 9 10\n", cpu, cpu * steal);
	fprintf(file, "intr 1 2 3\n");
	fclose(file);
}

static void stealtime_is_read_for_each_of_many_cpus(void **state)
{
	long long tick_us = 1000000 / sysconf(_SC_CLK_TCK);
	int set;

	put("/sys/devices/system/cpu/possible", "0-511\n");
	put_stat(500, 2);
	require(!mount("/sys/stat", "/proc/stat", NULL, MS_BIND, NULL));
	set = started("stealtime:::TOTAL", "stealtime:::CPU4", "stealtime:::CPU499");
	assert_code(PAPI_query_named_event("stealtime:::CPU500"), PAPI_ENOEVNT);
	require(!umount2("/proc/stat", MNT_DETACH));

	put_stat(500, 5);
	assert_reads(set, 3000 * tick_us, 3 * 4 * tick_us, 3 * 499 * tick_us);
	put_stat(499, 5);
	assert_read_fails(set, PAPI_ECLOST, "has gone");
}

static void put_ports(void)
{
	put(PORT "1/state", "4: ACTIVE\n");
	put(PORT "1/counters/port_rcv_data", "100\n");
	put(PORT "1/counters/link_downed", "250\n");
	put(PORT "1/counters_ext/port_rcv_data_64", "4294967290\n");
	put(PORT "1/hw_counters/out_of_buffer", "7\n");
	put(PORT "1/hw_counters/lifespan", "10\n");
	put(PORT "2/state", "1: DOWN\n");
	put(PORT "2/counters/port_rcv_data", "0\n");
}

static void active_ports_give_deltas(void **state)
{
	int set;

	put_ports();
	assert_int_equal(component("infiniband")->num_native_events, 4);
	assert_string_equal(info_of("infiniband:::mlx4_0_1:port_rcv_data")->units, "4 bytes");
	set = started("infiniband:::mlx4_0_1:port_rcv_data",
		      "infiniband:::mlx4_0_1_ext:port_rcv_data_64",
		      "infiniband:::mlx4_0_1_ext:out_of_buffer");
	put(PORT "1/counters/port_rcv_data", "5000000100\n");
	put(PORT "1/counters_ext/port_rcv_data_64", "4294967295\n");
	put(PORT "1/hw_counters/out_of_buffer", "9\n");
	assert_reads(set, 5000000000, 5, 2);
}

static void a_saturated_counter_is_an_error(void **state)
{
	int set;

	put_ports();
	set = started("infiniband:::mlx4_0_1:link_downed", "infiniband:::mlx4_0_1:port_rcv_data");
	put(PORT "1/counters/link_downed", "254\n");
	assert_reads(set, 4, 0);
	put(PORT "1/counters/port_rcv_data", "4294967295\n");
	assert_read_fails(set, PAPI_ECLOST, "maximum");
	put(PORT "1/counters/port_rcv_data", "100\n");
	put(PORT "1/counters/link_downed", "255\n");
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_code(PAPI_start(set), PAPI_ECLOST);
	assert_reason("maximum");
}

static void a_saturated_counter_is_refused_and_spares_the_others(void **state)
{
	int set;

	put_ports();
	put(PORT "1/counters/port_xmit_wait", "4294967295\n");
	assert_int_equal(component("infiniband")->num_native_events, 4);
	set = events("infiniband:::mlx4_0_1:port_rcv_data");
	assert_code(PAPI_add_named_event(set, "infiniband:::mlx4_0_1:port_xmit_wait"), PAPI_ECLOST);
	assert_reason("perfquery -R");
	start(add_all(set, "infiniband:::mlx4_0_1:link_downed"));
	put(PORT "1/counters/port_rcv_data", "130\n");
	assert_reads(set, 30, 0);
}

static void traffic_counters_have_upstreams_names_too(void **state)
{
	int set;

	put_ports();
	put(PORT "1/counters/port_xmit_packets", "1\n");
	put(PORT "1/counters_ext/port_xmit_packets", "1\n");
	set = started("infiniband:::mlx4_0_1_ext:port_rcv_data",
		      "infiniband:::mlx4_0_1:port_rcv_data",
		      "infiniband:::mlx4_0_1_ext:port_xmit_packets");
	put(PORT "1/counters/port_rcv_data", "108\n");
	put(PORT "1/counters_ext/port_xmit_packets", "4\n");
	assert_reads(set, 8, 8, 3);
	assert_code(PAPI_query_named_event("infiniband:::mlx4_0_1_ext:link_downed"), PAPI_ENOEVNT);
	/* Each file is listed once. */
	assert_int_equal(component("infiniband")->num_native_events, 6);
}

static void a_device_may_have_counters_of_its_own(void **state)
{
	int set;

	put("/sys/class/infiniband/efa_0/hw_counters/lifespan", "10\n");
	put("/sys/class/infiniband/efa_0/hw_counters/submitted_cmds", "10\n");
	assert_int_equal(component("infiniband")->num_native_events, 1);
	set = started("infiniband:::efa_0_ext:submitted_cmds");
	put("/sys/class/infiniband/efa_0/hw_counters/submitted_cmds", "12\n");
	assert_reads(set, 2);
}

static void a_reset_by_someone_else_ends_the_measurement(void **state)
{
	int set;

	put_ports();
	set = started("infiniband:::mlx4_0_1:port_rcv_data");
	put(PORT "1/counters/port_rcv_data", "3\n");
	assert_read_fails(set, PAPI_ECLOST, "has reset");
	put(PORT "1/counters/port_rcv_data", "500\n");
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	start(set);
	put(PORT "1/counters/port_rcv_data", "520\n");
	assert_reads(set, 20);
}

static void an_old_lustre_is_read_from_proc(void **state)
{
	int set;

	put(OLD_LUSTRE "stats", "snapshot_time             1409777887.590578 secs.usecs\n"
				"read_bytes                2 samples [bytes] 10 90 100\n");
	put(OLD_LUSTRE "read_ahead_stats", "snapshot_time 1409777887.590578 secs.usecs\n"
					   "read but discarded        1 samples [pages]\n");
	set = started("lustre:::home-ffff01_llread", "lustre:::home-ffff01_llwrite",
		      "lustre:::home-ffff01_wrong_readahead");
	put(OLD_LUSTRE "stats", "snapshot_time             1409777888.590578 secs.usecs\n"
				"read_bytes                3 samples [bytes] 10 900 1000\n"
				"write_bytes               1 samples [bytes] 77 77 77\n");
	put(OLD_LUSTRE "read_ahead_stats", "snapshot_time 1409777888.590578 secs.usecs\n"
					   "read but discarded        4 samples [pages]\n");
	assert_reads(set, 900, 77, 3 * sysconf(_SC_PAGESIZE));
}

#define LUSTRE_TIMES                                                  \
	"snapshot_time             1689000000.123456789 secs.nsecs\n" \
	"start_time                1688000000.000000000 secs.nsecs\n" \
	"elapsed_time              1000000.123456789 secs.nsecs\n"

static void a_current_lustre_is_read_from_debugfs(void **state)
{
	int set;

	put(NEW_LUSTRE "stats", LUSTRE_TIMES);
	put(NEW_LUSTRE "read_ahead_stats", LUSTRE_TIMES);
	set = started("lustre:::scratch-ffff02_llread", "lustre:::scratch-ffff02_wrong_readahead");
	put(NEW_LUSTRE "read_ahead_stats", LUSTRE_TIMES "read_but_discarded 2 samples [pages]\n");
	put(NEW_LUSTRE "stats", LUSTRE_TIMES "read_bytes 2 samples [bytes] 10 20 30 500\n"
					     "read       2 samples [usecs] 1 2 3 5\n");
	assert_reads(set, 30, 2 * sysconf(_SC_PAGESIZE));

	put(NEW_LUSTRE "stats", LUSTRE_TIMES "read_bytes 2 samples [bytes] 10 20 3");
	assert_read_fails(set, PAPI_ESYS, "cut short");
	put(NEW_LUSTRE "stats", "");
	assert_read_fails(set, PAPI_ESYS, "cut short");
	put(NEW_LUSTRE "stats", LUSTRE_TIMES);
	assert_read_fails(set, PAPI_ECLOST, "has reset");
}

static void assert_lustre_denied(void **state, const char *lockdown, const char *remedy)
{
	put("/sys/kernel/security/lockdown", lockdown);
	PAPI_shutdown();
	init_papi(state);
	assert_int_equal(component("lustre")->disabled, PAPI_EPERM);
	assert_non_null(strstr(component("lustre")->disabled_reason, remedy));
}

static void the_remedy_for_a_hidden_lustre_depends_on_lockdown(void **state)
{
	put("/sys/fs/lustre/llite/scratch-ffff02/blocksize", "4096\n");
	put(NEW_LUSTRE "stats", LUSTRE_TIMES);
	override_modes(false);
	require(!chmod("/sys/kernel/debug", 0));
	assert_lustre_denied(state, "[none] integrity confidentiality\n", "remount,mode=755");
	assert_lustre_denied(state, "none [integrity] confidentiality\n", "boot without lockdown");

	/* Root finds the files, but may not open them. */
	require(!chmod("/sys/kernel/debug", 0700) && !chmod(NEW_LUSTRE "stats", 0));
	assert_lustre_denied(state, "none [integrity] confidentiality\n", "boot without lockdown");
	/* As in a container, which has no securityfs. */
	assert_lustre_denied(state, "", "boot without lockdown");
}

static void a_lustre_without_debugfs_says_how_to_mount_it(void **state)
{
	put("/sys/fs/lustre/llite/scratch-ffff02/blocksize", "4096\n");
	assert_int_equal(component("lustre")->disabled, PAPI_ENOSUPP);
	assert_non_null(strstr(component("lustre")->disabled_reason, "mount -t debugfs"));
}

/* The report is written at exit. */
static void run_region(void *argument)
{
	int fd = open("/dev/null", O_WRONLY);

	put(HWMON "0/temp1_input", "40000\n");
	setenv("PAPI_EVENTS", "perf::TASK-CLOCK,io:::wchar,coretemp:::hwmon0:temp1_input", 1);
	setenv("PAPI_OUTPUT_DIRECTORY", "/sys", 1);
	assert_int_equal(write(fd, "before", 6), 6);
	assert_ok(PAPI_hl_region_begin("work"));
	assert_int_equal(write(fd, "twelve bytes", 12), 12);
	put(HWMON "0/temp1_input", "61000\n");
	burn_ms(20);
	assert_ok(PAPI_hl_region_end("work"));
	exit(EXIT_SUCCESS);
}

static void regions_report_events_of_three_components(void **state)
{
	/* This skips the test if the clock cannot be counted. */
	empty_set();
	PAPI_shutdown();
	in_child(run_region, NULL);
	/* The 12 bytes, and the sensor's new text. */
	shell("jq -e '.threads[].regions[] | .[\"io:::wchar\"] == \"18\" and "
	      ".[\"coretemp:::hwmon0:temp1_input\"] == \"61000\" and "
	      "(.[\"perf::TASK-CLOCK\"] | tonumber) > 1e7' /sys/papi_hl_output/*.json >/dev/null");
}

static void garble_a_sensor(void *unused)
{
	setenv("PAPI_EVENTS", "coretemp:::hwmon0:temp1_input,coretemp:::hwmon0:temp2_input", 1);
	setenv("PAPI_OUTPUT_DIRECTORY", "/sys", 1);
	assert_ok(PAPI_hl_region_begin("outer"));
	assert_ok(PAPI_hl_region_begin("garbled"));
	put(HWMON "0/temp1_input", "none\n");
	put(HWMON "0/temp2_input", "52000\n");
	assert_ok(PAPI_hl_region_end("garbled"));
	put(HWMON "0/temp1_input", "61000\n");
	assert_ok(PAPI_hl_region_end("outer"));
	exit(EXIT_SUCCESS);
}

static void a_sensor_that_fails_in_a_region_spares_the_others(void **state)
{
	put(HWMON "0/temp1_input", "40000\n");
	put(HWMON "0/temp2_input", "50000\n");
	PAPI_shutdown();
	in_child(garble_a_sensor, NULL);
	shell("jq -e '.threads[] | (.incomplete_regions[\"1\"] | "
	      ".[\"coretemp:::hwmon0:temp2_input\"] == \"52000\" and "
	      "(.reason | test(\"temp1_input has no value\"))) and "
	      ".regions[\"0\"][\"coretemp:::hwmon0:temp1_input\"] == \"61000\"' "
	      "/sys/papi_hl_output/*.json >/dev/null");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(an_absent_component_keeps_its_index_and_says_why),
		tree_test(a_preset_wakes_no_other_component),
		tree_test(sensors_are_levels),
		tree_test(hwmon_gives_power_and_energy),
		tree_test(a_faulty_sensor_gives_no_value),
		tree_test(a_garbled_file_is_an_error),
		tree_test(stealtime_is_read_for_each_of_many_cpus),
		tree_test(active_ports_give_deltas),
		tree_test(a_saturated_counter_is_an_error),
		tree_test(a_saturated_counter_is_refused_and_spares_the_others),
		tree_test(traffic_counters_have_upstreams_names_too),
		tree_test(a_device_may_have_counters_of_its_own),
		tree_test(a_reset_by_someone_else_ends_the_measurement),
		tree_test(an_old_lustre_is_read_from_proc),
		tree_test(a_current_lustre_is_read_from_debugfs),
		tree_test(the_remedy_for_a_hidden_lustre_depends_on_lockdown),
		tree_test(a_lustre_without_debugfs_says_how_to_mount_it),
		tree_test(regions_report_events_of_three_components),
		tree_test(a_sensor_that_fails_in_a_region_spares_the_others),
	};

	return enter_namespaces(CLONE_NEWNS) ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
