// SPDX-License-Identifier: BSD-3-Clause
/* Threads that increment and unregister while another reads. */
#include <pthread.h>
#include <sde_lib.h>
#include <stdlib.h>

#include "check.h"

#define NR_THREADS 4
#define TURNS 100000

static int nr_done;

static void *increment(void *counter)
{
	for (int i = 0; i < TURNS; i++)
		require(!papi_sde_inc_counter(counter, 1));
	__atomic_add_fetch(&nr_done, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void accum_misses_no_increment(void **state)
{
	int set = set_of("sde:::L::A");
	pthread_t threads[NR_THREADS];
	long long sum = 0;
	void *counter;

	assert_ok(papi_sde_create_counter(papi_sde_init("L"), "A", PAPI_SDE_DELTA, &counter));
	assert_ok(PAPI_start(set));
	for (int i = 0; i < NR_THREADS; i++)
		assert_false(pthread_create(&threads[i], NULL, increment, counter));
	while (__atomic_load_n(&nr_done, __ATOMIC_ACQUIRE) < NR_THREADS)
		assert_ok(PAPI_accum(set, &sum));
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_ok(PAPI_accum(set, &sum));
	assert_int_equal(sum, NR_THREADS * TURNS);
}

static void *come_and_go(void *library)
{
	for (int i = 0; i < 2000; i++) {
		int *number = malloc(sizeof(*number));

		*number = 7;
		require(!papi_sde_register_counter(library, "V", PAPI_SDE_INSTANT, PAPI_SDE_int,
						   number));
		require(!papi_sde_add_counter_to_group(library, "V", "G", PAPI_SDE_SUM));
		require(!papi_sde_shutdown(library));
		free(number);
	}
	__atomic_store_n(&nr_done, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void shutdown_leaves_no_stale_pointer(void **state)
{
	int set = set_of("sde:::M::V", "sde:::M::G");
	long long values[2];
	pthread_t thread;

	nr_done = 0;
	assert_ok(PAPI_start(set));
	assert_false(pthread_create(&thread, NULL, come_and_go, papi_sde_init("M")));
	do {
		assert_ok(PAPI_read(set, values));
		for (int i = 0; i < NR_OF(values); i++)
			assert_true(values[i] == 7 || values[i] == -1);
	} while (!__atomic_load_n(&nr_done, __ATOMIC_ACQUIRE));
	pthread_join(thread, NULL);
}

static void *count_in_many_registrations(void *library)
{
	for (int i = 0; i < 2000; i++) {
		void *counter;

		require(!papi_sde_create_counter(library, "C", PAPI_SDE_DELTA, &counter));
		require(!papi_sde_inc_counter(counter, 3));
		require(!papi_sde_shutdown(library));
	}
	__atomic_store_n(&nr_done, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void accum_misses_nothing_of_a_counter_that_comes_and_goes(void **state)
{
	int set = set_of("sde:::N::C");
	long long sum = 0;
	pthread_t thread;

	nr_done = 0;
	assert_ok(PAPI_start(set));
	assert_false(
		pthread_create(&thread, NULL, count_in_many_registrations, papi_sde_init("N")));
	while (!__atomic_load_n(&nr_done, __ATOMIC_ACQUIRE))
		assert_ok(PAPI_accum(set, &sum));
	pthread_join(thread, NULL);
	assert_ok(PAPI_accum(set, &sum));
	assert_int_equal(sum, 3 * 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(accum_misses_no_increment),
		papi_test(shutdown_leaves_no_stale_pointer),
		papi_test(accum_misses_nothing_of_a_counter_that_comes_and_goes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
