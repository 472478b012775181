// SPDX-License-Identifier: BSD-3-Clause
/* Registering, describing and unregistering events, and the registry clock. */
#include <stdlib.h>
#include <string.h>

#include "event.h"

static unsigned long clock_now;

unsigned long papi_sde_clock(void)
{
	/* Pairs with the release stores in papi_sde_publish() and unregister(). */
	return load_acquire(clock_now);
}

static bool same_source(const struct source *a, const struct source *b)
{
	return a->kind == b->kind && a->mode == b->mode && a->type == b->type &&
	       a->operation == b->operation && a->quartile == b->quartile && a->size == b->size &&
	       a->pointer == b->pointer && a->callback == b->callback && a->compare == b->compare;
}

int papi_sde_check_free(const struct event *event, const struct source *source)
{
	if (source->mode & ~(PAPI_SDE_RW | PAPI_SDE_INSTANT))
		return refuse("%s: %#x is not a valid mode", event->name, source->mode);
	if (source->type < PAPI_SDE_long_long || source->type > PAPI_SDE_float)
		return refuse("%s: %d is not a valid type", event->name, source->type);
	if (kind_of(event) == KIND_ABSENT ||
	    (is_registered(event) && same_source(&event->source, source)))
		return SDE_OK;
	return refuse("%s is already registered with other arguments; unregister it first",
		      event->name);
}

void papi_sde_publish(struct event *event, const void *library, const struct source *source)
{
	if (is_registered(event))
		return;
	event->library = library;
	event->source = *source;
	event->registered_at = clock_now + 1;
	WRITE_ONCE(event->count, 0);
	WRITE_ONCE(event->has_reals, false);
	papi_sde_series_begin(event);
	/* Publishes the fields above; pairs with the load in kind_of(). */
	__atomic_store_n(&event->kind, source->kind, __ATOMIC_SEQ_CST);
	store_release(clock_now, event->registered_at);
}

int papi_sde_define(const void *library, const char *name, const struct source *source,
		    void **handle)
{
	struct event *event;
	int err;

	papi_sde_lock();
	err = papi_sde_intern_in(library, name, "", &event) ?: papi_sde_check_free(event, source);
	if (!err)
		papi_sde_publish(event, library, source);
	papi_sde_unlock();
	if (err)
		return err;
	if (handle)
		*handle = event;
	papi_sde_report_registration(event);
	return SDE_OK;
}

/*
 * End the registration of @event. Drops the registry lock while it waits for readers, because a
 * reader may be inside a library's callback that takes that lock.
 */
static void unregister(struct event *event)
{
	papi_sde_series_end(event, clock_now + 1);
	/* Sequentially consistent; pairs with papi_sde_event_get(). */
	__atomic_store_n(&event->kind, KIND_UNREGISTERING, __ATOMIC_SEQ_CST);
	store_release(clock_now, clock_now + 1);
	papi_sde_unlock();
	papi_sde_wait_for_users(event);
	papi_sde_lock();

	if (event->source.kind == KIND_RECORDER)
		papi_sde_free_records(event->data);
	else if (event->source.kind == KIND_COUNTING_SET)
		papi_sde_free_counting_set(event->data);
	free(event->description);
	free(event->members);
	event->data = NULL;
	event->description = NULL;
	event->members = NULL;
	event->nr_members = 0;
	/* Pairs with the load in kind_of(). */
	store_release(event->kind, KIND_ABSENT);
}

static void unregister_summaries(const struct event *recorder)
{
	struct event *summary;

	for (uint32_t id = 0; (summary = papi_sde_event_at(id)); id++) {
		enum kind kind = kind_of(summary);

		if ((kind == KIND_RECORD_COUNT || kind == KIND_QUARTILE) &&
		    summary->source.pointer == recorder)
			unregister(summary);
	}
}

int papi_sde_unregister_counter(papi_handle_t library, const char *name)
{
	struct event *event;

	if (!library)
		return SDE_OK;
	papi_sde_lock();
	event = papi_sde_look_up(library, name);
	if (event && kind_of(event) == KIND_RECORDER)
		unregister_summaries(event);
	if (event && is_registered(event))
		unregister(event);
	papi_sde_unlock();
	return event ? SDE_OK : SDE_EINVAL;
}

int papi_sde_shutdown(papi_handle_t library)
{
	struct event *event;

	papi_sde_lock();
	for (uint32_t id = 0; (event = papi_sde_event_at(id)); id++) {
		if (is_registered(event) && event->library == library)
			unregister(event);
	}
	papi_sde_unlock();
	return SDE_OK;
}

int papi_sde_describe_counter(papi_handle_t library, const char *name, const char *description)
{
	struct event *event;
	char *copy;

	if (!library)
		return SDE_OK;
	if (!description)
		return refuse("the description is NULL");
	copy = strdup(description);
	if (!copy)
		return SDE_ENOMEM;
	papi_sde_lock();
	event = papi_sde_look_up(library, name);
	free(event ? event->description : copy);
	if (event)
		event->description = copy;
	papi_sde_unlock();
	return event ? SDE_OK : SDE_EINVAL;
}

void *papi_sde_get_counter_handle(papi_handle_t library, const char *name)
{
	struct event *event;

	if (!library)
		return NULL;
	papi_sde_lock();
	event = papi_sde_look_up(library, name);
	papi_sde_unlock();
	return event;
}
