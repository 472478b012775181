// SPDX-License-Identifier: BSD-3-Clause
/* The table of native events, the look-up of a name in the components, and probing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "event_syntax.h"
#include "native.h"
#include "base/thread.h"

#define COMPONENT_MARK ":::"

/*
 * A hash table by name and an array by code, in one allocation. Each has @room entries, and they
 * grow together, so the hash chains stay short however many names there are.
 */
static struct native **by_hash, **by_code;
static int nr_natives, room;

static struct native **chain_of(const char *name)
{
	unsigned int hash = 0;

	while (*name)
		hash = hash * 33 + (unsigned char)*name++;
	return &by_hash[hash % room];
}

static void add_to_chain(struct native *native)
{
	struct native **chain = chain_of(native->name);

	native->same_hash = *chain;
	*chain = native;
}

static bool grow_tables(void)
{
	int larger = 2 * room + 61;
	struct native **tables = calloc(2 * (size_t)larger, sizeof(struct native *));

	if (!tables)
		return false;
	for (int i = 0; i < nr_natives; i++)
		tables[i] = by_code[i];
	free(by_code);
	by_code = tables;
	by_hash = tables + larger;
	room = larger;
	for (int i = 0; i < nr_natives; i++)
		add_to_chain(by_code[i]);
	return true;
}

/* Create a native event with the next free code. Takes ownership of @encoding, also on failure. */
static int create_native(const char *name, const char *own_name, const char *label,
			 struct component *component, void *encoding, struct native **created)
{
	struct native *native = NULL;
	char *end;

	if (nr_natives < room || grow_tables())
		native = malloc(sizeof(*native) + strlen(name) + strlen(own_name) + strlen(label) +
				3);
	if (!native) {
		free(encoding);
		return papi_fail_nomem();
	}

	end = stpcpy(native->name, name) + 1;
	native->own_name = end;
	end = stpcpy(end, own_name) + 1;
	native->label = *label ? end : NULL;
	stpcpy(end, label);
	native->component = component;
	native->encoding = encoding;
	native->code = PAPI_NATIVE_MASK | nr_natives;
	native->list_position = -1;
	native->countable_with = 0;
	add_to_chain(native);
	by_code[nr_natives++] = native;
	*created = native;
	return PAPI_OK;
}

static int find_in(struct component *component, const char *name, size_t prefix_length,
		   struct native **native)
{
	char unlabelled[PAPI_HUGE_STR_LEN], label[PAPI_MAX_STR_LEN];
	const char *own_name = unlabelled + prefix_length;
	void *encoding = NULL;
	int err = papi_component_use(component, PAPI_ENOEVNT);

	if (err)
		return err;
	if (!component->ops->find)
		return papi_failf(PAPI_ENOEVNT, "the %s component has no events", component->name);
	papi_copy_text(unlabelled, sizeof(unlabelled), name);
	err = papi_cut_label(unlabelled, label) ?: component->ops->find(own_name, &encoding);
	return err ?: create_native(name, own_name, label, component, encoding, native);
}

/*
 * Look up a name without a prefix in one component after another. Such a name is most likely meant
 * as a CPU event, so if no component knows it, report the cpu component's error message, unless the
 * name has the form of a GPU's event.
 */
static int find_anywhere(const char *name, struct native **native)
{
	struct saved_error first;
	int err = find_in(papi_components[CPU_COMPONENT], name, 0, native);

	if (err != PAPI_ENOEVNT)
		return err;
	papi_error_save(&first);
	for (int i = 1; i < papi_nr_components && err == PAPI_ENOEVNT; i++) {
		struct component *component = papi_components[i];

		if (component->needs_prefix || (component->may_own && !component->may_own(name)))
			continue;
		err = find_in(component, name, 0, native);
		if (err == PAPI_ENOEVNT && component->may_own)
			papi_error_save(&first);
	}
	return err == PAPI_ENOEVNT ? papi_error_restore(&first) : err;
}

static int find(const char *name, bool anywhere, struct native **native)
{
	/* A ":::" after a slash is part of a label, and does not end a component prefix. */
	const char *mark = memmem(name, strcspn(name, "/"), COMPONENT_MARK, strlen(COMPONENT_MARK));
	struct component *component;

	for (*native = room ? *chain_of(name) : NULL; *native; *native = (*native)->same_hash) {
		if (!strcmp((*native)->name, name))
			return PAPI_OK;
	}
	if (strlen(name) >= PAPI_HUGE_STR_LEN)
		return papi_failf(PAPI_ENOEVNT, "an event name can have at most %d characters",
				  PAPI_HUGE_STR_LEN - 1);
	if (!mark)
		return anywhere ? find_anywhere(name, native) :
				  find_in(papi_components[CPU_COMPONENT], name, 0, native);

	component = papi_component_named(name, mark - name);
	if (!component)
		return papi_failf(PAPI_ENOEVNT, "%s", papi_last_message());
	return find_in(component, name, mark - name + strlen(COMPONENT_MARK), native);
}

int papi_native_find(const char *name, struct native **native)
{
	return find(name, true, native);
}

int papi_native_find_cpu(const char *name, struct native **native)
{
	return find(name, false, native);
}

struct native *papi_native_at(int code)
{
	int index = code & PAPI_UE_AND_MASK;

	return papi_code_is_native(code) && index < nr_natives ? by_code[index] : NULL;
}

void papi_native_describe(const struct native *native, struct event_description *description)
{
	*description = (struct event_description){ .location = PAPI_LOCATION_CORE };
	if (native->component->ops->describe)
		native->component->ops->describe(native, description);
}

bool papi_native_is_double(const struct native *native)
{
	struct event_description description;

	/* A description costs libpfm4 more than an encoding does. */
	if (native->component->has_plain_events)
		return false;
	papi_native_describe(native, &description);
	return description.data_type == PAPI_DATATYPE_FP64;
}

static int open_and_close(const struct native *const *natives, int count, bool together)
{
	struct component *component = natives[0]->component;
	struct thread *thread = papi_thread_peek();
	struct counter_spec specs[count];
	struct set_options options;
	struct counters *counters;
	int err;

	for (int i = 0; i < count; i++)
		specs[i] = (struct counter_spec){ .native = natives[i] };
	papi_component_default_options(component, papi_thread_tid(), &options);
	options.probe = true;
	options.multiplex = !together;

	err = component->ops->open(&options, specs, count,
				   thread && thread->active_set[component->index], &counters);
	if (!err)
		counters->ops->close(counters);
	return err;
}

int papi_natives_probe(const struct native *const *natives, int count, bool together)
{
	const struct component *component = natives[0]->component;
	int err = PAPI_OK, defaults = papi_component_defaults(component);

	if (together || !component->has_plain_events)
		return open_and_close(natives, count, together);
	for (int i = 0; i < count && !err; i++) {
		if (natives[i]->countable_with == defaults)
			continue;
		err = open_and_close(&natives[i], 1, false);
		if (!err)
			papi_native_at(natives[i]->code)->countable_with = defaults;
	}
	return err;
}

void papi_natives_shutdown(void)
{
	papi_native_lists_shutdown();
	while (nr_natives) {
		struct native *native = by_code[--nr_natives];

		free(native->encoding);
		free(native);
	}
	free(by_code);
	by_code = by_hash = NULL;
	room = 0;
}
