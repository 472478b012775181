// SPDX-License-Identifier: BSD-3-Clause
/*
 * Does what its arguments say, in order:
 *
 *   faults N, spins N   what one unit of work is from here on
 *   split               three units in three_quarters(), and one in one_quarter()
 *   open LIB, close     load a library and work a unit in it; unload it
 *   threads N           a unit in each of N threads
 *   fork, thread        leave the rest to a child; or to a thread, and end the first
 *   untraced            fail if there is a tracer, or if an ignored signal interrupts a wait
 *   await FILE          sleep until FILE exists
 *   exec COMMAND...
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include "work.h"

#define MAX_THREADS 16

static void __attribute__((noinline)) three_quarters(struct work work)
{
	WORK(work, 3); /* the line of three quarters */
}

static void __attribute__((noinline)) one_quarter(struct work work)
{
	WORK(work, 1); /* the line of one quarter */
}

static struct work unit;

static void *in_thread(void *unused)
{
	WORK(unit, 1);
	return unused;
}

static void run_threads(long count)
{
	pthread_t threads[MAX_THREADS];

	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, in_thread, NULL);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void *work_in_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	if (!library)
		errx(EXIT_FAILURE, "%s", dlerror());
	((void (*)(struct work))dlsym(library, "enter_library"))(unit);
	return library;
}

static void leave_to_child(void)
{
	int status;

	if (fork())
		exit(wait(&status) < 0 || status);
}

/* An ignored signal is delivered only to a traced process, whose wait then fails with EINTR. */
static void check_untraced(void)
{
	struct epoll_event event;

	if (system("grep -q '^TracerPid:.0$' /proc/$PPID/status"))
		errx(EXIT_FAILURE, "there is a tracer");
	if (!fork()) {
		usleep(50000);
		_exit(EXIT_SUCCESS);
	}
	if (epoll_wait(epoll_create1(0), &event, 1, 200))
		err(EXIT_FAILURE, "epoll_wait");
}

static void *run_steps(void *steps)
{
	void *library = NULL;
	pthread_t thread;

	for (char **next = steps, *step; (step = *next++);) {
		if (!strcmp(step, "faults") || !strcmp(step, "spins")) {
			unit = (struct work){ *step == 's', atol(*next++) };
		} else if (!strcmp(step, "split")) {
			three_quarters(unit);
			one_quarter(unit);
		} else if (!strcmp(step, "open")) {
			library = work_in_library(*next++);
		} else if (!strcmp(step, "close")) {
			dlclose(library);
		} else if (!strcmp(step, "threads")) {
			run_threads(atol(*next++));
		} else if (!strcmp(step, "fork")) {
			leave_to_child();
		} else if (!strcmp(step, "thread")) {
			pthread_create(&thread, NULL, run_steps, next);
			pthread_exit(NULL);
		} else if (!strcmp(step, "untraced")) {
			check_untraced();
		} else if (!strcmp(step, "await")) {
			for (const char *path = *next++; access(path, F_OK);)
				usleep(10000);
		} else if (!strcmp(step, "exec")) {
			execvp(*next, next);
			err(EXIT_FAILURE, "%s", *next);
		} else {
			errx(EXIT_FAILURE, "there is no step \"%s\"", step);
		}
	}
	exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	run_steps(argv + (argc > 0));
}
