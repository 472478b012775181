// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: work THREADS CALLS
 * Each of THREADS threads, one after the other, calls exp() CALLS times from a stack of 20 frames.
 * Prints the microseconds of CPU time and of elapsed time that this took.
 *
 * With 0 CALLS, a thread watches the clock from that stack instead, and prints the median length of
 * its interruptions in nanoseconds. Unlike the times, that hardly depends on the machine's load.
 */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DEPTH 20

#define NR_INTERRUPTIONS 301
#define LEAST_INTERRUPTION 1000

static long nr_calls;

static long long nanoseconds(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	return (*(const long long *)a > *(const long long *)b) -
	       (*(const long long *)a < *(const long long *)b);
}

static void watch_clock(void)
{
	static long long gaps[NR_INTERRUPTIONS];
	long long last = nanoseconds(CLOCK_MONOTONIC);

	for (int count = 0; count < NR_INTERRUPTIONS;) {
		long long now = nanoseconds(CLOCK_MONOTONIC);

		if (now - last >= LEAST_INTERRUPTION)
			gaps[count++] = now - last;
		last = now;
	}
	qsort(gaps, NR_INTERRUPTIONS, sizeof(*gaps), compare);
	printf("%lld\n", gaps[NR_INTERRUPTIONS / 2]);
	exit(EXIT_SUCCESS);
}

static double __attribute__((noinline)) descend(int depth)
{
	char room[128];
	double sum = 0;

	for (long i = 0; !depth && i < nr_calls; i++)
		sum += exp((double)(i % 1000) / 100);
	if (depth)
		sum = descend(depth - 1);
	else if (!nr_calls)
		watch_clock();
	asm volatile("" : : "r"(room), "m"(sum) : "memory");
	return sum;
}

static void *in_thread(void *unused)
{
	descend(DEPTH);
	return unused;
}

int main(int argc, char **argv)
{
	long long cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID), start = nanoseconds(CLOCK_MONOTONIC);
	pthread_t thread;

	if (argc != 3)
		return EXIT_FAILURE;
	nr_calls = atol(argv[2]);
	for (long left = atol(argv[1]); left > 0; left--) {
		if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
			return EXIT_FAILURE;
	}
	printf("%lld %lld\n", (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / 1000,
	       (nanoseconds(CLOCK_MONOTONIC) - start) / 1000);
	return EXIT_SUCCESS;
}
