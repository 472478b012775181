/* SPDX-License-Identifier: BSD-3-Clause */
/* User events, which users define in event files. All functions need the library lock. */
#ifndef PAPI_EVENTS_USER_EVENT_H
#define PAPI_EVENTS_USER_EVENT_H

#include "definition.h"

/* Add the events of a file. A bad line gives a warning and is skipped. */
int papi_user_events_load(const char *path);

/* Load the file that PAPI_USER_EVENTS_FILE names, if any. An unreadable file is only a warning. */
int papi_user_events_init(void);

/* Look a user event up by name or by code. Neither records an error. */
bool papi_user_event_find(const char *name, int *code);
const struct definition *papi_user_event_at(int code);

/* If a skipped line would have defined @name, fail with PAPI_ENOEVNT and that line's problem. */
int papi_user_event_explain(const char *name);

/* Why the latest event file was skipped, in whole or in part; NULL if all of it was loaded. */
const char *papi_user_events_problem(void);

void papi_user_events_shutdown(void);

#endif
