/* SPDX-License-Identifier: BSD-3-Clause */
/* The run that this process belongs to: one launch of a program, with its ranks and children. */
#ifndef PAPI_API_HIGH_LEVEL_LAUNCH_H
#define PAPI_API_HIGH_LEVEL_LAUNCH_H

#include <stdbool.h>
#include <time.h>

#define RUN_ID_SIZE 17

struct launch {
	long rank; /* -1 if no launcher has given one */
	bool forked; /* this is a forked child, so @rank is an ancestor's */
	bool named; /* the launcher names the run, so all its ranks have the same @id */
	char id[RUN_ID_SIZE]; /* unless @named, shared only by processes related through fork */
	struct timespec start; /* when the library was loaded */
};

void papi_hl_launch_describe(struct launch *launch);

#endif
