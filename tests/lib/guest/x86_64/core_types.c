// SPDX-License-Identifier: BSD-3-Clause
/*
 * Alder Lake, on the kernel's own driver. In the guest "hybrid" CPU 0 is a big core and CPU 1 a
 * small one. In "big-cores" the small cores are switched off, and their PMU has no CPU.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"
#include "loops.h"

#define TURNS 100000
#define PERIOD 1009

/* A start and a stop take different paths on different types of core. */
#define assert_near(count, expected) assert_between(count, (expected)-500, (expected) + 500)

static char line[LINE_SIZE];

/* One part of the work on CPU 0, and two on CPU 1. */
static void work_on_both(unsigned long turns, void *unused)
{
	run_on_cpu(0);
	load_and_store(turns, line);
	run_on_cpu(1);
	load_and_store(2 * turns, line);
}

static void presets_add_up_over_the_cores(void **state)
{
	int set = set_of("PAPI_TOT_INS", "PAPI_LD_INS", "PAPI_SR_INS", "PAPI_BR_CN", "PAPI_BR_TKN");
	long long counts[5];

	count_loop(set, work_on_both, TURNS, NULL, counts);
	assert_near(counts[0], 3 * 8 * TURNS);
	assert_near(counts[1], 3 * 3 * TURNS);
	assert_near(counts[2], 3 * 2 * TURNS);
	assert_near(counts[3], 3 * TURNS);
	assert_near(counts[4], 3 * TURNS);
}

/* A part's time on the other type of core is not time that it has missed. */
static void an_inherited_count_is_exact(void **state)
{
	struct worker worker = worker_start();
	int set = bound_set();
	long long count;

	assert_ok(PAPI_attach(set, worker.pid));
	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
	worker_exec(&worker, "for cpus in 1 2 1; do "
			     "taskset $cpus guest-tests/known_work alone 20000000 0; done");
	worker_finish(&worker);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 3 * 2 * 20000000, 1.05 * 3 * 2 * 20000000);
}

static void both_cores_sample_precisely(void **state)
{
	static PAPIX_sample_t samples[1024];
	PAPIX_sampling_t sampling = { .period = PERIOD, .precision = PAPIX_PRECISION_EXACT };
	int set = set_of("PAPI_SR_INS"), count, on_cpu[2] = { 0 };

	assert_ok(PAPIX_sample(set, PAPI_SR_INS, &sampling, sizeof(sampling)));
	assert_int_equal(sampling.precision, PAPIX_PRECISION_EXACT);
	assert_ok(PAPI_start(set));
	work_on_both(TURNS / 2, NULL);
	assert_ok(PAPI_stop(set, NULL));
	count = PAPIX_read_samples(set, samples, sizeof(samples[0]), NR_OF(samples));
	for (int i = 0; i < count; i++)
		on_cpu[samples[i].cpu] += (samples[i].flags & PAPIX_SAMPLE_EXACT) &&
					  samples[i].data_address - (uintptr_t)line < LINE_SIZE;
	assert_between(on_cpu[0], TURNS / PERIOD - 2, TURNS / PERIOD + 2);
	assert_between(on_cpu[1], 2 * TURNS / PERIOD - 2, 2 * TURNS / PERIOD + 2);
}

static void an_event_of_one_type_counts_only_there(void **state)
{
	long long counts[2];

	count_loop(set_of("cpu_core/r81d0/", "cpu_atom/r81d0/"), work_on_both, TURNS, NULL, counts);
	assert_near(counts[0], 3 * TURNS);
	assert_near(counts[1], 2 * 3 * TURNS);
}

/* A small core faults on the rdpmc of a counter that only the big cores have. */
static void each_type_fills_its_own_counters(void **state)
{
	static const char *const codes[] = { "00c4", "11c4", "01c4", "20c4", "10c4",
					     "02c4", "08c4", "40c4", "00c5" };
	long long counts[16];
	int set = empty_set();
	char name[32];

	for (int i = 0; i <= 8; i++) {
		snprintf(name, sizeof(name), "cpu_core/r%s/", codes[i]);
		assert_code(PAPI_add_named_event(set, name), i < 8 ? PAPI_OK : PAPI_ECNFLCT);
	}
	for (int i = 0; i <= 6; i++) {
		snprintf(name, sizeof(name), "cpu_atom/r%s/", codes[i]);
		assert_code(PAPI_add_named_event(set, name), i < 6 ? PAPI_OK : PAPI_ECNFLCT);
	}
	count_loop(set, work_on_both, TURNS, NULL, counts);
	for (int i = 0; i < 4; i++)
		assert_near(counts[i], TURNS);
	assert_near(counts[8], 2 * TURNS);
}

static int restore_second_cpu(void **state)
{
	shut_papi_down(state);
	return switch_second_cpu(1);
}

static void presets_count_while_the_small_cores_are_offline(void **state)
{
	long long counts[2];

	run_on_cpu(0);
	assert_int_equal(switch_second_cpu(0), 0);
	init_papi(state);
	count_loop(set_of("PAPI_TOT_INS", "PAPI_LD_INS"), load_and_store, TURNS, line, counts);
	assert_near(counts[0], 8 * TURNS);
	assert_near(counts[1], 3 * TURNS);
	if (on_device())
		assert_int_equal(
			root_shell("papi doctor 2>&1 | grep -q 'a type of core is offline'"), 0);
}

/* @set has been built while the small core was offline, and has one event. */
static void assert_work_on_the_small_core_is_missed(int set)
{
	long long count;
	double coverage;

	assert_between(usual_count(set, TURNS), 2 * TURNS, 2 * TURNS + 2000);
	assert_ok(PAPI_start(set));
	run_on_cpu(1);
	spin(TURNS);
	run_on_cpu(0);
	spin(TURNS);
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	assert_reason("offline at PAPI_library_init()");
	assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
	assert_true(coverage > 0 && coverage < 1);
	assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
}

static void cores_that_come_online_later_are_not_missed_silently(void **state)
{
	int earlier, inherited;
	long long count;

	run_on_cpu(0);
	assert_int_equal(switch_second_cpu(0), 0);
	init_papi(state);
	earlier = set_of("PAPI_TOT_INS");
	assert_int_equal(switch_second_cpu(1), 0);
	assert_work_on_the_small_core_is_missed(earlier);
	assert_work_on_the_small_core_is_missed(set_of("PAPI_TOT_INS"));
	inherited = bound_set();
	assert_ok(set_inherit(inherited));
	assert_work_on_the_small_core_is_missed(add_all(inherited, "PAPI_TOT_INS"));

	shut_papi_down(state);
	init_papi(state);
	count_loop(set_of("PAPI_TOT_INS"), work_on_both, TURNS, NULL, &count);
	assert_near(count, 3 * 8 * TURNS);
}

/* A child that runs on @cpu until it is killed. */
static void spin_for_ever(void *cpu)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	run_on_cpu(*(int *)cpu);
	for (;;)
		spin(TURNS);
}

static int inherited_set_on(pid_t pid)
{
	int set = bound_set();

	assert_ok(PAPI_attach(set, pid));
	assert_ok(set_inherit(set));
	return add_all(set, "PAPI_TOT_INS");
}

/* The parts are read one after the other, and meanwhile the target runs on. */
static void a_running_target_is_not_taken_for_a_loss(void **state)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		pid_t child = start_child(spin_for_ever, &cpu);
		int set = inherited_set_on(child), nr_errors = 0, when_shared;
		long long count, sum = 0;

		run_on_cpu(!cpu);
		for (int round = 0; round < 10; round++) {
			assert_ok(PAPI_start(set));
			usleep(2000);
			nr_errors += !!PAPI_read(set, &count);
			nr_errors += !!PAPI_accum(set, &sum);
			nr_errors += !!PAPI_read(set, &count);
			nr_errors += !!PAPI_reset(set);
			nr_errors += !!PAPI_stop(set, &count);
		}
		/* A real loss still shows: no core has counters for so many sets. */
		assert_ok(PAPI_start(set));
		for (int i = 0; i < 2 * ALL_COUNTERS; i++)
			assert_ok(PAPI_start(inherited_set_on(child)));
		usleep(500000);
		when_shared = PAPI_stop(set, &count);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		assert_int_equal(nr_errors, 0);
		assert_true(sum > 0);
		assert_code(when_shared, PAPI_ECLOST);
	}
}

static void a_multiplexed_set_that_fits_is_exact(void **state)
{
	for (int round = 0; round < 4; round++) {
		int cpu = round % 2, set = bound_set(), nr_inexact = 0;
		pid_t child = start_child(spin_for_ever, &cpu);
		long long count;
		double coverage;

		run_on_cpu(!cpu);
		assert_ok(PAPI_attach(set, child));
		assert_ok(round < 2 ? PAPI_OK : set_inherit(set));
		assert_ok(PAPI_set_multiplex(set));
		add_all(set, "PAPI_TOT_INS");
		for (int run = 0; run < 5; run++) {
			assert_ok(PAPI_start(set));
			usleep(2000);
			assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
			assert_ok(PAPI_stop(set, &count));
			nr_inexact += coverage < 1;
		}
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		assert_int_equal(nr_inexact, 0);
	}
}

/* The rival takes a fixed counter and two general ones, which leaves four on the small core. */
static void the_callers_type_of_core_does_not_decide_what_fits(void **state)
{
	static const char *const codes[] = { "00c4", "11c4", "01c4", "20c4", "10c4" };
	char name[32];

	rival_takes(3);
	for (int cpu = 0; cpu < 2; cpu++) {
		int set = empty_set();

		run_on_cpu(cpu);
		for (int i = 0; i <= 4; i++) {
			snprintf(name, sizeof(name), "cpu_atom/r%s/", codes[i]);
			assert_code(PAPI_add_named_event(set, name),
				    i < 4 ? PAPI_OK : PAPI_ECNFLCT);
		}
	}
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(presets_add_up_over_the_cores),
		papi_test(an_inherited_count_is_exact),
		papi_test(both_cores_sample_precisely),
	};
	const struct CMUnitTest hybrid[] = {
		papi_test(an_event_of_one_type_counts_only_there),
		papi_test(each_type_fills_its_own_counters),
		papi_test(a_running_target_is_not_taken_for_a_loss),
		papi_test(a_multiplexed_set_that_fits_is_exact),
		privileged_test(the_callers_type_of_core_does_not_decide_what_fits),
		cmocka_unit_test_teardown(cores_that_come_online_later_are_not_missed_silently,
					  restore_second_cpu),
		cmocka_unit_test_teardown(presets_count_while_the_small_cores_are_offline,
					  restore_second_cpu),
	};

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (guest_is("hybrid") && cmocka_run_group_tests(hybrid, NULL, NULL));
}
