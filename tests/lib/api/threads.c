// SPDX-License-Identifier: BSD-3-Clause
/* Threads and fork. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define NR_THREADS 16
#define FAULTS "perf::PAGE-FAULTS"

static void in_threads(void *(*function)(void *), int count)
{
	pthread_t threads[NR_THREADS];

	for (intptr_t i = 0; i < count; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, function, (void *)i), 0);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static unsigned long own_id(void)
{
	return (unsigned long)pthread_self();
}

static void ids_come_from_the_programs_function(void **state)
{
	unsigned long id;
	int number = 1;

	assert_int_equal(PAPI_thread_id(), (unsigned long)PAPI_EMISC);
	assert_ok(PAPI_thread_init(own_id));
	assert_ok(PAPI_thread_init((unsigned long (*)(void))NULL));
	assert_int_equal(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
	assert_int_equal(PAPI_thread_id(), own_id());
	assert_ok(PAPI_list_threads(&id, &number));
	assert_int_equal(id, own_id());

	assert_ok(PAPI_unregister_thread());
	assert_code(PAPI_unregister_thread(), PAPI_EMISC);
	assert_ok(PAPI_list_threads(NULL, &number));
	assert_int_equal(number, 0);
	PAPI_shutdown();
	init_papi(state);
	assert_int_equal(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED);
	assert_ok(PAPI_unregister_thread());
}

static int guarded_total;

static void *store_and_add(void *index)
{
	void *stored;

	require(!PAPI_set_thr_specific(PAPI_USR2_TLS, (char *)index + 1));
	for (int i = 0; i < 20; i++) {
		require(!PAPI_lock(PAPI_USR1_LOCK));
		int total = guarded_total;

		usleep(10);
		guarded_total = total + 1;
		require(!PAPI_unlock(PAPI_USR1_LOCK));
	}
	require(!PAPI_get_thr_specific(PAPI_USR2_TLS, &stored) && stored == (char *)index + 1);
	require(!PAPI_get_thr_specific(PAPI_USR1_TLS, &stored) && !stored);
	return NULL;
}

static void storage_is_per_thread_and_locks_exclude(void **state)
{
	void *data[NR_THREADS];
	PAPI_all_thr_spec_t all = { NR_THREADS, NULL, data };
	intptr_t sum = 0;

	in_threads(store_and_add, 4);
	assert_int_equal(guarded_total, 80);
	assert_ok(PAPI_get_thr_specific(PAPI_USR2_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
	assert_int_equal(all.num, 1 + 4);
	for (int i = 0; i < all.num; i++)
		sum += (intptr_t)data[i];
	assert_int_equal(sum, 1 + 2 + 3 + 4);
	assert_code(PAPI_set_thr_specific(PAPI_NUM_TLS, NULL), PAPI_EINVAL);
	assert_code(PAPI_lock(2), PAPI_EINVAL);
	assert_code(PAPI_unlock(-1), PAPI_EINVAL);
}

static int codes_seen[NR_THREADS][20];

static void *look_names_up(void *index)
{
	char name[64], given[PAPI_MAX_STR_LEN];

	for (int n = 0; n < 20; n++) {
		int i = (n + (int)(intptr_t)index) % 20, *code = &codes_seen[(intptr_t)index][i];

		snprintf(name, sizeof(name), "perf::PERF_COUNT_HW_CACHE_L1D:READ:MISS:period=%d",
			 i);
		require(!PAPI_event_name_to_code(name, code) &&
			!PAPI_event_code_to_name(*code, given));
		require(!__builtin_strcmp(name, given));
	}
	return NULL;
}

static void unregistered_threads_look_names_up_at_once(void **state)
{
	empty_set();
	in_threads(look_names_up, NR_THREADS);
	for (int i = 1; i < NR_THREADS; i++)
		assert_memory_equal(codes_seen[i], codes_seen[0], sizeof(codes_seen[0]));
}

static int shared_set;

static void *start_and_fault(void *argument)
{
	shared_set = set_of(FAULTS);
	require(!PAPI_start(shared_set));
	fault_pages(200);
	require(!PAPI_unregister_thread());
	return NULL;
}

static void *read_as_a_stranger(void *argument)
{
	long long count;

	fault_pages(500);
	require(!PAPI_read(shared_set, &count) && count >= 200 && count < 400);
	return NULL;
}

/* The second thread gets the first one's stack, and so its thread pointer. */
static void a_set_outlives_its_thread(void **state)
{
	long long count;

	empty_set();
	in_thread(start_and_fault, NULL);
	in_thread(read_as_a_stranger, NULL);
	assert_ok(PAPI_stop(shared_set, &count));
	assert_between(count, 200, 400);
	assert_ok(PAPI_start(shared_set));
	fault_pages(700);
	assert_ok(PAPI_stop(shared_set, &count));
	assert_between(count, 700, 900);
	assert_ok(PAPI_cleanup_eventset(shared_set));
	assert_ok(PAPI_destroy_eventset(&shared_set));
}

static void *build_shared_set(void *argument)
{
	shared_set = set_of(FAULTS, "perf::TASK-CLOCK", "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS");
	return NULL;
}

/* Two free descriptors are enough to check the option, but not for four perf events. */
static void a_refused_option_does_not_bring_back_an_exited_thread(void **state)
{
	int first = dup(STDERR_FILENO), second = dup(STDERR_FILENO), result;
	struct rlimit limit;
	long long counts[4];

	empty_set();
	in_thread(build_shared_set, NULL);
	close(first);
	close(second);
	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ second + 1, limit.rlim_max });
	result = set_domain(shared_set, PAPI_DOM_USER);
	setrlimit(RLIMIT_NOFILE, &limit);
	if (!strcmp(PAPIX_backend(NULL), "perf"))
		assert_code(result, PAPI_ESYS);

	assert_ok(PAPI_start(shared_set));
	fault_pages(700);
	assert_ok(PAPI_stop(shared_set, counts));
	assert_between(counts[0], 700, 900);
}

static pthread_barrier_t creator_is_gone;

static void *fault_later(void *unused)
{
	pthread_barrier_wait(&creator_is_gone);
	fault_pages(1000);
	return NULL;
}

static void *start_an_heir(void *heir)
{
	shared_set = PAPI_NULL;
	require(!PAPI_create_eventset(&shared_set) &&
		!PAPI_assign_eventset_component(shared_set, 0));
	require(!set_inherit(shared_set) && !PAPI_add_named_event(shared_set, FAULTS));
	require(!PAPI_start(shared_set) && !pthread_create(heir, NULL, fault_later, NULL));
	return NULL;
}

static void an_inherited_set_counts_on_after_its_thread(void **state)
{
	long long count;
	pthread_t heir;

	pthread_barrier_init(&creator_is_gone, NULL, 2);
	in_thread(start_an_heir, &heir);
	pthread_barrier_wait(&creator_is_gone);
	pthread_join(heir, NULL);
	assert_ok(PAPI_stop(shared_set, &count));
	assert_between(count, 1000, 1500);
}

static void *build_and_start(void *argument)
{
	require(!PAPI_add_named_event(shared_set, FAULTS) && !PAPI_start(shared_set));
	fault_pages(1000);
	return NULL;
}

static void a_set_counts_the_thread_that_starts_it(void **state)
{
	long long count;

	shared_set = empty_set();
	in_thread(build_and_start, NULL);
	fault_pages(200);
	assert_ok(PAPI_stop(shared_set, &count));
	assert_between(count, 1000, 1150);
}

static int workers_sets[NR_THREADS];
static pthread_barrier_t all_have_started;

static void *run_a_prepared_set(void *index)
{
	int set = workers_sets[(intptr_t)index], faults = 200 * (1 + (int)(intptr_t)index);
	long long count;

	require(!PAPI_start(set));
	pthread_barrier_wait(&all_have_started);
	fault_pages(faults);
	require(!PAPI_stop(set, &count) && count >= faults && count < faults + 150);
	return NULL;
}

static void workers_run_the_sets_that_one_thread_built(void **state)
{
	for (int i = 0; i < 4; i++) {
		workers_sets[i] = set_of(FAULTS);
		/* This may leave the set parked on the building thread. */
		assert_ok(PAPI_start(workers_sets[i]));
		assert_ok(PAPI_stop(workers_sets[i], NULL));
	}
	pthread_barrier_init(&all_have_started, NULL, 4);
	in_threads(run_a_prepared_set, 4);
	in_threads(run_a_prepared_set, 4);
}

static void *start_shared_set(void *argument)
{
	require(!PAPI_start(shared_set));
	fault_pages(1000);
	return NULL;
}

static void an_attached_set_keeps_its_target_whoever_starts_it(void **state)
{
	long long count;

	shared_set = set_of(FAULTS);
	assert_ok(PAPI_attach(shared_set, gettid()));
	in_thread(start_shared_set, NULL);
	fault_pages(200);
	assert_ok(PAPI_stop(shared_set, &count));
	assert_between(count, 200, 400);
}

static pthread_barrier_t meeting;

static void *register_then_fault(void *argument)
{
	require(!PAPI_register_thread());
	pthread_barrier_wait(&meeting);
	pthread_barrier_wait(&meeting);
	fault_pages(1000);
	return NULL;
}

static void a_set_attaches_to_a_thread_by_its_papi_id(void **state)
{
	int set = set_of(FAULTS);
	pthread_t thread;
	long long count;

	assert_ok(PAPI_thread_init(own_id));
	pthread_barrier_init(&meeting, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, register_then_fault, NULL), 0);
	pthread_barrier_wait(&meeting);
	assert_ok(PAPI_attach(set, (unsigned long)thread));
	assert_ok(PAPI_start(set));
	pthread_barrier_wait(&meeting);
	pthread_join(thread, NULL);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 1000, 1150);
}

static bool changes_are_done;

static void *read_during_changes(void *argument)
{
	long long counts[2];

	while (!__atomic_load_n(&changes_are_done, __ATOMIC_RELAXED))
		require(!PAPI_read(shared_set, counts));
	return NULL;
}

static void a_set_that_is_being_rebuilt_is_not_reported_as_destroyed(void **state)
{
	pthread_t reader;

	shared_set = set_of(FAULTS);
	assert_int_equal(pthread_create(&reader, NULL, read_during_changes, NULL), 0);
	for (int i = 0; i < 30; i++) {
		add_all(shared_set, "perf::TASK-CLOCK");
		assert_ok(PAPI_remove_named_event(shared_set, "perf::TASK-CLOCK"));
		assert_ok(PAPI_start(shared_set));
		assert_ok(PAPI_stop(shared_set, NULL));
	}
	__atomic_store_n(&changes_are_done, true, __ATOMIC_RELAXED);
	pthread_join(reader, NULL);
}

static bool owner_runs_set, restarts_are_done;

static void *start_and_keep_reading(void *unused)
{
	long long count;

	while (!__atomic_load_n(&restarts_are_done, __ATOMIC_RELAXED)) {
		if (!__atomic_load_n(&owner_runs_set, __ATOMIC_ACQUIRE)) {
			require(!PAPI_start(shared_set));
			__atomic_store_n(&owner_runs_set, true, __ATOMIC_RELEASE);
		}
		require(!PAPI_read(shared_set, &count));
	}
	return NULL;
}

/* Each start here frees the counters that the other thread was reading without a lock. */
static void a_set_can_be_taken_over_while_its_owner_reads(void **state)
{
	long long end = PAPI_get_real_usec() + 300000;
	pthread_t owner;

	shared_set = set_of(FAULTS);
	assert_int_equal(pthread_create(&owner, NULL, start_and_keep_reading, NULL), 0);
	while (PAPI_get_real_usec() < end) {
		while (!__atomic_load_n(&owner_runs_set, __ATOMIC_ACQUIRE))
			usleep(50);
		assert_ok(PAPI_stop(shared_set, NULL));
		assert_ok(PAPI_start(shared_set));
		assert_ok(PAPI_stop(shared_set, NULL));
		__atomic_store_n(&owner_runs_set, false, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&restarts_are_done, true, __ATOMIC_RELAXED);
	pthread_join(owner, NULL);
}

static void *look_at_components(void *unused)
{
	for (int i = 0; i < 20000; i++) {
		const volatile PAPI_component_info_t *info =
			PAPI_get_component_info(PAPI_num_components() - 1);

		for (int j = 0; j < 20; j++)
			require(info->name[0] && info->CmpIdx);
	}
	return NULL;
}

/* Before an init no component is usable, so each call works the answer out again. */
static void component_info_stays_whole_while_others_ask(void **state)
{
	PAPI_shutdown();
	in_threads(look_at_components, 2);
}

static void *be_cancelled(void *argument)
{
	pthread_cancel(pthread_self());
	PAPI_query_named_event(FAULTS);
	pthread_testcancel();
	require(false);
}

static void a_cancelled_thread_leaves_the_library_usable(void **state)
{
	empty_set();
	in_thread(be_cancelled, NULL);
	assert_ok(PAPI_query_named_event(FAULTS));
}

static void count_faults(void)
{
	int set = set_of(FAULTS);
	long long count;

	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, &count));
	assert_between(count, 100, 200);
}

static void use_afresh(void *descriptors_before)
{
	long long count;

	require(!descriptors_before || count_descriptors() == *(int *)descriptors_before);
	assert_int_equal(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED);
	assert_code(PAPI_read(shared_set, &count), PAPI_ENOEVST);
	assert_code(PAPI_stop(shared_set, &count), PAPI_ENOEVST);
	count_faults();
	init_papi(NULL);
	assert_code(PAPI_num_events(0), PAPI_ENOEVST);
	count_faults();
	PAPI_shutdown();
}

static void assert_parent_still_counts(void)
{
	long long count;

	assert_ok(PAPI_reset(shared_set));
	fault_pages(300);
	assert_ok(PAPI_stop(shared_set, &count));
	assert_between(count, 300, 400);
}

static void a_child_starts_afresh(void **state)
{
	int descriptors = count_descriptors();

	assert_ok(PAPI_start(shared_set = set_of(FAULTS)));
	in_child(use_afresh, &descriptors);
	assert_parent_still_counts();
}

static void mix_levels_in_child(void *code)
{
	int set = PAPI_NULL;
	long long count;

	require(!PAPI_create_eventset(&set) && !PAPI_add_event(set, *(int *)code));
	require(!PAPI_start_counters(code, 1) && !PAPI_stop_counters(&count, 1));
	require(!PAPI_start(set));
	fault_pages(200);
	require(!PAPI_stop(set, &count) && count >= 200 && count < 400);
}

static void a_high_level_call_leaves_a_childs_sets_alone(void **state)
{
	in_child(mix_levels_in_child, &(int){ code_of(FAULTS) });
}

static void so_does_one_forked_without_handlers(void **state)
{
	pid_t child;

	assert_ok(PAPI_start(shared_set = set_of(FAULTS)));
	child = _Fork();
	if (!child) {
		use_afresh(NULL);
		_exit(0);
	}
	assert_child_succeeds(child);
	assert_parent_still_counts();
}

static bool handlers_use_papi;

static void read_before_fork(void)
{
	require(!handlers_use_papi || !PAPI_query_named_event(FAULTS));
}

static void init_in_child(void)
{
	if (!handlers_use_papi)
		return;
	init_papi(NULL);
	require(!PAPI_start(shared_set = set_of(FAULTS)));
}

static void use_the_handlers_set(void *argument)
{
	assert_parent_still_counts();
}

static void a_fork_handler_may_initialise_again(void **state)
{
	assert_ok(PAPI_start(shared_set = set_of(FAULTS)));
	handlers_use_papi = true;
	in_child(use_the_handlers_set, NULL);
	handlers_use_papi = false;
	assert_parent_still_counts();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(ids_come_from_the_programs_function),
		papi_test(storage_is_per_thread_and_locks_exclude),
		papi_test(unregistered_threads_look_names_up_at_once),
		papi_test(a_set_outlives_its_thread),
		papi_test(a_refused_option_does_not_bring_back_an_exited_thread),
		papi_test(an_inherited_set_counts_on_after_its_thread),
		papi_test(a_set_counts_the_thread_that_starts_it),
		papi_test(workers_run_the_sets_that_one_thread_built),
		papi_test(an_attached_set_keeps_its_target_whoever_starts_it),
		papi_test(a_set_attaches_to_a_thread_by_its_papi_id),
		papi_test(a_set_that_is_being_rebuilt_is_not_reported_as_destroyed),
		papi_test(a_set_can_be_taken_over_while_its_owner_reads),
		papi_test(component_info_stays_whole_while_others_ask),
		papi_test(a_cancelled_thread_leaves_the_library_usable),
		papi_test(a_child_starts_afresh),
		papi_test(so_does_one_forked_without_handlers),
		papi_test(a_high_level_call_leaves_a_childs_sets_alone),
		papi_test(a_fork_handler_may_initialise_again),
	};

	/* Before the library's own, so that these run inside them. */
	pthread_atfork(read_before_fork, NULL, init_in_child);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
