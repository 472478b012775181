// SPDX-License-Identifier: BSD-3-Clause
/* The catalog of a polled component's events: building, searching, listing and describing it. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/native.h"
#include "polled.h"

/* The copy is one block from malloc(), with the strings stored after the struct. */
static struct polled_event *copy_event(const struct polled_event *event)
{
	const char *units = event->units ?: "";
	struct polled_event *copy =
		malloc(sizeof(*copy) + strlen(event->name) + strlen(event->text) +
		       strlen(event->source) + strlen(units) + 4);
	char *next;

	if (!copy)
		return NULL;
	*copy = *event;
	copy->name = next = (char *)(copy + 1);
	copy->text = next = stpcpy(next, event->name) + 1;
	copy->source = next = stpcpy(next, event->text) + 1;
	copy->units = next = stpcpy(next, event->source) + 1;
	strcpy(next, units);
	return copy;
}

int papi_polled_offer(struct polled_component *polled, const struct polled_event *event)
{
	struct polled_event **events =
		reallocarray(polled->events, polled->nr_events + 1, sizeof(struct polled_event *));

	if (!events)
		return papi_fail_nomem();
	polled->events = events;
	events[polled->nr_events] = copy_event(event);
	if (!events[polled->nr_events])
		return papi_fail_nomem();
	polled->nr_events++;
	return PAPI_OK;
}

int papi_polled_offer_if_read(struct polled_component *polled, const struct polled_event *event)
{
	long long value;
	int err = polled->get(event, &value);

	return err ? papi_transient_only(err) : papi_polled_offer(polled, event);
}

/* Skip folders that are absent or unreadable; abort only on a transient error. */
static int aborts_glob(const char *path maybe_unused, int error)
{
	return papi_fail_if_transient(error);
}

int papi_polled_glob(struct polled_component *polled, const char *pattern,
		     int (*visit)(struct polled_component *polled, const char *path))
{
	glob_t found = { 0 };
	int err = PAPI_OK, result = glob(pattern, GLOB_BRACE, aborts_glob, &found);

	/* aborts_glob() has recorded the cause, but glob() does not pass its result on. */
	if (result == GLOB_ABORTED)
		err = papi_last_code();
	else if (result == GLOB_NOSPACE)
		err = papi_fail_nomem();
	for (size_t i = 0; i < found.gl_pathc && !err; i++)
		err = visit(polled, found.gl_pathv[i]);
	globfree(&found);
	return err;
}

void papi_polled_shutdown(struct polled_component *polled)
{
	while (polled->nr_events)
		free(polled->events[--polled->nr_events]);
	free(polled->events);
	polled->events = NULL;
	if (polled->release)
		polled->release();
}

static int scan(struct polled_component *polled)
{
	int err;

	papi_polled_shutdown(polled);
	err = polled->scan(polled);
	if (papi_is_transient(err))
		papi_polled_shutdown(polled);
	return err;
}

/* Succeed if some event can be read; otherwise return the error of the last event tried. */
static int try_any(const struct polled_component *polled)
{
	int err = PAPI_OK;

	if (!polled->nr_events)
		return papi_fail(PAPI_ENOSUPP, polled->if_absent);
	for (int i = 0; i < polled->nr_events; i++) {
		err = papi_polled_try(polled, polled->events[i]);
		if (!err || papi_is_transient(err))
			break;
	}
	return err;
}

int papi_polled_init(struct polled_component *polled)
{
	int err = scan(polled) ?: try_any(polled);

	if (err)
		papi_polled_shutdown(polled);
	return err;
}

static const struct polled_event *look_up(const struct polled_component *polled, const char *name)
{
	for (int i = 0; i < polled->nr_events; i++) {
		if (!strcmp(polled->events[i]->name, name))
			return polled->events[i];
	}
	return NULL;
}

int papi_polled_find(struct polled_component *polled, const char *name, void **encoding)
{
	const struct polled_event *event = look_up(polled, name);

	if (!event && polled->changes) {
		int err = scan(polled);

		if (err)
			return err;
		event = look_up(polled, name);
	}
	if (!event)
		return papi_failf(
			PAPI_ENOEVNT,
			"this machine has no event \"%s\"; papi_native_avail lists those that it has",
			name);
	*encoding = copy_event(event);
	return *encoding ? PAPI_OK : papi_fail_nomem();
}

void papi_polled_describe(const struct native *native, struct event_description *description)
{
	const struct polled_event *event = native->encoding;

	snprintf(description->text, sizeof(description->text), "%s", event->text);
	snprintf(description->units, sizeof(description->units), "%s", event->units);
	description->location = event->location;
	description->data_type = event->data_type;
	description->is_total = event->kind == POLLED_TOTAL;
	if (event->kind == POLLED_LEVEL || event->kind == POLLED_SETTING)
		description->value_type = PAPI_VALUETYPE_ABSOLUTE;
}

static bool is_listed_under(const struct polled_event *event, const char *stem)
{
	if (event->is_alias)
		return false;
	if (!stem)
		return !event->is_qualified;
	return event->is_qualified && !strncmp(event->name, stem, strlen(stem)) &&
	       event->name[strlen(stem)] == ':';
}

int papi_polled_list(struct polled_component *polled, const char *stem, name_fn *visit,
		     void *context)
{
	int err = polled->changes && !stem ? scan(polled) : PAPI_OK;

	for (int i = 0; i < polled->nr_events && !err; i++) {
		if (is_listed_under(polled->events[i], stem))
			err = visit(context, polled->events[i]->name);
	}
	return err;
}
