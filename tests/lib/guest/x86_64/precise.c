// SPDX-License-Identifier: BSD-3-Clause
/* Precise samples, from the kernel's drivers for Intel's PEBS and AMD's IBS. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"
#include "loops.h"
#include "records.h"

#define TURNS 100000
#define PERIOD 1009 /* of loads or stores */
#define CYCLES_PERIOD 200000
#define ALL_DATA (PAPIX_SAMPLE_DATA_ADDRESS | PAPIX_SAMPLE_LATENCY | PAPIX_SAMPLE_DATA_SOURCE)

/* The model's latencies. */
#define L2_CYCLES 16
#define L3_CYCLES 70
#define MEMORY_CYCLES 250

#define precise_test(function) cmocka_unit_test_setup_teardown(function, init_on_cpu_0, disallow)

static PAPIX_sample_t samples[4096];
static int nr_samples;

extern const char __executable_start[], etext[];

/* Returns the precision obtained. */
static int wish(int set, const char *event, long long period, int precision)
{
	PAPIX_sampling_t sampling = { .period = period, .precision = precision };

	assert_ok(PAPIX_sample(set, code_of(event), &sampling, sizeof(sampling)));
	return sampling.precision;
}

static int demand(int set, const char *event, long long period, int precision)
{
	PAPIX_sampling_t sampling = { .period = period,
				      .flags = PAPIX_SAMPLING_REQUIRE_PRECISION,
				      .precision = precision };

	return PAPIX_sample(set, code_of(event), &sampling, sizeof(sampling));
}

static void take_samples(int set)
{
	nr_samples = PAPIX_read_samples(set, samples, sizeof(samples[0]), NR_OF(samples));
	assert_true(nr_samples >= 0);
}

/* Returns the count of the set's first event. */
static long long run(int set, loop_fn *loop, unsigned long turns, void *data)
{
	long long counts[4];

	assert_ok(PAPI_start(set));
	loop(turns, data);
	assert_ok(PAPI_stop(set, counts));
	take_samples(set);
	assert_int_equal(totals_of(set).overflows, nr_samples);
	return counts[0];
}

/* The number of samples of @event at @instruction. They must have accessed @chain. */
static int samples_at(int event, const char *instruction, const struct chain *chain)
{
	int count = 0;

	for (const PAPIX_sample_t *sample = samples; sample < samples + nr_samples; sample++) {
		if (sample->event != event || sample->address != (uintptr_t)instruction)
			continue;
		assert_true(sample->flags & PAPIX_SAMPLE_EXACT);
		assert_true(sample->flags & PAPIX_SAMPLE_DATA_ADDRESS);
		assert_true(sample->data_address - (uintptr_t)chain->lines < chain->size);
		count++;
	}
	return count;
}

static void assert_loads_come_from(int set, size_t size, int level, unsigned int latency)
{
	struct chain chain = chain_create(size);
	int nr_from_level = 0;
	long long count;

	run(set, chase, size / LINE_SIZE, &chain);
	count = run(set, chase, TURNS * MEMORY_CYCLES / latency / 2, &chain);
	count /= pmu_is("amd") ? CYCLES_PERIOD : PERIOD;
	assert_true(count >= 40);
	assert_between(samples_at(0, chase_load, &chain), 0.75 * count, 1.25 * count);
	for (const PAPIX_sample_t *sample = samples; sample < samples + nr_samples; sample++) {
		union perf_mem_data_src source = { sample->data_source };

		if (sample->address != (uintptr_t)chase_load)
			continue;
		assert_int_equal(sample->flags, PAPIX_SAMPLE_EXACT | ALL_DATA);
		assert_int_equal(source.mem_op, PERF_MEM_OP_LOAD);
		assert_int_equal(sample->latency == latency, source.mem_lvl_num == level);
		nr_from_level += source.mem_lvl_num == level;
	}
	/* IBS runs the kernel through the caches too, which may evict a few lines. */
	assert_true(nr_from_level >= 0.9 * samples_at(0, chase_load, &chain));
	chain_destroy(&chain);
}

/* IBS runs in kernel mode too, which perf_event_open() allows only with that permission. */
static void allow_precision(void)
{
	if (pmu_is("amd") && !on_device())
		allow("kernel");
}

/* Sample the event that tells most about loads, with all the precision that it has. */
static int sample_loads(int set)
{
	const char *event = pmu_is("amd") ? "PAPI_TOT_CYC" : "cpu/mem-loads/";

	add_all(set, event);
	assert_int_equal(
		wish(set, event, pmu_is("amd") ? CYCLES_PERIOD : PERIOD, PAPIX_PRECISION_EXACT),
		PAPIX_PRECISION_BEST_EFFORT);
	return set;
}

static void a_load_has_its_address_latency_and_source(void **state)
{
	int set;

	allow_precision();
	assert_true(PAPI_get_component_info(0)->precise_intr);
	set = sample_loads(empty_set());
	assert_loads_come_from(set, 2 * cache_size(1), PERF_MEM_LVLNUM_L2, L2_CYCLES);
	assert_loads_come_from(set, 2 * cache_size(2), PERF_MEM_LVLNUM_L3, L3_CYCLES);
	assert_loads_come_from(set, 2 * cache_size(3), PERF_MEM_LVLNUM_RAM, MEMORY_CYCLES);
}

static void chase_in_child(void *chain)
{
	chase(TURNS, chain);
}

static int inherited_set(void)
{
	int set = bound_set();

	assert_ok(set_inherit(set));
	return set;
}

/* Returns the number of samples that the count implies. */
static long long sample_a_child(int set, struct chain *chain)
{
	long long count;

	assert_ok(PAPI_start(set));
	in_child(chase_in_child, chain);
	assert_ok(PAPI_stop(set, &count));
	take_samples(set);
	return count / (pmu_is("amd") ? CYCLES_PERIOD : PERIOD);
}

static void a_child_is_sampled_precisely(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	long long expected;
	int set;

	allow_precision();
	set = sample_loads(inherited_set());
	expected = sample_a_child(set, &chain);
	assert_true(expected >= 90);
	assert_between(samples_at(0, chase_load, &chain), 0.9 * expected, 1.1 * expected);
	assert_int_equal(totals_of(set).lost, 0);
	chain_destroy(&chain);
}

static void a_load_in_a_stream_has_its_data_and_its_stack(void **state)
{
	PAPIX_stream_t *stream =
		stream_with(.flags = PAPIX_STREAM_SIDE_BAND | PAPIX_STREAM_USER_FRAMES,
			    .stack_size = 256);
	struct chain chain = chain_create(2 * cache_size(3));
	struct target target = target_start(chase_in_child, &chain);
	int set, nr_loads = 0, nr_from_memory = 0;

	allow_precision();
	set = sample_loads(set_on(target.pid, stream));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	for_each_record(record) {
		if (record->address != (uintptr_t)chase_load)
			continue;
		nr_loads++;
		nr_from_memory += record->latency == MEMORY_CYCLES;
		assert_int_equal(record->flags & ~PAPIX_RECORD_STACK_CUT,
				 PAPIX_SAMPLE_EXACT | ALL_DATA);
		assert_true(record->data_address - (uintptr_t)chain.lines < chain.size);
		assert_true(record->registers[PAPIX_REGISTER_PC] - (uintptr_t)chase < LINE_SIZE);
		/* The loop pushes nothing, so its return address is on top, and is in this program. */
		assert_true(record->stack_size >= sizeof(uint64_t) && record->nr_user_frames);
		assert_true(*(const uint64_t *)record->stack - (uintptr_t)__executable_start <
			    (uintptr_t)(etext - __executable_start));
	}
	assert_true(nr_loads >= 80 && nr_from_memory >= 0.9 * nr_loads);
	assert_int_equal(count_records(PAPIX_RECORD_EXIT), 1);
	assert_int_equal(totals_of(set).overflows, count_records(PAPIX_RECORD_SAMPLE));
	forget_records();
	chain_destroy(&chain);
}

/* The sum of the samples' periods, as a share of the count. */
static double sample_at_a_rate(void)
{
	PAPIX_sampling_t sampling = { 500, PAPIX_SAMPLING_RATE, PAPIX_PRECISION_BEST_EFFORT, 0, 0 };
	PAPIX_stream_t *stream = stream_with(.stack_size = 64);
	struct chain chain = chain_create(2 * cache_size(3));
	long long cycles, sum = 0;
	double coverage;
	int set = bound_set();

	allow_precision();
	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(PAPIX_sample(add_all(set, "PAPI_TOT_CYC"), PAPI_TOT_CYC, &sampling,
			       sizeof(sampling)));
	assert_int_equal(sampling.precision, PAPIX_PRECISION_BEST_EFFORT);
	assert_ok(PAPI_start(set));
	chase(15 * TURNS, &chain);
	assert_ok(PAPIX_read_with_coverage(set, &cycles, &coverage));
	stop_sampling(set);
	collect(stream);
	for_each_record(record)
		sum += record->period;
	forget_records();
	chain_destroy(&chain);
	assert_ok(PAPI_cleanup_eventset(set));
	return (double)sum / (double)cycles;
}

/* After a stall of the host the kernel overshoots, and then drops a whole long period. */
static void a_precise_event_keeps_a_rate(void **state)
{
	double share = 0;

	for (int i = 0; i < 5 && (share < 0.75 || share > 1.25); i++)
		share = sample_at_a_rate();
	assert_between(share, 0.75, 1.25);
}

static void a_whole_cpu_is_sampled_precisely(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	int set = bound_set();
	long long expected;

	allow("cpu");
	assert_ok(set_cpu(set, 0));
	expected = sample_a_child(sample_loads(set), &chain);
	assert_true(expected >= 90);
	assert_between(samples_at(0, chase_load, &chain), 0.8 * expected, 1.1 * expected);
	chain_destroy(&chain);
}

static int nr_calls, nr_calls_at_load;

static void note_address(int set, void *address, long long vector, void *context)
{
	nr_calls++;
	nr_calls_at_load += address == chase_load;
}

static void an_overflow_handler_gets_the_precise_address(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	long long cycles;
	int set;

	allow_precision();
	set = set_of("cycles:pp");
	assert_ok(PAPI_overflow(set, code_of("cycles:pp"), CYCLES_PERIOD, 0, note_address));
	assert_ok(PAPI_start(set));
	chase(TURNS, &chain);
	assert_ok(PAPI_stop(set, &cycles));
	/* A period of IBS includes the kernel's delivery of the last signal. */
	assert_between(nr_calls, 0.9 * cycles / CYCLES_PERIOD, 1.3 * cycles / CYCLES_PERIOD);
	assert_between(nr_calls_at_load, 0.9 * nr_calls, nr_calls);
	chain_destroy(&chain);
}

/* The time of the kernel's own accesses can betray what those accessed. */
static void the_kernels_data_needs_the_kernel_right(void **state)
{
	const char *event = pmu_is("amd") ? "PAPI_TOT_CYC" : "cpu/mem-loads/";
	int set = set_of(event), nr_hidden = 0, nr_shown = 0;

	wish(set, event, 20011, PAPIX_PRECISION_EXACT);
	run(set, read_segment_limit, 20 * TURNS, NULL);
	for (int i = 0; i < nr_samples; i++) {
		if (samples[i].address - (uintptr_t)read_segment_limit >= LINE_SIZE)
			continue;
		assert_int_equal(samples[i].flags, PAPIX_SAMPLE_EXACT);
		assert_int_equal(
			samples[i].data_address | samples[i].latency | samples[i].data_source, 0);
		nr_hidden++;
	}
	assert_true(nr_hidden > 50);

	allow("kernel");
	assert_ok(set_domain(set, PAPI_DOM_ALL));
	run(set, read_segment_limit, 20 * TURNS, NULL);
	for (int i = 0; i < nr_samples; i++)
		nr_shown += !(samples[i].flags & PAPIX_SAMPLE_KERNEL) &&
			    samples[i].data_address >> 63 && samples[i].data_source;
	assert_true(nr_shown > 0);
}

static void pebs_samples_each_period_and_keeps_the_count(void **state)
{
	int set = set_of("PAPI_LD_INS", "PAPI_SR_INS");
	struct chain chain = chain_create(cache_size(1));
	int nr_on_time = 0;
	long long loads;

	assert_int_equal(wish(set, "PAPI_LD_INS", PERIOD, PAPIX_PRECISION_EXACT),
			 PAPIX_PRECISION_EXACT);
	loads = run(set, chase, TURNS, &chain);
	assert_between(loads, TURNS, TURNS + 500);
	assert_between(nr_samples, TURNS / PERIOD - 1, TURNS / PERIOD + 1);
	assert_between(samples_at(0, chase_load, &chain), TURNS / PERIOD - 1, TURNS / PERIOD);
	/* At this precision the driver delays a sample that is due soon after a context switch. */
	for (int i = 1; i < nr_samples; i++)
		nr_on_time +=
			(samples[i].data_address - samples[i - 1].data_address) % chain.size ==
			PERIOD * LINE_SIZE % chain.size;
	assert_between(nr_on_time, 0.9 * nr_samples, nr_samples);

	/* At this precision the address is that of the next instruction. */
	assert_ok(demand(set, "PAPI_LD_INS", PERIOD, PAPIX_PRECISION_CONSTANT));
	run(set, chase, TURNS, &chain);
	assert_int_equal(samples[0].address, (uintptr_t)chase_load + 3);
	assert_false(samples[0].flags & PAPIX_SAMPLE_EXACT);
	chain_destroy(&chain);
}

/* Golden Cove has the highest precision only on counter 0. */
static void a_second_wish_for_the_exact_counter_gets_less(void **state)
{
	int set = set_of("PAPI_LD_INS", "PAPI_SR_INS");
	struct chain chain = chain_create(cache_size(1));

	assert_int_equal(wish(set, "PAPI_SR_INS", PERIOD, PAPIX_PRECISION_EXACT),
			 PAPIX_PRECISION_EXACT);
	assert_code(demand(set, "PAPI_LD_INS", PERIOD, PAPIX_PRECISION_EXACT), PAPI_ECNFLCT);
	assert_int_equal(wish(set, "PAPI_LD_INS", PERIOD, PAPIX_PRECISION_EXACT),
			 PAPIX_PRECISION_BEST_EFFORT);
	run(set, chase, TURNS, &chain);
	assert_between(samples_at(0, chase_load, &chain), TURNS / PERIOD - 1, TURNS / PERIOD);
	run(set, sweep, TURNS, &chain);
	assert_between(samples_at(1, sweep_store, &chain), TURNS / PERIOD - 1, TURNS / PERIOD);
	chain_destroy(&chain);
}

static void the_latency_threshold_selects_slow_loads(void **state)
{
	static const char event[] = "cpu/mem-loads,ldlat=100/";
	struct chain near = chain_create(cache_size(1) / 2), far = chain_create(2 * cache_size(3));
	int set = set_of(event);

	assert_ok(demand(set, event, PERIOD, PAPIX_PRECISION_BEST_EFFORT));
	assert_between(run(set, chase, TURNS, &near), 0, PERIOD);
	assert_between(run(set, chase, TURNS, &far), 0.99 * TURNS, 1.01 * TURNS);
	chain_destroy(&near);
	chain_destroy(&far);
}

static void make_system_calls(unsigned long turns, void *unused)
{
	while (turns--) {
		spin(1000);
		syscall(SYS_getppid);
	}
}

static void ibs_counts_and_samples_only_the_sets_modes(void **state)
{
	long long plain, cycles;
	int set;

	allow_precision();
	set = set_of("PAPI_TOT_CYC");
	count_loop(set, make_system_calls, 5000, NULL, &plain);
	assert_ok(demand(set, "PAPI_TOT_CYC", 20011, PAPIX_PRECISION_BEST_EFFORT));
	cycles = run(set, make_system_calls, 5000, NULL);
	/* The sampler runs the kernel through the model's caches, which costs the user some misses. */
	assert_between(cycles, 0.98 * plain, 1.1 * plain);
	assert_between(nr_samples, 0.7 * cycles / 20000, 1.3 * cycles / 20000);
	for (int i = 0; i < nr_samples; i++) {
		assert_int_equal(samples[i].period, 20000);
		assert_int_equal(samples[i].flags & (PAPIX_SAMPLE_KERNEL | PAPIX_SAMPLE_DEFERRED),
				 0);
		assert_int_equal(samples[i].address >> 63, 0);
	}
}

static void a_core_has_one_ibs_sampler(void **state)
{
	struct chain chain = chain_create(2 * cache_size(3));
	int set;

	allow_precision();
	set = add_all(sample_loads(empty_set()), "rc1");
	assert_code(demand(set, "rc1", CYCLES_PERIOD, PAPIX_PRECISION_CONSTANT), PAPI_ECNFLCT);
	assert_int_equal(wish(set, "rc1", CYCLES_PERIOD, PAPIX_PRECISION_EXACT),
			 PAPIX_PRECISION_NONE);
	run(set, chase, TURNS, &chain);
	assert_true(samples_at(0, chase_load, &chain) > 100);
	chain_destroy(&chain);
}

/* With 1, take CPU 0's sampler as a perf user with a pinned event does. With 0, give it back. */
static long hold_ibs(long holds)
{
	static int fd;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = 1 << 26,
		.pinned = true,
		.precise_ip = 1,
	};

	if (!holds)
		return close(fd);
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0;
}

static void samples_that_a_rival_for_ibs_prevents_are_lost(void **state)
{
	PAPIX_sampling_t small = { .period = CYCLES_PERIOD, .precision = 1, .capacity = 1 };
	struct chain chain = chain_create(2 * cache_size(3));
	long long expected;
	int set;

	allow_precision();
	set = sample_loads(inherited_set());
	assert_int_equal(as_root(hold_ibs, 1), 0);
	expected = sample_a_child(set, &chain);
	assert_int_equal(as_root(hold_ibs, 0), 0);
	assert_int_equal(nr_samples, 0);
	assert_between(totals_of(set).lost, expected - 1, expected + 1);
	assert_int_equal(totals_of(set).overflows, totals_of(set).lost);
	assert_int_equal(totals_of(set).missed, totals_of(set).lost);

	sample_a_child(set, &chain);
	assert_int_equal(totals_of(set).lost | totals_of(set).missed, 0);

	/* A full queue is another matter. */
	assert_ok(PAPIX_sample(set, PAPI_TOT_CYC, &small, sizeof(small)));
	sample_a_child(set, &chain);
	assert_true(totals_of(set).lost > 0);
	assert_int_equal(totals_of(set).missed, 0);
	chain_destroy(&chain);
}

/* The kernel takes a rate only while it has a share of time to hold it to. */
static int set_sample_rate(int rate)
{
	return root_shell("cd /proc/sys/kernel; echo 99 >perf_cpu_time_max_percent; "
			  "echo %d >perf_event_max_sample_rate; echo 0 >perf_cpu_time_max_percent",
			  rate);
}

static void throttled_ibs_leaves_the_count_whole(void **state)
{
	long long plain, cycles;
	int set;

	allow_precision();
	set = set_of("PAPI_TOT_CYC");
	count_loop(set, branch_at_random, TURNS, NULL, &plain);
	assert_ok(demand(set, "PAPI_TOT_CYC", 5000, PAPIX_PRECISION_BEST_EFFORT));
	assert_int_equal(set_sample_rate(250), 0);
	assert_ok(PAPI_start(set));
	branch_at_random(TURNS, NULL);
	assert_int_equal(set_sample_rate(100000), 0);
	assert_ok(PAPI_stop(set, &cycles));
	assert_true(totals_of(set).throttles > 0);
	assert_between(cycles, 0.95 * plain, 1.15 * plain);
}

static void without_kernel_mode_perf_has_no_ibs(void **state)
{
	int set = set_of("PAPI_TOT_CYC");

	assert_int_equal(wish(set, "PAPI_TOT_CYC", CYCLES_PERIOD, PAPIX_PRECISION_EXACT),
			 PAPIX_PRECISION_NONE);
	assert_code(demand(set, "PAPI_TOT_CYC", CYCLES_PERIOD, PAPIX_PRECISION_CONSTANT),
		    PAPI_EPERM);
	assert_reason("perf_event_paranoid");
}

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		precise_test(a_load_has_its_address_latency_and_source),
		precise_test(a_child_is_sampled_precisely),
		precise_test(a_load_in_a_stream_has_its_data_and_its_stack),
		precise_test(a_precise_event_keeps_a_rate),
		precise_test(a_whole_cpu_is_sampled_precisely),
		precise_test(an_overflow_handler_gets_the_precise_address),
	};
	const struct CMUnitTest device[] = {
		precise_test(the_kernels_data_needs_the_kernel_right),
	};
	const struct CMUnitTest pebs[] = {
		pinned_test(pebs_samples_each_period_and_keeps_the_count),
		pinned_test(a_second_wish_for_the_exact_counter_gets_less),
		pinned_test(the_latency_threshold_selects_slow_loads),
	};
	const struct CMUnitTest ibs[] = {
		precise_test(ibs_counts_and_samples_only_the_sets_modes),
		precise_test(a_core_has_one_ibs_sampler),
		precise_test(samples_that_a_rival_for_ibs_prevents_are_lost),
		precise_test(throttled_ibs_leaves_the_count_whole),
	};
	const struct CMUnitTest ibs_on_perf[] = { pinned_test(
		without_kernel_mode_perf_has_no_ibs) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL)) |
	       (pmu_is("intel") && cmocka_run_group_tests(pebs, NULL, NULL)) |
	       (pmu_is("amd") && cmocka_run_group_tests(ibs, NULL, NULL)) |
	       (pmu_is("amd") && !on_device() && cmocka_run_group_tests(ibs_on_perf, NULL, NULL));
}
