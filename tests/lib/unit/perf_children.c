// SPDX-License-Identifier: BSD-3-Clause
/* Whether a living thread or process has inherited a set's counters, on the perf back end. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "sets/eventset.h"

#define FAULTS "perf::PAGE-FAULTS"

static int has_children(int set)
{
	struct counters *counters = papi_handle_peek(set)->counters;

	return counters->ops->has_children(counters);
}

/* Counts the caller if @target is 0. */
static int inherited_set(pid_t target)
{
	int set = bound_set();

	if (target)
		assert_ok(PAPI_attach(set, target));
	assert_ok(set_inherit(set));
	return add_all(set, FAULTS);
}

static void sleep_long(void *unused)
{
	sleep(20);
	_exit(0);
}

static void end(pid_t child)
{
	kill(child, SIGKILL);
	assert_int_equal(waitpid(child, NULL, 0), child);
}

static void a_child_counts_from_its_fork_to_its_exit(void **state)
{
	pid_t older = start_child(sleep_long, NULL), child;
	int set = inherited_set(0);

	assert_int_equal(has_children(set), 0);
	child = start_child(sleep_long, NULL);
	assert_int_equal(has_children(set), 1);
	usleep(20000);
	assert_int_equal(has_children(set), 1);
	end(child);
	assert_int_equal(has_children(set), 0);
	end(older);
}

static void fault_when_told(void *pipe_ends)
{
	char byte;

	require(read(*(int *)pipe_ends, &byte, 1) == 1);
	fault_pages(3000);
}

static void asking_does_not_disturb_the_counts(void **state)
{
	int set = inherited_set(0), go[2];
	long long faults;
	pid_t child;

	assert_int_equal(pipe(go), 0);
	child = start_child(fault_when_told, go);
	assert_int_equal(has_children(set), 1);
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_read(set, &faults));
	assert_int_equal(write(go[1], "", 1), 1);
	assert_child_succeeds(child);
	assert_ok(PAPI_stop(set, &faults));
	assert_between(faults, 3000, 3900);
	close(go[0]);
	close(go[1]);
}

static void *do_nothing(void *unused)
{
	return NULL;
}

static void a_joined_thread_is_no_child(void **state)
{
	int set = inherited_set(0);

	for (int i = 0; i < 2000; i++) {
		in_thread(do_nothing, NULL);
		assert_int_equal(has_children(set), 0);
	}
}

static void fork_sleeper(void *pipe_ends)
{
	pid_t sleeper = fork();

	if (!sleeper)
		sleep_long(NULL);
	require(write(((int *)pipe_ends)[1], &sleeper, sizeof(sleeper)) == sizeof(sleeper));
}

static void an_orphaned_grandchild_is_a_child(void **state)
{
	int ends[2], set = inherited_set(0);
	pid_t orphan;

	assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
	assert_int_equal(pipe(ends), 0);
	in_child(fork_sleeper, ends);
	assert_int_equal(read(ends[0], &orphan, sizeof(orphan)), sizeof(orphan));
	assert_int_equal(has_children(set), 1);
	end(orphan);
	assert_int_equal(has_children(set), 0);
	close(ends[0]);
	close(ends[1]);
}

static void a_target_that_has_exited_is_no_error(void **state)
{
	pid_t target = start_child(sleep_long, NULL);
	int set = inherited_set(target);

	assert_int_equal(has_children(set), 0);
	end(target);
	assert_int_equal(has_children(set), 0);
}

static void a_thousand_sets_fit(void **state)
{
	struct rlimit limit;
	int sets[1000];
	pid_t child;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = 2100;
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	for (int i = 0; i < NR_OF(sets); i++) {
		sets[i] = inherited_set(0);
		assert_int_equal(has_children(sets[i]), 0);
	}
	child = start_child(sleep_long, NULL);
	for (int i = 0; i < NR_OF(sets); i++)
		assert_int_equal(has_children(sets[i]), 1);
	end(child);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_child_counts_from_its_fork_to_its_exit),
		papi_test(asking_does_not_disturb_the_counts),
		papi_test(a_joined_thread_is_no_child),
		papi_test(an_orphaned_grandchild_is_a_child),
		papi_test(a_target_that_has_exited_is_no_error),
		papi_test(a_thousand_sets_fit),
	};

	setenv("PAPI_BACKEND", "perf", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
