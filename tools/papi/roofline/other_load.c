// SPDX-License-Identifier: BSD-3-Clause
/* Noticing other programs, and keeping measurements apart. */
#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "other_load.h"
#include "tool.h"

#define POLLS_PER_SECOND 4
#define MAX_WAIT_SECONDS 180

double others_cpu_seconds(void)
{
	/* The columns of /proc/stat: user, nice, system, idle, iowait, irq, softirq and steal. */
	static const bool is_busy[] = { true, true, true, false, false, true, true, true };
	FILE *file = fopen("/proc/stat", "re");
	char line[512], *next = file ? fgets(line, sizeof(line), file) : NULL;
	struct timespec own;
	double ticks = 0;

	if (file)
		fclose(file);
	if (!next)
		return NAN;
	next += strlen("cpu");
	for (size_t i = 0; i < ARRAY_SIZE(is_busy); i++)
		ticks += is_busy[i] * strtod(next, &next);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
	return ticks / sysconf(_SC_CLK_TCK) - (own.tv_sec + 1e-9 * own.tv_nsec);
}

/*
 * The lock is the name of an abstract socket, on which nothing is ever sent. Unlike a file in the
 * home folder it belongs to one node, and it goes away however its holder ends.
 */
int take_turn(bool *has_waited)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), polls = 0;

	snprintf(name.sun_path + 1, sizeof(name.sun_path) - 1, "papi-roofline-%u", geteuid());
	while (lock < 0 || bind(lock, (struct sockaddr *)&name, sizeof(name))) {
		if (errno != EADDRINUSE)
			err(EXIT_FAILURE, "cannot take the lock for measuring the roofs");
		if (++polls > MAX_WAIT_SECONDS * POLLS_PER_SECOND)
			errx(EXIT_FAILURE,
			     "other processes have been measuring this node's roofs for %d seconds; "
			     "run one papi roofline on each node",
			     MAX_WAIT_SECONDS);
		usleep(1000000 / POLLS_PER_SECOND);
	}
	*has_waited = polls;
	return lock;
}
