/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The syntax of event names that does not depend on the machine: where one name of a list ends
 * (PAPIX_next_event_name()), and the label that perf's "name=" term gives an event.
 */
#ifndef PAPI_EVENTS_EVENT_SYNTAX_H
#define PAPI_EVENTS_EVENT_SYNTAX_H

#include <stddef.h>

/*
 * Find the first "name=" term between the slashes of @name. Returns its start, or NULL, and its
 * length in @length.
 */
const char *papi_find_label_term(const char *name, size_t *length);

/*
 * Remove every "name=" term from @name, and copy the value of the first to @label, which has
 * PAPI_MAX_STR_LEN bytes. @label is empty if there is none. Fails if a label is empty or too long.
 */
int papi_cut_label(char *name, char *label);

#endif
