// SPDX-License-Identifier: BSD-3-Clause
/* The capability fields of PAPI_component_info_t, used as programs written for upstream use them. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static void stop_for_tracer_then_fault(void *unused)
{
	fault_pages(1);
	require(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	raise(SIGSTOP);
	fault_pages(1000);
	raise(SIGSTOP);
}

static void wait_for_stop(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSTOPPED(status));
}

static void a_target_that_is_stopped_with_ptrace_is_counted(void **state)
{
	int set = set_of("perf::PAGE-FAULTS");
	long long faults;
	pid_t child;

	assert_true(PAPI_get_component_info(0)->attach_must_ptrace);
	child = start_child(stop_for_tracer_then_fault, NULL);
	wait_for_stop(child);
	assert_ok(PAPI_attach(set, child));
	assert_ok(PAPI_start(set));
	assert_int_equal(ptrace(PTRACE_CONT, child, NULL, NULL), 0);
	wait_for_stop(child);
	assert_ok(PAPI_stop(set, &faults));
	assert_between(faults, 1000, 1020);
	assert_int_equal(ptrace(PTRACE_DETACH, child, NULL, NULL), 0);
	assert_child_succeeds(child);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_target_that_is_stopped_with_ptrace_is_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
