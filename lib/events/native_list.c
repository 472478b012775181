// SPDX-License-Identifier: BSD-3-Clause
/*
 * Enumeration of native events. A component lists the names that may exist; this file probes each
 * of them, and caches a list of those that can be counted.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "native.h"

struct native_list {
	struct component *component; /* NULL while no list is cached */
	struct native **natives;
	int count;
	unsigned int version; /* the component's list_version() when the list was made */
};

static struct native_list events[MAX_COMPONENTS];
static int bounds[MAX_COMPONENTS]; /* the results of count_names() */

/* The qualifiers of the event that was enumerated last. */
static struct native_list qualifiers;

static void list_free(struct native_list *list)
{
	free(list->natives);
	*list = (struct native_list){ 0 };
}

static int find_listed(const struct component *component, const char *own_name,
		       struct native **native)
{
	char name[PAPI_HUGE_STR_LEN];

	snprintf(name, sizeof(name), "%s%s%s", component->prefixed ? component->name : "",
		 component->prefixed ? ":::" : "", own_name);
	return papi_native_find(name, native);
}

/*
 * A name such as "event:modifier=0" only shows that the modifier exists. The user must choose a
 * value, so the name is listed without being probed.
 */
static bool is_placeholder(const char *own_name)
{
	return strchr(own_name, '=');
}

/* A name_fn that ends the listing with 1 at the first qualifier that makes a countable event. */
static int find_completion(void *component, const char *own_name)
{
	struct native *native;
	int err;

	if (is_placeholder(own_name))
		return PAPI_OK;
	err = find_listed(component, own_name, &native);
	err = err ?: papi_natives_probe((const struct native *[]){ native }, 1, false);
	return err ? papi_transient_only(err) : 1;
}

static int check_countable(const struct native *native)
{
	const struct component_ops *ops = native->component->ops;
	int result;

	if (is_placeholder(native->own_name))
		return PAPI_OK;
	if (!ops->is_stem || !ops->is_stem(native))
		return papi_natives_probe(&native, 1, false);
	result = ops->list_qualifiers(native->own_name, find_completion, native->component);
	if (result > 0)
		return PAPI_OK;
	return papi_is_transient(result) ? result : PAPI_ENOEVNT;
}

static int list_append(void *context, const char *own_name)
{
	struct native_list *list = context;
	struct native *native, **grown;
	int err = find_listed(list->component, own_name, &native) ?: check_countable(native);

	if (err)
		return papi_transient_only(err);
	/* A duplicate would make an enumeration loop forever. */
	for (int i = 0; i < list->count; i++) {
		if (list->natives[i] == native)
			return PAPI_OK;
	}

	grown = reallocarray(list->natives, list->count + 1, sizeof(struct native *));
	if (!grown)
		return papi_fail_nomem();
	list->natives = grown;
	list->natives[list->count++] = native;
	return PAPI_OK;
}

static int list_events(struct component *component)
{
	struct native_list *list = &events[component->index];
	int err = papi_component_use(component, PAPI_ENOCMP);

	if (err || list->component)
		return err;
	papi_components_note_change();
	list->component = component;
	err = component->ops->list ? component->ops->list(list_append, list) : PAPI_OK;
	if (err)
		list_free(list);
	for (int i = 0; i < list->count; i++)
		list->natives[i]->list_position = i;
	return err;
}

/*
 * Rebuild the list if the component's events have changed. This is done only when an enumeration
 * starts or the events are counted: in mid-enumeration, the loss of the current event would end it
 * early.
 */
static int list_events_afresh(struct component *component)
{
	struct native_list *list = &events[component->index];
	int err = papi_component_use(component, PAPI_ENOCMP);
	unsigned int version;

	if (err || !component->ops->list_version)
		return err ?: list_events(component);
	version = component->ops->list_version();
	if (version != list->version) {
		for (int i = 0; i < list->count; i++)
			list->natives[i]->list_position = -1;
		list_free(list);
		list->version = version;
	}
	return list_events(component);
}

static int list_take(const struct native_list *list, int position, struct native **native)
{
	if (position < 0 || position >= list->count)
		return papi_fail(PAPI_ENOEVNT, "there are no more events");
	*native = list->natives[position];
	return PAPI_OK;
}

int papi_native_first(struct component *component, struct native **first)
{
	return list_events_afresh(component) ?: list_take(&events[component->index], 0, first);
}

/* The position of the listed event that @native respells or adds qualifiers to, or -1. */
static int position_of_stem(const struct native_list *list, const struct native *native)
{
	for (int i = 0; i < list->count; i++) {
		size_t length = strlen(list->natives[i]->own_name);

		if (!strncasecmp(native->own_name, list->natives[i]->own_name, length) &&
		    (!native->own_name[length] || native->own_name[length] == ':'))
			return i;
	}
	return -1;
}

int papi_native_next(const struct native *native, struct native **next)
{
	const struct native_list *list = &events[native->component->index];
	int position, err = list_events(native->component);

	if (err)
		return err;
	position =
		native->list_position >= 0 ? native->list_position : position_of_stem(list, native);
	if (position < 0)
		return papi_failf(PAPI_EINVAL, "%s did not come from an enumeration of events",
				  native->name);
	return list_take(list, position + 1, next);
}

static int position_in(const struct native_list *list, const struct native *native)
{
	int position = list->count - 1;

	while (position >= 0 && list->natives[position] != native)
		position--;
	return position;
}

int papi_native_next_qualifier(const struct native *native, struct native **next)
{
	const struct component_ops *ops = native->component->ops;
	int err;

	if (position_in(&qualifiers, native) < 0) {
		list_free(&qualifiers);
		qualifiers.component = native->component;
		err = ops->list_qualifiers ?
			      ops->list_qualifiers(native->own_name, list_append, &qualifiers) :
			      PAPI_OK;
		if (err) {
			list_free(&qualifiers);
			return err;
		}
	}
	return list_take(&qualifiers, position_in(&qualifiers, native) + 1, next);
}

int papi_natives_bound(struct component *component)
{
	int *bound = &bounds[component->index];
	int err = papi_component_use(component, PAPI_ENOCMP);

	if (err || !component->ops->count_names)
		return papi_transient_only(err);
	if (*bound <= 0)
		*bound = component->ops->count_names();
	return *bound;
}

int papi_natives_count(struct component *component)
{
	int result = events[component->index].component ? 0 : papi_natives_bound(component);

	if (result)
		return result;
	result = list_events_afresh(component);
	return result ? papi_transient_only(result) : events[component->index].count;
}

void papi_native_lists_shutdown(void)
{
	for (int i = 0; i < papi_nr_components; i++)
		list_free(&events[i]);
	list_free(&qualifiers);
	memset(bounds, 0, sizeof(bounds));
}
