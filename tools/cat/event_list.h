/* SPDX-License-Identifier: BSD-3-Clause */
/* The list of events to be measured, from a command line, a file or all native events. */
#ifndef PAPI_CAT_EVENT_LIST_H
#define PAPI_CAT_EVENT_LIST_H

#include <jansson.h>
#include <stdbool.h>

/* The most unit masks that can be combined in one event name. */
#define MAX_QUALIFIERS 16

struct event_list {
	char **names;
	size_t count;
	size_t refused; /* combinations of unit masks that were left out as not countable */
	bool verbose; /* warn about each such combination */
	json_t *seen; /* an object whose keys are the names, to skip duplicates */
};

/*
 * Add one event, or the events of a file in the format of "cat_collect -in". Both exit if an event
 * that the user named cannot be counted.
 */
void add_event(struct event_list *list, const char *name);
void add_events_of_file(struct event_list *list, const char *path);
/*
 * Add each native event of the cpu component, once for every combination of @qualifiers of its unit
 * masks. An event with fewer unit masks than that is added once, with all of them.
 */
void add_all_events(struct event_list *list, int qualifiers);

/* Add @name without checking that the event can be counted. */
void keep_event(struct event_list *list, const char *name);
void free_event_list(struct event_list *list);

#endif
