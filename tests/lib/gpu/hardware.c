// SPDX-License-Identifier: BSD-3-Clause
/* For "make test-gpu", on a machine with an NVIDIA GPU. */
#include <pthread.h>

#include "../components/tree.h"
#include "kernel.h"

#define NR_THREADS 4
#define NR_LAUNCHES 200
#define MAX_GPUS 16

static CUfunction kernel;

static int set_up(void **state)
{
	enter_device(0);
	kernel = load_kernel();
	return 0;
}

static void multiply_adds_are_counted_exactly(void **state)
{
	long long first, second, count;
	int set = events(FMAS);

	launch(kernel, 64, 1000);
	assert_reads(start(set), 0);
	first = launch(kernel, 1024, 10000);
	assert_reads(set, first);
	second = launch(kernel, 3, 7) + launch(kernel, 5, 1);
	assert_reads(set, first + second);
	assert_ok(PAPI_reset(set));
	first = launch(kernel, 1, 1);
	assert_ok(PAPI_stop(set, &count));
	assert_int_equal(count, first);
}

/* The multiply-adds are counted by patching the kernel, but these by the hardware. */
static void blocks_are_counted_exactly(void **state)
{
	int set = started(BLOCKS);

	launch(kernel, 1234, 10);
	assert_reads(set, 1234);
	assert_code(PAPI_query_named_event(MANY_PASSES), PAPI_EMULPASS);
}

static void a_capture_survives_and_its_graph_is_counted(void **state)
{
	int set = started(BLOCKS);
	CUstream stream = begin_capture(CU_STREAM_NON_BLOCKING, kernel, 7);
	CUgraphExec graph;

	assert_read_fails(set, PAPI_ECNFLCT, "capturing a CUDA graph");
	graph = end_capture(stream);
	require(!cuGraphLaunch(graph, stream) && !cuGraphLaunch(graph, stream));
	assert_reads(set, 14);
}

static void presets_count_multiply_adds(void **state)
{
	int set = started("PAPI_CUDA_FP32_FMA", "PAPI_CUDA_FP64_FMA", "PAPI_CUDA_FP_FMA");
	long long fmas = launch(kernel, 5, 100);

	assert_reads(set, fmas, 0, fmas);
}

static void *launch_many(void *nr_done)
{
	enter_device(0);
	for (int i = 0; i < NR_LAUNCHES; i++) {
		launch(kernel, 3, 100);
		usleep(500);
	}
	leave_device();
	__atomic_add_fetch((int *)nr_done, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void reads_lose_no_launch_of_other_threads(void **state)
{
	int set = started(BLOCKS), nr_done = 0;
	pthread_t threads[NR_THREADS];
	long long count;

	for (int i = 0; i < NR_THREADS; i++)
		require(!pthread_create(&threads[i], NULL, launch_many, &nr_done));
	while (__atomic_load_n(&nr_done, __ATOMIC_ACQUIRE) < NR_THREADS) {
		require(!PAPI_read(set, &count));
		usleep(5000);
	}
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_reads(set, NR_THREADS * NR_LAUNCHES * 3);
}

/* NVML and CUDA number the GPUs differently, so this takes them all. */
static int start_on_all_gpus(const char *ending)
{
	int index = PAPI_get_component_index("nvml"), code = PAPI_NATIVE_MASK, set = new_set();
	char name[PAPI_MAX_STR_LEN];

	assert_ok(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, index));
	do {
		assert_ok(PAPI_event_code_to_name(code, name));
		if (!strcmp(strrchr(name, ':') + 1, ending) && PAPI_num_events(set) < MAX_GPUS)
			assert_ok(PAPI_add_event(set, code));
	} while (!PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, index));
	return start(set);
}

/* Keep the GPU busy until some GPU's reading has risen by @enough, or for 20 s. */
static long long rise_under_load(const char *ending, long long enough)
{
	long long before[MAX_GPUS] = { 0 }, now[MAX_GPUS] = { 0 }, rise = 0;
	long long deadline = PAPI_get_real_usec() + 20000000;
	int set = start_on_all_gpus(ending);

	assert_ok(PAPI_read(set, before));
	while (rise < enough && PAPI_get_real_usec() < deadline) {
		launch(kernel, 8192, 100000);
		require(!cuCtxSynchronize());
		assert_ok(PAPI_read(set, now));
		for (int i = 0; i < MAX_GPUS; i++)
			rise = now[i] - before[i] > rise ? now[i] - before[i] : rise;
	}
	return rise;
}

static void power_rises_under_load(void **state)
{
	assert_between(rise_under_load("power", 15000), 15000, 2000000);
}

static void energy_is_used_under_load(void **state)
{
	assert_between(rise_under_load("total_energy_consumption", 1000), 1000, 40000000);
}

int main(void)
{
	/* Power comes first, while the GPU is still idle. */
	const struct CMUnitTest tests[] = {
		papi_test(power_rises_under_load),
		papi_test(energy_is_used_under_load),
		papi_test(multiply_adds_are_counted_exactly),
		papi_test(blocks_are_counted_exactly),
		papi_test(a_capture_survives_and_its_graph_is_counted),
		papi_test(presets_count_multiply_adds),
		papi_test(reads_lose_no_launch_of_other_threads),
	};

	return cmocka_run_group_tests(tests, set_up, NULL);
}
