/* SPDX-License-Identifier: BSD-3-Clause */
/* Events of all three kinds: presets, users' events and native ones. The lock is held. */
#ifndef PAPI_EVENTS_EVENT_H
#define PAPI_EVENTS_EVENT_H

#include "definition.h"

/* An event in terms of what counts it. Exactly one of the pointers is set. */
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

/* A preset has a name and a code even where it cannot be counted. */
int papi_event_find(const char *name, int *code);

/* NULL, having failed with PAPI_ENOEVNT, if there is no such code. */
const char *papi_event_name(int code);

int papi_event_resolve(int code, struct event *event);

/* Resolve it, and make sure that an empty set would take it. */
int papi_event_query(int code, struct event *event);

/* Is the value over an interval the difference of two readings? Not that of a ratio. */
bool papi_event_is_additive(const PAPI_event_info_t *info);

#endif
