/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_FAULTS_H
#define PAPI_FAULTS_H

#include "genl.h"

enum shortage {
	ONLY_NTH,
	FROM_NTH_ON, /* which also defeats the callers that try again */
	NTH_OF_WORKERS, /* kernel workers try out whether a counter fits */
};

/* The nth allocation between these two fails. The second returns whether there was one. */
void shortage_begins(enum shortage shortage, int n);
bool shortage_ends(enum shortage shortage);

void fail_in_sets(bool is_thorough);
void fail_in_streams(void);
void fail_in_messages(void);
void fail_in_loads(void);

#endif
