/* SPDX-License-Identifier: BSD-3-Clause */
/* Event names as users type them. Call init_library() first. */
#ifndef PAPI_TOOLS_EVENT_NAME_H
#define PAPI_TOOLS_EVENT_NAME_H

#include "spelling.h"

#define PRESET_PREFIX "PAPI_"

/*
 * Returns the code of the event @name. If there is no such event, prints the library's reason,
 * suggests similar events that can be counted, and exits. Success does not mean that this machine
 * can count the event; only adding the event to a set shows that.
 */
int resolve_event(const char *name);

/*
 * As PAPIX_next_event_name(), except that a list without any name gives "" once, so that the caller
 * can report a usage error.
 */
char *next_event_name(char **list);

/* Returns the part of @name after its "component:::" and "pmu::" prefixes. */
const char *own_event_name(const char *name);
/* As offer_guess(), comparing @name both with and without its component, PMU or PAPI_ prefix. */
void offer_event_guess(struct guesses *guesses, const char *name);

#endif
