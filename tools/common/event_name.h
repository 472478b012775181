/* SPDX-License-Identifier: BSD-3-Clause */
/* Event names as users type them. The library must have been started. */
#ifndef PAPI_TOOLS_EVENT_NAME_H
#define PAPI_TOOLS_EVENT_NAME_H

#include "spelling.h"

#define PRESET_PREFIX "PAPI_"

/*
 * The event's code; or an exit with the library's reason and "Did you mean", which
 * offers only events that can be counted.
 * Only adding the event to a set shows whether this machine can count it.
 */
int resolve_event(const char *name);

/* As PAPIX_next_event_name(), but a list without any name gives "" once, for a usage error. */
char *next_event_name(char **list);

/* What follows the component and the PMU. */
const char *own_event_name(const char *name);
/* Guess @name if it is close to what was typed, with or without its prefix. */
void offer_event_guess(struct guesses *guesses, const char *name);

#endif
