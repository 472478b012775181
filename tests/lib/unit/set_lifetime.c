// SPDX-License-Identifier: BSD-3-Clause
/* Races on the lifetime of a set whose windows are too short for real threads to hit reliably. */
#include <signal.h>
#include <stdlib.h>

#include "check.h"
#include "base/thread.h"
#include "base/thread_exit.h"
#include "sets/eventset.h"

#define FAULTS "perf::PAGE-FAULTS"

#ifdef __x86_64__
#define TRAP_FLAG 0x100

static struct eventset *stepped_set;
static volatile sig_atomic_t is_stepping;
static unsigned int seed = 1;
static int nr_changes;

/* Runs after each instruction, and plays a second thread that changes the set again and again. */
static void begin_or_end_a_change(int number, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];

	*flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
	if (is_stepping && rand_r(&seed) % 2)
		return;
	if (!stepped_set->entry->set) {
		papi_handle_publish(stepped_set->handle, stepped_set);
	} else if (is_stepping && !stepped_set->entry->refcount) {
		papi_handle_unpublish(stepped_set->handle);
		nr_changes++;
	}
}

static void a_set_that_changes_in_quick_succession_is_always_found(void **state)
{
	struct sigaction action = { .sa_sigaction = begin_or_end_a_change, .sa_flags = SA_SIGINFO };
	int set = set_of(FAULTS), nr_failures = 0;

	stepped_set = papi_handle_peek(set);
	sigaction(SIGTRAP, &action, NULL);
	is_stepping = true;
	raise(SIGTRAP);
	for (int i = 0; i < 100; i++)
		nr_failures += PAPI_num_events(set) != 1;
	is_stepping = false;
	assert_true(nr_changes > 100);
	assert_int_equal(nr_failures, 0);
}
#else
static void a_set_that_changes_in_quick_succession_is_always_found(void **state)
{
	print_message("only x86-64 lets a thread single-step itself\n");
	skip();
}
#endif

static int nr_active_sets_at_exit = -1;

static void look_at_own_record(void)
{
	nr_active_sets_at_exit = !!papi_thread_peek()->active_set[CPU_COMPONENT];
}

static void *exit_with_a_running_set(void *set)
{
	require(!PAPI_start(*(int *)set));
	/* This takes the place of the step that frees the record, which follows EXIT_SETS. */
	require(papi_at_thread_exit(EXIT_THREAD_RECORD, look_at_own_record));
	return NULL;
}

/* Between the two exit steps, another thread can destroy the set and a signal can look for it. */
static void an_exiting_thread_keeps_no_pointer_to_its_sets(void **state)
{
	in_thread(exit_with_a_running_set, &(int){ set_of(FAULTS) });
	assert_int_equal(nr_active_sets_at_exit, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_set_that_changes_in_quick_succession_is_always_found),
		papi_test(an_exiting_thread_keeps_no_pointer_to_its_sets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
