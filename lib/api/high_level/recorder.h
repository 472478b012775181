/* SPDX-License-Identifier: BSD-3-Clause */
/* The threads that have begun a region in this process, and the report that they add up to. */
#ifndef PAPI_API_HIGH_LEVEL_RECORDER_H
#define PAPI_API_HIGH_LEVEL_RECORDER_H

#include "log.h"
#include "meter.h"

/* It stays after its thread has exited, for the sake of the log. */
struct recorder {
	bool direct; /* the plan is plain, its set runs, and nothing has gone wrong */
	struct meter meter;
	struct log log;
	unsigned long
		nr_inherited; /* in a child: the parent's regions that were open at the fork */
	pid_t process;
	struct recorder *next;
	long long now[]; /* a row */
};

/* Constant once any thread has a recorder. */
extern library_local struct plan papi_plan;

/* The calling thread's, or NULL. After a shutdown or a fork it is out of date. */
extern library_local per_thread struct recorder *papi_own_recorder;

/* Bring papi_own_recorder, if there is one, up to date. It may be another one afterwards. */
int papi_recorder_refresh(void);

/* The same, but first initialise the library, and make the plan and the recorder if need be. */
int papi_recorder_prepare(void);

#endif
