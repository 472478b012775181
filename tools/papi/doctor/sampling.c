// SPDX-License-Identifier: BSD-3-Clause
/* The check "sampling": what makes the kernel throttle a counter that overflows. */
#include <ctype.h>
#include <time.h>

#include "doctor.h"

#define SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"
#define KERNELS_DEFAULT_RATE 100000
/*
 * The kernel lowers the rate somewhat on most machines, which does no harm. Below this rate it
 * throttles the common threshold of 100,000 cycles on a core of 3 GHz.
 */
#define LOW_RATE 30000

static void diagnose_limit(struct diagnosis *diagnosis, long rate)
{
	if (rate >= LOW_RATE) {
		add_finding(diagnosis, VERDICT_OK, "ok",
			    "the kernel lets a counter overflow %ld times a second", rate);
		return;
	}
	add_finding(
		diagnosis, VERDICT_NOTE, "low-sample-rate",
		"the kernel lets a counter overflow only %ld times a second, and throttles faster sampling; it lowers that limit by itself after slow interrupts",
		rate);
	add_fix(diagnosis, "sudo sysctl kernel.perf_event_max_sample_rate=%d",
		KERNELS_DEFAULT_RATE);
	add_fix(diagnosis, "or sample with a higher threshold");
}

/* The kernel allows a tick's share of @rate between two ticks. The coarse clock advances by ticks. */
static long overflows_per_tick(long rate)
{
	struct timespec tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return (long)((double)rate * (double)tick.tv_nsec / 1e9 + 0.5) ?: 1;
}

static void diagnose_tickless(struct diagnosis *diagnosis, long rate)
{
	bool on_device = !strcmp(PAPIX_backend(NULL), "device");
	/* Without tickless CPUs the file is absent or empty, or has "(null)". */
	const char *cpus = read_setting("/sys/devices/system/cpu/nohz_full");

	if (!isdigit((unsigned char)*cpus))
		return;
	if (on_device) {
		add_finding(diagnosis, VERDICT_OK, "ok",
			    "the module samples on the tickless CPUs too (nohz_full=%s)", cpus);
		return;
	}
	add_finding(
		diagnosis, VERDICT_NOTE, "tickless",
		"on the tickless CPUs (nohz_full=%s), perf_event_open throttles sampling after about %ld overflows, whatever the threshold; counting is not affected",
		cpus, overflows_per_tick(rate));
	add_fix(diagnosis, "use the module, or sample on other CPUs");
}

void diagnose_sampling(struct diagnosis *diagnosis)
{
	long rate = read_number_setting(SAMPLE_RATE, 0);

	if (rate)
		diagnose_limit(diagnosis, rate);
	diagnose_tickless(diagnosis, rate ?: KERNELS_DEFAULT_RATE);
}
