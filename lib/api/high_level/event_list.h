/* SPDX-License-Identifier: BSD-3-Clause */
/* The syntax that PAPI_EVENTS has beyond other lists of events. */
#ifndef PAPI_API_HIGH_LEVEL_EVENT_LIST_H
#define PAPI_API_HIGH_LEVEL_EVENT_LIST_H

/* What a region reports for an event. */
enum value_kind {
	KIND_UNSTATED, /* no suffix: the event's own type decides */
	KIND_DELTA, /* the change between the region's begin and its end */
	KIND_INSTANT, /* the value at the region's end */
};

/* Remove a final "=instant" or "=delta" from one item of the list, and return that kind. */
enum value_kind papi_event_list_cut_kind(char *item);

/*
 * Like PAPI_event_name_to_code(), but ignores the letter case of @name. The code's name is then the
 * event's usual spelling.
 */
int papi_event_list_find(const char *name, int *code);

#endif
