// SPDX-License-Identifier: BSD-3-Clause
/* What a package counts outside its cores: energy, and on Zen 4 a memory controller's traffic. */
#include <unistd.h>

#include "guest.h"
#include "loops.h"

/* The model's power, at which the package's 32-bit register wraps every 3.2 seconds. */
#define PACKAGE_WATTS 80
#define CORES_WATTS 50
#define DRAM_WATTS 10
#define PAST_A_WRAP_NS 3300000000LL

#define READS "amd_umc_0/event=0xa,rdwrmask=1/:cpu=0"
#define WRITES "amd_umc_0/event=0xa,rdwrmask=2/:cpu=1"

/* The guest's clock is calibrated, so its seconds are not quite the model's. */
static void assert_power(double joules, long long least_ns, long long most_ns, int watts)
{
	assert_between(joules, 0.95 * watts * least_ns / 1e9, 1.05 * watts * most_ns / 1e9);
}

/* The rapl component's driver polls the register. The powercap component must be read in time. */
static void energy_is_right_across_a_wrap(void **state)
{
	long long nanojoules[3], microjoules, before, started, least;
	int rapl, powercap;

	allow("uncore");
	assert_int_equal(root_shell("chmod a+r /sys/class/powercap/intel-rapl:*/energy_uj"), 0);
	rapl = set_of("rapl:::PACKAGE_ENERGY:PACKAGE0");
	if (pmu_is("intel"))
		add_all(rapl, "rapl:::PP0_ENERGY:PACKAGE0", "rapl:::DRAM_ENERGY:PACKAGE0");
	powercap = set_of("powercap:::ENERGY_UJ:ZONE0");

	before = PAPI_get_real_nsec();
	assert_ok(PAPI_start(rapl));
	assert_ok(PAPI_start(powercap));
	started = PAPI_get_real_nsec();
	while ((least = PAPI_get_real_nsec() - started) < PAST_A_WRAP_NS) {
		usleep(200000);
		assert_ok(PAPI_read(powercap, &microjoules));
	}
	assert_ok(PAPI_stop(powercap, &microjoules));
	assert_ok(PAPI_stop(rapl, nanojoules));

	assert_power(microjoules / 1e6, least, PAPI_get_real_nsec() - before, PACKAGE_WATTS);
	assert_power(nanojoules[0] / 1e9, least, PAPI_get_real_nsec() - before, PACKAGE_WATTS);
	if (pmu_is("intel")) {
		assert_power(nanojoules[1] / 1e9, least, PAPI_get_real_nsec() - before,
			     CORES_WATTS);
		assert_power(nanojoules[2] / 1e9, least, PAPI_get_real_nsec() - before, DRAM_WATTS);
	}
}

/* Both CPUs use the one controller. The tolerances are for the kernel's accesses. */
static void a_memory_controller_counts_lines_read_and_written(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	long long lines = 4 * chain.size / LINE_SIZE, counts[2];
	int set;

	allow("uncore");
	set = set_of(READS, WRITES);
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		run_on_cpu(cpu);
		assert_ok(PAPI_start(set));
		chase(lines / 4, &chain);
		assert_ok(PAPI_reset(set));
		chase(lines, &chain);
		assert_ok(PAPI_read(set, counts));
		assert_between(counts[0], 0.99 * lines, 1.1 * lines);
		assert_between(counts[1], 0, 0.05 * lines);

		sweep(lines / 4, &chain);
		assert_ok(PAPI_reset(set));
		sweep(lines, &chain);
		assert_ok(PAPI_stop(set, counts));
		assert_between(counts[0], 0.99 * lines, 1.1 * lines);
		assert_between(counts[1], 0.95 * lines, 1.05 * lines);
	}
	chain_destroy(&chain);
}

/* The controller has four counters, and the kernel lets a fifth event take turns. */
static void too_many_events_for_a_controller_give_no_exact_counts(void **state)
{
	long long counts[5];
	int set;

	allow("uncore");
	set = set_of(READS, WRITES, "amd_umc_0/event=0xa/:cpu=0", "amd_umc_0/event=5/:cpu=0",
		     "amd_umc_0/event=6/:cpu=0");
	assert_ok(PAPI_start(set));
	usleep(50000);
	assert_code(PAPI_stop(set, counts), PAPI_ECLOST);
}

/* The guest has one socket, so its second CPU stands for all controllers. */
static void a_cpu_chooses_the_controllers_of_its_socket(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	long long counts[2];
	int set;

	allow("uncore");
	set = set_of("amd_umc_0/event=0xa/:cpu=0", "amd_umc/event=0xa/:cpu=1");
	assert_code(PAPI_add_named_event(set, "amd_umc/event=0xa/:cpu=9"), PAPI_EINVAL);
	assert_ok(PAPI_start(set));
	chase(100000, &chain);
	assert_ok(PAPI_stop(set, counts));
	assert_true(counts[0] >= 90000);
	assert_between(counts[1], 0.95 * counts[0], 1.05 * counts[0]);
	chain_destroy(&chain);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = { privileged_test(energy_is_right_across_a_wrap) };
	const struct CMUnitTest amd[] = {
		privileged_test(a_memory_controller_counts_lines_read_and_written),
		privileged_test(too_many_events_for_a_controller_give_no_exact_counts),
		privileged_test(a_cpu_chooses_the_controllers_of_its_socket),
	};

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (pmu_is("amd") && cmocka_run_group_tests(amd, NULL, NULL));
}
