// SPDX-License-Identifier: BSD-3-Clause
/*
 * The perf core takes its times from the scheduler's clock. A kernel without a usable cycle counter,
 * for instance after a failed calibration of the TSC, derives that clock from the timer tick. No
 * file says so, but a thread's CPU time comes from the same clock, and shows its steps.
 */
#include "base/clock.h"
#include "perf_clock.h"

/* Half of the shortest tick. */
#define FINE_STEP_NS 500000
/* Enough for a clock of 1 MHz to advance many times. */
#define MAX_READS 1000

static bool has_fine_steps(void)
{
	long long before = papi_clock_nsec(CLOCK_THREAD_CPUTIME_ID);

	for (int i = 0; i < MAX_READS; i++) {
		long long now = papi_clock_nsec(CLOCK_THREAD_CPUTIME_ID);

		if (now > before && now - before < FINE_STEP_NS)
			return true;
		before = now;
	}
	return false;
}

void papi_cpu_check_perf_clock(struct counters *counters)
{
	static bool is_known, is_fine;

	if (!counters->timed)
		return;
	if (!is_known)
		is_fine = has_fine_steps();
	is_known = true;
	if (!is_fine)
		counters->why_inexact =
			"the kernel's scheduler clock advances only at timer ticks (see dmesg about the TSC), so it cannot show whether others used the hardware counters; multiplex the set, or get the estimates from PAPIX_read_with_coverage()";
}
