// SPDX-License-Identifier: BSD-3-Clause
/* Counting something other than the caller's user mode. */
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

#define TURNS 2000000LL

static int attached_set(pid_t tid)
{
	int set = bound_set();

	assert_ok(PAPI_attach(set, tid));
	return add_all(set, "PAPI_TOT_INS");
}

static long long count_worker(int set, const struct worker *worker, unsigned long turns)
{
	long long count;

	assert_ok(PAPI_start(set));
	worker_spin(worker, turns);
	assert_ok(PAPI_stop(set, &count));
	return count;
}

static void an_attached_process_counts_exactly(void **state)
{
	struct worker worker = worker_start();
	int set = attached_set(worker.pid), status;

	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED | PAPI_ATTACHED);
	assert_int_equal(count_worker(set, &worker, 1 + TURNS) - count_worker(set, &worker, 1),
			 2 * TURNS);
	worker_finish(&worker);
}

static void several_run_at_once_and_are_readable_after_exit(void **state)
{
	struct worker workers[3];
	int sets[3], own = set_of("PAPI_TOT_INS");
	long long count;

	for (int i = 0; i < 3; i++) {
		workers[i] = worker_start();
		sets[i] = attached_set(workers[i].pid);
		assert_ok(PAPI_start(sets[i]));
	}
	assert_between(measure(own, TURNS), 2 * TURNS, 2 * TURNS + 1000);
	for (int i = 0; i < 3; i++) {
		worker_spin(&workers[i], (i + 1) * TURNS);
		worker_finish(&workers[i]);
	}
	for (int i = 0; i < 3; i++) {
		assert_ok(PAPI_read(sets[i], &count));
		assert_between(count, 2 * (i + 1) * TURNS, 2 * (i + 1) * TURNS + 5000);
		assert_ok(PAPI_stop(sets[i], NULL));
		assert_ok(PAPI_remove_event(sets[i], PAPI_TOT_INS));
	}
}

static pthread_barrier_t meeting;

static void *spin_when_told(void *tid)
{
	*(pid_t *)tid = (pid_t)syscall(SYS_gettid);
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	spin(TURNS);
	return NULL;
}

static void a_thread_can_be_attached_and_detached(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	pthread_t thread;
	long long count;
	pid_t tid;

	pthread_barrier_init(&meeting, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, spin_when_told, &tid), 0);
	pthread_barrier_wait(&meeting);
	assert_ok(PAPI_attach(set, tid));
	assert_ok(PAPI_start(set));
	pthread_barrier_wait(&meeting);
	spin(10 * TURNS);
	pthread_join(thread, NULL);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 2 * TURNS, 2 * TURNS + 10000);

	assert_ok(PAPI_detach(set));
	assert_between(measure(set, 3 * TURNS), 6 * TURNS, 6 * TURNS + 1000);
}

static void an_eviction_still_shows_after_the_targets_exit(void **state)
{
	struct worker worker = worker_start();
	int set = attached_set(worker.pid);
	double coverage;

	assert_ok(PAPI_start(set));
	rival_takes(ALL_COUNTERS);
	worker_spin(&worker, TURNS);
	rival_leaves();
	worker_finish(&worker);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	if (!on_device()) {
		assert_ok(PAPIX_get_coverage(set, &coverage));
		assert_true(coverage < 1);
	}
}

static void count_as_pid_one(void *argument)
{
	struct worker worker = worker_start();

	require(getpid() == 1 && worker.pid == 2);
	assert_between(count_worker(attached_set(2), &worker, TURNS), 2 * TURNS, 2 * TURNS + 5000);
}

static void count_in_new_namespaces(void *argument)
{
	require(!unshare(CLONE_NEWUSER | CLONE_NEWPID));
	in_child(count_as_pid_one, NULL);
}

static void ids_are_those_of_the_callers_namespace(void **state)
{
	in_child(count_in_new_namespaces, NULL);
}

static void spin_in_child(void *argument)
{
	spin(TURNS);
}

static void *spin_in_thread(void *argument)
{
	spin(TURNS);
	in_child(spin_in_child, NULL);
	return NULL;
}

static void children_and_threads_are_added_in(void **state)
{
	int set = bound_set();
	struct worker worker;
	double coverage;
	long long count;

	assert_ok(set_inherit(set));
	add_all(set, "PAPI_TOT_INS");
	worker = worker_start();
	worker_spin(&worker, 10 * TURNS);

	for (int run = 0; run < 2; run++) {
		assert_ok(PAPI_start(set));
		worker_spin(&worker, TURNS);
		in_thread(spin_in_thread, NULL);
		assert_ok(PAPI_stop(set, &count));
		assert_between(count, 6 * TURNS, 6 * TURNS + 300000);
		assert_ok(PAPIX_get_coverage(set, &coverage));
		assert_true(coverage == 1);
		/* A child that lives on must not add to the next run. */
		worker_spin(&worker, 10 * TURNS);
	}
	worker_finish(&worker);
}

static void never_called(int set, void *address, long long vector, void *context)
{
}

/* New counters would know nothing of the children that there are. */
static void a_refused_change_keeps_the_children(void **state)
{
	int set = bound_set(), size = 0;
	struct worker worker;
	long long counts[8];

	assert_ok(set_inherit(set));
	while (size < NR_OF(counts) && !PAPI_add_named_event(set, instructions_alias(size)))
		size++;
	worker = worker_start();
	assert_code(PAPI_add_named_event(set, instructions_alias(size)), PAPI_ECNFLCT);
	assert_code(PAPI_add_named_event(set, "perf::PAGE-FAULTS:cpu=0"), PAPI_ECOMBO);
	assert_code(PAPI_overflow(set, code_of(instructions_alias(0)), 100000, 0, never_called),
		    PAPI_EINVAL);

	assert_ok(PAPI_start(set));
	worker_spin(&worker, TURNS);
	assert_ok(PAPI_stop(set, counts));
	for (int i = 0; i < size; i++)
		assert_between(counts[i], 2 * TURNS, 2 * TURNS + 300000);
	worker_finish(&worker);
}

static void counting_can_wait_for_an_exec(void **state)
{
	struct worker worker = worker_start();
	int set = attached_set(worker.pid);
	long long count;

	assert_ok(set_inherit(set));
	assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(PAPI_start(set));
	worker_spin(&worker, 10 * TURNS);
	assert_ok(PAPI_read(set, &count));
	assert_int_equal(count, 0);
	worker_exec(&worker, "/opt/papi/guest-tests/targets spin; true");
	worker_finish(&worker);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 10 * TURNS, 11 * TURNS);
}

static void a_loss_after_the_exec_shows_after_the_exit(void **state)
{
	struct worker worker = worker_start();
	int set = attached_set(worker.pid);
	double coverage;

	assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(PAPI_start(set));
	rival_takes(ALL_COUNTERS);
	worker_exec(&worker, "true");
	worker_finish(&worker);
	assert_ok(PAPIX_get_coverage(set, &coverage));
	assert_true(coverage < 1);
}

static void assert_only_coverage_calls_estimate(int set, const struct worker *worker)
{
	long long count = 0, sum = 7;
	double coverage;

	assert_ok(PAPI_start(set));
	worker_spin(worker, TURNS);
	assert_ok(PAPI_read(set, &count));
	rival_takes(ALL_COUNTERS);
	worker_spin(worker, TURNS);
	rival_leaves();

	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	assert_reason("PAPIX_read_with_coverage");
	assert_code(PAPI_accum(set, &sum), PAPI_ECLOST);
	assert_int_equal(sum, 7);
	assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
	assert_true(count > 2 * TURNS && coverage > 0 && coverage < 1);
	assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	assert_ok(PAPIX_accum_with_coverage(set, &sum, &coverage));
	assert_true(sum > 2 * TURNS && coverage > 0 && coverage < 1);
}

static void a_set_that_is_not_multiplexed_gives_no_unasked_estimate(void **state)
{
	int inherited = bound_set(), cpu_wide = bound_set();
	struct worker worker;

	allow("cpu");
	run_on_cpu(0);
	assert_ok(set_inherit(inherited));
	add_all(inherited, "PAPI_TOT_INS");
	worker = worker_start();
	assert_only_coverage_calls_estimate(inherited, &worker);
	assert_between(count_worker(inherited, &worker, TURNS), 2 * TURNS, 2 * TURNS + 300000);

	assert_ok(set_cpu(cpu_wide, 0));
	assert_only_coverage_calls_estimate(add_all(cpu_wide, "PAPI_TOT_INS"), &worker);
	worker_finish(&worker);
}

static void kernel_mode_needs_leave(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long values[2];

	assert_code(set_domain(set, PAPI_DOM_KERNEL), PAPI_EINVAL_DOM);
	assert_reason(on_device() ? "papi grant" : "perf_event_paranoid");
	assert_code(PAPI_set_domain(PAPI_DOM_KERNEL), PAPI_ENOSUPP);
	assert_code(PAPI_add_named_event(set, "perf::INSTRUCTIONS:k"), PAPI_EPERM);

	allow("kernel");
	assert_true(PAPI_get_component_info(0)->available_domains & PAPI_DOM_KERNEL);
	assert_ok(set_domain(set, PAPI_DOM_KERNEL));
	add_all(set, "perf::INSTRUCTIONS:u");
	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, values));
	assert_true(values[0] > 100 * 500 && values[1] < 100 * 100);
}

static void context_switches_are_counted_or_refused(void **state)
{
	int set = empty_set();
	long long count;

	if (!on_device()) {
		assert_code(PAPI_add_named_event(set, "perf::CS"), PAPI_EPERM);
		assert_reason("happens in the kernel");
		allow("kernel");
	}
	add_all(set, "perf::CS");
	assert_ok(PAPI_start(set));
	for (int i = 0; i < 20; i++)
		usleep(20000);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 15, 100);
}

static void spin_on_last_cpu(void *argument)
{
	run_on_cpu(nr_cpus() - 1);
	spin(10 * TURNS);
}

static void a_cpu_wide_set_counts_everyone_there(void **state)
{
	int set = set_of("PAPI_TOT_INS"), status;
	double coverage;
	long long count;

	assert_false(PAPI_get_component_info(0)->cpu);
	assert_code(set_cpu(set, nr_cpus() - 1), PAPI_EPERM);
	allow("cpu");
	/* The rights in the info are those of the present timer tick. */
	usleep(20000);
	assert_true(PAPI_get_component_info(0)->cpu);
	assert_ok(set_cpu(set, nr_cpus() - 1));
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED | PAPI_CPU_ATTACHED);
	assert_code(PAPI_attach(set, getpid()), PAPI_ECMP);
	assert_code(set_inherit(set), PAPI_ECMP);

	assert_ok(PAPI_start(set));
	in_child(spin_on_last_cpu, NULL);
	assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
	assert_between(count, 20 * TURNS, 20 * TURNS + 300000);
	assert_true(coverage == 1);
}

static void system_granularity_counts_the_callers_cpu(void **state)
{
	int set = set_of("PAPI_TOT_INS");
	long long count;

	allow("cpu");
	run_on_cpu(nr_cpus() - 1);
	assert_ok(PAPI_set_opt(PAPI_GRANUL,
			       &(PAPI_option_t){ .granularity = { 0, set, PAPI_GRN_SYS } }));
	assert_ok(PAPI_start(set));
	in_child(spin_on_last_cpu, NULL);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 20 * TURNS, 20 * TURNS + 300000);
}

static void a_monitor_yields_to_a_users_set(void **state)
{
	int monitor = bound_set(), own = empty_set();
	double coverage;

	allow("cpu");
	run_on_cpu(0);
	assert_ok(set_cpu(monitor, 0));
	assert_ok(PAPI_start(add_all(monitor, "PAPI_TOT_INS")));
	for (int i = 0; PAPI_add_named_event(own, instructions_alias(i)) == PAPI_OK; i++)
		;
	assert_int_equal(usual_count(own, 1 + TURNS) - usual_count(own, 1), 2 * TURNS);
	assert_ok(PAPIX_get_coverage(monitor, &coverage));
	assert_true(coverage < 1);

	/* A stopped set must not go on starving it, once the kernel has had its next look. */
	for (int i = 0; i < 40 && coverage < 1; i++) {
		burn_ms(50);
		assert_ok(PAPI_reset(monitor));
		spin(TURNS);
		assert_ok(PAPIX_get_coverage(monitor, &coverage));
	}
	assert_true(coverage == 1);
}

static void lose_cpu_under(const char *second_event)
{
	int set = bound_set();
	long long counts[2];

	assert_ok(set_cpu(set, 1));
	assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS", second_event)));
	assert_int_equal(switch_second_cpu(0), 0);
	assert_code(PAPI_read(set, counts), PAPI_ECLOST);
	assert_reason("offline");
	assert_code(set_cpu(bound_set(), 1), PAPI_EINVAL);
	assert_int_equal(switch_second_cpu(1), 0);
	assert_code(PAPI_stop(set, counts), PAPI_ECLOST);

	assert_ok(PAPI_start(set));
	in_child(spin_on_last_cpu, NULL);
	assert_ok(PAPI_stop(set, counts));
	assert_true(counts[0] >= 20 * TURNS);
}

/* The perf back end finds that out in one way for a single event, and in another for a group. */
static void a_cpu_that_goes_offline_is_an_error(void **state)
{
	allow("cpu");
	lose_cpu_under(NULL);
	lose_cpu_under("PAPI_TOT_CYC");
}

static void spin_and_fault_on_last_cpu(void *argument)
{
	spin_on_last_cpu(NULL);
	fault_pages(1);
}

/* Each perf event that is opened gets a higher id than all earlier ones. */
static uint64_t newest_event_id(void)
{
	uint64_t id, newest = 0;

	for (int fd = 3; fd < 256; fd++) {
		if (!ioctl(fd, PERF_EVENT_IOC_ID, &id) && id > newest)
			newest = id;
	}
	return newest;
}

static void add_after_cpu_was_offline(const char *first, const char *second, bool is_multiplexed)
{
	int set = bound_set();
	long long counts[2];
	uint64_t newest;

	assert_ok(set_cpu(set, 1));
	assert_ok(is_multiplexed ? PAPI_set_multiplex(set) : PAPI_OK);
	add_all(set, first);
	assert_int_equal(switch_second_cpu(0) || switch_second_cpu(1), 0);
	add_all(set, second);
	/* The start must have nothing left to reopen: a sibling of a lost event can corrupt the kernel. */
	newest = newest_event_id();
	assert_ok(PAPI_start(set));
	assert_int_equal(newest_event_id(), newest);
	in_child(spin_and_fault_on_last_cpu, NULL);
	assert_ok(PAPI_stop(set, counts));
	assert_true(counts[0] > 0 && counts[1] > 0);
}

/* Another event on the CPU, such as the NMI watchdog's, keeps the time of the lost events running. */
static void start_beside_another_set_after_cpu_was_offline(int set)
{
	int other = bound_set();
	long long count;

	assert_int_equal(switch_second_cpu(0) || switch_second_cpu(1), 0);
	assert_ok(set_cpu(other, 1));
	assert_ok(PAPI_start(add_all(other, "perf::CPU-CLOCK")));
	assert_ok(PAPI_start(set));
	in_child(spin_on_last_cpu, NULL);
	assert_ok(PAPI_stop(set, &count));
	assert_true(count >= 20 * TURNS);
	assert_ok(PAPI_stop(other, NULL));
}

static void a_set_counts_although_its_cpu_was_offline_before_the_start(void **state)
{
	int set;

	allow("cpu");
	allow("uncore");
	PAPI_shutdown();
	init_papi(state);
	set = bound_set();
	assert_ok(set_cpu(set, 1));
	start_beside_another_set_after_cpu_was_offline(add_all(set, "PAPI_TOT_INS"));
	start_beside_another_set_after_cpu_was_offline(set_of("msr/tsc/:cpu=1"));
	for (int is_multiplexed = 0; is_multiplexed < 2; is_multiplexed++) {
		add_after_cpu_was_offline("PAPI_TOT_INS", "PAPI_TOT_CYC", is_multiplexed);
		add_after_cpu_was_offline("PAPI_TOT_INS", "perf::CPU-CLOCK", is_multiplexed);
		add_after_cpu_was_offline("perf::CPU-CLOCK", "perf::PAGE-FAULTS", is_multiplexed);
	}
}

static void an_uncore_pmu_needs_a_cpu_and_its_right(void **state)
{
	long long count, before, after;
	int set;

	allow("cpu");
	if (on_device()) {
		assert_code(PAPI_query_named_event("msr/tsc/"), PAPI_ENOEVNT);
		assert_reason("$USER uncore");
		allow("uncore");
		PAPI_shutdown();
		init_papi(state);
	}
	set = empty_set();
	assert_ok(PAPI_assign_eventset_component(set, 1));
	assert_code(PAPI_add_named_event(set, "msr/tsc/"), PAPI_ECOMBO);
	assert_ok(set_cpu(set, 0));
	add_all(set, "msr/tsc/");
	before = PAPI_get_real_cyc();
	assert_ok(PAPI_start(set));
	usleep(200000);
	assert_ok(PAPI_stop(set, &count));
	after = PAPI_get_real_cyc();
	assert_between(count, (after - before) / 10, after - before);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(an_attached_process_counts_exactly),
		papi_test(several_run_at_once_and_are_readable_after_exit),
		papi_test(a_thread_can_be_attached_and_detached),
		privileged_test(an_eviction_still_shows_after_the_targets_exit),
		papi_test(ids_are_those_of_the_callers_namespace),
		papi_test(children_and_threads_are_added_in),
		papi_test(a_refused_change_keeps_the_children),
		papi_test(counting_can_wait_for_an_exec),
		privileged_test(a_loss_after_the_exec_shows_after_the_exit),
		privileged_test(a_set_that_is_not_multiplexed_gives_no_unasked_estimate),
		privileged_test(kernel_mode_needs_leave),
		privileged_test(context_switches_are_counted_or_refused),
		privileged_test(a_cpu_wide_set_counts_everyone_there),
		privileged_test(system_granularity_counts_the_callers_cpu),
		privileged_test(a_monitor_yields_to_a_users_set),
	};
	const struct CMUnitTest x86[] = {
		privileged_test(a_cpu_that_goes_offline_is_an_error),
		privileged_test(a_set_counts_although_its_cpu_was_offline_before_the_start),
		privileged_test(an_uncore_pmu_needs_a_cpu_and_its_right),
	};

	if (argc > 1) {
		spin(5 * TURNS);
		return EXIT_SUCCESS;
	}
	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (!pmu_is("arm") && cmocka_run_group_tests(x86, NULL, NULL));
}
