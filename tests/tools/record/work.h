/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_TESTS_WORK_H
#define PAPI_TESTS_WORK_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Whether work is turns of a loop, or page faults. Both can be counted exactly. */
struct work {
	int spins;
	long amount;
};

static inline volatile char *fresh_pages(long count)
{
	size_t size = (count + 1) * sysconf(_SC_PAGESIZE);
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		abort();
	madvise(pages, size, MADV_NOHUGEPAGE);
	return (volatile char *)pages;
}

/* A macro, so that all its samples belong to the function and the line that use it. */
#define WORK(work, times)                                                     \
	do {                                                                  \
		long count = (work).amount * (times);                         \
		long step = (work).spins ? 0 : sysconf(_SC_PAGESIZE);         \
		volatile char *pages = fresh_pages((work).spins ? 0 : count); \
                                                                              \
		for (long i = 0; i < count; i++)                              \
			pages[i * step] = 1;                                  \
	} while (0)

#endif
