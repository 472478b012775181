// SPDX-License-Identifier: BSD-3-Clause
/* The calls that look things up or change a set, once they are warm. */
#include <pthread.h>

#include "bench.h"

#define CALL(turns, function, ...) BENCH(turns, function(__VA_ARGS__), #function)
/* For a function that returns a pointer or a time, and not an error code. */
#define QUERY(turns, function, ...) BENCH(turns, !function(__VA_ARGS__), #function)

static int enumerate(int code, int modifier)
{
	int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST);

	while (!err && !PAPI_enum_event(&code, modifier))
		;
	return err;
}

static void bench_event_queries(void)
{
	static PAPI_event_info_t info;
	char name[PAPI_MAX_STR_LEN];
	int code, native;

	BENCH(20, PAPI_event_name_to_code("PAPI_TOT_CYC", &code), "name to code, preset");
	BENCH(20, PAPI_event_name_to_code(events[0], &native), "name to code, native");
	BENCH(20, PAPI_event_code_to_name(code, name), "code to name, preset");
	BENCH(20, PAPI_event_code_to_name(native, name), "code to name, native");
	BENCH(20, PAPI_query_event(code), "query, preset");
	BENCH(20, PAPI_query_event(native), "query, native");
	BENCH(20, (PAPI_query_event(PAPI_BR_NTK), 0), "query, derived preset");
	BENCH(20, !PAPI_query_event(PAPI_FSQ_INS), "query, missing preset");
	BENCH(5, !PAPI_query_named_event("NO_SUCH_EVENT"), "query, unknown name");
	BENCH(20, PAPI_get_event_info(code, &info), "event info, preset");
	BENCH(20, PAPI_get_event_info(native, &info), "event info, native");
	CALL(20, PAPI_get_event_component, native);
	BENCH(2, enumerate(PAPI_PRESET_MASK, PAPI_PRESET_ENUM_AVAIL), "list the available presets");
	BENCH(2, enumerate(PAPI_NATIVE_MASK, PAPI_ENUM_EVENTS), "list the native events");
}

static void bench_machine_queries(void)
{
	PAPI_dmem_info_t memory;

	QUERY(20, PAPI_get_component_info, 0);
	CALL(20, PAPI_get_component_index, "perf_event");
	CALL(20, PAPI_num_components);
	CALL(20, PAPI_num_cmp_hwctrs, 0);
	CALL(20, PAPI_get_opt, PAPI_MAX_MPX_CTRS, NULL);
	CALL(20, PAPI_is_initialized);
	QUERY(20, PAPI_get_hardware_info);
	QUERY(20, PAPI_get_executable_info);
	QUERY(2, PAPI_get_shared_lib_info);
	CALL(2, PAPI_get_dmem_info, &memory);
	QUERY(20, PAPI_strerror, PAPI_ECNFLCT);
	QUERY(100, PAPI_get_real_cyc);
	QUERY(100, PAPI_get_real_usec);
	QUERY(100, PAPI_get_virt_cyc);
	QUERY(100, PAPI_get_virt_usec);
}

static void bench_set_calls(void)
{
	int set = build_set(2), codes[2], count = 2, state, empty = PAPI_NULL;
	long long cycles;

	CALL(20, PAPI_state, set, &state);
	CALL(20, PAPI_num_events, set);
	CALL(20, PAPI_list_events, set, codes, &count);
	CALL(20, PAPI_get_multiplex, set);
	CALL(20, PAPI_get_eventset_component, set);
	CALL(20, PAPI_get_overflow_event_index, set, 1, codes, (count = 2, &count));
	BENCH(20, PAPI_create_eventset(&empty) ?: PAPI_destroy_eventset(&empty),
	      "create + destroy an empty set");
	BENCH(5, PAPI_add_event(set, PAPI_BR_INS) ?: PAPI_remove_event(set, PAPI_BR_INS),
	      "add + remove a third event");
	CHECK(PAPI_start(set));
	CALL(100, PAPI_read_ts, set, values, &cycles);
	CHECK(PAPI_stop(set, values));
	drop_set(set);
}

static void *count_briefly(void *unused)
{
	int set;

	CHECK(PAPI_register_thread());
	set = build_set(2);
	CHECK(PAPI_start(set) ?: PAPI_stop(set, values));
	CHECK(drop_set(set) ?: PAPI_unregister_thread());
	return unused;
}

static int run_a_thread(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, count_briefly, NULL) ? PAPI_ESYS :
								    pthread_join(thread, NULL);
}

static void bench_thread_calls(void)
{
	void *data = NULL;

	CHECK(PAPI_thread_init(pthread_self));
	QUERY(20, PAPI_thread_id);
	CALL(20, PAPI_register_thread);
	CALL(20, PAPI_set_thr_specific, PAPI_USR1_TLS, &data);
	CALL(20, PAPI_get_thr_specific, PAPI_USR1_TLS, &data);
	BENCH(20, PAPI_lock(PAPI_USR1_LOCK) ?: PAPI_unlock(PAPI_USR1_LOCK), "lock + unlock");
	BENCH(2, run_a_thread(), "a thread that counts 2 events once");
}

static void bench_rates(void)
{
	float real, cpu, rate;
	long long count;

	CHECK(PAPI_ipc(&real, &cpu, &count, &rate));
	CALL(20, PAPI_ipc, &real, &cpu, &count, &rate);
	CHECK(PAPI_rate_stop());
}

void bench_calls(void)
{
	bench_thread_calls();
	bench_event_queries();
	bench_machine_queries();
	bench_set_calls();
	bench_rates();
}
