// SPDX-License-Identifier: BSD-3-Clause
/*
 * Print the rate of this machine's time-stamp counter in kHz. An x86 guest without icount has the
 * same counter, but on a busy host its kernel may measure a wrong rate, or none.
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define NR_ATTEMPTS 100
#define INTERVAL_US 100000

struct instant {
	double ticks, milliseconds;
};

/* The quickest attempt is one that was not interrupted. */
static struct instant now(void)
{
	unsigned long long least = ~0ULL;
	struct instant best = { 0 };

	for (int i = 0; i < NR_ATTEMPTS; i++) {
		unsigned long long before = __rdtsc(), taken;
		struct timespec time;

		clock_gettime(CLOCK_MONOTONIC_RAW, &time);
		taken = __rdtsc() - before;
		if (taken < least) {
			least = taken;
			best = (struct instant){ before, time.tv_sec * 1e3 + time.tv_nsec / 1e6 };
		}
	}
	return best;
}

int main(void)
{
	struct instant begin = now(), end;

	usleep(INTERVAL_US);
	end = now();
	printf("%.0f\n", (end.ticks - begin.ticks) / (end.milliseconds - begin.milliseconds));
	return 0;
}
