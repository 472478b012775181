// SPDX-License-Identifier: BSD-3-Clause
/*
 * A known amount of work, for the tests of papi stat: known_work KIND TURNS PAGES
 * Each worker spins for TURNS and faults PAGES in. The kinds:
 *   alone    one worker
 *   family   four: the main thread, two more threads and a child
 *   waiting  five: three threads that exist when it prints "ready", and the main
 *            one and a new one; all start when standard input ends
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static unsigned long turns;
static int pages;

static void *work(void *waits)
{
	char byte;

	if (waits)
		require(read(STDIN_FILENO, &byte, 1) == 0);
	spin(turns);
	fault_pages(pages);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];
	int nr_threads = 0;

	require(argc == 4);
	turns = strtoul(argv[2], NULL, 10);
	pages = (int)strtol(argv[3], NULL, 10);
	if (!strcmp(argv[1], "family")) {
		if (!fork())
			return work(NULL) != NULL;
		while (nr_threads < 2)
			require(!pthread_create(&threads[nr_threads++], NULL, work, NULL));
	} else if (!strcmp(argv[1], "waiting")) {
		while (nr_threads < 3)
			require(!pthread_create(&threads[nr_threads++], NULL, work, threads));
		require(puts("ready") >= 0 && !fflush(stdout) && getchar() == EOF);
		require(!pthread_create(&threads[nr_threads++], NULL, work, NULL));
	}
	work(NULL);
	while (nr_threads)
		pthread_join(threads[--nr_threads], NULL);
	wait(NULL);
	return 0;
}
