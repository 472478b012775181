/* SPDX-License-Identifier: BSD-3-Clause */
/* Native events: a code for each spelling that has been used. The lock is held. */
#ifndef PAPI_EVENTS_NATIVE_H
#define PAPI_EVENTS_NATIVE_H

#include "component.h"

struct native {
	struct native *same_hash;
	struct component *component;
	void *encoding; /* the component's */
	const char *own_name; /* @name less any component prefix and label */
	const char *label; /* the value of perf's "name=" term, or NULL */
	int code;
	int list_position; /* in its component's enumeration; -1 if not known to be in it */
	char name[];
};

static inline bool papi_code_is_native(int code)
{
	return (code & PAPI_UE_MASK) == PAPI_NATIVE_MASK;
}

/* It lasts until shutdown. */
int papi_native_find(const char *name, struct native **native);

/* The same, but a name without a prefix is looked for only in the first component. */
int papi_native_find_cpu(const char *name, struct native **native);

/* NULL, without failing, for a code that was never issued. */
struct native *papi_native_at(int code);

void papi_native_describe(const struct native *native, struct event_description *description);

/* Is its value the bit pattern of a double? */
bool papi_native_is_double(const struct native *native);

/* Could these be counted in a new set: each by itself, or with @together all at once? */
int papi_natives_probe(const struct native *const *natives, int count, bool together);

/*
 * Enumeration of what can be counted. Each fails with PAPI_ENOEVNT past the last.
 * The qualifier after an event that has none of its own is its first.
 */
int papi_native_first(struct component *component, struct native **first);
int papi_native_next(const struct native *native, struct native **next);
int papi_native_next_qualifier(const struct native *native, struct native **next);

/* Returns the number of listed events, which is 0 for a disabled component; or a transient error. */
must_check int papi_natives_count(struct component *component);

void papi_natives_shutdown(void);
void papi_native_lists_shutdown(void);

#endif
