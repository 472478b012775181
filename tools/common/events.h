/* SPDX-License-Identifier: BSD-3-Clause */
/* Enumerating events, building event sets, and testing which events can be counted. */
#ifndef PAPI_TOOLS_EVENTS_H
#define PAPI_TOOLS_EVENTS_H

#include "tool.h"

/* A metric that every NVIDIA GPU has. */
#define COMMON_CUDA_EVENT "cuda:::sm__ctas_launched.sum"

/*
 * Iterators: each replaces @info with the next event, and returns false at the end of the list.
 * Start with a zeroed @info.
 */
bool next_preset(PAPI_event_info_t *info);
bool next_user_event(PAPI_event_info_t *info);
bool next_native(PAPI_event_info_t *info, int component);
/* The same kind of iterator, over the unit masks and modifiers of @event. */
bool next_qualifier(PAPI_event_info_t *info, const PAPI_event_info_t *event);

/* A qualifier's name and description, without the event's own name and description in front. */
const char *qualifier_name(const PAPI_event_info_t *qualifier, const PAPI_event_info_t *event);
const char *qualifier_description(const PAPI_event_info_t *qualifier);

/* Fill @info for the event @name, or print an error and exit. */
void look_up_event(const char *name, PAPI_event_info_t *info);
bool is_derived(const PAPI_event_info_t *info);
/*
 * Returns the information on component @index, after making the component initialise. A component
 * that initialises on first use does not know until then whether it works, nor how many events do.
 */
const PAPI_component_info_t *started_component(int index);
/*
 * The same, before a listing, which then has only the cuda metrics that each GPU has counters for.
 */
const PAPI_component_info_t *component_to_list(int index);
bool is_usable(const PAPI_component_info_t *component);

/* Returns a new event set with the @number events in @names. Exits if an event cannot be added. */
int create_set(char *const *names, int number);
/* As create_set(), but calls @print_refusal with PAPI's error code before it exits. */
int create_set_reporting(char *const *names, int number,
			 void (*print_refusal)(const char *name, bool is_known, int error));
void destroy_set(int set);

/*
 * The why_*() functions return NULL if the event can be counted, or added to @set. Otherwise they
 * return the reason, which is valid until the next why_*() call. @set is left unchanged.
 */
const char *why_not_available(const PAPI_event_info_t *info);
const char *why_not_addable(int set, const PAPI_event_info_t *info);
/* As why_not_addable(), but also accepts an @event that can be added only with a qualifier. */
const char *why_no_form_addable(int set, const PAPI_event_info_t *event);

#endif
