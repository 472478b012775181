/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What presets, user events and native events have in common: names, codes, and the native events
 * that count them. Functions that take a name or a code need the library lock.
 */
#ifndef PAPI_EVENTS_EVENT_H
#define PAPI_EVENTS_EVENT_H

#include "definition.h"

/* A resolved event. Either @definition or @native is set, never both. */
struct event {
	int code;
	const struct definition *definition;
	const struct native *native;
};

static inline int papi_event_nr_natives(const struct event *event)
{
	return event->definition ? event->definition->nr_natives : 1;
}

static inline const struct native *papi_event_native(const struct event *event, int i)
{
	return event->definition ? event->definition->natives[i] : event->native;
}

static inline bool papi_event_is_derived(const struct event *event)
{
	return event->definition && papi_definition_is_derived(event->definition);
}

/* Find the code for @name. A preset is found even if this machine cannot count it. */
int papi_event_find(const char *name, int *code);

/* For an unknown code, records PAPI_ENOEVNT as the last error and returns NULL. */
const char *papi_event_name(int code);

int papi_event_resolve(int code, struct event *event);

/* Resolve the event, and check that an empty set could count it. */
int papi_event_query(int code, struct event *event);

/*
 * Is the event's value for an interval the difference between its values at the two ends? That
 * holds for sums of counts, but not for a ratio, a rate or a product of counts.
 */
bool papi_event_is_additive(const PAPI_event_info_t *info);

#endif
