// SPDX-License-Identifier: BSD-3-Clause
/* Each kind of software-defined event, as PAPI reads it. */
#include <limits.h>
#include <sde_lib.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"

#define sde_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
#define assert_reads(set, ...)                                             \
	assert_memory_equal(read_set(set), ((long long[]){ __VA_ARGS__ }), \
			    sizeof((long long[]){ __VA_ARGS__ }))

static papi_handle_t library;
static volatile int nr_calls;

static int set_up(void **state)
{
	library = papi_sde_init("L");
	nr_calls = 0;
	return init_papi(state);
}

static int tear_down(void **state)
{
	return papi_sde_shutdown(library) ?: shut_papi_down(state);
}

static int started(int set)
{
	assert_ok(PAPI_start(set));
	return set;
}

static long long *read_set(int set)
{
	static long long values[8];

	assert_ok(PAPI_read(set, values));
	return values;
}

static void *created(const char *name, int mode)
{
	void *counter;

	assert_ok(papi_sde_create_counter(library, name, mode, &counter));
	return counter;
}

static long long twice(void *number)
{
	return 2 * *(int *)number;
}

static void modes_and_types(void **state)
{
	int number = 5, set;
	float real = 1;

	assert_ok(papi_sde_register_counter(library, "D", PAPI_SDE_DELTA, PAPI_SDE_int, &number));
	assert_ok(papi_sde_register_counter(library, "I", PAPI_SDE_INSTANT, PAPI_SDE_int, &number));
	assert_ok(
		papi_sde_register_counter_cb(library, "C", 0, PAPI_SDE_long_long, twice, &number));
	assert_ok(papi_sde_register_counter(library, "F", 0, PAPI_SDE_float, &real));
	set = started(set_of("sde:::L::D", "sde:::L::I", "sde:::L::C", "sde:::L::F"));
	number = 2;
	real = 3.5F;
	assert_reads(set, -3, 2, -6);
	assert_true(GET_DOUBLE_SDE(read_set(set)[3]) == 2.5);
	assert_ok(PAPI_reset(set));
	assert_reads(set, 0, 2, 0, 0);
}

static void doubles_are_never_added_as_integers(void **state)
{
	PAPI_option_t file = { .events_file = (char *)temporary_file(
				       "CPU,*\nEVENT,TWICE,DERIVED_INFIX,2*N0,sde:::L::F\n") };
	long long sum = 0;
	double real = 1;
	int set;

	assert_ok(papi_sde_register_counter(library, "F", PAPI_SDE_DELTA, PAPI_SDE_double, &real));
	set = started(set_of("sde:::L::F"));
	for (int i = 0; i < 2; i++) {
		real += 1.25;
		assert_ok(PAPI_accum(set, &sum));
	}
	assert_true(GET_DOUBLE_SDE(sum) == 2.5);
	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
	assert_code(PAPI_query_named_event("TWICE"), PAPI_ENOEVNT);
	assert_reason("floating-point");
}

static void absent_event_reads_minus_one(void **state)
{
	int set = started(set_of("sde:::L::LATE"));
	void *counter;

	assert_reads(set, -1);
	counter = created("LATE", PAPI_SDE_DELTA);
	assert_ok(papi_sde_inc_counter(counter, 4));
	assert_reads(set, 4);
	assert_ok(papi_sde_unregister_counter(library, "LATE"));
	assert_reads(set, -1);
	assert_code(papi_sde_inc_counter(counter, 1), SDE_EINVAL);
}

static void register_variable(const char *name, int mode, int type, void *variable)
{
	assert_ok(papi_sde_register_counter(library, name, mode, type, variable));
}

static void unregister(const char *name)
{
	assert_ok(papi_sde_unregister_counter(library, name));
}

static void accum_keeps_what_an_unregistered_counter_had_counted(void **state)
{
	int set = started(set_of("sde:::L::C", "sde:::L::I", "sde:::L::NEVER"));
	long long level = 9, sums[3] = { 0 };

	assert_ok(PAPI_accum(set, sums));
	register_variable("I", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &level);
	papi_sde_inc_counter(created("C", PAPI_SDE_DELTA), 5);
	assert_ok(PAPI_accum(set, sums));
	papi_sde_inc_counter(created("C", PAPI_SDE_DELTA), 3);
	assert_ok(papi_sde_shutdown(library));
	assert_reads(set, -1, -1, -1);
	for (int i = 0; i < 2; i++) {
		assert_ok(PAPI_accum(set, sums));
		assert_memory_equal(sums, ((long long[]){ 8, 9, 0 }), sizeof(sums));
	}
}

static void a_stopped_set_accumulates_no_marker(void **state)
{
	int set = started(set_of("sde:::L::C", "sde:::L::NEVER", "sde:::L::DOWN"));
	long long sums[3] = { 10, 10, 10 };

	papi_sde_inc_counter(created("C", PAPI_SDE_DELTA), 4);
	papi_sde_inc_counter(created("DOWN", PAPI_SDE_DELTA), -1);
	unregister("C");
	assert_ok(PAPI_stop(set, NULL));
	for (int i = 0; i < 2; i++) {
		assert_ok(PAPI_accum(set, sums));
		assert_memory_equal(sums, ((long long[]){ 14, 10, 9 }), sizeof(sums));
	}
}

static void a_count_goes_on_when_its_counter_is_created_again(void **state)
{
	int set;

	papi_sde_inc_counter(created("C", PAPI_SDE_DELTA), 100);
	set = started(set_of("sde:::L::C"));
	for (int turn = 1; turn <= 3; turn++) {
		papi_sde_inc_counter(created("C", PAPI_SDE_DELTA), 7);
		unregister("C");
		created("C", PAPI_SDE_DELTA);
		assert_reads(set, 7LL * turn);
	}
}

static void accum_fails_where_a_count_is_lost(void **state)
{
	const char *const names[] = { "sde:::L::V", "sde:::L::CALLBACK", "sde:::L::GROUP" };

	for (int i = 0; i < NR_OF(names); i++) {
		long long sum = 10;
		int number = 1, set;

		register_variable("V", PAPI_SDE_DELTA, PAPI_SDE_int, &number);
		assert_ok(papi_sde_register_counter_cb(library, "CALLBACK", PAPI_SDE_DELTA,
						       PAPI_SDE_long_long, twice, &number));
		assert_ok(papi_sde_add_counter_to_group(library, "V", "GROUP", PAPI_SDE_SUM));
		set = started(set_of(names[i]));
		number++;
		unregister("V");
		unregister("CALLBACK");
		assert_code(PAPI_accum(set, &sum), PAPI_ECLOST);
		assert_reason("unregistered");
		assert_ok(PAPI_stop(set, NULL));
		assert_code(PAPI_accum(set, &sum), PAPI_ECLOST);
		assert_ok(PAPI_start(set));
		assert_ok(PAPI_accum(set, &sum));
		assert_ok(PAPI_stop(set, NULL));
		assert_int_equal(sum, 10);
	}
}

static void a_variable_that_comes_back_hides_no_loss_and_counts_nothing_twice(void **state)
{
	int number = 0, set = started(set_of("sde:::L::V"));

	register_variable("V", PAPI_SDE_DELTA, PAPI_SDE_int, &number);
	number += 5;
	unregister("V");
	register_variable("V", PAPI_SDE_DELTA, PAPI_SDE_int, &number);
	assert_reads(set, -1);
	unregister("V");
	assert_ok(PAPI_reset(set));
	register_variable("V", PAPI_SDE_DELTA, PAPI_SDE_int, &number);
	number += 3;
	assert_reads(set, 3);
}

static void a_derived_event_never_computes_with_the_marker(void **state)
{
	PAPI_option_t file = { .events_file = (char *)temporary_file(
				       "CPU,*\nEVENT,BOTH,DERIVED_ADD,sde:::L::A,sde:::L::B\n") };
	long long value = 0;
	double real = 2.5;
	int set;

	papi_sde_inc_counter(created("A", PAPI_SDE_DELTA), 100);
	assert_ok(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &file));
	set = started(set_of("BOTH"));
	papi_sde_inc_counter(created("A", PAPI_SDE_DELTA), 20);
	assert_code(PAPI_read(set, &value), PAPI_ENOEVNT);
	assert_reason("not registered");
	assert_code(PAPI_accum(set, &value), PAPI_ENOEVNT);
	papi_sde_inc_counter(created("B", PAPI_SDE_DELTA), 3);
	unregister("B");
	assert_reads(set, 23);
	assert_ok(PAPI_accum(set, &value));
	assert_int_equal(value, 23);
	register_variable("B", PAPI_SDE_INSTANT, PAPI_SDE_double, &real);
	assert_code(PAPI_stop(set, &value), PAPI_EINVAL);
}

static void an_int_survives_its_wraps(void **state)
{
	int number = INT_MAX - 5, set;

	register_variable("D", PAPI_SDE_DELTA, PAPI_SDE_int, &number);
	register_variable("I", PAPI_SDE_INSTANT, PAPI_SDE_int, &number);
	assert_ok(papi_sde_add_counter_to_group(library, "D", "G", PAPI_SDE_SUM));
	set = started(set_of("sde:::L::D", "sde:::L::G", "sde:::L::I"));
	for (long long count = 1000000000; count <= 10000000000; count += 1000000000) {
		number = (int)((unsigned int)number + 1000000000);
		assert_reads(set, count, count, number);
	}
}

static void a_late_double_is_accumulated_as_a_double(void **state)
{
	int set = started(set_of("sde:::L::F"));
	long long sum = 0;
	double real = 0;

	assert_ok(PAPI_accum(set, &sum));
	register_variable("F", PAPI_SDE_DELTA, PAPI_SDE_double, &real);
	for (int i = 0; i < 2; i++) {
		real += 1.25;
		assert_ok(PAPI_accum(set, &sum));
	}
	real += 1;
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_accum(set, &sum));
	assert_true(GET_DOUBLE_SDE(sum) == 3.5);

	assert_ok(PAPI_start(set));
	real += 1;
	assert_ok(PAPI_accum(set, &sum));
	unregister("F");
	assert_ok(PAPI_reset(set));
	papi_sde_inc_counter(created("F", PAPI_SDE_DELTA), 1);
	assert_code(PAPI_accum(set, &sum), PAPI_ECLOST);
	assert_true(GET_DOUBLE_SDE(sum) == 4.5);
}

static void a_group_stays_a_double_without_its_double(void **state)
{
	double real = 0.5;
	int set;

	register_variable("F", PAPI_SDE_INSTANT, PAPI_SDE_double, &real);
	papi_sde_inc_counter(created("C", PAPI_SDE_INSTANT), 3);
	assert_ok(papi_sde_add_counter_to_group(library, "F", "G", PAPI_SDE_SUM));
	assert_ok(papi_sde_add_counter_to_group(library, "C", "G", PAPI_SDE_SUM));
	set = started(set_of("sde:::L::G"));
	unregister("F");
	assert_true(GET_DOUBLE_SDE(*read_set(set)) == 3);
}

static void bad_input_changes_nothing(void **state)
{
	void *counter = created("A", 0), *other;
	int code;

	assert_code(PAPI_event_name_to_code("L::A", &code), PAPI_ENOEVNT);
	assert_code(PAPI_event_name_to_code("sde:::A", &code), PAPI_ENOEVNT);
	assert_code(papi_sde_register_counter(library, "A", 0, PAPI_SDE_int, &code), SDE_EINVAL);
	assert_code(papi_sde_create_counter(library, "B", 2, &other), SDE_EINVAL);
	assert_code(papi_sde_record(counter, sizeof(code), &code), SDE_EINVAL);
	assert_ok(papi_sde_inc_counter(NULL, 1));
	assert_ptr_equal(papi_sde_get_counter_handle(library, "A"), counter);
}

static void write_needs_every_event_writable(void **state)
{
	long long values[] = { 50, 60 };
	int set = started(set_of("sde:::L::A", "sde:::L::B"));

	created("A", PAPI_SDE_RW);
	created("B", PAPI_SDE_RO);
	assert_code(PAPI_write(set, values), PAPI_EPERM);
	assert_reads(set, 0, 0);
	assert_ok(papi_sde_unregister_counter(library, "B"));
	created("B", PAPI_SDE_RW);
	assert_ok(PAPI_write(set, values));
	assert_reads(set, 50, 60);
}

static void groups_nest_and_lose_members(void **state)
{
	void *a = created("A", PAPI_SDE_DELTA), *b = created("B", PAPI_SDE_INSTANT);
	int set;

	assert_ok(papi_sde_add_counter_to_group(library, "A", "LEAST", PAPI_SDE_MIN));
	assert_ok(papi_sde_add_counter_to_group(library, "B", "LEAST", PAPI_SDE_MIN));
	assert_ok(papi_sde_add_counter_to_group(library, "LEAST", "SUM", PAPI_SDE_SUM));
	assert_ok(papi_sde_add_counter_to_group(library, "B", "SUM", PAPI_SDE_SUM));
	assert_code(papi_sde_add_counter_to_group(library, "A", "SUM", PAPI_SDE_MAX), SDE_EINVAL);
	assert_code(papi_sde_add_counter_to_group(library, "SUM", "LEAST", PAPI_SDE_MIN),
		    SDE_EINVAL);
	papi_sde_inc_counter(a, 100);
	papi_sde_inc_counter(b, 10);
	set = started(set_of("sde:::L::LEAST", "sde:::L::SUM"));
	papi_sde_inc_counter(a, 3);
	assert_reads(set, 3, 13);
	papi_sde_inc_counter(created("C", 0), 1);
	assert_ok(papi_sde_add_counter_to_group(library, "C", "SUM", PAPI_SDE_SUM));
	assert_reads(set, 3, 14);
	assert_ok(papi_sde_unregister_counter(library, "A"));
	assert_reads(set, -1, -1);
	assert_ok(PAPI_reset(set));
	assert_reads(set, 10, 20);
}

static void recorder_has_quartiles(void **state)
{
	const int series[] = { 4, 1, 3, 2 }, firsts[] = { 4, 1, 2, 3, 4, 4 };
	int set = started(set_of("sde:::L::R:CNT", "sde:::L::R", "sde:::L::R:MIN", "sde:::L::R:Q1",
				 "sde:::L::R:MED", "sde:::L::R:Q3", "sde:::L::R:MAX"));
	long long *values;
	void *recorder;

	assert_ok(papi_sde_create_recorder(library, "R", sizeof(int), papi_sde_compare_int,
					   &recorder));
	for (int i = 0; i < NR_OF(series); i++)
		assert_ok(papi_sde_record(recorder, sizeof(int), &series[i]));
	assert_code(papi_sde_record(recorder, 1, series), SDE_EINVAL);
	assert_ok(PAPI_reset(set));
	values = read_set(set);
	assert_int_equal(values[0], 4);
	assert_memory_equal(GET_SDE_RECORDER_ADDRESS(values[1], int), series, sizeof(series));
	for (int i = 0; i < NR_OF(firsts); i++) {
		assert_int_equal(*GET_SDE_RECORDER_ADDRESS(values[i + 1], int), firsts[i]);
		free(GET_SDE_RECORDER_ADDRESS(values[i + 1], int));
	}
	assert_ok(papi_sde_unregister_counter(library, "R"));
	assert_reads(set, -1, -1, -1, -1, -1, -1, -1);
}

static void counting_set_goes_by_key(void **state)
{
	const int pairs[][2] = { { 1, 10 }, { 1, 20 }, { 2, 30 } };
	int set = started(set_of("sde:::L::S"));
	cset_list_object_t *list;
	void *elements;

	assert_ok(papi_sde_create_counting_set(library, "S", &elements));
	for (int i = 0; i < NR_OF(pairs); i++)
		assert_ok(papi_sde_counting_set_insert(elements, sizeof(*pairs), sizeof(int),
						       pairs[i], 7));
	assert_ok(papi_sde_counting_set_remove(elements, sizeof(int), pairs[2], 7));
	assert_ok(papi_sde_counting_set_remove(elements, sizeof(int), pairs[0], 8));
	list = GET_SDE_RECORDER_ADDRESS(*read_set(set), cset_list_object_t);
	assert_true(list->count == 2 && list->type_id == 7 && !list->next);
	assert_memory_equal(list->ptr, pairs[0], sizeof(*pairs));
	free(list->ptr);
	free(list);
}

static void count_and_reset(int set, void *address, long long vector, void *context)
{
	nr_calls += vector == 1 && address && !PAPI_reset(set);
}

static int armed(const char *name)
{
	int set = set_of(name);

	assert_ok(PAPI_overflow(set, code_of(name), 10, 0, count_and_reset));
	return started(set);
}

static void increment_unheard(void *counter)
{
	papi_sde_inc_counter(counter, 100);
	require(nr_calls == 3);
}

static void created_counter_overflows_at_once(void **state)
{
	void *counter = created("A", 0);
	int set;

	papi_sde_inc_counter(counter, 3);
	set = armed("sde:::L::A");
	for (int i = 1; i <= 35; i++) {
		papi_sde_inc_counter(counter, 1);
		assert_int_equal(nr_calls, i / 10);
	}
	in_child(increment_unheard, counter);
	assert_ok(PAPI_stop(set, NULL));
	increment_unheard(counter);
}

static void exec_with_an_overflow_pending(void *counter)
{
	sigset_t overflow;

	sigemptyset(&overflow);
	sigaddset(&overflow, SIGRTMIN + 2);
	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	armed("sde:::L::A");
	require(!sigprocmask(SIG_BLOCK, &overflow, NULL));
	papi_sde_inc_counter(counter, 10);
	/* env unblocks the signal, and would die of it. */
	execlp("env", "env", "--default-signal", "true", NULL);
	require(false);
}

static void a_pending_overflow_does_not_reach_the_next_program(void **state)
{
	in_child(exec_with_an_overflow_pending, created("A", 0));
}

static void late_variable_overflows_by_timer(void **state)
{
	static volatile int number;

	armed("sde:::L::V");
	assert_ok(papi_sde_register_counter(library, "V", 0, PAPI_SDE_int, (void *)&number));
	for (int turn = 1; turn <= 3; turn++) {
		number += 10;
		for (int i = 0; i < 1000 && nr_calls < turn; i++)
			burn_ms(5);
		assert_int_equal(nr_calls, turn);
	}
}

static void overflow_goes_on_in_a_counter_that_is_created_again(void **state)
{
	void *counter = created("A", 0);

	armed("sde:::L::A");
	for (int i = 1; i <= 60; i++) {
		papi_sde_inc_counter(counter, 1);
		assert_int_equal(nr_calls, i / 10);
		if (i % 25 == 0) {
			unregister("A");
			counter = created("A", 0);
		}
	}
}

static void the_bits_of_a_late_double_cause_no_overflow(void **state)
{
	int set = set_of("sde:::L::F");
	double real = 0;

	assert_ok(PAPI_overflow(set, code_of("sde:::L::F"), 10, PAPI_OVERFLOW_FORCE_SW,
				count_and_reset));
	started(set);
	register_variable("F", PAPI_SDE_DELTA, PAPI_SDE_double, &real);
	real = 1;
	burn_ms(60);
	assert_ok(PAPI_stop(set, NULL));
	assert_int_equal(nr_calls, 0);
}

static int count_listed(void)
{
	int index = PAPI_get_component_index("sde"), code = PAPI_NATIVE_MASK, count = 0;

	while (!PAPI_enum_cmp_event(&code, count ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST, index))
		count++;
	assert_int_equal(PAPI_get_component_info(index)->num_native_events, count);
	return count;
}

static void list_follows_registrations(void **state)
{
	assert_int_equal(count_listed(), 0);
	created("A", 0);
	created("B", 0);
	assert_int_equal(count_listed(), 2);
	assert_ok(papi_sde_unregister_counter(library, "A"));
	assert_int_equal(count_listed(), 1);
}

static int orphan;

static void miscount(int set, void *address, long long vector, void *context)
{
	nr_calls++;
}

static void *arm_and_exit(void *unused)
{
	orphan = set_of("sde:::L::LATE");
	require(!PAPI_overflow(orphan, code_of("sde:::L::LATE"), 10, 0, miscount));
	require(!PAPI_start(orphan));
	return NULL;
}

static void a_set_whose_thread_has_exited_counts_but_does_not_overflow(void **state)
{
	static long long late;

	in_thread(arm_and_exit, NULL);
	assert_ok(papi_sde_register_counter(library, "LATE", PAPI_SDE_DELTA, PAPI_SDE_long_long,
					    &late));
	late += 50;
	assert_reads(orphan, 50);
	assert_int_equal(nr_calls, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sde_test(modes_and_types),
		sde_test(doubles_are_never_added_as_integers),
		sde_test(absent_event_reads_minus_one),
		sde_test(accum_keeps_what_an_unregistered_counter_had_counted),
		sde_test(a_stopped_set_accumulates_no_marker),
		sde_test(a_count_goes_on_when_its_counter_is_created_again),
		sde_test(accum_fails_where_a_count_is_lost),
		sde_test(a_variable_that_comes_back_hides_no_loss_and_counts_nothing_twice),
		sde_test(a_derived_event_never_computes_with_the_marker),
		sde_test(an_int_survives_its_wraps),
		sde_test(a_late_double_is_accumulated_as_a_double),
		sde_test(a_group_stays_a_double_without_its_double),
		sde_test(bad_input_changes_nothing),
		sde_test(write_needs_every_event_writable),
		sde_test(groups_nest_and_lose_members),
		sde_test(recorder_has_quartiles),
		sde_test(counting_set_goes_by_key),
		sde_test(created_counter_overflows_at_once),
		sde_test(overflow_goes_on_in_a_counter_that_is_created_again),
		sde_test(the_bits_of_a_late_double_cause_no_overflow),
		sde_test(a_pending_overflow_does_not_reach_the_next_program),
		sde_test(late_variable_overflows_by_timer),
		sde_test(a_set_whose_thread_has_exited_counts_but_does_not_overflow),
		sde_test(list_follows_registrations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
