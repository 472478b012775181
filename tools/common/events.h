/* SPDX-License-Identifier: BSD-3-Clause */
/* Walking through events, and finding out which of them can be counted. */
#ifndef PAPI_TOOLS_EVENTS_H
#define PAPI_TOOLS_EVENTS_H

#include "tool.h"

/* Each of these replaces @info with the event after it. A zeroed @info starts the list. */
bool next_preset(PAPI_event_info_t *info);
bool next_user_event(PAPI_event_info_t *info);
bool next_native(PAPI_event_info_t *info, int component);
/* The same for the masks and modifiers of @event. */
bool next_qualifier(PAPI_event_info_t *info, const PAPI_event_info_t *event);

/* A qualifier's name and description, less what they repeat of the event's. */
const char *qualifier_name(const PAPI_event_info_t *qualifier, const PAPI_event_info_t *event);
const char *qualifier_description(const PAPI_event_info_t *qualifier);

/* On failure, says so and exits. */
void look_up_event(const char *name, PAPI_event_info_t *info);
bool is_derived(const PAPI_event_info_t *info);
/* A component that starts on first use does not know until then whether it works. */
const PAPI_component_info_t *started_component(int index);
bool is_usable(const PAPI_component_info_t *component);

/* A set of these events. Exits if one cannot be added. */
int create_set(char *const *names, int number);
/* The same, but @print_refusal is called before the exit, with the error code that PAPI gave. */
int create_set_reporting(char *const *names, int number,
			 void (*print_refusal)(const char *name, bool is_known, int error));
void destroy_set(int set);

/* These return NULL, or the reason, which lasts until the next such call. @set is unchanged. */
const char *why_not_available(const PAPI_event_info_t *info);
const char *why_not_addable(int set, const PAPI_event_info_t *info);
/* A native event is also of use if it can be added with one of its qualifiers. */
const char *why_no_form_addable(int set, const PAPI_event_info_t *event);

#endif
