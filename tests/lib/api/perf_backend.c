// SPDX-License-Identifier: BSD-3-Clause
/* What only the perf back end has to find out for itself. The module's tests are in tests/lib/guest. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define FAULTS "perf::PAGE-FAULTS"
#define NOBODY 65534

/* A child that waits for a byte on @go before it acts, so that a set can be attached first. */
struct target {
	pid_t pid;
	int go[2];
	void (*act)(void);
};

static void act_when_told(void *argument)
{
	const struct target *target = argument;
	char byte;

	close(target->go[1]);
	require(read(target->go[0], &byte, 1) == 1);
	target->act();
}

enum set_kind {
	ATTACHED,
	INHERITED,
	FROM_EXEC,
	NR_SET_KINDS
};

/* Returns a running set that is attached to a child which is about to call @act. */
static int count_target(struct target *target, enum set_kind kind, void (*act)(void))
{
	int set = bound_set();

	target->act = act;
	assert_int_equal(pipe(target->go), 0);
	target->pid = start_child(act_when_told, target);
	assert_ok(PAPI_attach(set, target->pid));
	if (kind == INHERITED)
		assert_ok(set_inherit(set));
	if (kind == FROM_EXEC)
		assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(PAPI_start(add_all(set, FAULTS, "perf::TASK-CLOCK")));
	assert_int_equal(write(target->go[1], "", 1), 1);
	close(target->go[0]);
	close(target->go[1]);
	return set;
}

static void run_privileged(void)
{
	exec_privileged("exit 0");
}

static void stop_while_privileged(void)
{
	exec_privileged("kill -STOP $$");
}

static void a_privileged_exec_is_an_error_even_after_the_exit(void **state)
{
	for (enum set_kind kind = 0; kind < NR_SET_KINDS; kind++) {
		struct target target;
		int set = count_target(&target, kind, run_privileged);
		long long values[2];

		assert_child_succeeds(target.pid);
		assert_code(PAPI_stop(set, values), PAPI_ECLOST);
		assert_reason("privileged program");
	}
}

static void a_privileged_exec_is_an_error_while_the_program_runs(void **state)
{
	struct target target;
	int set = count_target(&target, ATTACHED, stop_while_privileged), result;
	long long values[2];

	assert_int_equal(waitpid(target.pid, NULL, WUNTRACED), target.pid);
	result = PAPI_read(set, values);
	kill(target.pid, SIGCONT);
	assert_child_succeeds(target.pid);
	assert_code(result, PAPI_ECLOST);
}

static void run_ordinary(void)
{
	execl("/bin/sh", "sh", "-c", "exit 0", NULL);
	require(false);
}

/* These change the owner of /proc/PID, the ids and the name, but leave the counters alone. */
static void resemble_a_privileged_exec(void)
{
	require(!prctl(PR_SET_DUMPABLE, 0) && (geteuid() || !seteuid(NOBODY)));
	for (int i = 0; i < 500; i++)
		require(!prctl(PR_SET_NAME, i % 2 ? "short" : "a longer name"));
	_exit(0);
}

static void other_ends_of_the_target_are_no_error(void **state)
{
	void (*const acts[])(void) = { run_ordinary, resemble_a_privileged_exec };

	for (enum set_kind kind = 0; kind < NR_SET_KINDS; kind++) {
		for (int i = 0; i < NR_OF(acts); i++) {
			struct target target;
			int set = count_target(&target, kind, acts[i]);
			long long values[2];

			assert_child_succeeds(target.pid);
			assert_ok(PAPI_stop(set, values));
			assert_true(values[1] > 0 || (kind == FROM_EXEC && i));
		}
	}
}

/* Each mixture of cases is another event to the library, and so takes another counter. */
static int add_instructions(int set, int number)
{
	char name[] = "perf::instructions";

	for (char *letter = name + strlen("perf::"); number; letter++, number /= 2)
		*letter -= number % 2 * ('a' - 'A');
	return PAPI_add_named_event(set, name);
}

static int add_under_limit(int set, int resource, rlim_t value)
{
	struct rlimit before;
	int result;

	assert_int_equal(getrlimit(resource, &before), 0);
	assert_int_equal(setrlimit(resource, &(struct rlimit){ value, before.rlim_max }), 0);
	result = add_instructions(set, 0);
	assert_int_equal(setrlimit(resource, &before), 0);
	return result;
}

static void a_lack_of_threads_is_not_a_lack_of_counters(void **state)
{
	int running = empty_set(), set = empty_set();

	for (int i = 0; !add_instructions(running, i); i++)
		;
	assert_ok(PAPI_start(running));
	assert_code(add_under_limit(set, RLIMIT_NPROC, 0), PAPI_ESYS);
	assert_reason("starting a thread");
	assert_ok(add_instructions(set, 0));
}

static void a_lack_of_descriptors_leaves_no_fit_untested(void **state)
{
	int set = empty_set(), lowest_free;

	code_of("perf::instructions");
	lowest_free = dup(0);
	close(lowest_free);
	/* Enough for the event, but not for the copy that tests its fit. */
	assert_code(add_under_limit(set, RLIMIT_NOFILE, lowest_free + 1), PAPI_ESYS);
	assert_reason("ulimit -n");
	assert_ok(add_instructions(set, 0));
}

static volatile int nr_calls;

static void count_call(int set, void *address, long long vector, void *context)
{
	nr_calls++;
}

/* The limit is for all of a user's processes together, so others can leave no room at all. */
static void overflow_without_a_signal_queue(void *unused)
{
	int set = set_of(FAULTS);
	long long faults;

	require(!setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){ 0, 0 }));
	require(!PAPI_overflow(set, code_of(FAULTS), 10, 0, count_call) && !PAPI_start(set));
	fault_pages(1000);
	require(!PAPI_stop(set, &faults) && faults >= 1000 && nr_calls == faults / 10);
}

static void overflows_arrive_although_no_signal_can_be_queued(void **state)
{
	in_child(overflow_without_a_signal_queue, NULL);
}

static unsigned long slow_command;

/* The library's calls come here. A hypervisor that takes the CPU away has the same effect. */
int ioctl(int fd, unsigned long command, ...)
{
	va_list arguments;
	void *argument;
	int result;

	va_start(arguments, command);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	result = (int)syscall(SYS_ioctl, fd, command, argument);
	if (command == slow_command)
		burn_ms(2);
	return result;
}

static void count_with_slow(int set, unsigned long command)
{
	long long faults;

	slow_command = command;
	assert_ok(PAPI_start(set));
	fault_pages(1000);
	assert_ok(PAPI_stop(set, &faults));
	slow_command = 0;
	assert_between(faults, 1000, 1200);
}

/* An inherited set samples with one event for each CPU, and those are switched one by one. */
static void a_slow_start_or_stop_is_no_loss(void **state)
{
	PAPIX_sampling_t sampling = { .period = 100 };
	int set = bound_set(), nr_tried = 0;
	cpu_set_t allowed;

	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	assert_ok(set_inherit(set));
	assert_ok(PAPIX_sample(add_all(set, FAULTS), code_of(FAULTS), &sampling, sizeof(sampling)));
	for (int cpu = 0; cpu < CPU_SETSIZE && nr_tried < 2; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		nr_tried++;
		run_on_cpu(cpu);
		count_with_slow(set, PERF_EVENT_IOC_ENABLE);
		count_with_slow(set, PERF_EVENT_IOC_DISABLE);
	}
	run_on_any_cpu();
}

/* Each read() of a CPU-wide event interrupts that CPU. 70 events are more than one group holds. */
static void a_cpus_software_events_are_read_together(void **state)
{
	int set = bound_set(), calls = set_of("io:::syscr"), cpu = sched_getcpu();
	long long faults[70], nr_reads[3];
	char name[64];

	run_on_cpu(cpu);
	assert_ok(set_cpu(set, cpu));
	assert_ok(PAPI_set_multiplex(set));
	assert_ok(PAPI_start(calls));
	for (int count = 1; count <= 70; count++) {
		snprintf(name, sizeof(name), "software/config=2,name=faults%d/", count);
		add_all(set, name);
		if (count != 4 && count != 70)
			continue;
		assert_ok(PAPI_start(set));
		fault_pages(500);
		assert_ok(PAPI_read(calls, &nr_reads[0]));
		assert_ok(PAPI_read(calls, &nr_reads[1]));
		assert_ok(PAPI_read(set, faults));
		assert_ok(PAPI_read(calls, &nr_reads[2]));
		assert_ok(PAPI_stop(set, NULL));
		for (int i = 0; i < count; i++)
			assert_true(faults[i] >= 500);
		if (count == 4)
			assert_int_equal(nr_reads[2] - nr_reads[1], nr_reads[1] - nr_reads[0] + 1);
	}
	run_on_any_cpu();
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		papi_test(a_privileged_exec_is_an_error_even_after_the_exit),
		papi_test(a_privileged_exec_is_an_error_while_the_program_runs),
		papi_test(other_ends_of_the_target_are_no_error),
		papi_test(overflows_arrive_although_no_signal_can_be_queued),
		papi_test(a_slow_start_or_stop_is_no_loss),
	};
	/* Root is exempt from the limit on threads. */
	const struct CMUnitTest user_with_pmu[] = {
		papi_test(a_lack_of_threads_is_not_a_lack_of_counters),
		papi_test(a_lack_of_descriptors_leaves_no_fit_untested),
	};
	const struct CMUnitTest with_cpus[] = {
		papi_test(a_cpus_software_events_are_read_together),
	};
	bool has_pmu = !strcmp(getenv("HAS_PMU") ?: "0", "1");

	setenv("PAPI_BACKEND", "perf", 1);
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (can_count_cpu(sched_getcpu()) && cmocka_run_group_tests(with_cpus, NULL, NULL)) |
	       (has_pmu && geteuid() && cmocka_run_group_tests(user_with_pmu, NULL, NULL));
}
