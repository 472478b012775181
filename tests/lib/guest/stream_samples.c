// SPDX-License-Identifier: BSD-3-Clause
/* A stream's samples of hardware events, of the kernel and of 32-bit programs. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"
#include "records.h"

#define TURNS 10000000
#define PERIOD 200000
#define STACK_SIZE (HAS_STACK_COPIES ? 512 : 0)
#define ALL_FRAMES (PAPIX_STREAM_USER_FRAMES | PAPIX_STREAM_KERNEL_FRAMES)

static void spin_for(void *turns)
{
	spin((unsigned long)turns);
}

/* Returns the set, which still runs. */
static int record_spin(PAPIX_stream_t *stream, long long period, unsigned int flags,
		       unsigned long turns)
{
	struct target target = target_start(spin_for, (void *)turns);
	int set = set_on(target.pid, stream);

	assert_ok(add_sampled(set, "PAPI_TOT_INS", period, flags));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	return set;
}

static void an_interrupt_has_the_loops_registers_and_stack(void **state)
{
	unsigned long long turns_left = TURNS + 1;
	int nr_in_loop = 0;

	record_spin(stream_with(.flags = ALL_FRAMES, .stack_size = STACK_SIZE), PERIOD, 0, TURNS);
	for_each_record(record) {
		if (!is_in_spin(record->address))
			continue;
		nr_in_loop++;
		assert_int_equal(record->period, PERIOD);
		assert_int_equal(record->user_frames[0], record->address);
		assert_int_equal(record->nr_kernel_frames, 0);
		if (!HAS_STACK_COPIES)
			continue;
		/* The loop counts down its argument, which is in x0 or rdi. */
		assert_true(record->registers[pmu_is("arm") ? 0 : 5] < turns_left);
		turns_left = record->registers[pmu_is("arm") ? 0 : 5];
		assert_int_equal(record->registers[PAPIX_REGISTER_PC], record->address);
		assert_true(record->stack_size >= 64);
	}
	/* The emulated arm64 raises an overflow only at the next tick. */
	assert_between(nr_in_loop, pmu_is("arm") ? 1 : 2 * TURNS / PERIOD - 5, 2 * TURNS / PERIOD);
}

static void at_a_rate_the_periods_add_up_to_the_instructions(void **state)
{
	int set = record_spin(stream_with(0), 1000, PAPIX_SAMPLING_RATE, 10 * TURNS);
	long long sum = 0, longest = 0;

	for_each_record(record) {
		sum += record->period;
		longest = record->period > longest ? record->period : longest;
	}
	assert_int_equal(totals_of(set).lost, 0);
	assert_between(longest, 10000, 4 * TURNS);
	assert_between(sum, 0.8 * 20 * TURNS, 1.1 * 20 * TURNS);
}

static int set_limit(int rate)
{
	return root_shell("cd /proc/sys/kernel; echo 25 >perf_cpu_time_max_percent; "
			  "echo %d >perf_event_max_sample_rate; echo 0 >perf_cpu_time_max_percent",
			  rate);
}

static void throttling_is_an_error_before_and_after_its_record_is_read(void **state)
{
	PAPIX_stream_t *stream = stream_with(0);
	int set = set_on(getpid(), stream);
	long long count;

	assert_ok(add_sampled(set, "PAPI_TOT_INS", 2000, 0));
	assert_int_equal(set_limit(500), 0);
	assert_ok(PAPI_start(set));
	spin(TURNS);
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	collect(stream);
	assert_code(PAPI_stop(set, &count), PAPI_ECLOST);
	assert_reason("throttled");
	collect(stream);
	assert_true(count_records(PAPIX_RECORD_THROTTLE) > 0);
	assert_int_equal(count_records(PAPIX_RECORD_THROTTLE), totals_of(set).throttles);
	assert_code(add_sampled(set, "PAPI_TOT_CYC", 501, PAPIX_SAMPLING_RATE), PAPI_EINVAL);
	assert_reason("at most 500 samples a second");
}

/* The kernel takes the fault, when it copies to the page. */
static void read_into(void *page)
{
	require(read(open("/dev/zero", O_RDONLY), page, 1) == 1);
}

static void sample_kernel_fault(int domain, char *page)
{
	PAPIX_stream_t *stream = stream_with(.flags = ALL_FRAMES, .stack_size = STACK_SIZE);
	struct target target = target_start(read_into, page);
	int set = set_on(target.pid, stream);

	assert_ok(set_domain(set, domain));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	end_recording(set, stream);
}

static void kernel_frames_need_the_kernel_domain(void **state)
{
	char *page = fresh_pages(1);
	const PAPIX_record_t *sample;

	sample_kernel_fault(PAPI_DOM_USER, page);
	assert_null(sample_at(page));
	assert_code(set_domain(bound_set(), PAPI_DOM_KERNEL), PAPI_EINVAL_DOM);

	allow("kernel");
	sample_kernel_fault(PAPI_DOM_USER | PAPI_DOM_KERNEL, page);
	assert_non_null(sample = sample_at(page));
	assert_true(sample->flags & PAPIX_SAMPLE_KERNEL);
	assert_true(sample->nr_kernel_frames >= 3 && sample->nr_user_frames >= 1);
	assert_int_equal(sample->kernel_frames[0], sample->address);
	for (unsigned int i = 0; i < sample->nr_kernel_frames; i++)
		assert_true(sample->kernel_frames[i] >> 63);
	assert_false(sample->user_frames[0] >> 63);
	if (HAS_STACK_COPIES) {
		assert_int_equal(sample->registers[PAPIX_REGISTER_PC], sample->user_frames[0]);
		assert_true(sample->stack_size > 0);
	}
}

/* On a busy host, a short sleep can be over before the guest has switched away. */
static void sleep_briefly(void *unused)
{
	for (int i = 0; i < 5; i++)
		usleep(20000);
}

/* These happen in the kernel, and the module samples them without the kernel right. */
static void a_context_switch_shows_only_the_users_side(void **state)
{
	PAPIX_stream_t *stream = stream_with(.flags = ALL_FRAMES, .stack_size = STACK_SIZE);
	struct target target = target_start(sleep_briefly, NULL);
	int set = set_on(target.pid, stream), nr_with_frames = 0;

	assert_ok(add_sampled(set, "perf::CONTEXT-SWITCHES", 1, 0));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	for_each_record(record) {
		assert_int_equal(record->nr_kernel_frames | (record->address >> 63), 0);
		if (!record->nr_user_frames)
			continue;
		nr_with_frames++;
		assert_int_equal(record->user_frames[0], record->address);
		assert_true(!HAS_STACK_COPIES ||
			    record->registers[PAPIX_REGISTER_PC] == record->address);
	}
	assert_true(nr_with_frames > 0);
}

static void run_32bit_program(void *unused)
{
	require(freopen("/dev/null", "w", stdout));
	execl("/opt/papi/guest-tests/compat32", "compat32", NULL);
	require(!"the exec succeeds");
}

static void a_32bit_program_is_marked(void **state)
{
	int nr_marked = 0;
	bool is_after_exec = false;

	record_faults(stream_with(.flags = PAPIX_STREAM_SIDE_BAND, .stack_size = 64),
		      run_32bit_program, NULL);
	for_each_record(record) {
		is_after_exec |= record->type == PAPIX_RECORD_EXEC;
		if (record->type != PAPIX_RECORD_SAMPLE)
			continue;
		assert_int_equal(!!(record->flags & PAPIX_RECORD_32BIT), is_after_exec);
		assert_int_equal(!(record->registers[PAPIX_REGISTER_SP] >> 32), is_after_exec);
		nr_marked += is_after_exec;
	}
	assert_true(nr_marked > 0);
}

static int restore(void **state)
{
	forget_records();
	return disallow(state) | set_limit(100000);
}

#define restoring_test(function) cmocka_unit_test_setup_teardown(function, init_papi, restore)

int main(void)
{
	const struct CMUnitTest everywhere[] = {
		stream_test(an_interrupt_has_the_loops_registers_and_stack),
		restoring_test(kernel_frames_need_the_kernel_domain),
	};
	const struct CMUnitTest prompt_interrupts[] = {
		restoring_test(throttling_is_an_error_before_and_after_its_record_is_read),
	};
	/* The kernel fits the period to the loop's speed, which only -icount keeps steady. */
	const struct CMUnitTest steady_speed[] = {
		stream_test(at_a_rate_the_periods_add_up_to_the_instructions),
	};
	const struct CMUnitTest device[] = { stream_test(
		a_context_switch_shows_only_the_users_side) };
	const struct CMUnitTest amd64[] = { stream_test(a_32bit_program_is_marked) };

	become_alice();
	return cmocka_run_group_tests(everywhere, NULL, NULL) |
	       (!pmu_is("arm") && cmocka_run_group_tests(prompt_interrupts, NULL, NULL)) |
	       (has_icount() && !pmu_is("arm") &&
		cmocka_run_group_tests(steady_speed, NULL, NULL)) |
	       (on_device() && cmocka_run_group_tests(device, NULL, NULL)) |
	       (!strcmp(getenv("GUEST_ARCH"), "amd64") &&
		cmocka_run_group_tests(amd64, NULL, NULL));
}
