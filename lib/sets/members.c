// SPDX-License-Identifier: BSD-3-Clause
/* Adding, removing and listing the events of a set. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "build_counters.h"
#include "eventset.h"
#include "base/lock.h"
#include "trigger.h"

static struct member *find(struct eventset *set, int code)
{
	for (int i = 0; i < set->nr_members; i++) {
		if (set->members[i].event.code == code)
			return &set->members[i];
	}
	return NULL;
}

struct member *papi_set_find(struct eventset *set, int event_code, int code_if_absent)
{
	struct member *member = find(set, event_code);

	if (!member)
		papi_failf(code_if_absent, "%s is not in the event set",
			   papi_event_name(event_code) ?: "that event");
	return member;
}

/* Resize @array to @count elements. Gives false, and leaves @array as it was, without memory. */
#define GROW(array, count)                                                  \
	({                                                                  \
		void *grown = reallocarray(array, count, sizeof(*(array))); \
		if (grown)                                                  \
			(array) = grown;                                    \
		grown != NULL;                                              \
	})

static int resolve(int code, struct event *event)
{
	if (!(code & PAPI_UE_MASK))
		return papi_failf(PAPI_EINVAL, "%#x is not an event code", (unsigned int)code);
	if (papi_code_is_native(code) && !papi_native_at(code))
		return papi_failf(PAPI_ENOCMP, "no component has issued the event code %#x",
				  (unsigned int)code);
	return papi_event_resolve(code, event);
}

/* Append a member, which has no counters yet. */
static int append(struct eventset *set, int code, bool joins_previous)
{
	struct member member = { .joins_previous = joins_previous };
	int err = resolve(code, &member.event), last = set->nr_members;
	struct component *component;

	if (err)
		return err;
	component = papi_event_native(&member.event, 0)->component;
	if (set->component && component != set->component)
		return papi_failf(
			PAPI_EINVAL,
			"%s belongs to the %s component, but the event set to %s; use one set for each component",
			papi_event_name(code), component->name, set->component->name);
	err = set->component ? PAPI_OK : papi_set_bind(set, component);
	if (err)
		return err;

	if (last == MAX_MEMBERS)
		return papi_failf(PAPI_ECOUNT, "a set holds at most %d events", MAX_MEMBERS);
	if (!GROW(set->members, last + 1) || !GROW(set->final.values, last + 1) ||
	    !GROW(set->final.coverage, last + 1))
		return papi_fail_nomem();
	set->members[last] = member;
	set->final.values[last] = 0;
	set->final.coverage[last] = 0;
	set->nr_members++;
	return PAPI_OK;
}

/* Add all of @codes or none. */
static int add_group(struct eventset *set, const int *codes, int number)
{
	struct component *component_before = set->component;
	int nr_before = set->nr_members, err = PAPI_OK;

	for (int i = 0; i < number && !err; i++)
		err = append(set, codes[i], i > 0);
	err = err ?: papi_set_extend(set);
	if (err) {
		set->nr_members = nr_before;
		set->component = component_before;
	}
	return err;
}

static int add(struct eventset *set, int code)
{
	if (find(set, code))
		return papi_failf(PAPI_ECNFLCT, "%s is in the event set already",
				  papi_event_name(code));
	return add_group(set, &code, 1);
}

static int remove_member(struct eventset *set, int code)
{
	struct member *member = papi_set_find(set, code, PAPI_EINVAL);
	int has_children;

	if (!member)
		return PAPI_EINVAL;
	/*
	 * Counters that children have inherited must stay open, or the children would go uncounted.
	 * But the counters point to the member's trigger, which is freed below. So an armed member
	 * cannot be removed while there are such children.
	 */
	has_children = member->trigger ? papi_set_check_childless(set) : papi_set_has_children(set);
	if (has_children < 0)
		return has_children;
	if (has_children)
		set->layout.outdated = true;
	else
		papi_set_drop_counters(set);
	papi_trigger_free(member->trigger);

	set->nr_members--;
	if (!member->joins_previous && member < set->members + set->nr_members)
		member[1].joins_previous = false;
	for (int i = (int)(member - set->members); i < set->nr_members; i++) {
		set->members[i] = set->members[i + 1];
		set->final.values[i] = set->final.values[i + 1];
		set->final.coverage[i] = set->final.coverage[i + 1];
	}
	return PAPI_OK;
}

static int change(int handle, int (*apply)(struct eventset *set, int code), int code)
{
	struct eventset *set;
	int err = papi_set_begin_change(handle, &set);

	return err ?: papi_set_end_change(set, apply(set, code));
}

static int check_list(const int *codes, int number)
{
	if (!codes)
		return papi_fail_null();
	return number > 0 ? PAPI_OK :
			    papi_fail(PAPI_EINVAL, "the number of events must be positive");
}

/* If an event other than the first fails, PAPI's convention is to return how many succeeded. */
static int change_all(int handle, int (*apply)(struct eventset *set, int code), const int *codes,
		      int number)
{
	int err = check_list(codes, number);

	for (int i = 0; i < number && !err; i++) {
		err = change(handle, apply, codes[i]);
		if (err && i)
			return i;
	}
	return err;
}

int PAPI_add_event(int handle, int code)
{
	return change(handle, add, code);
}

int PAPI_add_events(int handle, int *codes, int number)
{
	return change_all(handle, add, codes, number);
}

int PAPIX_add_group(int handle, const int *codes, int number)
{
	struct eventset *set;
	int err = check_list(codes, number) ?: papi_set_begin_change(handle, &set);

	return err ?: papi_set_end_change(set, add_group(set, codes, number));
}

int PAPI_add_named_event(int handle, const char *name)
{
	int code;

	return PAPI_event_name_to_code(name, &code) ?: PAPI_add_event(handle, code);
}

int PAPI_remove_event(int handle, int code)
{
	return change(handle, remove_member, code);
}

int PAPI_remove_events(int handle, int *codes, int number)
{
	return change_all(handle, remove_member, codes, number);
}

int PAPI_remove_named_event(int handle, const char *name)
{
	int code;

	return PAPI_event_name_to_code(name, &code) ?: PAPI_remove_event(handle, code);
}

int PAPI_list_events(int handle, int *codes, int *number)
{
	struct eventset *set;

	if (!number || (*number && !codes))
		return papi_fail_null();
	if (*number < 0)
		return papi_fail(PAPI_EINVAL,
				 "the length of the array of events cannot be negative");
	set = papi_handle_get(handle);
	if (!set)
		return PAPI_ENOEVST;

	for (int i = 0; i < *number && i < set->nr_members; i++)
		codes[i] = set->members[i].event.code;
	if (!*number || *number > set->nr_members)
		*number = set->nr_members;
	papi_handle_put(handle);
	return PAPI_OK;
}

int PAPI_num_events(int handle)
{
	int number = 0;

	return PAPI_list_events(handle, NULL, &number) ?: number;
}
