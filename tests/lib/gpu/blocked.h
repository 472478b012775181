/* SPDX-License-Identifier: BSD-3-Clause */
/* A second thread for tests of whether a call is held back, which need no guess at how long to wait. */
#ifndef PAPI_TEST_BLOCKED_H
#define PAPI_TEST_BLOCKED_H

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"

struct helper {
	pthread_t thread;
	void (*job)(void); /* NULL once the thread has been joined */
	long tid;
};

static inline void *do_job(void *argument)
{
	struct helper *helper = argument;

	__atomic_store_n(&helper->tid, syscall(SYS_gettid), __ATOMIC_RELEASE);
	helper->job();
	return NULL;
}

static inline bool can_run(long tid)
{
	char path[64], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%ld/stat", tid);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (fscanf(file, "%*d (%*[^)]) %c", &state) != 1)
		state = 0;
	fclose(file);
	return state == 'R' || state == 'D';
}

/* Start @job in a new thread, and return when that thread sleeps or has ended. */
static inline void run_until_blocked(struct helper *helper, void (*job)(void))
{
	long tid;

	*helper = (struct helper){ .job = job };
	require(!pthread_create(&helper->thread, NULL, do_job, helper));
	while (!(tid = __atomic_load_n(&helper->tid, __ATOMIC_ACQUIRE)) || can_run(tid))
		usleep(1000);
}

static inline void finish(struct helper *helper)
{
	if (helper->job)
		require(!pthread_join(helper->thread, NULL));
	helper->job = NULL;
}

#endif
