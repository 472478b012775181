// SPDX-License-Identifier: BSD-3-Clause
/* Races on the lifetime of a set whose windows are too short for real threads to hit reliably. */
#include <signal.h>
#include <stdlib.h>

#include "check.h"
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_set_that_changes_in_quick_succession_is_always_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
