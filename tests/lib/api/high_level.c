// SPDX-License-Identifier: BSD-3-Clause
/* The PAPI 5 calls and the rate calls, with presets redefined as page faults. */
#include <stdlib.h>
#include <unistd.h>

#include "report.h"

#define PAGES 1000
#define assert_faults(value, count) assert_between(value, count, (count) + 60)

struct rate {
	float real, cpu, rate;
	long long count, reference, core;
};

#define RATE(r) &(r).real, &(r).cpu, &(r).count, &(r).rate
#define EPC(r) &(r).real, &(r).cpu, &(r).reference, &(r).core, &(r).count, &(r).rate

static int codes[] = { PAPI_TOT_CYC, PAPI_TOT_INS };

static const char presets[] = "CPU,*\n"
			      "PRESET,PAPI_TOT_CYC,NOT_DERIVED,perf::PAGE-FAULTS\n"
			      "PRESET,PAPI_TOT_INS,DERIVED_INFIX,N0*3,perf::PAGE-FAULTS\n"
			      "PRESET,PAPI_REF_CYC,DERIVED_INFIX,N0*5,perf::PAGE-FAULTS\n"
			      "PRESET,PAPI_FP_INS,NOT_DERIVED,perf::MINOR-FAULTS\n"
			      "PRESET,PAPI_FP_OPS,DERIVED_INFIX,N0*2,perf::MINOR-FAULTS\n"
			      "PRESET,PAPI_DP_OPS,DERIVED_INFIX,N0*4,perf::MINOR-FAULTS\n";

/* The calls must initialise the library themselves. */
#define uninitialised_test(function) \
	cmocka_unit_test_setup_teardown(function, set_up, shut_papi_down)

static int set_up(void **state)
{
	fault_pages(1);
	return setenv("PAPI_USER_EVENTS_FILE", temporary_file(presets), 1);
}

static void need_counters(void)
{
	init_papi(NULL);
	empty_set();
	PAPI_shutdown();
}

static void read_and_accum_also_reset(void **state)
{
	long long values[3] = { 7, 7, 7 };

	need_counters();
	assert_ok(PAPI_start_counters(codes, 2));
	assert_int_equal(PAPI_is_initialized(), PAPI_HIGH_LEVEL_INITED);
	fault_pages(PAGES);
	assert_int_equal(PAPI_num_counters(), PAPI_num_cmp_hwctrs(0));
	assert_ok(PAPI_read_counters(values, 3));
	assert_faults(values[0], PAGES);
	assert_int_equal(values[1], 3 * values[0]);
	assert_int_equal(values[2], 7);
	fault_pages(2 * PAGES);
	assert_ok(PAPI_accum_counters(values, 2));
	assert_faults(values[0], 3 * PAGES);
	fault_pages(4 * PAGES);
	assert_ok(PAPI_stop_counters(values, 2));
	assert_faults(values[0], 4 * PAGES);

	assert_ok(PAPI_start_counters((int[]){ PAPI_TOT_INS, PAPI_TOT_CYC }, 2));
	fault_pages(PAGES);
	assert_ok(PAPI_stop_counters(values, 2));
	assert_faults(values[1], PAGES);
}

static void bad_calls_change_nothing(void **state)
{
	long long values[2];
	struct rate r;

	need_counters();
	assert_code(PAPI_stop_counters(values, 2), PAPI_ENOTRUN);
	assert_code(PAPI_read_counters(values, 2), PAPI_EINVAL);
	assert_code(PAPI_start_counters(NULL, 2), PAPI_EINVAL);
	assert_code(PAPI_start_counters(codes, 0), PAPI_EINVAL);
	assert_code(PAPI_start_counters((int[]){ PAPI_TOT_CYC, PAPI_TOT_CYC }, 2), PAPI_ECNFLCT);
	assert_reason("PAPI_TOT_CYC");

	assert_ok(PAPI_start_counters(codes, 2));
	fault_pages(PAGES);
	assert_code(PAPI_start_counters(codes, 2), PAPI_EINVAL);
	assert_code(PAPI_read_counters(values, 1), PAPI_EINVAL);
	assert_code(PAPI_accum_counters(NULL, 2), PAPI_EINVAL);
	assert_code(PAPI_stop_counters(NULL, 2), PAPI_EINVAL);
	assert_code(PAPI_stop_counters(values, 1), PAPI_EINVAL);
	assert_code(PAPI_flops(RATE(r)), PAPI_EINVAL);
	assert_code(PAPI_ipc(RATE(r)), PAPI_EISRUN);
	assert_code(PAPI_rate_stop(), PAPI_ENOEVNT);
	assert_ok(PAPI_stop_counters(values, 2));
	assert_faults(values[0], PAGES);
}

static void papi_5_rates_give_totals(void **state)
{
	struct rate first = { 1, 1, 1, 1, 1, 1 }, second;

	need_counters();
	assert_ok(PAPI_flips(RATE(first)));
	assert_true(!first.real && !first.cpu && !first.count && !first.rate);
	fault_pages(3 * PAGES);
	/* A stall of the machine can turn one sleep into CPU time. */
	for (int i = 0; i < 5; i++)
		usleep(20000);
	assert_ok(PAPI_flips(RATE(first)));
	fault_pages(PAGES);
	assert_code(PAPI_flops(RATE(second)), PAPI_EINVAL);
	assert_ok(PAPI_flips(RATE(second)));
	assert_faults(second.count, 4 * PAGES);
	assert_true(second.real > first.real && first.real > first.cpu + 0.01);
	assert_between(second.rate * (second.cpu - first.cpu) * 1e6 / (second.count - first.count),
		       0.99, 1.01);

	assert_ok(PAPI_stop_counters(NULL, 0));
	assert_ok(PAPI_flops(RATE(first)));
	fault_pages(PAGES);
	assert_ok(PAPI_flops(RATE(first)));
	assert_faults(first.count / 2, PAGES);
}

static void todays_rates_give_intervals_and_switch(void **state)
{
	struct rate r;

	need_counters();
	assert_ok(PAPI_flops_rate(PAPI_FP_OPS, RATE(r)));
	assert_int_equal(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
	for (int i = 0; i < 2; i++) {
		fault_pages(PAGES);
		assert_code(PAPI_flops_rate(PAPI_FP_INS, RATE(r)), PAPI_ENOEVNT);
		assert_code(PAPI_flips_rate(PAPI_FP_INS, NULL, &r.cpu, &r.count, &r.rate),
			    PAPI_EINVAL);
		assert_ok(PAPI_flops_rate(PAPI_FP_OPS, RATE(r)));
		assert_faults(r.count / 2, PAGES);
		assert_between(r.rate * r.cpu * 1e6 / r.count, 0.99, 1.01);
	}
	assert_ok(PAPI_flops_rate(PAPI_DP_OPS, RATE(r)));
	assert_int_equal(r.count, 0);
	fault_pages(PAGES);
	assert_ok(PAPI_flops_rate(PAPI_DP_OPS, RATE(r)));
	assert_faults(r.count / 4, PAGES);
	assert_ok(PAPI_rate_stop());
	assert_code(PAPI_rate_stop(), PAPI_ENOEVNT);
}

static void check_ipc(int (*ipc)(float *, float *, long long *, float *), int expected)
{
	struct rate r;

	for (int i = 0; i < 3; i++) {
		fault_pages(PAGES);
		assert_ok(ipc(RATE(r)));
	}
	assert_faults(r.count / 3, expected);
	assert_true(r.rate == 3);
	assert_ok(PAPI_stop_counters(NULL, 0));
}

static void ipc_has_both_meanings(void **state)
{
	need_counters();
	check_ipc(PAPI_ipc, PAGES);
	check_ipc(PAPIX_ipc_total, 2 * PAGES);
}

static void epc_takes_any_event_even_cycles(void **state)
{
	const int events[] = { 0, PAPI_TOT_CYC, PAPI_REF_CYC }, per_cycle[] = { 3, 1, 5 };
	struct rate r;

	need_counters();
	for (int i = 0; i < 3 * NR_OF(events); i++) {
		fault_pages(PAGES);
		assert_ok(PAPI_epc(events[i / 3], EPC(r)));
		assert_faults(r.core, i % 3 ? PAGES : 0);
		assert_int_equal(r.reference, 5 * r.core);
		assert_int_equal(r.count, per_cycle[i / 3] * r.core);
	}
	assert_ok(PAPI_rate_stop());
	for (int i = 0; i < 3; i++) {
		fault_pages(PAGES);
		assert_ok(PAPIX_epc_total(PAPI_FP_INS, EPC(r)));
	}
	assert_faults(r.count, 2 * PAGES);
	assert_faults(r.core, PAGES);
}

static void they_take_turns_with_low_level_sets(void **state)
{
	long long values[2];
	struct rate r;
	int set;

	init_papi(NULL);
	set = set_of("perf::TASK-CLOCK");
	assert_ok(PAPI_start(set));
	assert_code(PAPI_start_counters(codes, 2), PAPI_EISRUN);
	assert_code(PAPI_ipc(RATE(r)), PAPI_EISRUN);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_start_counters(codes, 2));
	assert_code(PAPI_start(set), PAPI_EISRUN);
	assert_ok(PAPI_stop_counters(values, 2));
	assert_ok(PAPI_start(set));
}

static void count_pages(void *unused)
{
	long long values[2];

	require(PAPI_read_counters(values, 2) == PAPI_EINVAL);
	require(!PAPI_start_counters(codes, 2));
	fault_pages(PAGES);
	require(!PAPI_read_counters(values, 2) && values[0] >= PAGES && values[0] < 2 * PAGES);
}

static void *count_pages_in_thread(void *unused)
{
	count_pages(NULL);
	return NULL;
}

static void threads_and_children_have_their_own(void **state)
{
	long long values[2];
	int descriptors;

	need_counters();
	assert_ok(PAPI_start_counters(codes, 2));
	descriptors = count_descriptors();
	for (int i = 0; i < 4; i++)
		in_thread(count_pages_in_thread, NULL);
	assert_int_equal(count_descriptors(), descriptors);
	in_child(count_pages, NULL);
	assert_ok(PAPI_stop_counters(values, 2));
	assert_between(values[0], 0, PAGES - 1);
}

static void a_shutdown_leaves_no_stale_handle(void **state)
{
	long long values[2];
	int set;

	need_counters();
	assert_ok(PAPI_start_counters(codes, 2));
	PAPI_shutdown();
	init_papi(NULL);
	set = set_of("perf::TASK-CLOCK");
	assert_code(PAPI_stop_counters(values, 2), PAPI_ENOTRUN);
	count_pages(NULL);
	assert_int_equal(PAPI_num_events(set), 1);
}

static void alternate(void)
{
	struct rate r;

	require(!PAPI_ipc(RATE(r)));
	BEGIN("whole");
	fault_pages(PAGES);
	END("whole");
	require(PAPI_rate_stop() == PAPI_ENOEVNT);
	BEGIN("cut");
	require(!PAPI_ipc(RATE(r)) && !r.count);
	require(PAPI_hl_region_end("cut") == PAPI_ECLOST);
	fault_pages(PAGES);
	require(!PAPI_ipc(RATE(r)) && r.rate == 3);
}

static void rates_and_regions_take_over_from_each_other(void **state)
{
	set_up(NULL);
	record("papi_tot_cyc", alternate);
	assert_faults(report_number(REGION "0|PAPI_TOT_CYC"), PAGES);
	assert_false(report_has(INCOMPLETE "1|PAPI_TOT_CYC") || report_has(REGION "1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		uninitialised_test(read_and_accum_also_reset),
		uninitialised_test(bad_calls_change_nothing),
		uninitialised_test(papi_5_rates_give_totals),
		uninitialised_test(todays_rates_give_intervals_and_switch),
		uninitialised_test(ipc_has_both_meanings),
		uninitialised_test(epc_takes_any_event_even_cycles),
		uninitialised_test(they_take_turns_with_low_level_sets),
		uninitialised_test(threads_and_children_have_their_own),
		uninitialised_test(a_shutdown_leaves_no_stale_handle),
		report_test(rates_and_regions_take_over_from_each_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
