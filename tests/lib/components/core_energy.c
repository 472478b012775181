// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rapl component on the PMUs of an AMD processor. Their files are made up, and point to the
 * kernel's CPU clock, so each counter runs at 1 W. Counting a whole CPU needs root.
 */
#include "tree.h"

#define PMUS "/sys/bus/event_source/devices/"

#define PUT_PMU(pmu, event, cpus)                                   \
	do {                                                        \
		put(PMUS pmu "/type", "1\n");                       \
		put(PMUS pmu "/cpumask", cpus "\n");                \
		put(PMUS pmu "/format/event", "config:0-7\n");      \
		put(PMUS pmu "/events/" event, "event=0\n");        \
		put(PMUS pmu "/events/" event ".unit", "Joules\n"); \
		put(PMUS pmu "/events/" event ".scale", "1e-9\n");  \
	} while (0)

static void each_core_has_its_energy_and_pp0_is_their_sum(void **state)
{
	long long values[4], elapsed;
	int set;

	put("/sys/devices/system/cpu/cpu0/topology/physical_package_id", "0\n");
	put("/sys/devices/system/cpu/cpu1/topology/physical_package_id", "0\n");
	put("/sys/devices/system/cpu/online", "0-1\n");
	PUT_PMU("power", "energy-pkg", "0");
	PUT_PMU("power_core", "energy-core", "0-1");

	/* Those below, each also with _CNT. */
	assert_int_equal(component("rapl")->num_native_events, 8);
	set = events("rapl:::PACKAGE_ENERGY:PACKAGE0", "rapl:::CORE_ENERGY:CPU0",
		     "rapl:::CORE_ENERGY:CPU1", "rapl:::PP0_ENERGY:PACKAGE0");
	elapsed = -PAPI_get_real_nsec();
	start(set);
	usleep(100000);
	assert_ok(PAPI_stop(set, values));
	elapsed += PAPI_get_real_nsec();
	/* The kernel's CPU clock is not slewed, as the clocks for sleeping and for real time are. */
	for (int i = 0; i < 3; i++)
		assert_between(values[i], 0.99e8, 1.01 * elapsed);
	assert_between(values[3], 1.98e8, 2.02 * elapsed);

	assert_code(PAPI_query_named_event("rapl:::CORE_ENERGY:CPU2"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event("rapl:::CORE_ENERGY:PACKAGE0"), PAPI_ENOEVNT);
	assert_code(PAPI_query_named_event("rapl:::PP0_ENERGY:PACKAGE1"), PAPI_ENOEVNT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(each_core_has_its_energy_and_pp0_is_their_sum),
	};

	/* Not a user namespace, in which root would lose the right to count a CPU. */
	if (!can_count_cpu(0) || !can_count_cpu(1) || unshare(CLONE_NEWNS)) {
		printf("ok - energy of cores # SKIP it needs root and two CPUs: %m\n1..1\n");
		return 0;
	}
	setenv("PAPI_BACKEND", "perf", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
