// SPDX-License-Identifier: BSD-3-Clause
/* The rocp_sdk and rocm components, on the stand-in for rocprofiler-sdk. Runs under amd-tree. */
#include <pthread.h>

#include "../components/tree.h"
#include "blocked.h"
#include "components/rocp_sdk/declarations.h"
#include "stand-ins/stand_in.h"

#define SDK "rocp_sdk:::"
#define WAVES SDK "SQ_WAVES:device=0"
#define POWER_STATE "/sys/class/drm/renderD128/device/power_dpm_force_performance_level"

/* The nodes of the devices. */
#define FIRST 2
#define SECOND 1
#define RADEON 4

/* HIP's numbers for the first two. */
#define HIP_FIRST 1
#define HIP_SECOND 0

/* What all instances count for one unit of work. */
#define SQ (NR_SQ_INSTANCES * (NR_SQ_INSTANCES + 1LL) / 2)
#define TCC (NR_TCC_INSTANCES * (NR_TCC_INSTANCES + 1LL) / 2)

/* Nothing of the SDK's or the driver's may be left held, and the SDK must have had no complaint. */
static int tear_down(void **state)
{
	rocp_state.failing = NULL;
	shut_papi_down(state);
	rocp_state.driver = DRIVER_IN_LINUX;
	for (int node = 0; node < NR_OF(rocp_state.locks); node++) {
		if (rocp_state.locks[node] != LOCK_FREE)
			return -1;
	}
	return rocp_state.nr_active || rocp_state.nr_configs || rocp_state.nr_warnings;
}

static long long bits_of(double real)
{
	long long bits;

	memcpy(&bits, &real, sizeof(bits));
	return bits;
}

static void assert_refused(const char *name, int code, const char *reason)
{
	assert_code(PAPI_query_named_event(name), code);
	assert_reason(reason);
}

static void come_after_hsa(void *unused)
{
	hsa_init();
	require(PAPI_query_named_event(WAVES) == PAPI_ENOEVNT && !rocp_state.nr_registrations);
	require(strstr(PAPIX_last_error(), "PAPI_ROCP_SDK_EARLY=1"));
}

static void come_after_a_tool(void *unused)
{
	rocp_state.failing = "rocprofiler_force_configure";
	rocp_state.result = ROCP_CONFIGURATION_LOCKED;
	require(PAPI_query_named_event(WAVES) == PAPI_ENOEVNT);
	require(strstr(PAPIX_last_error(), "PAPI_ROCP_SDK_EARLY=1"));
}

/* The other process has the lock when this one registers, and has gone by the start. */
static void count_with_rocm_7_0(void *unused)
{
	long long values[2];
	int set = PAPI_NULL;

	rocp_state.locks_once = true;
	rocp_state.locks[FIRST] = LOCK_ANOTHERS;
	require(!PAPI_create_eventset(&set) && !PAPI_add_named_event(set, WAVES));
	require(!PAPI_add_named_event(set, SDK "CU_NUM:device=1"));
	rocp_state.locks[FIRST] = LOCK_FREE;
	require(!PAPI_start(set));
	rocp_work(FIRST, 2, 0, 0);
	require(!PAPI_stop(set, values) && values[0] == 2 * SQ);
	require(rocp_state.locks[FIRST] == LOCK_FREE && rocp_state.locks[SECOND] == LOCK_OURS);
}

static int running_at_exit;

static void read_and_shut_down(void)
{
	long long waves;

	require(PAPI_read(running_at_exit, &waves) == PAPI_ECLOST);
	PAPI_shutdown();
	_exit(EXIT_SUCCESS);
}

static void outlive_the_sdk(void *unused)
{
	atexit(read_and_shut_down);
	running_at_exit = started(WAVES);
	exit(EXIT_FAILURE);
}

/* A process registers once, so this test comes first, and uses children. */
static void registration_is_on_first_use_and_before_hsa(void **state)
{
	assert_int_equal(component("rocp_sdk")->disabled, PAPI_EDELAY_INIT);
	assert_code(PAPI_query_named_event("NO_SUCH_EVENT"), PAPI_ENOEVNT);
	assert_int_equal(rocp_state.nr_registrations, 0);
	in_child(come_after_hsa, NULL);
	in_child(come_after_a_tool, NULL);
	in_child(count_with_rocm_7_0, NULL);
	in_child(outlive_the_sdk, NULL);

	assert_ok(PAPI_query_named_event("SQ_WAVES:device=0"));
	PAPI_shutdown();
	init_papi(state);
	assert_ok(PAPI_query_named_event("rocm:::SQ_WAVES"));
	assert_int_equal(rocp_state.nr_registrations, 1);
	/* One is for HIP's calls, and the hidden GPU has none. */
	assert_int_equal(rocp_state.nr_contexts, 4);
}

static void counts_run_from_start_or_reset(void **state)
{
	long long values[3] = { 5, 0, 0 };
	int set = events(WAVES, SDK "SQ_WAVES:device=1", SDK "TCC_HIT:device=0");

	rocp_work(FIRST, 100, 100, 0);
	assert_reads(start(set), 0, 0, 0);
	rocp_work(FIRST, 1e10, 1, 0);
	rocp_work(SECOND, 2, 0, 0);
	assert_reads(set, 10000000000 * SQ, 2 * SQ, TCC);
	assert_ok(PAPI_reset(set));
	rocp_work(FIRST, 1, 0, 0);
	assert_ok(PAPI_accum(set, values));
	assert_int_equal(values[0], 5 + SQ);
	rocp_work(FIRST, 3, 0, 0);
	assert_ok(PAPI_stop(set, values));
	assert_int_equal(values[0], 3 * SQ);
	assert_int_equal(rocp_state.nr_active, 0);
	assert_reads(start(set), 0, 0, 0);
	assert_false(rocp_state.hip_has_started);
}

static void dimensions_choose_instances(void **state)
{
	int set = started(WAVES ":DIMENSION_XCC=1",
			  SDK "SQ_WAVES:DIMENSION_SHADER_ENGINE=3:DIMENSION_XCC=2",
			  SDK "TCC_HIT:DIMENSION_INSTANCE=0:device=0");
	int old = started("rocm:::TCC_HIT:device=0:instance=1");

	rocp_work(FIRST, 1, 1, 0);
	assert_reads(set, 5 + 6 + 7 + 8, 12, 8 + 16 * 28);
	assert_reads(old, 2 * 8 + 16 * 28);

	assert_refused(WAVES ":DIMENSION_XCC=8", PAPI_ENOEVNT, "from 0 to 7");
	assert_refused(WAVES ":DIMENSION_WGP=0", PAPI_ENOEVNT, "has no DIMENSION_WGP");
	assert_refused(WAVES ":device=1", PAPI_ENOEVNT, "repeated");
	assert_refused(SDK "TCC_HIT:instance=0:DIMENSION_INSTANCE=1", PAPI_ENOEVNT, "repeated");
	assert_refused(SDK "SQ_WAVES:device=3", PAPI_ENOEVNT, "from 0 to 2");
	assert_refused(SDK "SQ_WAVES:device=-1", PAPI_ENOEVNT, "is wrong");
	assert_refused(SDK "SQ_WAVES:device=4294967296", PAPI_ENOEVNT, "is wrong");
	assert_refused(SDK "SQ_WAVES:", PAPI_ENOEVNT, "is wrong");
	assert_refused(SDK "SQ_WAVE", PAPI_ENOEVNT, "no counter \"SQ_WAVE\" for the gfx942");
	assert_refused(SDK, PAPI_ENOEVNT, "no counter");
}

static void both_components_list_each_devices_counters(void **state)
{
	int code = code_of(WAVES);
	char name[PAPI_MAX_STR_LEN];

	/* All but the ratio that needs a dimension. */
	assert_int_equal(component("rocp_sdk")->num_native_events, 3 * 11);
	assert_ok(PAPI_query_named_event("rocm:::SQ_WAVES:device=2"));
	assert_int_equal(component("rocm")->num_native_events, 3 * 11);
	assert_string_equal(info_of(WAVES)->long_descr, "What the SDK says of it");
	assert_ok(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
	assert_ok(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
	assert_ok(PAPI_event_code_to_name(code, name));
	assert_string_equal(name, WAVES ":DIMENSION_SHADER_ENGINE=0");
	assert_code(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS), PAPI_ENOEVNT);
}

static void derived_counters_are_subtracted_only_if_additive(void **state)
{
	int set = started(SDK "TCC_HIT_sum", SDK "L2_KB", SDK "CU_NUM", SDK "L2CacheHit",
			  SDK "TCC_HIT_max", SDK "HITS_PER_MISS:DIMENSION_XCC=0:instance=0");

	assert_int_equal(info_of(SDK "L2_KB")->value_type, PAPI_VALUETYPE_RUNNING_SUM);
	assert_int_equal(info_of(SDK "L2CacheHit")->data_type, PAPI_DATATYPE_FP64);
	assert_int_equal(info_of(SDK "L2CacheHit")->timescope, PAPI_TIMESCOPE_SINCE_LAST);
	assert_refused(SDK "HITS_PER_MISS:instance=0", PAPI_EATTR, ":DIMENSION_XCC=N");

	rocp_work(FIRST, 0, 3, 1);
	assert_reads(set, 3 * TCC, TCC / 4, 304, bits_of(75), bits_of(3 * 128), bits_of(3));
	rocp_work(FIRST, 0, 1, 3);
	assert_reads(set, 4 * TCC, TCC / 2, 304, bits_of(25), bits_of(128), bits_of(1.0 / 3));
	rocp_work(FIRST, 0, 7, 7);
	assert_ok(PAPI_reset(set));
	rocp_work(FIRST, 0, 2, 8);
	assert_reads(set, 2 * TCC, 10 * TCC / 16, 304, bits_of(20), bits_of(2 * 128),
		     bits_of(0.25));
}

static void too_many_counters_of_a_block_conflict(void **state)
{
	int set = events(WAVES, SDK "SQ_INSTS_VALU");

	assert_code(PAPI_add_named_event(set, SDK "SQ_INSTS_SALU"), PAPI_ECNFLCT);
	assert_reason("another run");
	start(add_all(set, SDK "SQ_INSTS_SALU:device=1"));
	rocp_work(FIRST, 1, 0, 0);
	assert_reads(set, SQ, 10 * SQ, 0);
}

static void exact_counts_need_the_drivers_lock(void **state)
{
	int set = events(SDK "SQ_WAVES:device=0", SDK "SQ_WAVES:device=1");

	for (int driver = DRIVER_IN_LINUX; driver <= DRIVER_FROM_AMD; driver++) {
		rocp_state.driver = driver;
		rocp_state.lacks_capability = true;
		assert_code(PAPI_start(set), PAPI_EPERM);
		assert_reason("CAP_PERFMON");
		rocp_state.lacks_capability = false;
		rocp_state.locks[SECOND] = LOCK_ANOTHERS;
		assert_code(PAPI_start(set), PAPI_ECNFLCT);
		assert_reason("ROCR_VISIBLE_DEVICES");
		assert_int_equal(rocp_state.nr_active, 0);
		rocp_state.locks[SECOND] = LOCK_FREE;
	}
	rocp_state.driver = DRIVER_WITHOUT_LOCKS;
	start(set);
	rocp_work(SECOND, 4, 0, 0);
	assert_reads(set, 0, 4 * SQ);
}

static void a_failed_start_leaves_nothing_behind(void **state)
{
	static const char *const functions[] = { "rocprofiler_create_counter_config",
						 "rocprofiler_start_context", "set_config" };
	int set = events(WAVES);

	rocp_state.result = ROCP_CONTEXT_CONFLICT;
	for (int i = 0; i < NR_OF(functions); i++) {
		rocp_state.failing = functions[i];
		assert_code(PAPI_start(set), PAPI_ECNFLCT);
		assert_reason("another tool");
		assert_false(rocp_state.nr_active);
	}
}

static void assert_lost_until_restart(int set, const char *reason)
{
	assert_read_fails(set, PAPI_ECLOST, reason);
	rocp_state.failing = NULL;
	rocp_state.gives_no_records = false;
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_reason(reason);
	start(set);
	rocp_work(FIRST, 9, 0, 0);
	assert_reads(set, 9 * SQ);
}

static void any_failure_is_a_loss(void **state)
{
	int set = started(WAVES);

	rocp_state.failing = "rocprofiler_sample_device_counting_service";
	rocp_state.result = ROCP_CONTEXT_ERROR;
	assert_lost_until_restart(set, "Generalized context error");
	rocp_state.gives_no_records = true;
	assert_lost_until_restart(set, "no count");
	rocp_work(FIRST, -1, 0, 0);
	assert_lost_until_restart(set, "has gone down");
}

static void a_derived_counter_notices_a_reset_of_its_inputs(void **state)
{
	int set = started(SDK "TCC_HIT_sum");

	rocp_work(FIRST, 0, 5, 0);
	assert_reads(set, 5 * TCC);
	rocp_work(FIRST, 0, -4, 0);
	assert_read_fails(set, PAPI_ECLOST, "has gone down");
}

static void the_sdk_allocates_once_for_the_same_counters(void **state)
{
	int before = rocp_state.nr_buffers, set = events(WAVES, SDK "L2CacheHit");

	for (int i = 0; i < 3; i++)
		assert_ok(PAPI_stop(start(set), NULL));
	assert_int_equal(rocp_state.nr_buffers, before + 1);
}

static void a_radeon_needs_a_stable_state_and_saturates(void **state)
{
	int set = events(SDK "TCC_HIT_sum:device=2");

	put(POWER_STATE, "auto\n");
	assert_code(PAPI_start(set), PAPI_ENOSUPP);
	assert_reason("stable_std");
	assert_ok(PAPI_stop(started(WAVES), NULL));
	put(POWER_STATE, "profile_standard\n");
	start(set);
	rocp_work(RADEON, 0, 1, 0);
	assert_reads(set, TCC);
	rocp_work(RADEON, 0, 1e8, 0);
	assert_read_fails(set, PAPI_ECLOST, "stuck at its maximum");
}

/* Count 10 waves with this event, reading often, and leave the result or the error in its place. */
struct guest {
	const char *event;
	bool works;
	long long result;
};

static void *count_as_guest(void *argument)
{
	struct guest *guest = argument;
	int set = PAPI_NULL;

	require(!PAPI_create_eventset(&set) && !PAPI_add_named_event(set, guest->event));
	guest->result = PAPI_start(set);
	if (guest->result)
		return NULL;
	if (guest->works)
		rocp_work(FIRST, 10, 0, 0);
	for (int i = 0; i < 50; i++)
		require(!PAPI_read(set, &guest->result));
	require(!PAPI_stop(set, &guest->result));
	return NULL;
}

static long long guest_result(const char *event)
{
	struct guest guest = { event, true, 0 };

	in_thread(count_as_guest, &guest);
	return guest.result;
}

static void threads_share_the_counters_that_run(void **state)
{
	int set = started(WAVES, SDK "TCC_HIT");
	struct guest guests[4];
	pthread_t threads[4];

	rocp_work(FIRST, 1, 0, 0);
	assert_int_equal(guest_result("rocm:::SQ_WAVES"), 10 * SQ);
	assert_int_equal(guest_result(SDK "SQ_INSTS_VALU"), 100 * SQ);
	assert_int_equal(guest_result(SDK "TCC_HIT_max"), PAPI_ECNFLCT);
	assert_int_equal(guest_result(SDK "SQ_INSTS_VALU:device=1"), 0);
	/* The SDK refuses samples that overlap. */
	for (int i = 0; i < NR_OF(threads); i++) {
		guests[i] = (struct guest){ WAVES, false, -1 };
		require(!pthread_create(&threads[i], NULL, count_as_guest, &guests[i]));
	}
	for (int i = 0; i < NR_OF(threads); i++) {
		pthread_join(threads[i], NULL);
		assert_int_equal(guests[i].result, 0);
	}
	assert_reads(set, 31 * SQ, 0);
}

static void a_set_that_does_not_fit_beside_another_leaves_it_whole(void **state)
{
	int set = started(WAVES, SDK "SQ_INSTS_VALU"), other = events("rocm:::SQ_INSTS_SALU");

	rocp_work(FIRST, 1, 0, 0);
	assert_code(PAPI_start(other), PAPI_ECNFLCT);
	assert_reason("another set counts on device 0 too");
	assert_reads(set, SQ, 10 * SQ);
}

static void a_failed_restart_is_a_loss_for_the_running_sets(void **state)
{
	int set = started(WAVES), other = events("rocm:::TCC_HIT");

	rocp_state.failing = "rocprofiler_start_context";
	rocp_state.result = ROCP_CONTEXT_CONFLICT;
	assert_code(PAPI_start(other), PAPI_ECNFLCT);
	rocp_state.failing = NULL;
	start(other);
	rocp_work(FIRST, 0, 2, 0);
	assert_lost_until_restart(set, "another tool");
	assert_reads(other, 2 * TCC);
}

static void launch_on(int device, double waves, double hits, double misses)
{
	require(!hipSetDevice(device) && !hip_launch(waves, hits, misses));
}

static void calls_wait_for_the_queued_work_of_the_sets_gpus(void **state)
{
	int set = events(WAVES), other = started("rocm:::SQ_WAVES:device=1"), device;
	long long waves;

	launch_on(HIP_FIRST, 100, 0, 0);
	start(set);
	launch_on(HIP_FIRST, 1, 0, 0);
	launch_on(HIP_SECOND, 7, 0, 0);
	assert_reads(set, SQ);
	assert_true(!hipGetDevice(&device) && device == HIP_SECOND);
	assert_reads(other, 7 * SQ);
	launch_on(HIP_FIRST, 100, 0, 0);
	assert_ok(PAPI_reset(set));
	launch_on(HIP_FIRST, 2, 0, 0);
	assert_ok(PAPI_stop(set, &waves));
	assert_int_equal(waves, 2 * SQ);

	start(set);
	rocp_state.hip_result = HIP_ILLEGAL_ADDRESS;
	assert_read_fails(set, PAPI_ECLOST, "illegal memory access");
	rocp_state.hip_result = 0;
}

static void calls_during_a_capture_fail_and_leave_it_whole(void **state)
{
	int set;

	/* This capture is older than the set. */
	launch_on(HIP_FIRST, 1, 0, 0);
	require(!hip_begin_capture());
	set = events(WAVES);
	assert_code(PAPI_start(set), PAPI_ECNFLCT);
	require(!hip_end_capture());

	start(set);
	launch_on(HIP_FIRST, 1, 0, 0);
	/* The second begin fails, and so has no end. */
	require(!hip_begin_capture() && hip_begin_capture() && !hip_launch(10, 0, 0));
	assert_read_fails(set, PAPI_ECNFLCT, "capturing a HIP graph");
	assert_code(PAPI_reset(set), PAPI_ECNFLCT);
	require(!hip_end_capture());
	assert_reads(set, SQ);
	require(!hip_launch_graph());
	assert_reads(set, 11 * SQ);

	require(!hip_begin_capture());
	assert_code(PAPI_stop(set, NULL), PAPI_ECNFLCT);
	assert_int_equal(rocp_state.nr_active, 0);
	require(!hip_end_capture());
}

static struct helper helper;

static void launch_four(void)
{
	launch_on(HIP_FIRST, 4, 0, 0);
}

/* The GPU goes on while its counters are off. */
static void let_it_try(void)
{
	rocp_state.after_stop = NULL;
	run_until_blocked(&helper, launch_four);
	hip_do_pending_work(HIP_FIRST);
}

static void a_launch_during_a_restart_is_held_and_counted(void **state)
{
	int set = started(WAVES, SDK "TCC_HIT_max");

	rocp_state.after_stop = let_it_try;
	assert_reads(set, 0, bits_of(0));
	finish(&helper);
	assert_reads(set, 4 * SQ, bits_of(0));
	assert_ok(PAPI_stop(set, NULL));

	set = started(WAVES);
	rocp_state.after_stop = let_it_try;
	started("rocm:::TCC_HIT");
	finish(&helper);
	assert_reads(set, 4 * SQ);
}

static void *launch_many(void *nr_done)
{
	for (int i = 0; i < 500; i++) {
		launch_four();
		usleep(10);
	}
	__atomic_add_fetch((int *)nr_done, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void work_uncounted(void)
{
	hip_do_pending_work(HIP_FIRST);
}

static void restarts_lose_no_launch_of_other_threads(void **state)
{
	int set = started(WAVES, SDK "TCC_HIT_max"), nr_done = 0;
	long long values[2];
	pthread_t threads[3];

	rocp_state.after_stop = work_uncounted;
	for (int i = 0; i < NR_OF(threads); i++)
		require(!pthread_create(&threads[i], NULL, launch_many, &nr_done));
	while (__atomic_load_n(&nr_done, __ATOMIC_ACQUIRE) < NR_OF(threads)) {
		require(!PAPI_read(set, values));
		usleep(100);
	}
	for (int i = 0; i < NR_OF(threads); i++)
		pthread_join(threads[i], NULL);
	rocp_state.after_stop = NULL;
	assert_reads(set, NR_OF(threads) * 500 * 4 * SQ, bits_of(0));
}

/* As a kernel does that waits for another thread's. */
static void wait_for_a_launch(void)
{
	rocp_state.in_synchronize = NULL;
	run_until_blocked(&helper, launch_four);
	finish(&helper);
}

static void running_work_may_wait_for_another_threads(void **state)
{
	int set = started(WAVES, SDK "TCC_HIT_max");

	launch_four();
	rocp_state.in_synchronize = wait_for_a_launch;
	assert_reads(set, 8 * SQ, bits_of(0));
}

static void begin_a_capture(void)
{
	require(!hip_begin_capture());
}

static void let_it_try_to_capture(void)
{
	rocp_state.in_synchronize = NULL;
	run_until_blocked(&helper, begin_a_capture);
}

static void a_capture_waits_for_a_read_to_end(void **state)
{
	int set = started(WAVES);

	launch_four();
	rocp_state.in_synchronize = let_it_try_to_capture;
	assert_reads(set, 4 * SQ);
	finish(&helper);
	require(!hip_end_capture());
}

static void try_in_child(void *unused)
{
	int set = PAPI_NULL;

	require(!PAPI_create_eventset(&set) && PAPI_add_named_event(set, WAVES) == PAPI_ENOSUPP);
	PAPI_shutdown();
	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	require(PAPI_query_named_event(WAVES) == PAPI_ENOEVNT);
	require(strstr(PAPIX_last_error(), "fork earlier"));
}

static void a_child_is_told_and_harms_nothing(void **state)
{
	int set = started(WAVES);

	rocp_work(FIRST, 2, 0, 0);
	in_child(try_in_child, NULL);
	assert_reads(set, 2 * SQ);
}

#define rocp_test(function) cmocka_unit_test_setup_teardown(function, init_papi, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		rocp_test(registration_is_on_first_use_and_before_hsa),
		rocp_test(counts_run_from_start_or_reset),
		rocp_test(dimensions_choose_instances),
		rocp_test(both_components_list_each_devices_counters),
		rocp_test(derived_counters_are_subtracted_only_if_additive),
		rocp_test(too_many_counters_of_a_block_conflict),
		rocp_test(exact_counts_need_the_drivers_lock),
		rocp_test(a_failed_start_leaves_nothing_behind),
		rocp_test(any_failure_is_a_loss),
		rocp_test(a_derived_counter_notices_a_reset_of_its_inputs),
		rocp_test(the_sdk_allocates_once_for_the_same_counters),
		rocp_test(a_radeon_needs_a_stable_state_and_saturates),
		rocp_test(threads_share_the_counters_that_run),
		rocp_test(a_set_that_does_not_fit_beside_another_leaves_it_whole),
		rocp_test(a_failed_restart_is_a_loss_for_the_running_sets),
		rocp_test(calls_wait_for_the_queued_work_of_the_sets_gpus),
		rocp_test(calls_during_a_capture_fail_and_leave_it_whole),
		rocp_test(a_launch_during_a_restart_is_held_and_counted),
		rocp_test(restarts_lose_no_launch_of_other_threads),
		rocp_test(running_work_may_wait_for_another_threads),
		rocp_test(a_capture_waits_for_a_read_to_end),
		rocp_test(a_child_is_told_and_harms_nothing),
	};

	/* These write to /sys. */
	require(getenv("IN_AMD_TREE"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
