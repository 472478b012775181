/* SPDX-License-Identifier: BSD-3-Clause */
/* What PAPI_EVENTS has beyond other lists of events: a kind for each, and either letter case. */
#ifndef PAPI_API_HIGH_LEVEL_EVENT_LIST_H
#define PAPI_API_HIGH_LEVEL_EVENT_LIST_H

enum value_kind {
	KIND_UNSTATED,
	KIND_DELTA,
	KIND_INSTANT,
};

/* Cut a final "=instant" or "=delta" off one item of the list. */
enum value_kind papi_event_list_cut_kind(char *item);

/* Look an event up in either letter case, so that its code has the usual spelling. */
int papi_event_list_find(const char *name, int *code);

#endif
