// SPDX-License-Identifier: BSD-3-Clause
/* Converting the cycle stamps of regions to real time; clock.h explains the method. */
#include <papi.h>
#include <string.h>
#include <time.h>

#include "clock.h"
#include "system/system.h"
#include "base/clock.h"

#define CLOCKSOURCE_DIR "/sys/devices/system/clocksource/clocksource0"
#define POINT_ATTEMPTS 5
/* A smaller growth of the suspended time is taken for noise between the two clocks. */
#define SHORTEST_SUSPEND_NSEC (NSEC_PER_SEC / 10)

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define LEAF_POWER_MANAGEMENT 0x80000007
#define INVARIANT_TSC (1U << 8)

/* Does @file, a list of clock sources, name the TSC? Returns 1 or 0, or a transient error. */
static int lists_tsc(const char *file)
{
	char text[256], *rest = text;
	int length = papi_read_text(text, sizeof(text), CLOCKSOURCE_DIR "/%s", file);

	if (length < 0)
		return papi_transient_only(length);
	while (rest) {
		const char *name = strsep(&rest, " ");

		/* The kernel calls the TSC "tsc-early" for the first seconds after boot. */
		if (!strcmp(name, "tsc") || !strcmp(name, "tsc-early"))
			return 1;
	}
	return 0;
}

/*
 * True if the kernel uses the TSC as its clock source. A virtual machine may prefer the
 * hypervisor's clock, so an invariant TSC that the kernel merely offers will do too: the kernel
 * withdraws a TSC that it finds unstable.
 */
int papi_cycles_keep_time(void)
{
	unsigned int eax, ebx, ecx, edx;
	int listed = lists_tsc("current_clocksource");

	if (listed || !__get_cpuid(LEAF_POWER_MANAGEMENT, &eax, &ebx, &ecx, &edx) ||
	    !(edx & INVARIANT_TSC))
		return listed;
	return lists_tsc("available_clocksource");
}
#else
int papi_cycles_keep_time(void)
{
	return 0;
}
#endif

/*
 * An interrupt between the reads of the clocks would spoil the point. So try several times, and
 * keep the attempt that took the fewest cycles.
 */
void papi_clock_point(struct clock_point *point)
{
	long long narrowest = LLONG_MAX;

	for (int i = 0; i < POINT_ATTEMPTS; i++) {
		long long before = PAPI_get_real_cyc(), nsec = PAPI_get_real_nsec(), width;
		struct timespec boot = { 0 };

		clock_gettime(CLOCK_BOOTTIME, &boot);
		width = PAPI_get_real_cyc() - before;
		if (width >= narrowest)
			continue;
		narrowest = width;
		point->cycles = before;
		point->nsec = nsec;
		point->suspended_nsec = boot.tv_sec * NSEC_PER_SEC + boot.tv_nsec - nsec;
	}
}

bool papi_cycle_length(const struct clock_point *origin, double *nsec)
{
	struct clock_point now;

	papi_clock_point(&now);
	*nsec = 0;
	if (now.cycles <= origin->cycles)
		return false;
	*nsec = (double)(now.nsec - origin->nsec) / (double)(now.cycles - origin->cycles);
	return now.suspended_nsec - origin->suspended_nsec < SHORTEST_SUSPEND_NSEC;
}
