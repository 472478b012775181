// SPDX-License-Identifier: BSD-3-Clause
/* A change of an inherited set keeps counting the children that exist, or fails. */
#include <pthread.h>
#include <unistd.h>

#include "check.h"

#define FAULTS "perf::PAGE-FAULTS"
#define NR_FAULTS 1000

static int go[2];

static void fault_when_told(void *unused)
{
	char byte;

	require(read(go[0], &byte, 1) == 1);
	fault_pages(NR_FAULTS);
}

static int inherited_set(void)
{
	int set = bound_set();

	assert_ok(set_inherit(set));
	return add_all(set, "perf::TASK-CLOCK", FAULTS);
}

static pid_t waiting_child(void)
{
	assert_int_equal(pipe(go), 0);
	return start_child(fault_when_told, NULL);
}

static void assert_child_is_counted(int set, pid_t child, int position)
{
	long long counts[3];

	assert_ok(PAPI_start(set));
	assert_int_equal(write(go[1], "", 1), 1);
	assert_child_succeeds(child);
	assert_ok(PAPI_stop(set, counts));
	assert_between(counts[position], NR_FAULTS, 2 * NR_FAULTS);
	close(go[0]);
	close(go[1]);
}

static void a_removal_keeps_the_children(void **state)
{
	int set = inherited_set();
	pid_t child = waiting_child();

	assert_ok(PAPI_remove_named_event(set, "perf::TASK-CLOCK"));
	assert_child_is_counted(set, child, 0);

	/* Without children the set can be changed freely again. */
	add_all(set, "perf::MINOR-FAULTS");
	assert_child_is_counted(set, waiting_child(), 1);
}

static void options_that_change_no_counter_keep_the_children(void **state)
{
	int set = inherited_set();
	pid_t child = waiting_child();

	assert_ok(set_domain(set, PAPI_DOM_USER));
	assert_ok(set_inherit(set));
	assert_ok(PAPI_set_multiplex(set));
	assert_child_is_counted(set, child, 1);
}

static void changes_that_would_lose_a_child_fail(void **state)
{
	PAPIX_sampling_t sampling = { .period = 100 };
	int set = inherited_set();
	pid_t child = waiting_child();

	assert_code(PAPI_add_named_event(set, "perf::MINOR-FAULTS"), PAPI_ECLOST);
	assert_reason("PAPI_cleanup_eventset");
	assert_code(PAPIX_set_start_on_exec(set, 1), PAPI_ECLOST);
	assert_code(PAPIX_sample(set, code_of(FAULTS), &sampling, sizeof(sampling)), PAPI_ECLOST);
	assert_int_equal(PAPI_num_events(set), 2);
	assert_child_is_counted(set, child, 1);
	add_all(set, "perf::MINOR-FAULTS");
}

static void an_emptied_set_still_knows_its_children(void **state)
{
	int set = inherited_set();
	pid_t child = waiting_child();

	assert_ok(PAPI_remove_named_event(set, FAULTS));
	assert_ok(PAPI_remove_named_event(set, "perf::TASK-CLOCK"));
	assert_code(PAPI_add_named_event(set, "perf::MINOR-FAULTS"), PAPI_ECLOST);

	assert_ok(PAPI_cleanup_eventset(set));
	add_all(set, "perf::MINOR-FAULTS");
	assert_int_equal(write(go[1], "", 1), 1);
	assert_child_succeeds(child);
}

static void *do_nothing(void *unused)
{
	return NULL;
}

static void a_thread_that_was_just_joined_is_no_child(void **state)
{
	int set = inherited_set();

	for (int i = 0; i < 20; i++) {
		in_thread(do_nothing, NULL);
		add_all(set, "perf::MINOR-FAULTS");
		assert_ok(PAPI_remove_named_event(set, "perf::MINOR-FAULTS"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_removal_keeps_the_children),
		papi_test(options_that_change_no_counter_keep_the_children),
		papi_test(changes_that_would_lose_a_child_fail),
		papi_test(an_emptied_set_still_knows_its_children),
		papi_test(a_thread_that_was_just_joined_is_no_child),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
