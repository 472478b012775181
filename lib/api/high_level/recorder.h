/* SPDX-License-Identifier: BSD-3-Clause */
/* A recorder holds one thread's state for regions. The report is made from all the recorders. */
#ifndef PAPI_API_HIGH_LEVEL_RECORDER_H
#define PAPI_API_HIGH_LEVEL_RECORDER_H

#include "log.h"
#include "meter.h"

/* A recorder is never freed, because the report needs its log after the thread has exited. */
struct recorder {
	bool fast_path; /* the plan is simple, its set is running, and no read has failed */
	struct meter meter;
	struct log log;
	/* In a forked child: how many of the parent's regions, open at the fork, are not ended. */
	unsigned long nr_inherited;
	pid_t process;
	struct recorder *next;
	long long now[]; /* scratch row for the readings at an end or a PAPI_hl_read() */
};

/* Constant once any thread has a recorder. */
extern library_local struct plan papi_plan;

/* The calling thread's recorder, or NULL. After a shutdown or a fork it needs a refresh. */
extern library_local per_thread struct recorder *papi_own_recorder;

/*
 * Bring papi_own_recorder, if there is one, up to date after a shutdown or a fork. After a fork
 * this replaces the recorder, so callers must load the pointer again.
 */
int papi_recorder_refresh(void);

/*
 * Like papi_recorder_refresh(), but also initialises the library, makes the plan and creates the
 * thread's recorder, if any of that is still to be done.
 */
int papi_recorder_prepare(void);

#endif
