/* SPDX-License-Identifier: BSD-3-Clause */
/* A recorder holds one thread's state for regions. The report is made from all the recorders. */
#ifndef PAPI_API_HIGH_LEVEL_RECORDER_H
#define PAPI_API_HIGH_LEVEL_RECORDER_H

#include "cut.h"
#include "log.h"
#include "thread_sets.h"
#include "totals.h"

/* A recorder is never freed, because the report needs its log after the thread has exited. */
struct recorder {
	bool fast_path; /* the plan is simple, its set is running, and no read has failed */
	struct thread_sets sets;
	struct log log;
	/* In a forked child: how many of the parent's regions, open at the fork, are not ended. */
	unsigned long nr_inherited;
	struct paths paths; /* only with totals */
	unsigned int ever_started; /* a bit for each planned set */
	unsigned int nr_failed_starts; /* consecutive begins that tried in vain to start a set */
	unsigned int pause; /* how many begins are to pass before the next try */
	const char *start_failure; /* the message of the latest such failure */
	bool is_registered; /* the thread's exit is watched, and the thread is a user of the saver */

	unsigned long number; /* of the thread in the report */
	pid_t process, tid;
	struct recorder *next;
	struct cut cut, saved_cut,
		synced_cut; /* these belong to the thread that writes the output */
	long long now[]; /* scratch row for the readings at an end or a PAPI_hl_read() */
};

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
