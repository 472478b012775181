// SPDX-License-Identifier: BSD-3-Clause
/* Fail each allocation in turn. With an argument, only those of a plain set and of netlink. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "faults.h"

static int fail_nth, make_it_fail, workers[64], nr_workers;

/* Those of CPU 0, where this program stays. They come and go. */
static void find_workers(void)
{
	char path[64], name[32];
	glob_t tasks;

	require(!glob("/proc/[0-9]*/comm", 0, NULL, &tasks));
	for (size_t i = 0; i < tasks.gl_pathc && nr_workers < NR_OF(workers); i++) {
		FILE *file = fopen(tasks.gl_pathv[i], "r");
		int pid;

		if (!file)
			continue;
		if (fgets(name, sizeof(name), file) && strstr(name, "kworker/0:") &&
		    sscanf(tasks.gl_pathv[i], "/proc/%d", &pid) == 1) {
			snprintf(path, sizeof(path), "/proc/%d/fail-nth", pid);
			workers[nr_workers] = open(path, O_RDWR);
			nr_workers += workers[nr_workers] >= 0;
		}
		fclose(file);
	}
	globfree(&tasks);
}

void shortage_begins(enum shortage shortage, int n)
{
	if (shortage == NTH_OF_WORKERS) {
		find_workers();
		for (int i = 0; i < nr_workers; i++)
			arm_failure(workers[i], n);
		return;
	}
	arm_failure(fail_nth, n);
	if (shortage == FROM_NTH_ON)
		require(pwrite(make_it_fail, "1", 1, 0) == 1);
}

bool shortage_ends(enum shortage shortage)
{
	bool took_place = false;

	if (shortage != NTH_OF_WORKERS) {
		require(pwrite(make_it_fail, "0", 1, 0) == 1);
		return disarm_failure(fail_nth);
	}
	while (nr_workers) {
		took_place |= disarm_failure(workers[--nr_workers]);
		close(workers[nr_workers]);
	}
	return took_place;
}

int main(int argc, char **argv)
{
	stress_begin();
	run_on_cpu(0);
	allow_failures();
	fail_nth = open_fail_nth();
	make_it_fail = open("/proc/self/make-it-fail", O_WRONLY);
	/* A page fault that found no memory would be tried for ever. */
	require(!mlockall(MCL_CURRENT));

	fail_in_sets(argc == 1);
	fail_in_streams();
	fail_in_messages();
	if (argc == 1)
		fail_in_loads();
	return stress_status();
}
