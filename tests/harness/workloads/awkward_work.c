// SPDX-License-Identifier: BSD-3-Clause
/*
 * Work that is awkward to measure, for the tests of papi stat and papi record:
 * awkward_work KIND NUMBER. The first five kinds spend time or take faults where counters do not
 * see them, although nothing is lost.
 *   touch     exit with NUMBER MiB of touched memory, which is slow
 *   populate  the same, but the kernel takes the page faults
 *   clones    populate, and then fork 20 children that exit at once
 *   forks     fork NUMBER children that exit at once
 *   pingpong  switch NUMBER times between two processes
 *   spin      use NUMBER ms of CPU time, nearly all in user mode
 *   threads   start NUMBER threads and print "ready"; each faults 10 pages in when stdin ends
 *   spawner   print "ready", and until stdin ends keep forking children that live NUMBER ms
 */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGES_PER_THREAD 10

/* Not that of check.h, which would link libpapi; a setuid copy of this program cannot find that. */
static void require(bool condition)
{
	if (!condition)
		abort();
}

static void compute(void)
{
	for (volatile int turn = 0; turn < 200000; turn++)
		;
}

static void take_memory(size_t size, bool in_kernel)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | (in_kernel ? MAP_POPULATE : 0), -1, 0);

	require(memory != MAP_FAILED);
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; !in_kernel && offset < size; offset += 4096)
		((volatile char *)memory)[offset] = 1;
}

static void fork_and_wait(long number)
{
	while (number--) {
		if (!fork())
			_exit(0);
		require(wait(NULL) > 0);
	}
}

static void ping_pong(long number)
{
	int there[2], back[2];
	char byte = 0;

	require(!pipe(there) && !pipe(back));
	if (!fork()) {
		while (number-- && read(there[0], &byte, 1) == 1)
			require(write(back[1], &byte, 1) == 1);
		_exit(0);
	}
	while (number--)
		require(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
	wait(NULL);
}

static void say_ready(void)
{
	require(puts("ready") >= 0 && !fflush(stdout));
}

static void *wait_and_fault(void *unused __attribute__((unused)))
{
	char byte;

	require(read(STDIN_FILENO, &byte, 1) == 0);
	take_memory(PAGES_PER_THREAD * sysconf(_SC_PAGESIZE), false);
	return NULL;
}

static void run_threads(long number)
{
	pthread_t threads[number];
	pthread_attr_t small_stack;

	require(!pthread_attr_init(&small_stack) &&
		!pthread_attr_setstacksize(&small_stack, 256 << 10));
	for (long i = 0; i < number; i++)
		require(!pthread_create(&threads[i], &small_stack, wait_and_fault, NULL));
	say_ready();
	for (long i = 0; i < number; i++)
		pthread_join(threads[i], NULL);
}

static void keep_spawning(long milliseconds)
{
	signal(SIGCHLD, SIG_IGN);
	say_ready();
	while (!poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 1)) {
		if (!fork())
			_exit(poll(NULL, 0, (int)milliseconds));
	}
}

int main(int argc, char **argv)
{
	const char *kind = argv[1];
	long number;

	require(argc == 3);
	number = strtol(argv[2], NULL, 10);
	if (!strcmp(kind, "touch") || !strcmp(kind, "populate")) {
		take_memory(number << 20, !strcmp(kind, "populate"));
	} else if (!strcmp(kind, "clones")) {
		take_memory(number << 20, true);
		fork_and_wait(20);
	} else if (!strcmp(kind, "forks")) {
		fork_and_wait(number);
	} else if (!strcmp(kind, "pingpong")) {
		ping_pong(number);
	} else if (!strcmp(kind, "spin")) {
		while (clock() < number * (CLOCKS_PER_SEC / 1000))
			compute();
	} else if (!strcmp(kind, "threads")) {
		run_threads(number);
	} else {
		require(!strcmp(kind, "spawner"));
		keep_spawning(number);
	}
	return 0;
}
