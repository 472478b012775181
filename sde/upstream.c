// SPDX-License-Identifier: BSD-3-Clause
/*
 * The sde_ti_*() functions through which upstream's libpapi uses libsde. These calls do not name an
 * event set, so all sets share one view of each event, and thus one base.
 */
#include <dlfcn.h>

#include "event.h"

/* What sde_ti_set_counter_overflow() returns for an event that must be polled. */
#define NEEDS_TIMER 0xff

#pragma GCC visibility push(default)
int sde_ti_name_to_code(const char *name, uint32_t *id);
int sde_ti_get_num_reg_events(void);
const char *sde_ti_get_event_name(uint32_t id);
const char *sde_ti_get_event_description(uint32_t id);
int sde_ti_read_counter(uint32_t id, long long *value);
int sde_ti_write_counter(uint32_t id, long long value);
int sde_ti_reset_counter(uint32_t id);
int sde_ti_is_simple_counter(uint32_t id);
int sde_ti_is_counter_set_to_overflow(uint32_t id);
int sde_ti_set_counter_overflow(uint32_t id, int threshold);
int sde_ti_shutdown(void);
#pragma GCC visibility pop

int sde_ti_name_to_code(const char *name, uint32_t *id)
{
	return sde_ti_interface()->find(name, id);
}

int sde_ti_get_num_reg_events(void)
{
	int count = 0;

	while (papi_sde_event_at(count))
		count++;
	return count;
}

const char *sde_ti_get_event_name(uint32_t id)
{
	return sde_ti_interface()->name(id);
}

const char *sde_ti_get_event_description(uint32_t id)
{
	const struct event *event = papi_sde_event_at(id);
	const char *description;

	if (!event)
		return NULL;
	papi_sde_lock();
	description = event->description ?: event->name;
	papi_sde_unlock();
	return description;
}

static int get_view(uint32_t id, struct sde_view **view)
{
	struct event *event = papi_sde_event_at(id);
	int err = SDE_OK;

	if (!event)
		return SDE_ENOEVNT;
	/* Pairs with the release store below, which publishes the opened view. */
	*view = load_acquire(event->shared_view);
	if (*view)
		return SDE_OK;
	papi_sde_lock();
	*view = event->shared_view;
	if (!*view)
		err = papi_sde_view_open(id, view);
	store_release(event->shared_view, *view);
	papi_sde_unlock();
	return err;
}

int sde_ti_read_counter(uint32_t id, long long *value)
{
	struct sde_view *view;

	return get_view(id, &view) ?: papi_sde_view_read(view, value);
}

int sde_ti_write_counter(uint32_t id, long long value)
{
	return papi_sde_write(id, value);
}

int sde_ti_reset_counter(uint32_t id)
{
	struct sde_view *view;
	long long value;
	int err = get_view(id, &view) ?: papi_sde_view_peek(view, &value);

	if (!err)
		papi_sde_view_rebase(view);
	return err;
}

static enum sde_shape shape_of(uint32_t id)
{
	struct sde_facts facts;

	sde_ti_interface()->get_facts(id, &facts);
	return facts.shape;
}

/* Can the event change without a call to libsde, so that overflow needs a polling timer? */
int sde_ti_is_simple_counter(uint32_t id)
{
	enum sde_shape shape = shape_of(id);

	return shape == SDE_INTEGER || shape == SDE_REAL;
}

int sde_ti_is_counter_set_to_overflow(uint32_t id)
{
	return sde_ti_is_simple_counter(id) && READ_ONCE(papi_sde_event_at(id)->nr_armed);
}

static bool attach_to(void *library)
{
	static struct sde_hooks hooks;

	hooks.check_overflow = dlsym(library, "papi_sde_check_overflow_status");
	hooks.set_timer = dlsym(library, "papi_sde_set_timer_for_overflow");
	if (!hooks.check_overflow || !hooks.set_timer)
		return false;
	papi_sde_attach(&hooks);
	return true;
}

/*
 * Find the overflow hooks in the library that contains @address. That library may have been loaded
 * with RTLD_LOCAL, so RTLD_DEFAULT alone would not find them. The handle is never closed, which
 * keeps the hooks loaded.
 */
static bool attach_to_caller(const void *address)
{
	Dl_info caller;
	void *library =
		dladdr(address, &caller) ? dlopen(caller.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;

	return attach_to(library ?: RTLD_DEFAULT);
}

int sde_ti_set_counter_overflow(uint32_t id, int threshold)
{
	static bool attached;
	struct event *event = papi_sde_event_at(id);

	if (!event || (threshold && shape_of(id) == SDE_POINTER))
		return SDE_EINVAL;
	if (threshold && !attached)
		attached = attach_to_caller(__builtin_return_address(0));
	if (threshold && !attached)
		return SDE_ECMP;
	__atomic_store_n(&event->nr_armed, threshold > 0, __ATOMIC_SEQ_CST);
	return sde_ti_is_simple_counter(id) ? NEEDS_TIMER : SDE_OK;
}

/* Frees only what libpapi has used. Registrations belong to the libraries, and outlive PAPI. */
int sde_ti_shutdown(void)
{
	struct event *event;

	papi_sde_lock();
	for (uint32_t id = 0; (event = papi_sde_event_at(id)); id++) {
		if (event->shared_view)
			papi_sde_view_close(event->shared_view);
		WRITE_ONCE(event->shared_view, NULL);
		WRITE_ONCE(event->nr_armed, 0);
	}
	papi_sde_unlock();
	return SDE_OK;
}
