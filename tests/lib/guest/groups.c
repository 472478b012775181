// SPDX-License-Identifier: BSD-3-Clause
/*
 * Events that take their turns together. All events here count instructions, and the workload comes
 * in bursts, so two estimates agree only if they were made from the same stretches of time.
 */
#include <stdio.h>

#include "guest.h"

#define MAX_EVENTS 32
/* A group's events can be read at slightly different instants. */
#define TOLERANCE 0.002

static long long values[MAX_EVENTS];
static double coverage[MAX_EVENTS];
static int nr_aliases;

static int multiplexed_set(void)
{
	int set = bound_set();

	assert_ok(PAPI_multiplex_init());
	assert_ok(PAPI_set_multiplex(set));
	nr_aliases = 0;
	return set;
}

static int add_group_of(int set, int size)
{
	int codes[MAX_EVENTS];

	for (int i = 0; i < size; i++)
		codes[i] = code_of(instructions_alias(nr_aliases++));
	return PAPIX_add_group(set, codes, size);
}

static void work_in_bursts(void *unused)
{
	for (int i = 0; i < 30; i++) {
		spin(200000 * (1 + i % 5));
		fault_pages(200);
	}
}

/* Run until each event has been counted, and some have also had to wait. */
static void measure_bursts(int set, bool in_children)
{
	bool done = false;

	assert_ok(PAPI_start(set));
	for (int round = 0; !done && round < 100; round++) {
		if (in_children)
			in_child(work_in_bursts, NULL);
		else
			work_in_bursts(NULL);
		assert_ok(PAPIX_get_coverage(set, coverage));
		done = true;
		for (int i = 0; i < PAPI_num_events(set); i++)
			done &= coverage[i] > 0.1 && coverage[i] < 1;
	}
	assert_true(done);
	assert_ok(PAPI_stop(set, values));
}

static void assert_agree(int first, int count)
{
	assert_true(values[first] > 0);
	for (int i = first + 1; i < first + count; i++)
		assert_between((double)values[i] / values[first], 1 - TOLERANCE, 1 + TOLERANCE);
}

static void measure_three_groups(int set, bool in_children)
{
	for (int i = 0; i < 3; i++)
		assert_ok(add_group_of(set, 3));
	measure_bursts(set, in_children);
	for (int i = 0; i < 3; i++)
		assert_agree(3 * i, 3);
}

static void the_events_of_a_group_agree(void **state)
{
	measure_three_groups(multiplexed_set(), false);
}

static void they_agree_in_children_too(void **state)
{
	int set = multiplexed_set();

	assert_ok(set_inherit(set));
	measure_three_groups(set, true);
}

/* Define the user event @name as @operation over @nr_terms new spellings of instructions. */
static void define(const char *name, const char *operation, int nr_terms)
{
	char text[1024];
	int length = snprintf(text, sizeof(text), "CPU,*\nEVENT,%s,%s", name, operation);
	PAPI_option_t file;

	for (int i = 0; i < nr_terms; i++)
		length += snprintf(text + length, sizeof(text) - length, ",%s",
				   instructions_alias(nr_aliases++));
	file.events_file = (char *)temporary_file(text);
	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
}

static void the_terms_of_a_derived_event_agree(void **state)
{
	int set = multiplexed_set();

	define("NOTHING", "DERIVED_SUB", 2);
	assert_ok(PAPI_add_named_event(set, "NOTHING"));
	for (int i = 0; i < 9; i++)
		assert_ok(add_group_of(set, 1));
	measure_bursts(set, false);
	assert_between(values[0], -TOLERANCE * values[1], TOLERANCE * values[1]);
}

static void terms_that_do_not_fit_together_take_turns(void **state)
{
	int set = multiplexed_set();

	define("EIGHTFOLD", "DERIVED_ADD", 8);
	assert_ok(PAPI_add_named_event(set, "EIGHTFOLD"));
	assert_ok(add_group_of(set, 1));
	/* The work is steady, because estimates from separate turns cannot follow bursts. */
	assert_ok(PAPI_start(set));
	burn_ms(500);
	assert_ok(PAPI_stop(set, values));
	assert_between((double)values[0] / values[1], 4, 16);
}

static void a_group_that_does_not_fit_is_refused_whole(void **state)
{
	int set = multiplexed_set();

	assert_ok(add_group_of(set, 2));
	assert_code(add_group_of(set, 9), PAPI_ECNFLCT);
	assert_reason("split the group");
	assert_int_equal(PAPI_num_events(set), 2);
	assert_int_equal(usual_count(set, 1000001) - usual_count(set, 1), 2000000);
}

static void an_event_can_be_in_several_groups(void **state)
{
	int set = multiplexed_set();

	for (int i = 0; i < 5; i++) {
		int codes[] = { PAPI_TOT_INS, code_of(instructions_alias(i)) };

		assert_ok(PAPIX_add_group(set, codes, 2));
	}
	measure_bursts(set, false);
	for (int i = 0; i < 5; i++)
		assert_agree(2 * i, 2);
}

static void a_group_outlasts_a_removal_and_later_multiplexing(void **state)
{
	int set = bound_set();

	nr_aliases = 0;
	assert_ok(add_group_of(set, 1));
	assert_ok(add_group_of(set, 3));
	assert_ok(PAPI_remove_named_event(set, instructions_alias(1)));
	assert_ok(PAPI_multiplex_init());
	assert_ok(PAPI_set_multiplex(set));
	for (int i = 0; i < 8; i++)
		assert_ok(add_group_of(set, 1));
	measure_bursts(set, false);
	assert_agree(1, 2);
}

static void a_software_event_in_a_group_stays_exact(void **state)
{
	int set = multiplexed_set(), codes[] = { code_of("perf::PAGE-FAULTS"), PAPI_TOT_INS };

	assert_ok(PAPIX_add_group(set, codes, 2));
	for (int i = 0; i < 9; i++)
		assert_ok(add_group_of(set, 1));
	assert_ok(PAPI_start(set));
	work_in_bursts(NULL);
	assert_ok(PAPIX_read_with_coverage(set, values, coverage));
	assert_between(values[0], 6000, 6020);
	assert_true(coverage[0] == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(the_events_of_a_group_agree),
		papi_test(they_agree_in_children_too),
		papi_test(the_terms_of_a_derived_event_agree),
		papi_test(terms_that_do_not_fit_together_take_turns),
		papi_test(a_group_that_does_not_fit_is_refused_whole),
		papi_test(an_event_can_be_in_several_groups),
		papi_test(a_group_outlasts_a_removal_and_later_multiplexing),
		papi_test(a_software_event_in_a_group_stays_exact),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
