// SPDX-License-Identifier: BSD-3-Clause
/* The lookup of events by name and by id. A library's handle is the interned copy of its name. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "event.h"

#define PAGE_EVENTS 1024
#define NR_PAGES 4096

/* The events by id, in a two-level table. Entries never move, so a lookup needs no lock. */
static struct event **pages[NR_PAGES];
static uint32_t nr_events;

/* The roots of two tsearch() trees, whose keys are names. */
static void *events, *libraries;

static int compare_names(const void *left, const void *right)
{
	return strcmp(left, right);
}

struct event *papi_sde_event_at(uint32_t id)
{
	return id < load_acquire(nr_events) ? pages[id / PAGE_EVENTS][id % PAGE_EVENTS] : NULL;
}

static struct event *find(const char *full_name)
{
	char **found = tfind(full_name, &events, compare_names);

	return found ? container_of(*found, struct event, name) : NULL;
}

static struct event *add(const char *full_name)
{
	size_t length = strlen(full_name), size = sizeof(struct event) + length + 1;
	uint32_t page = nr_events / PAGE_EVENTS;
	struct event *event;

	if (page == NR_PAGES)
		return NULL;
	if (!pages[page])
		pages[page] = calloc(PAGE_EVENTS, sizeof(struct event *));
	/* Align each event, so that two events' counts never share a cache line. */
	if (!pages[page] || posix_memalign((void **)&event, CACHE_LINE, size))
		return NULL;
	memset(event, 0, size);
	memcpy(event->name, full_name, length + 1);
	event->id = nr_events;
	if (!tsearch(event->name, &events, compare_names)) {
		free(event);
		return NULL;
	}
	pages[page][event->id % PAGE_EVENTS] = event;
	/* Publishes the entry; pairs with the acquire load in papi_sde_event_at(). */
	store_release(nr_events, event->id + 1);
	return event;
}

int papi_sde_intern(const char *full_name, struct event **event)
{
	const char *separator = strstr(full_name, "::");

	if (!separator || separator == full_name || !separator[2])
		return SDE_ENOEVNT;
	*event = find(full_name) ?: add(full_name);
	return *event ? SDE_OK : SDE_ENOMEM;
}

static bool join(char *full_name, const char *library, const char *name, const char *suffix)
{
	return name && *name &&
	       snprintf(full_name, MAX_NAME_LENGTH + 1, "%s::%s%s", library, name, suffix) <=
		       MAX_NAME_LENGTH;
}

int papi_sde_intern_in(const void *library, const char *name, const char *suffix,
		       struct event **event)
{
	char full_name[MAX_NAME_LENGTH + 1];

	if (!join(full_name, library, name, suffix))
		return refuse(
			"an event needs a name, and LIBRARY::EVENT may have at most %d characters",
			MAX_NAME_LENGTH);
	return papi_sde_intern(full_name, event);
}

struct event *papi_sde_look_up(const void *library, const char *name)
{
	char full_name[MAX_NAME_LENGTH + 1];
	struct event *event = join(full_name, library, name, "") ? find(full_name) : NULL;

	if (event && is_registered(event))
		return event;
	SDE_ERROR("%s has no event %s", (const char *)library, name ?: "(null)");
	return NULL;
}

papi_handle_t papi_sde_init(const char *library_name)
{
	char *copy, **kept;
	void *library;

	if (!library_name || !*library_name) {
		SDE_ERROR("a library needs a name");
		return NULL;
	}
	copy = strdup(library_name);
	if (!copy)
		return NULL;
	papi_sde_lock();
	kept = tsearch(copy, &libraries, compare_names);
	library = kept ? *kept : NULL;
	papi_sde_unlock();
	if (library != copy)
		free(copy);
	return library;
}
