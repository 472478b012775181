// SPDX-License-Identifier: BSD-3-Clause
/* The calls from libsde to libpapi. */
#include "event.h"

static const struct sde_hooks *attached;
static per_thread void *increment_site;

void papi_sde_attach(const struct sde_hooks *hooks)
{
	store_release(attached, hooks);
}

int papi_sde_report_increment(const struct event *event, long long latest, void *site)
{
	const struct sde_hooks *hooks = load_acquire(attached);

	increment_site = site;
	/* With the series' total, the count goes on rising if the counter has been created anew. */
	if (hooks)
		hooks->check_overflow(event->id,
				      wrapping_sum(READ_ONCE(event->series.total), latest));
	return SDE_OK;
}

/* Sequentially consistent: PAPI arms an event, and then looks at what it is. */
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
