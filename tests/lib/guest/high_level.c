// SPDX-License-Identifier: BSD-3-Clause
/* The high-level calls on hardware counters: exact counts, lost ones and estimates. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PAPI_5_RATES
#include "guest.h"
#include "report.h"

#define TURNS 1000000LL
#define TRIES 5
#define NR_RIVALS 10

static long long lesser(long long a, long long b)
{
	return a < b ? a : b;
}

/* Of several tries the least is taken, since a context switch makes a read start over. */
static __attribute__((noinline)) long long count_classically(unsigned long turns)
{
	long long best = LLONG_MAX, values[2];

	for (int i = 0; i < TRIES; i++) {
		int first = PAPI_read_counters(values, 2), second;

		spin(turns);
		second = PAPI_read_counters(values, 2);
		require(!first && !second);
		best = lesser(best, values[0]);
	}
	return best;
}

static void classic_counts_are_exact(void **state)
{
	assert_between(PAPI_num_counters(), 4, 9);
	assert_ok(PAPI_start_counters((int[]){ PAPI_TOT_INS, PAPI_TOT_CYC }, 2));
	assert_int_equal(count_classically(1 + TURNS) - count_classically(1), 2 * TURNS);
}

static void the_macro_gives_ipc_its_old_meaning(void **state)
{
	float real, cpu, ipc;
	long long count;

	for (int i = 0; i <= 3; i++) {
		spin(TURNS);
		assert_ok(PAPI_ipc(&real, &cpu, &count, &ipc));
		assert_between(count, 2 * TURNS * i, (2 * TURNS + 5000) * i);
	}
	assert_between(ipc, 0.99, 1.01);
}

static void epc_does_without_reference_cycles(void **state)
{
	long long reference, core, count;
	float real, cpu, epc;

	for (int i = 0; i < 2; i++) {
		spin(TURNS);
		assert_ok(PAPI_epc(0, &real, &cpu, &reference, &core, &count, &epc));
	}
	assert_between(core, 2 * TURNS, 2 * TURNS + 5000);
	assert_int_equal(!reference, !!PAPI_query_event(PAPI_REF_CYC));
}

static void a_lost_rate_is_an_error_and_then_starts_anew(void **state)
{
	float real, cpu, ipc;
	long long count;

	assert_ok(PAPI_ipc(&real, &cpu, &count, &ipc));
	rival_takes(ALL_COUNTERS);
	count = -1;
	assert_code(PAPI_ipc(&real, &cpu, &count, &ipc), PAPI_ECLOST);
	assert_int_equal(count, -1);
	rival_leaves();
	assert_ok(PAPI_ipc(&real, &cpu, &count, &ipc));
	assert_int_equal(count, 0);
}

static __attribute__((noinline)) void spin_in_region(unsigned long turns)
{
	BEGIN("spin");
	spin(turns);
	END("spin");
}

static void spin_short_and_long(void)
{
	spin_in_region(1);
	for (int i = 0; i < 2 * TRIES; i++)
		spin_in_region(i < TRIES ? 1 : 1 + TURNS);
}

static long long least_from(int first)
{
	long long best = LLONG_MAX;

	for (int i = first; i < first + TRIES; i++)
		best = lesser(best, report_number(REGION "%d|PAPI_TOT_INS", i));
	return best;
}

static void regions_are_exact_and_hold_little_of_the_library(void **state)
{
	record("PAPI_TOT_INS,PAPI_TOT_CYC", spin_short_and_long);
	assert_int_equal(least_from(1 + TRIES) - least_from(1), 2 * TURNS);
	assert_between(least_from(1), 2, on_device() ? 200 : 300);
}

static void suffer_evictions(void)
{
	BEGIN("outer");
	BEGIN("evicted");
	rival_takes(ALL_COUNTERS);
	require(PAPI_hl_read("evicted") == PAPI_ECLOST);
	require(PAPI_hl_region_end("evicted") == PAPI_ECLOST);
	BEGIN("starved");
	require(PAPI_hl_region_end("starved") == PAPI_ECLOST);
	rival_leaves();
	spin_in_region(TURNS);
	require(PAPI_hl_region_end("outer") == PAPI_ECLOST);

	/* Between regions it does no harm. */
	rival_takes(ALL_COUNTERS);
	rival_leaves();
	spin_in_region(TURNS);
}

static void a_lost_count_is_never_a_number(void **state)
{
	record("PAPI_TOT_INS", suffer_evictions);
	assert_non_null(strstr(report_text(INCOMPLETE "1|reason"), "took the hardware counters"));
	for (int i = 0; i < 3; i++) {
		assert_true(report_has(INCOMPLETE "%d|cycles", i));
		assert_false(report_has(REGION "%d", i) ||
			     report_has(INCOMPLETE "%d|PAPI_TOT_INS", i));
	}
	for (int i = 3; i < 5; i++)
		assert_between(report_number(REGION "%d|PAPI_TOT_INS", i), 2 * TURNS,
			       2 * TURNS + 2000);
}

/* Regions write all cases of a name alike, but leading zeros still tell these apart. */
static const char *rival_name(int number)
{
	static char name[32];

	snprintf(name, sizeof(name), "r%0*x", 2 + number, pmu_is("arm") ? 0x08 : 0xc0);
	return name;
}

static const char *too_many_events(void)
{
	static char list[32 * NR_RIVALS];

	for (int i = 0, length = 0; i < NR_RIVALS; i++)
		length += sprintf(list + length, "%s,", rival_name(i));
	return list;
}

static void events_that_do_not_fit_are_dropped_with_advice(void **state)
{
	record(too_many_events(), spin_short_and_long);
	assert_non_null(strstr(report_text("kpapi|dropped_events|0|reason"), "PAPI_MULTIPLEX"));
	assert_true(report_has(REGION "0|%s", rival_name(3)));
}

/* In real time, long enough that a stall of the host does not double an estimate. */
#define LONG_TURNS ((has_icount() ? 30L : 120L) * TURNS)

static void spin_for_many_turns(void)
{
	BEGIN("outer");
	spin_in_region(LONG_TURNS);
	spin_in_region(1);
	spin_in_region(LONG_TURNS);
	END("outer");
}

static double coverage_in(int region, int event)
{
	return strtod(report_text("threads|0|coverage|%d|%s", region, rival_name(event)), NULL);
}

static void estimates_come_with_each_regions_own_coverage(void **state)
{
	int nr_missed = 0;

	setenv("PAPI_MULTIPLEX", "1", 1);
	record(too_many_events(), spin_for_many_turns);
	for (int i = 0; i < NR_RIVALS; i++) {
		long long brief = report_number(REGION "2|%s", rival_name(i));

		/* Only with icount is the emulator's pace even enough to judge an estimate closely. */
		assert_between(report_number(REGION "0|%s", rival_name(i)) / (4.0 * LONG_TURNS),
			       has_icount() ? 0.98 : 0.5, has_icount() ? 1.02 : 2);
		assert_between(coverage_in(0, i), 0.1, 0.99);
		assert_between(brief, 0, coverage_in(2, i) ? TURNS : 0);
		nr_missed += coverage_in(2, i) < 1;
	}
	assert_true(nr_missed >= NR_RIVALS - ALL_COUNTERS);
}

static void events_in_braces_take_their_turns_together(void **state)
{
	char list[2048];

	setenv("PAPI_MULTIPLEX", "1", 1);
	sprintf(list, "{PAPI_TOT_INS,PAPI_TOT_CYC},{%s}", too_many_events());
	record(list, spin_for_many_turns);
	assert_between((double)report_number(REGION "0|PAPI_TOT_INS") /
			       report_number(REGION "0|PAPI_TOT_CYC"),
		       0.9999, 1.0001);
	assert_non_null(strstr(report_text("kpapi|dropped_events|0|reason"), "separate turns"));
	assert_between(coverage_in(0, NR_RIVALS - 1), 0.1, 0.99);
}

static void complain_to_file(void)
{
	require(freopen("errors", "w", stderr));
	for (int i = 0; i < 1000; i++)
		spin_in_region(1);
}

static void a_full_disk_and_a_closed_directory_are_reported(void **state)
{
	char *here = getcwd(NULL, 0);

	assert_int_equal(
		root_shell("cd %s && mkdir full && mount -t tmpfs -o size=16k small full", here),
		0);
	setenv("PAPI_OUTPUT_DIRECTORY", "full", 1);
	run_program("PAPI_TOT_INS", complain_to_file);
	assert_int_equal(root_shell("cd %s && ls -A full/papi_hl_output >files; umount full && "
				    "grep -q 'No space left' errors && ! grep -v journal files && "
				    "grep -q 'Unsaved: .* calls 1000, .*PAPI_TOT_INS [1-9]' errors",
				    here),
			 0);

	setenv("PAPI_OUTPUT_DIRECTORY", "/etc/reports", 1);
	run_program("PAPI_TOT_INS", complain_to_file);
	assert_int_equal(
		root_shell("grep -q '/etc/reports/papi_hl_output: .*Permission denied' %s/errors",
			   here),
		0);
	free(here);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(classic_counts_are_exact),
		papi_test(the_macro_gives_ipc_its_old_meaning),
		papi_test(epc_does_without_reference_cycles),
		privileged_test(a_lost_rate_is_an_error_and_then_starts_anew),
		report_test(regions_are_exact_and_hold_little_of_the_library),
		report_test(a_lost_count_is_never_a_number),
		report_test(events_that_do_not_fit_are_dropped_with_advice),
		report_test(estimates_come_with_each_regions_own_coverage),
		report_test(events_in_braces_take_their_turns_together),
		report_test(a_full_disk_and_a_closed_directory_are_reported),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
