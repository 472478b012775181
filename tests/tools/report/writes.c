// SPDX-License-Identifier: BSD-3-Clause
/*
 * Regions with known counts of the component io: 12 bytes in two writes, and 4 bytes in four. With
 * NESTED_CALLS set, there follow a region of two threads that run in turn, and one around that many
 * empty calls, whose CPU time in nanoseconds is printed.
 */
#include <assert.h>
#include <fcntl.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int fd;

static void write_in(const char *region, int nr_writes, int size)
{
	static const char bytes[16];

	assert(!PAPI_hl_region_begin(region));
	while (nr_writes--)
		assert(write(fd, bytes, size) == size);
	assert(!PAPI_hl_region_end(region));
}

static void *take_turn(void *unused)
{
	write_in("in turn", 1, 8);
	return NULL;
}

static long long cpu_nsec(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void nest(long nr_calls)
{
	long long nsec;

	assert(!PAPI_hl_region_begin("outer"));
	nsec = cpu_nsec();
	while (nr_calls--)
		write_in("inner", 0, 0);
	nsec = cpu_nsec() - nsec;
	assert(!PAPI_hl_region_end("outer"));
	printf("%lld\n", nsec);
}

int main(void)
{
	pthread_t thread;

	fd = open("/dev/null", O_WRONLY);
	write_in("large", 2, 6);
	write_in("small", 4, 1);
	if (!getenv("NESTED_CALLS"))
		return 0;
	for (int i = 0; i < 2; i++)
		assert(!pthread_create(&thread, NULL, take_turn, NULL) &&
		       !pthread_join(thread, NULL));
	nest(strtol(getenv("NESTED_CALLS"), NULL, 10));
	return 0;
}
