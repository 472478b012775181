/* SPDX-License-Identifier: BSD-3-Clause */
/* Events that users define in files. The lock is held. */
#ifndef PAPI_EVENTS_USER_EVENT_H
#define PAPI_EVENTS_USER_EVENT_H

#include "definition.h"

/* Bad lines are warned of and skipped. */
int papi_user_events_load(const char *path);

/* Load the file that PAPI_USER_EVENTS_FILE names, if any. An unreadable file gives only a warning. */
int papi_user_events_init(void);

/* Neither of these fails. */
bool papi_user_event_find(const char *name, int *code);
const struct definition *papi_user_event_at(int code);

/* If a skipped line would have defined @name, fail with PAPI_ENOEVNT and say why it did not. */
int papi_user_event_explain(const char *name);

/* Why the last file of events was skipped, in whole or in part; NULL if it was not. */
const char *papi_user_events_problem(void);

void papi_user_events_shutdown(void);

#endif
