/* SPDX-License-Identifier: BSD-3-Clause */
/* Which run this process is part of, as its launcher tells it. */
#ifndef PAPI_API_HIGH_LEVEL_LAUNCH_H
#define PAPI_API_HIGH_LEVEL_LAUNCH_H

#include <stdbool.h>
#include <time.h>

#define RUN_ID_SIZE 17

struct launch {
	long rank; /* or -1 */
	bool forked; /* the rank is that of an ancestor */
	bool named; /* the launcher names the run, so that all its ranks have the same id */
	char id[RUN_ID_SIZE]; /* otherwise it is shared only with forked relatives */
	struct timespec start; /* when the library was loaded */
};

void papi_launch_describe(struct launch *launch);

#endif
