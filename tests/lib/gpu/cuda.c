// SPDX-License-Identifier: BSD-3-Clause
/* The cuda component: the real CUPTI knows the metrics, and the stand-in counts them. */
#include <math.h>
#include <pthread.h>

#include <cupti_profiler_target.h>
#include <papi_cuda_std_event_defs.h>

#include "../components/tree.h"
#include "blocked.h"
#include "kernel.h"

#define BYTES "cuda:::dram__bytes_read.sum"
#define RATE "cuda:::sm__ctas_launched.sum.per_second"

static CUfunction kernel;

static int set_up(void **state)
{
	cuda_state = (struct cuda_state){ 0 };
	enter_device(0);
	kernel = load_kernel();
	return init_papi(state);
}

/* Nothing of the driver's may be left held. */
static int tear_down(void **state)
{
	cuda_state.failing = NULL;
	shut_papi_down(state);
	leave_device();
	return cuda_state.nr_retained || cuda_state.nr_profilers || cuda_state.subscribed;
}

static void make_fail(const char *function, int result)
{
	cuda_state.failing = function;
	cuda_state.result = result;
}

static void counts_run_from_start_or_reset(void **state)
{
	long long first, second, values[1] = { 5 };
	int set = events(FMAS);

	launch(kernel, 1, 1);
	assert_reads(start(set), 0);
	first = launch(kernel, 3000, 1 << 20);
	assert_reads(set, first);
	second = launch(kernel, 2, 7);
	assert_reads(set, first + second);
	launch(kernel, 1, 1);
	assert_ok(PAPI_reset(set));
	launch(kernel, 2, 7);
	assert_ok(PAPI_accum(set, values));
	assert_int_equal(values[0], 5 + second);
	launch(kernel, 2, 7);
	assert_ok(PAPI_stop(set, values));
	assert_int_equal(values[0], second);
	assert_false(cuda_state.nr_profilers);

	launch(kernel, 1, 1);
	cuda_state.skips_empty_ranges = true;
	assert_reads(start(set), 0);
}

static void assert_refused(const char *name, int code, const char *reason)
{
	int ignored;

	assert_code(PAPI_event_name_to_code(name, &ignored), code);
	assert_reason(reason);
}

static void names_take_either_form(void **state)
{
	int set = started("cuda:::sm__ctas_launched:stat=sum:device=0",
			  "sm__ctas_launched:device=0:stat=avg", BYTES ":device=0");

	launch(kernel, 8, 1);
	assert_reads(set, 8, 2, 8 * THREADS_PER_BLOCK * BYTES_PER_THREAD);
	assert_string_equal(info_of("cuda:::dram__bytes_read.per_second:stat=sum")->units,
			    "byte/second");
	assert_string_equal(info_of(BYTES)->long_descr, "# of bytes read from DRAM");

	assert_refused("cuda:::dram__bytes_read", PAPI_EATTR, "as in dram__bytes_read.sum");
	assert_refused("cuda:::dram__bytes_read.pct", PAPI_ENOEVNT, "as in dram__bytes_read.sum");
	assert_refused(BYTES ":stat=sum", PAPI_ENOEVNT, "needs a valid suffix");
	assert_refused("cuda:::dram__bytes.red", PAPI_ENOEVNT, "as in dram__bytes.sum");
	assert_refused("cuda:::no__such.sum", PAPI_ENOEVNT, "the chip GH100 has no metric");
	assert_refused("cuda:::", PAPI_ENOEVNT, "has no metric");
	assert_refused(BYTES ":device=3", PAPI_ENOEVNT, "from 0 to 2");
	assert_refused(BYTES ":device=2", PAPI_ENOEVNT, "no metrics for device 2");
	assert_non_null(strstr(PAPIX_warning(0), "GZ999"));
	assert_refused(BYTES ":device=-1", PAPI_ENOEVNT, "wrong or repeated");
	assert_refused(BYTES ":device=4294967296", PAPI_ENOEVNT, "wrong or repeated");
	assert_refused(BYTES ":device=0:device=1", PAPI_ENOEVNT, "wrong or repeated");
	assert_refused(BYTES ":", PAPI_ENOEVNT, "wrong or repeated");
}

static void each_device_lists_the_metrics_that_it_has(void **state)
{
	int index = PAPI_get_component_index("cuda"), code = PAPI_NATIVE_MASK, counts[2] = { 0 };
	int step = PAPI_ENUM_FIRST, of_chips;
	char name[PAPI_MAX_STR_LEN];

	cuda_state.unavailable = "dram__bytes_read.sum";
	events(BLOCKS ":device=1");
	cuda_state.nr_availability_queries = 0;
	of_chips = component("cuda")->num_native_events;
	for (; !PAPI_enum_cmp_event(&code, step, index); step = PAPI_ENUM_EVENTS) {
		assert_ok(PAPI_event_code_to_name(code, name));
		assert_int_equal(code_of(name), code);
		assert_string_not_equal(name, BYTES ":device=1");
		counts[!!strstr(name, ":device=1")]++;
	}
	/* The program may have no business on device 0. */
	assert_int_equal(cuda_state.nr_availability_queries, 0);
	assert_between(counts[0], 3000, 4000);
	assert_between(counts[1], 2000, counts[0] - 1);
	assert_int_equal(counts[0] + counts[1], of_chips - 1);
	assert_int_equal(component("cuda")->num_native_events, of_chips - 1);
	/* Only Hopper has the tensor memory accelerator. */
	assert_ok(PAPI_query_named_event("cuda:::sm__inst_executed_pipe_tma.sum:device=0"));
	assert_refused("cuda:::sm__inst_executed_pipe_tma.sum:device=1", PAPI_ENOEVNT, "GA100");
	assert_int_equal(cuda_state.nr_retained, 1);
}

static void more_than_one_pass_is_refused(void **state)
{
	int set = events(BLOCKS);

	assert_code(PAPI_query_named_event(MANY_PASSES), PAPI_EMULPASS);
	assert_reason("needs 8 passes");
	assert_code(PAPI_add_named_event(set, FMAS), PAPI_EMULPASS);
	assert_reason("need 2 passes");
	add_all(set, FMAS ":device=1", BYTES);
	start(set);
	launch(kernel, 1, 1);
	assert_reads(set, 1, 0, THREADS_PER_BLOCK * BYTES_PER_THREAD);
}

/* The real CUPTI refuses this pair, although the GPU has the counters for each. */
static void metrics_that_exclude_each_other_conflict(void **state)
{
	int set = events("cuda:::ctc__rx_bytes.sum");

	assert_code(PAPI_add_named_event(set, BYTES), PAPI_ECNFLCT);
	assert_reason("cannot count dram__bytes_read.sum beside");
}

static void a_set_counts_several_devices(void **state)
{
	int set = started(BLOCKS ":device=1", BLOCKS ":device=0", BYTES ":device=1");
	CUdevice current;

	launch(kernel, 3, 1);
	enter_device(1);
	launch(kernel, 5, 1);
	leave_device();
	assert_reads(set, 5, 3, 5 * THREADS_PER_BLOCK * BYTES_PER_THREAD);
	require(!cuCtxGetDevice(&current));
	assert_int_equal(current, 0);
}

static void the_context_of_the_add_is_counted(void **state)
{
	CUcontext own, popped;
	int set;

	require(!cuCtxCreate(&own, 0, 1));
	set = events(BLOCKS ":device=1");
	require(!cuCtxPopCurrent(&popped));
	start(set);
	require(!cuCtxPushCurrent(own));
	launch(kernel, 6, 1);
	assert_reads(set, 6);

	require(!cuCtxDestroy(own));
	assert_read_fails(set, PAPI_ECLOST, "destroyed");
	PAPI_stop(set, NULL);
	start(set);
	enter_device(1);
	launch(kernel, 2, 1);
	leave_device();
	assert_reads(set, 2);
}

static void quotients_and_extremes_are_of_the_last_interval(void **state)
{
	int set = started(RATE, "cuda:::sm__ctas_launched.max", "cuda:::sm__ctas_launched.avg");
	union {
		long long bits;
		double real;
	} rate = { .real = 5.0 / 8 };

	assert_int_equal(info_of(RATE)->data_type, PAPI_DATATYPE_FP64);
	assert_int_equal(info_of(RATE)->value_type, PAPI_VALUETYPE_ABSOLUTE);
	assert_int_equal(info_of(RATE)->timescope, PAPI_TIMESCOPE_SINCE_LAST);
	/* The average is 1.25 each time, and only the total is rounded. */
	for (int turn = 1; turn <= 4; turn++) {
		launch(kernel, 5, 1);
		assert_reads(set, rate.bits, 2, llround(1.25 * turn));
	}
}

static void missing_permission_is_explained(void **state)
{
	int set = events(BLOCKS ":device=0", BLOCKS ":device=1");

	make_fail("cuptiRangeProfilerEnable", CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
	assert_code(PAPI_start(set), PAPI_EPERM);
	assert_reason("NVreg_RestrictProfilingToAdminUsers=0");
	make_fail("cuptiRangeProfilerSetConfig", CUPTI_ERROR_HARDWARE_BUSY);
	assert_code(PAPI_start(set), PAPI_ECNFLCT);
	assert_reason("another profiler");
	make_fail("cuDevicePrimaryCtxRetain", CUDA_ERROR_OUT_OF_MEMORY);
	assert_code(PAPI_start(set), PAPI_ENOMEM);
	assert_false(cuda_state.nr_profilers);
	make_fail(NULL, 0);
	assert_reads(start(set), 0, 0);
}

static void assert_lost_until_restart(int set, const char *reason)
{
	launch(kernel, 1, 1);
	assert_read_fails(set, PAPI_ECLOST, reason);
	cuda_state.failing = NULL;
	cuda_state.drops_ranges = cuda_state.skips_ranges = cuda_state.gives_nan = false;
	assert_read_fails(set, PAPI_ECLOST, reason);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_reason(reason);
	start(set);
	launch(kernel, 9, 1);
	assert_reads(set, 9);
}

static void any_failure_is_a_loss(void **state)
{
	static const char *const functions[] = {
		"cuptiRangeProfilerPopRange",
		"cuptiRangeProfilerStop",
		"cuptiRangeProfilerDecodeData",
		"cuptiRangeProfilerGetCounterDataInfo",
		"cuptiProfilerHostEvaluateToGpuValues",
		"cuptiRangeProfilerEnable",
		"cuptiRangeProfilerGetCounterDataSize",
		"cuptiRangeProfilerCounterDataImageInitialize",
		"cuptiRangeProfilerSetConfig",
		"cuptiRangeProfilerStart",
		"cuptiRangeProfilerPushRange",
	};
	int set = started(BLOCKS);

	for (int i = 0; i < NR_OF(functions); i++) {
		make_fail(functions[i], CUPTI_ERROR_UNKNOWN);
		assert_lost_until_restart(set, "CUPTI_ERROR_UNKNOWN");
	}
	make_fail("cuCtxSynchronize", CUDA_ERROR_ILLEGAL_ADDRESS);
	assert_lost_until_restart(set, "illegal memory access");
	cuda_state.drops_ranges = true;
	assert_lost_until_restart(set, "dropped");
	cuda_state.skips_ranges = true;
	assert_lost_until_restart(set, "nothing for a kernel");
	cuda_state.gives_nan = true;
	assert_lost_until_restart(set, "no count");
	require(!cuDevicePrimaryCtxReset(0));
	assert_lost_until_restart(set, "reset");
}

/* Count one launch of 10 blocks with this event, and leave the result in its place. */
struct guest {
	const char *event;
	bool has_own_context;
	long long result;
};

static void *count_as_guest(void *argument)
{
	struct guest *guest = argument;
	int set = PAPI_NULL, err;
	CUcontext own;

	if (guest->has_own_context)
		require(!cuCtxCreate(&own, 0, 0));
	else
		enter_device(0);
	require(!PAPI_create_eventset(&set) && !PAPI_add_named_event(set, guest->event));
	guest->result = err = PAPI_start(set);
	if (!err) {
		launch(kernel, 10, 1);
		require(!PAPI_stop(set, &guest->result));
	}
	if (guest->has_own_context)
		require(!cuCtxDestroy(own));
	else
		leave_device();
	return NULL;
}

static long long guest_result(const char *event, bool has_own_context)
{
	struct guest guest = { event, has_own_context, 0 };

	in_thread(count_as_guest, &guest);
	return guest.result;
}

static void threads_share_a_context(void **state)
{
	int set = started(BLOCKS);

	launch(kernel, 1, 1);
	assert_int_equal(guest_result(BLOCKS, false), 10);
	assert_int_equal(guest_result(BYTES, false), 10 * THREADS_PER_BLOCK * BYTES_PER_THREAD);
	assert_int_equal(guest_result(FMAS, false), PAPI_EMULPASS);
	assert_int_equal(guest_result(RATE, false), PAPI_ECNFLCT);
	assert_int_equal(guest_result(BLOCKS, true), PAPI_ECNFLCT);
	launch(kernel, 100, 1);
	assert_reads(set, 121);
}

static struct helper helper;

static void launch_four(void)
{
	enter_device(0);
	launch(kernel, 4, 1);
	leave_device();
}

static void let_it_try(void)
{
	cuda_state.between_ranges = NULL;
	run_until_blocked(&helper, launch_four);
}

/* Without the gate the helper is waited for, whatever else it may block on. */
static void let_it_finish(void)
{
	let_it_try();
	finish(&helper);
}

static long long count_a_launch_during_a_read(int set, void (*between_ranges)(void))
{
	long long count;

	start(set);
	cuda_state.between_ranges = between_ranges;
	assert_reads(set, 0);
	finish(&helper);
	assert_ok(PAPI_stop(set, &count));
	return count;
}

static void a_launch_during_a_read_is_held_and_counted(void **state)
{
	int set = events(BLOCKS);

	assert_int_equal(count_a_launch_during_a_read(set, let_it_try), 4);
	setenv("PAPI_CUDA_HOLD_LAUNCHES", "0", 1);
	assert_int_equal(count_a_launch_during_a_read(set, let_it_finish), 0);
	unsetenv("PAPI_CUDA_HOLD_LAUNCHES");
}

/* As a kernel does that waits for another thread's copy. */
static void wait_for_a_launch(void)
{
	cuda_state.in_synchronize = NULL;
	run_until_blocked(&helper, launch_four);
	finish(&helper);
}

static void running_work_may_wait_for_another_threads(void **state)
{
	int set = started(BLOCKS);

	cuda_state.in_synchronize = wait_for_a_launch;
	assert_reads(set, 4);
}

static struct guest latecomer = { BLOCKS, false, 0 };
static pthread_t latecomers_thread;

/* The guest's start holds the library's lock, and waits for this launch. */
static void overflow_while_a_guest_starts(void)
{
	cuda_state.in_launch = NULL;
	require(!pthread_create(&latecomers_thread, NULL, count_as_guest, &latecomer));
	usleep(500000);
	fault_pages(2000);
}

static void stop_own_set(int set, void *address, long long vector, void *context)
{
	PAPI_stop(set, NULL);
}

static void a_handler_may_stop_its_set_during_a_launch(void **state)
{
	int set = started(BLOCKS), faults = events("perf::PAGE-FAULTS"), status;

	assert_ok(PAPI_overflow(faults, code_of("perf::PAGE-FAULTS"), 1500, 0, stop_own_set));
	start(faults);
	cuda_state.in_launch = overflow_while_a_guest_starts;
	launch(kernel, 1, 1);
	pthread_join(latecomers_thread, NULL);
	assert_true(!PAPI_state(faults, &status) && (status & PAPI_STOPPED));
	assert_reads(set, 11);
}

static void *start_and_exit(void *set)
{
	require(!PAPI_create_eventset(set) && !PAPI_add_named_event(*(int *)set, BLOCKS) &&
		!PAPI_start(*(int *)set));
	return NULL;
}

static void a_set_counts_on_after_its_thread(void **state)
{
	int set = PAPI_NULL;
	long long count;

	in_thread(start_and_exit, &set);
	launch(kernel, 7, 1);
	assert_ok(PAPI_stop(set, &count));
	assert_int_equal(count, 7);
}

static void another_subscriber_is_left_alone(void **state)
{
	int set;

	cuda_state.subscribed = true;
	set = events(BLOCKS);
	assert_code(PAPI_start(set), PAPI_ECNFLCT);
	assert_reason("PAPI_CUDA_HOLD_LAUNCHES=0");
	assert_false(cuda_state.nr_profilers);

	setenv("PAPI_CUDA_HOLD_LAUNCHES", "0", 1);
	start(set);
	unsetenv("PAPI_CUDA_HOLD_LAUNCHES");
	launch(kernel, 2, 1);
	assert_reads(set, 2);
	assert_ok(PAPI_stop(set, NULL));
	assert_true(cuda_state.subscribed);
	cuda_state.subscribed = false;
}

static void *read_during_capture(void *set)
{
	long long count;

	require(PAPI_read(*(int *)set, &count) == PAPI_ECNFLCT);
	return NULL;
}

static void a_read_during_a_capture_fails_and_loses_nothing(void **state)
{
	int set = started(BLOCKS);
	CUgraphExec graph;
	CUstream stream;

	launch(kernel, 1, 1);
	stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);
	/* A second begin fails, and so has no end. */
	require(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
	assert_read_fails(set, PAPI_ECNFLCT, "capturing a CUDA graph");
	assert_code(PAPI_reset(set), PAPI_ECNFLCT);
	in_thread(read_during_capture, &set);
	assert_int_equal(guest_result(BLOCKS, false), PAPI_ECNFLCT);
	graph = end_capture(stream);
	assert_reads(set, 1);
	require(!cuGraphLaunch(graph, stream));
	assert_reads(set, 11);

	/* A launch that was only captured is not missing from an empty range, but a graph's is. */
	cuda_state.skips_ranges = true;
	end_capture(begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10));
	assert_reads(set, 11);
	require(!cuGraphLaunch(graph, stream));
	assert_read_fails(set, PAPI_ECLOST, "nothing for a kernel");
}

static void a_start_or_stop_during_a_capture_leaves_it_whole(void **state)
{
	/* This capture is older than the set. */
	CUstream stream = begin_capture(CU_STREAM_DEFAULT, kernel, 10);
	int set = events(BLOCKS);

	assert_code(PAPI_start(set), PAPI_ECNFLCT);
	end_capture(stream);

	stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);
	assert_code(PAPI_start(set), PAPI_ECNFLCT);
	end_capture(stream);

	start(set);
	launch(kernel, 1, 1);
	stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);
	assert_code(PAPI_stop(set, NULL), PAPI_ECNFLCT);
	assert_reason("capturing a CUDA graph");
	assert_ok(PAPI_cleanup_eventset(set));
	assert_code(PAPI_start(add_all(set, BLOCKS)), PAPI_ECNFLCT);
	end_capture(stream);
	start(set);
	launch(kernel, 2, 1);
	assert_reads(set, 2);
}

static void a_capture_is_seen_between_sets_and_across_a_shutdown(void **state)
{
	int set = events(BLOCKS);
	CUstream stream;

	assert_ok(PAPI_cleanup_eventset(set));
	stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);
	assert_code(PAPI_start(add_all(set, BLOCKS)), PAPI_ECNFLCT);
	PAPI_shutdown();
	init_papi(state);
	set = events(BLOCKS);
	assert_code(PAPI_start(set), PAPI_ECNFLCT);
	end_capture(stream);

	/* The add could not ask the GPU for its counters, so the next one does. */
	cuda_state.unavailable = "dram__bytes_read.sum";
	assert_code(PAPI_add_named_event(set, BYTES), PAPI_ENOEVNT);
}

static void an_add_for_another_gpu_breaks_no_capture(void **state)
{
	CUstream stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);

	events(BLOCKS ":device=1");
	end_capture(stream);
}

static void a_capture_that_was_not_seen_is_reported_with_the_remedy(void **state)
{
	CUstream stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);
	CUgraph graph;

	assert_code(PAPI_start(events(BLOCKS)), PAPI_ECNFLCT);
	assert_reason("PAPI_CUDA_EARLY=1");
	assert_int_equal(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

static CUstream helpers_stream;

static void begin_a_capture(void)
{
	enter_device(0);
	helpers_stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 10);
	leave_device();
}

static void let_it_try_to_capture(void)
{
	cuda_state.in_synchronize = NULL;
	run_until_blocked(&helper, begin_a_capture);
}

static void a_capture_waits_for_a_read_to_end(void **state)
{
	int set = started(BLOCKS);

	cuda_state.in_synchronize = let_it_try_to_capture;
	assert_reads(set, 0);
	finish(&helper);
	end_capture(helpers_stream);
}

static void the_gpu_says_which_counters_it_has(void **state)
{
	int set = new_set();

	cuda_state.unavailable = "dram__bytes_read.sum";
	cuda_state.describes_new_chip = true;
	assert_ok(PAPI_query_named_event(BLOCKS ":device=2"));
	/* The other GPUs are asked only when the program wants to count on them. */
	assert_int_equal(cuda_state.nr_availability_queries, 1);
	assert_code(PAPI_add_named_event(set, BYTES ":device=1"), PAPI_ENOEVNT);
	assert_reason("lacks a counter for dram__bytes_read.sum");
	assert_int_equal(cuda_state.nr_availability_queries, 2);

	make_fail("cuptiProfilerGetCounterAvailability", CUPTI_ERROR_HARDWARE_BUSY);
	assert_reads(start(add_all(set, BLOCKS ":device=0", BLOCKS ":device=2")), 0, 0);
}

#define MODE(name) offsetof(CUpti_Profiler_DeviceSupported_Params, name)

static void an_unsupported_mode_is_named_with_its_remedy(void **state)
{
	static const struct {
		size_t mode;
		const char *remedy;
	} modes[] = {
		{ MODE(sli), "switch SLI off" },
		{ MODE(vGpu), "pass the whole GPU through" },
		{ MODE(confidentialCompute), "confidential computing" },
		{ MODE(cmp), "crypto mining" },
		{ MODE(wsl), "under this WSL" },
		{ MODE(architecture), "libcupti.so.12" },
	};
	int set;

	cuda_state.is_volta = true;
	for (int i = 0; i < NR_OF(modes); i++) {
		PAPI_shutdown();
		init_papi(state);
		cuda_state.bad_mode = modes[i].mode;
		assert_refused(BLOCKS ":device=1", PAPI_ENOEVNT, modes[i].remedy);
	}
	set = events(BLOCKS);
	make_fail("cuptiRangeProfilerEnable", CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED);
	assert_code(PAPI_start(set), PAPI_ENOSUPP);
	assert_reason("nvidia-smi -mig 0");
}

static void presets_have_upstreams_codes_and_take_a_device(void **state)
{
	int index = PAPI_get_component_index("cuda"), code = PAPI_PRESET_MASK, set = new_set();
	long long fmas;

	assert_int_equal((unsigned int)PAPI_CUDA_FP16_FMA, 0x80000080);
	assert_int_equal(code_of("PAPI_CUDA_FP8_OPS:device=0"), (int)0x80000085);
	assert_int_equal(PAPI_get_event_component(PAPI_CUDA_FP_FMA), index);
	while (!PAPI_enum_event(&code, PAPI_ENUM_EVENTS))
		assert_int_equal(PAPI_get_event_component(code), 0);
	assert_int_equal(cuda_state.nr_inits, 1);

	assert_ok(PAPI_enum_event(&code, PAPI_PRESET_ENUM_FIRST_COMP));
	assert_int_equal(code, PAPI_CUDA_FP16_FMA);
	assert_ok(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, index));
	while (!PAPI_enum_cmp_event(&code, PAPI_PRESET_ENUM_AVAIL, index))
		continue;
	assert_int_equal(code, PAPI_CUDA_FP8_OPS);
	assert_int_equal(info_of("PAPI_CUDA_FP_FMA")->count, 3);
	assert_code(PAPI_query_named_event("PAPI_CUDA_FP8_OPS:device=1"), PAPI_ENOEVNT);
	assert_reason("GA100");
	assert_code(PAPI_query_named_event("PAPI_CUDA_FP_FMA:device=5"), PAPI_ENOEVNT);
	assert_reason("no device 5");

	assert_ok(PAPI_add_event(set, PAPI_CUDA_FP32_FMA));
	start(add_all(set, "PAPI_CUDA_BF16_FMA", "PAPI_CUDA_FP_FMA:device=1"));
	fmas = launch(kernel, 1, 1);
	enter_device(1);
	launch(kernel, 3, 1);
	leave_device();
	assert_reads(set, fmas, 0, 3 * fmas);
}

static void try_in_child(void *unused)
{
	int set = PAPI_NULL;

	require(!PAPI_create_eventset(&set) && PAPI_add_named_event(set, BLOCKS) == PAPI_ENOSUPP);
	require(strstr(PAPIX_last_error(), "fork earlier"));
	PAPI_shutdown();
	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
	require(PAPI_query_named_event(BLOCKS) == PAPI_ENOEVNT);
	require(strstr(PAPIX_last_error(), "fork earlier"));
}

static void a_child_is_told_and_harms_nothing(void **state)
{
	int set = started(BLOCKS);

	launch(kernel, 2, 1);
	in_child(try_in_child, NULL);
	assert_reads(set, 2);
}

static void it_starts_only_for_one_of_its_events(void **state)
{
	assert_int_equal(component("cuda")->disabled, PAPI_EDELAY_INIT);
	assert_code(PAPI_query_named_event("NO_SUCH_EVENT"), PAPI_ENOEVNT);
	assert_int_equal(cuda_state.nr_inits, 1);
	make_fail("cuptiProfilerInitialize", CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
	assert_refused(BLOCKS, PAPI_ENOEVNT, "NVreg_RestrictProfilingToAdminUsers=0");
	assert_int_equal(component("cuda")->disabled, PAPI_EPERM);
}

static void device_queries_ask_the_driver(void **state)
{
	unsigned int number;
	unsigned long uid;
	const char *name;
	void *type;
	int count;

	assert_ok(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &type));
	assert_ok(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count));
	assert_int_equal(count, 3);
	assert_ok(PAPI_get_dev_attr(type, 1, PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME, &name));
	assert_ok(PAPI_get_dev_attr(type, 1, PAPI_DEV_ATTR__CUDA_ULONG_UID, &uid));
	assert_int_equal(uid, 0x181);
	assert_ok(PAPI_get_dev_attr(type, 1, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, &number));
	assert_int_equal(number, 1000 + CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
	for (int attr = PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE;
	     attr <= PAPI_DEV_ATTR__CUDA_UINT_BLK_PER_SM; attr++)
		assert_ok(PAPI_get_dev_attr(type, 0, attr, &number));
	assert_code(PAPI_get_dev_attr(type, 3, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, &number),
		    PAPI_EINVAL);
	assert_code(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT, &number),
		    PAPI_ENOSUPP);
	assert_code(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL, &number),
		    PAPI_ENOSUPP);
	PAPI_shutdown();
	assert_string_equal(name, "NVIDIA A100");
}

#define cuda_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cuda_test(counts_run_from_start_or_reset),
		cuda_test(names_take_either_form),
		cuda_test(each_device_lists_the_metrics_that_it_has),
		cuda_test(more_than_one_pass_is_refused),
		cuda_test(metrics_that_exclude_each_other_conflict),
		cuda_test(a_set_counts_several_devices),
		cuda_test(the_context_of_the_add_is_counted),
		cuda_test(quotients_and_extremes_are_of_the_last_interval),
		cuda_test(missing_permission_is_explained),
		cuda_test(any_failure_is_a_loss),
		cuda_test(threads_share_a_context),
		cuda_test(a_launch_during_a_read_is_held_and_counted),
		cuda_test(running_work_may_wait_for_another_threads),
		cuda_test(a_handler_may_stop_its_set_during_a_launch),
		cuda_test(a_set_counts_on_after_its_thread),
		cuda_test(another_subscriber_is_left_alone),
		cuda_test(a_read_during_a_capture_fails_and_loses_nothing),
		cuda_test(a_start_or_stop_during_a_capture_leaves_it_whole),
		cuda_test(a_capture_is_seen_between_sets_and_across_a_shutdown),
		cuda_test(an_add_for_another_gpu_breaks_no_capture),
		cuda_test(a_capture_that_was_not_seen_is_reported_with_the_remedy),
		cuda_test(a_capture_waits_for_a_read_to_end),
		cuda_test(the_gpu_says_which_counters_it_has),
		cuda_test(an_unsupported_mode_is_named_with_its_remedy),
		cuda_test(presets_have_upstreams_codes_and_take_a_device),
		cuda_test(a_child_is_told_and_harms_nothing),
		cuda_test(it_starts_only_for_one_of_its_events),
		cuda_test(device_queries_ask_the_driver),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
