/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Telling from their names alone that two spellings are one event. Results are compared on machines
 * that cannot count their events, so this does not ask the library.
 */
#ifndef PAPI_TOOLS_EVENT_SPELLING_H
#define PAPI_TOOLS_EVENT_SPELLING_H

#include <stdbool.h>

/* Returns a new string that is the same for page-faults, FAULTS and perf::PAGE-FAULTS. */
char *event_key(const char *name);
bool is_same_event(const char *a, const char *b);

#endif
