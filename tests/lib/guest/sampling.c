// SPDX-License-Identifier: BSD-3-Clause
#include <poll.h>
#include <unistd.h>

#include "guest.h"

#define PERIOD 200000
#define TURNS 10050000LL

static PAPIX_sample_t samples[4096];

static int sample(int set, long long period, unsigned int capacity)
{
	PAPIX_sampling_t sampling = { .period = period, .capacity = capacity };

	add_all(set, "PAPI_TOT_INS");
	assert_ok(PAPIX_sample(set, PAPI_TOT_INS, &sampling, sizeof(sampling)));
	return set;
}

static int take_samples(int set)
{
	int count = PAPIX_read_samples(set, samples, sizeof(samples[0]), NR_OF(samples));

	assert_true(count >= 0);
	return count;
}

static PAPIX_sample_totals_t totals_of(int set)
{
	PAPIX_sample_totals_t totals;

	assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	return totals;
}

/* The emulated arm64 interrupts only at the next tick, and so merges overflows. */
static void assert_overflows(long long overflows, long long low, long long high)
{
	assert_between(overflows, pmu_is("arm") ? 1 : low, high);
}

static void a_sample_says_where_who_and_when(void **state)
{
	int set = sample(set_of("perf::TASK-CLOCK"), PERIOD, 0), count;
	long long values[2], time = PAPI_get_real_nsec();

	run_on_cpu(nr_cpus() - 1);
	measure(set, TURNS);
	assert_ok(PAPI_read(set, values));
	count = take_samples(set);
	assert_overflows(count, values[1] / PERIOD, values[1] / PERIOD);
	for (int i = 0; i < count; i++) {
		assert_int_equal(samples[i].event, 1);
		/* On arm64 the last interrupt may be as late as the stop. */
		assert_true(is_in_spin(samples[i].address) ||
			    (pmu_is("arm") && i && i == count - 1));
		assert_int_equal(samples[i].pid, getpid());
		assert_int_equal(samples[i].tid, getpid());
		assert_int_equal(samples[i].cpu, nr_cpus() - 1);
		assert_int_equal(samples[i].period, PERIOD);
		assert_between(samples[i].time, time, PAPI_get_real_nsec());
		time = samples[i].time;
	}
	assert_int_equal(totals_of(set).overflows, count);
	assert_int_equal(take_samples(set), 0);
}

static void received_and_lost_add_up(void **state)
{
	int set = sample(empty_set(), PERIOD / 4, 64), received;
	long long count;

	assert_int_equal(set_sampling_limit(NO_SAMPLING_LIMIT, 0), 0);
	assert_ok(PAPI_start(set));
	spin(TURNS);
	received = take_samples(set);
	spin(TURNS);
	assert_ok(PAPI_stop(set, &count));
	received += take_samples(set);
	assert_true(totals_of(set).lost > 0);
	assert_int_equal(received + totals_of(set).lost, count / (PERIOD / 4));
	assert_int_equal(totals_of(set).overflows, count / (PERIOD / 4));

	/* None of that belongs to the next run. */
	count = measure(set, PERIOD + 1000);
	assert_int_equal(take_samples(set), count / (PERIOD / 4));
	assert_int_equal(totals_of(set).lost, 0);
	assert_int_equal(set_sampling_limit(DEFAULT_SAMPLING_LIMIT, 0), 0);
}

static void the_descriptor_wakes_at_the_mark(void **state)
{
	PAPIX_sampling_t sampling = { .period = PERIOD, .wakeup = 10 };
	struct pollfd ready = { .events = POLLIN };
	int set = set_of("PAPI_TOT_INS");

	assert_ok(PAPIX_sample(set, PAPI_TOT_INS, &sampling, sizeof(sampling)));
	assert_ok(PAPI_start(set));
	ready.fd = PAPIX_sample_fd(set);
	spin(5 * PERIOD / 2);
	assert_int_equal(poll(&ready, 1, 0), 0);
	spin(6 * PERIOD / 2);
	assert_int_equal(poll(&ready, 1, 1000), 1);
	assert_int_equal(take_samples(set), 11);
	assert_int_equal(poll(&ready, 1, 0), 0);
}

static void the_caller_is_told_what_precision_it_got(void **state)
{
	PAPIX_sampling_t sampling = { .period = PERIOD, .precision = PAPIX_PRECISION_EXACT };
	int set = set_of("PAPI_TOT_CYC");

	/* The guests that run this have no PEBS or IBS. */
	assert_false(PAPI_get_component_info(0)->precise_intr);
	assert_ok(PAPIX_sample(set, PAPI_TOT_CYC, &sampling, sizeof(sampling)));
	assert_int_equal(sampling.precision, PAPIX_PRECISION_NONE);

	sampling.precision = PAPIX_PRECISION_CONSTANT;
	sampling.flags = PAPIX_SAMPLING_REQUIRE_PRECISION;
	assert_code(PAPIX_sample(set, PAPI_TOT_CYC, &sampling, sizeof(sampling)), PAPI_ENOSUPP);
	assert_reason("precision");
	measure(set, TURNS);
	assert_true(take_samples(set) > 0);
	assert_false(samples[0].flags & PAPIX_SAMPLE_EXACT);
}

static void a_poller_is_woken_by_an_attached_process(void **state)
{
	struct worker worker = worker_start();
	struct pollfd ready = { .events = POLLIN };
	int set = bound_set(), count;

	assert_ok(PAPI_attach(set, worker.pid));
	assert_ok(PAPI_start(sample(set, PERIOD, 0)));
	ready.fd = PAPIX_sample_fd(set);
	worker_exec(&worker, "usleep 100000; i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done");
	assert_int_equal(poll(&ready, 1, 60000), 1);
	worker_finish(&worker);
	count = take_samples(set);
	assert_true(count > 0);
	for (int i = 0; i < count; i++)
		assert_int_equal(samples[i].pid, worker.pid);
}

static void spin_on_cpu(void *cpu)
{
	run_on_cpu((int)(intptr_t)cpu % nr_cpus());
	spin(TURNS);
}

static void children_on_all_cpus_write_one_ring(void **state)
{
	int set = bound_set(), count, of_child[4] = { 0 };
	pid_t children[NR_OF(of_child)];

	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(sample(set, PERIOD, 1024)));
	for (intptr_t i = 0; i < NR_OF(children); i++)
		children[i] = start_child(spin_on_cpu, (void *)i);
	for (int i = 0; i < NR_OF(children); i++)
		assert_child_succeeds(children[i]);
	assert_ok(PAPI_stop(set, NULL));

	count = take_samples(set);
	assert_int_equal(count, totals_of(set).overflows);
	for (int i = 0; i < count; i++) {
		for (int child = 0; child < NR_OF(children); child++)
			of_child[child] += samples[i].pid == children[child] &&
					   samples[i].cpu == child % nr_cpus() &&
					   is_in_spin(samples[i].address);
	}
	/* Related tasks swap counters when one follows the other, and with them partial periods. */
	for (int child = 0; child < NR_OF(children); child++)
		assert_overflows(of_child[child], 2 * TURNS / PERIOD - 15, 2 * TURNS / PERIOD + 15);
	assert_overflows(count, 4 * (2 * TURNS / PERIOD) - 4, 4 * (2 * TURNS / PERIOD) + 5);
}

static void a_cpu_wide_set_samples_whoever_runs(void **state)
{
	int set = bound_set(), count, of_child = 0;
	pid_t child;

	allow("cpu");
	assert_ok(set_cpu(set, 0));
	assert_ok(PAPI_start(sample(set, PERIOD, 0)));
	child = start_child(spin_on_cpu, NULL);
	assert_child_succeeds(child);
	assert_ok(PAPI_stop(set, NULL));
	count = take_samples(set);
	for (int i = 0; i < count; i++)
		of_child += samples[i].pid == child && samples[i].cpu == 0;
	assert_overflows(of_child, 2 * TURNS / PERIOD - 1, 2 * TURNS / PERIOD + 2);
}

static int count_kernel_samples(int set)
{
	int count, in_kernel = 0;

	assert_ok(PAPI_start(set));
	for (int i = 0; i < 100; i++)
		usleep(500);
	assert_ok(PAPI_stop(set, NULL));
	count = take_samples(set);
	assert_true(count > 0);
	for (int i = 0; i < count; i++) {
		assert_int_equal(!!(samples[i].flags & PAPIX_SAMPLE_KERNEL),
				 samples[i].address >> 63);
		in_kernel += !!(samples[i].flags & PAPIX_SAMPLE_KERNEL);
	}
	return in_kernel;
}

/* A context switch happens in the kernel, so that is where each of its interrupts comes. */
static void kernel_addresses_need_the_kernel_right(void **state)
{
	PAPIX_sampling_t sampling = { .period = 10 };
	int set = set_of("perf::CS");

	assert_ok(PAPIX_sample(set, code_of("perf::CS"), &sampling, sizeof(sampling)));
	assert_int_equal(count_kernel_samples(set), 0);
	assert_true(samples[0].flags & PAPIX_SAMPLE_DEFERRED);
	assert_true(samples[0].address != 0);

	allow("kernel");
	assert_ok(set_domain(set, PAPI_DOM_ALL));
	assert_true(count_kernel_samples(set) > 0);
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(a_sample_says_where_who_and_when),
		papi_test(the_caller_is_told_what_precision_it_got),
		papi_test(a_poller_is_woken_by_an_attached_process),
		papi_test(children_on_all_cpus_write_one_ring),
		privileged_test(a_cpu_wide_set_samples_whoever_runs),
	};
	const struct CMUnitTest x86[] = {
		papi_test(received_and_lost_add_up),
		papi_test(the_descriptor_wakes_at_the_mark),
	};
	const struct CMUnitTest device[] = { privileged_test(
		kernel_addresses_need_the_kernel_right) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (!pmu_is("arm") && cmocka_run_group_tests(x86, NULL, NULL)) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL));
}
