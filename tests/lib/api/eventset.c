// SPDX-License-Identifier: BSD-3-Clause
/* The life cycle of a set, and every call's answer in each state. Software events only. */
#include "check.h"

#define FAULTS "perf::PAGE-FAULTS"
#define CLOCK "perf::TASK-CLOCK"

/* The library's own first touches of a page are counted too. */
#define assert_faults(value, expected) assert_between(value, expected, (expected) + 40)

static void handles_are_small_and_reused(void **state)
{
	int first = empty_set(), second = empty_set(), copy = first;

	assert_int_equal(first, 0);
	assert_int_equal(second, 1);
	assert_code(PAPI_create_eventset(&second), PAPI_EINVAL);
	assert_ok(PAPI_destroy_eventset(&first));
	assert_int_equal(first, PAPI_NULL);
	assert_code(PAPI_num_events(copy), PAPI_ENOEVST);
	assert_int_equal(empty_set(), 0);
}

static void an_unbound_set_has_no_component(void **state)
{
	int set = empty_set(), status;
	long long value;

	assert_code(PAPI_start(set), PAPI_ENOCMP);
	assert_code(PAPI_stop(set, &value), PAPI_ENOCMP);
	assert_code(PAPI_read(set, &value), PAPI_ENOCMP);
	assert_code(PAPI_reset(set), PAPI_ENOCMP);
	assert_code(PAPI_accum(set, &value), PAPI_ENOCMP);
	assert_code(PAPI_write(set, &value), PAPI_ENOCMP);
	assert_code(PAPI_set_multiplex(set), PAPI_ENOCMP);
	assert_code(PAPI_attach(set, 1), PAPI_ENOCMP);
	assert_code(PAPI_get_eventset_component(set), PAPI_ENOCMP);
	assert_code(PAPI_remove_event(set, PAPI_TOT_INS), PAPI_EINVAL);
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED);

	assert_code(PAPI_assign_eventset_component(set, 99), PAPI_ENOCMP);
	assert_ok(PAPI_assign_eventset_component(set, 0));
	assert_code(PAPI_assign_eventset_component(set, 0), PAPI_EINVAL);
	assert_code(PAPI_start(set), PAPI_EINVAL);
	assert_ok(PAPI_cleanup_eventset(set));
	assert_code(PAPI_get_eventset_component(set), PAPI_ENOCMP);
}

static void a_bad_add_changes_nothing(void **state)
{
	int set = empty_set();

	assert_code(PAPI_add_event(set, 7), PAPI_EINVAL);
	assert_code(PAPI_add_event(set, PAPI_NATIVE_MASK | 12345), PAPI_ENOCMP);
	assert_code(PAPI_add_event(set, PAPI_PRESET_MASK | 127), PAPI_ENOEVNT);
	assert_code(PAPI_add_event(set, PAPI_UE_MASK), PAPI_ENOEVNT);
	assert_code(PAPI_add_named_event(set, CLOCK ":u=0"), PAPI_EINVAL_DOM);
	assert_code(PAPI_get_eventset_component(set), PAPI_ENOCMP);

	add_all(set, FAULTS);
	assert_code(PAPI_add_named_event(set, FAULTS), PAPI_ECNFLCT);
	assert_code(PAPI_add_named_event(set, CLOCK ":cpu=0"), PAPI_ECOMBO);
	assert_int_equal(PAPI_num_events(set), 1);
	assert_ok(PAPI_start(set));

	set = empty_set();
	assert_ok(PAPI_assign_eventset_component(set, PAPI_get_component_index("sysdetect")));
	assert_code(PAPI_add_named_event(set, FAULTS), PAPI_EINVAL);
}

static void a_partial_success_says_how_far_it_got(void **state)
{
	int codes[] = { code_of(FAULTS), code_of(CLOCK), 7, code_of("perf::CPU-CLOCK") };
	int set = empty_set(), listed[4], number = 0;

	assert_code(PAPI_add_events(set, codes + 2, 2), PAPI_EINVAL);
	assert_code(PAPI_add_events(set, codes, 4), 2);
	assert_ok(PAPI_list_events(set, NULL, &number));
	assert_int_equal(number, 2);
	number = 1;
	assert_ok(PAPI_list_events(set, listed, &number));
	assert_int_equal(number, 1);
	number = 4;
	assert_ok(PAPI_list_events(set, listed, &number));
	assert_int_equal(number, 2);
	assert_memory_equal(listed, codes, 2 * sizeof(int));

	assert_code(PAPI_remove_events(set, codes, 4), 2);
	assert_int_equal(PAPI_num_events(set), 0);
	assert_int_equal(PAPI_get_eventset_component(set), 0);
}

static void a_running_set_cannot_be_changed(void **state)
{
	int set = set_of(FAULTS), other = set_of(CLOCK), status;
	long long value = 0;

	assert_code(PAPI_stop(set, NULL), PAPI_ENOTRUN);
	assert_ok(PAPI_write(set, &value));
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_RUNNING);
	assert_code(PAPI_start(set), PAPI_EISRUN);
	assert_code(PAPI_start(other), PAPI_EISRUN);
	assert_code(PAPI_add_named_event(set, CLOCK), PAPI_EISRUN);
	assert_code(PAPI_remove_named_event(set, FAULTS), PAPI_EISRUN);
	assert_code(PAPI_cleanup_eventset(set), PAPI_EISRUN);
	assert_code(PAPI_destroy_eventset(&set), PAPI_EISRUN);
	assert_code(PAPI_set_multiplex(set), PAPI_EISRUN);
	assert_code(set_domain(set, PAPI_DOM_USER), PAPI_EISRUN);
	assert_code(PAPI_write(set, &value), PAPI_ENOSUPP);
	assert_code(PAPI_read(set, NULL), PAPI_EINVAL);
	assert_code(PAPI_accum(set, NULL), PAPI_EINVAL);

	assert_ok(PAPI_stop(set, NULL));
	assert_code(PAPI_stop(set, NULL), PAPI_ENOTRUN);
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED);
	assert_code(PAPI_destroy_eventset(&set), PAPI_EINVAL);
	assert_ok(PAPI_start(other));
}

static void counts_follow_start_reset_accum_and_stop(void **state)
{
	long long values[2], sums[2] = { 5000, 0 }, stamp, before = PAPI_get_real_cyc();
	int set = set_of(FAULTS, CLOCK);

	assert_ok(PAPI_start(set));
	fault_pages(300);
	assert_ok(PAPI_read_ts(set, values, &stamp));
	assert_faults(values[0], 300);
	assert_true(values[1] > 0 && stamp > before);
	assert_ok(PAPI_reset(set));
	fault_pages(200);
	assert_ok(PAPI_accum(set, sums));
	assert_faults(sums[0], 5200);
	fault_pages(100);
	assert_ok(PAPI_stop(set, values));
	assert_faults(values[0], 100);

	fault_pages(1000);
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_stop(set, values));
	assert_faults(values[0], 0);
}

static void a_stopped_set_remembers_its_last_values(void **state)
{
	int set = set_of(CLOCK, FAULTS);
	long long stopped[2], values[2], sum = 1;

	assert_ok(PAPI_read(set, values));
	assert_true(!values[0] && !values[1]);
	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, stopped));
	fault_pages(100);
	assert_ok(PAPI_read(set, values));
	assert_memory_equal(values, stopped, sizeof(values));

	assert_ok(PAPI_remove_named_event(set, CLOCK));
	assert_ok(PAPI_accum(set, &sum));
	assert_int_equal(sum, 1 + stopped[1]);
	assert_ok(PAPI_read(set, values));
	assert_int_equal(values[0], 0);

	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, values));
	assert_faults(values[0], 100);
}

static void assert_all_calls_fail(int set)
{
	int number = 0, code = PAPI_TOT_INS;
	PAPIX_sample_totals_t totals;
	PAPIX_sample_t sample;
	long long value;
	double coverage;
	const int results[] = {
		PAPI_start(set),
		PAPI_stop(set, &value),
		PAPI_read(set, &value),
		PAPI_read_ts(set, &value, &value),
		PAPI_reset(set),
		PAPI_accum(set, &value),
		PAPI_write(set, &value),
		PAPI_state(set, &number),
		PAPI_add_event(set, code),
		PAPI_add_events(set, &code, 1),
		PAPI_remove_event(set, code),
		PAPI_list_events(set, NULL, &number),
		PAPI_num_events(set),
		PAPI_cleanup_eventset(set),
		PAPI_destroy_eventset(&set),
		PAPI_assign_eventset_component(set, 0),
		PAPI_get_eventset_component(set),
		PAPI_attach(set, 1),
		PAPI_detach(set),
		PAPI_set_multiplex(set),
		PAPI_overflow(set, code, 0, 0, NULL),
		PAPI_profil(NULL, 0, NULL, 0, set, code, 0, 0),
		PAPI_get_overflow_event_index(set, 1, &code, &(int){ 1 }),
		PAPIX_get_coverage(set, &coverage),
		PAPIX_accum_with_coverage(set, &value, &coverage),
		PAPIX_set_start_on_exec(set, 1),
		PAPIX_sample_fd(set),
		PAPIX_read_samples(set, &sample, sizeof(sample), 1),
		PAPIX_get_sample_totals(set, &totals, sizeof(totals)),
	};

	for (int i = 0; i < NR_OF(results); i++)
		assert_code(results[i], PAPI_ENOEVST);
	assert_int_equal(PAPI_get_multiplex(set), 0);
}

static void a_stale_or_wild_handle_is_an_error(void **state)
{
	static const int wild[] = { PAPI_NULL, 0, 65535, 65536, INT32_MAX, INT32_MIN };

	for (int i = 0; i < NR_OF(wild); i++)
		assert_all_calls_fail(wild[i]);
	assert_ok(PAPI_start(set_of(CLOCK)));
	PAPI_shutdown();
	assert_all_calls_fail(0);
}

static void fault_in_child(void *argument)
{
	fault_pages(3000);
}

static void multiplexing_and_inheritance_need_no_pmu(void **state)
{
	int set = set_of(FAULTS);
	long long count;
	double coverage;

	assert_ok(PAPI_set_multiplex(set));
	assert_ok(set_inherit(set));
	assert_ok(PAPI_start(set));
	in_child(fault_in_child, NULL);
	assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
	assert_between(count, 3000, 4000);
	assert_true(coverage == 1);
}

static void accumulating_with_coverage_ends_an_interval(void **state)
{
	int set = set_of(FAULTS);
	double coverage = 0;
	long long sum = 0;

	assert_ok(PAPI_set_multiplex(set));
	assert_ok(PAPI_start(set));
	for (int round = 1; round <= 2; round++) {
		fault_pages(3000);
		assert_ok(PAPIX_accum_with_coverage(set, &sum, &coverage));
		assert_between(sum, round * 3000, round * 4000);
		assert_true(coverage == 1);
		coverage = 0;
	}
	assert_code(PAPIX_accum_with_coverage(set, &sum, NULL), PAPI_EINVAL);
	assert_code(PAPIX_accum_with_coverage(set, NULL, &coverage), PAPI_EINVAL);
	fault_pages(3000);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPIX_accum_with_coverage(set, &sum, &coverage));
	assert_between(sum, 9000, 12000);
	assert_true(coverage == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(handles_are_small_and_reused),
		papi_test(an_unbound_set_has_no_component),
		papi_test(a_bad_add_changes_nothing),
		papi_test(a_partial_success_says_how_far_it_got),
		papi_test(a_running_set_cannot_be_changed),
		papi_test(counts_follow_start_reset_accum_and_stop),
		papi_test(a_stopped_set_remembers_its_last_values),
		papi_test(accumulating_with_coverage_ends_an_interval),
		papi_test(a_stale_or_wild_handle_is_an_error),
		papi_test(multiplexing_and_inheritance_need_no_pmu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
