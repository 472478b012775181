/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Native events. Each spelling of an event's name gets a struct native and a code when it is first
 * looked up. All functions need the library lock.
 */
#ifndef PAPI_EVENTS_NATIVE_H
#define PAPI_EVENTS_NATIVE_H

#include "component.h"

struct native {
	struct native *same_hash;
	struct component *component;
	void *encoding; /* the component's private data, from its find() */
	const char *own_name; /* @name without its component prefix and label */
	const char *label; /* the value of perf's "name=" term, or NULL */
	int code;
	int list_position; /* in the component's enumeration; -1 if not known to be in it */
	/* papi_component_defaults() when a probe last found the event countable, or 0. */
	int countable_with;
	char name[];
};

static inline bool papi_code_is_native(int code)
{
	return (code & PAPI_UE_MASK) == PAPI_NATIVE_MASK;
}

/* Look up @name, in every component if it has no prefix. @native is valid until shutdown. */
int papi_native_find(const char *name, struct native **native);

/* Like papi_native_find(), but a name without a prefix is sought only in the cpu component. */
int papi_native_find_cpu(const char *name, struct native **native);

/* Returns NULL, without recording an error, if no native event has @code. */
struct native *papi_native_at(int code);

void papi_native_describe(const struct native *native, struct event_description *description);

/* Is the event's value the bit pattern of a double? */
bool papi_native_is_double(const struct native *native);

/*
 * Test whether a new set could count @natives, by opening counters for them and closing those
 * again. With @together the events must fit the PMU all at once; otherwise the test set is
 * multiplexed, and a plain event that has passed the test before is not tested again.
 */
int papi_natives_probe(const struct native *const *natives, int count, bool together);

/*
 * Enumerate the events that can be counted here. Each function fails with PAPI_ENOEVNT after the
 * last event. Given an event without a qualifier, papi_native_next_qualifier() returns that event
 * with its first qualifier.
 */
int papi_native_first(struct component *component, struct native **first);
int papi_native_next(const struct native *native, struct native **next);
int papi_native_next_qualifier(const struct native *native, struct native **next);

/*
 * If the component has too many events to try them all just to count them, returns the number that
 * may exist. Else returns 0, or a transient error.
 */
must_check int papi_natives_bound(struct component *component);

/*
 * Returns the number of listed events (0 for a disabled component), or a transient error. Until the
 * events have been enumerated, the result is papi_natives_bound() if there is one.
 */
must_check int papi_natives_count(struct component *component);

void papi_natives_shutdown(void);
void papi_native_lists_shutdown(void);

#endif
