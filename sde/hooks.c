// SPDX-License-Identifier: BSD-3-Clause
/* The calls from libsde to libpapi, which report changes of events that are armed for overflow. */
#include "event.h"

static const struct sde_hooks *attached;
static per_thread void *increment_site;

void papi_sde_attach(const struct sde_hooks *hooks)
{
	/* Pairs with the acquire loads of @attached in the two report functions. */
	store_release(attached, hooks);
}

int papi_sde_report_increment(const struct event *event, long long latest, void *site)
{
	const struct sde_hooks *hooks = load_acquire(attached);

	increment_site = site;
	/* Add the series' total, so that the count keeps rising if the counter is created again. */
	if (hooks)
		hooks->check_overflow(event->id,
				      wrapping_sum(READ_ONCE(event->series.total), latest));
	return SDE_OK;
}

/*
 * Ask libpapi to poll @event if it was armed before it was registered, and libsde cannot see it
 * change.
 *
 * This thread has stored @kind and now loads @nr_armed. libpapi increments @nr_armed, in arm() in
 * interface.c, and then loads @kind. All four accesses are sequentially consistent, so at least one
 * of the two threads sees the other's store, and starts the polling.
 */
void papi_sde_report_registration(const struct event *event)
{
	const struct sde_hooks *hooks;
	enum kind kind = kind_of(event);

	if (kind != KIND_VARIABLE && kind != KIND_CALLBACK && kind != KIND_GROUP)
		return;
	if (!__atomic_load_n(&event->nr_armed, __ATOMIC_SEQ_CST))
		return;
	hooks = load_acquire(attached);
	if (hooks)
		hooks->set_timer();
}

void *papi_sde_increment_site(void)
{
	return increment_site;
}
