// SPDX-License-Identifier: BSD-3-Clause
/* The function table through which kpapi's libpapi uses libsde; see struct sde_interface. */
#include "event.h"

static int find(const char *name, uint32_t *id)
{
	struct event *event;
	int err;

	papi_sde_lock();
	err = papi_sde_intern(name, &event);
	papi_sde_unlock();
	if (!err)
		*id = event->id;
	return err;
}

static void describe(uint32_t id, char *text, size_t size)
{
	const struct event *event = papi_sde_event_at(id);

	papi_sde_lock();
	snprintf(text, size, "%s",
		 is_registered(event) ? event->description ?: event->name :
					"Not registered at present, so it reads as -1");
	papi_sde_unlock();
}

static unsigned int list_version(void)
{
	return (unsigned int)papi_sde_clock();
}

static const char *name_of(uint32_t id)
{
	const struct event *event = papi_sde_event_at(id);

	return event ? event->name : NULL;
}

static enum sde_shape shape_of(const struct event *event)
{
	enum kind kind = event->source.kind;

	if (reads_as_pointer(kind))
		return SDE_POINTER;
	if (kind == KIND_CREATED || kind == KIND_RECORD_COUNT)
		return SDE_INCREMENTED;
	return is_real(&event->source) || READ_ONCE(event->has_reals) ? SDE_REAL : SDE_INTEGER;
}

static void get_facts(uint32_t id, struct sde_facts *facts)
{
	struct event *event = papi_sde_event_at(id);
	struct event_ref ref;

	*facts = (struct sde_facts){ .shape = SDE_ABSENT };
	if (!event || !papi_sde_event_get(&ref, event))
		return;
	facts->shape = shape_of(event);
	facts->instant = event->source.mode & PAPI_SDE_INSTANT;
	facts->writable = event->source.mode & PAPI_SDE_RW && event->source.kind != KIND_CALLBACK;
	papi_sde_event_put(&ref);
}

static long long arm(uint32_t id)
{
	struct event *event = papi_sde_event_at(id);

	/* Sequentially consistent; pairs with the load in papi_sde_report_registration(). */
	__atomic_add_fetch(&event->nr_armed, 1, __ATOMIC_SEQ_CST);
	if (is_registered(event))
		return wrapping_sum(READ_ONCE(event->series.total), READ_ONCE(event->count));
	return papi_sde_copy_history(event).series.total;
}

static void disarm(uint32_t id)
{
	__atomic_sub_fetch(&papi_sde_event_at(id)->nr_armed, 1, __ATOMIC_RELAXED);
}

const struct sde_interface *sde_ti_interface(void)
{
	static const struct sde_interface interface = {
		.size = sizeof(interface),
		.attach = papi_sde_attach,
		.find = find,
		.describe = describe,
		.open = papi_sde_view_open,
		.close = papi_sde_view_close,
		.list_version = list_version,
		.name = name_of,
		.get_facts = get_facts,
		.read = papi_sde_view_read,
		.peek = papi_sde_view_peek,
		.rebase = papi_sde_view_rebase,
		.write = papi_sde_write,
		.arm = arm,
		.disarm = disarm,
		.increment_site = papi_sde_increment_site,
		.measure = papi_sde_view_measure,
	};

	return &interface;
}
