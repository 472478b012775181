// SPDX-License-Identifier: BSD-3-Clause
/* Looking components up, starting each on its first use, and disabling them. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "component.h"
#include "base/error.h"

unsigned long papi_components_version = 1;

int papi_component_index(const char *name, size_t length)
{
	for (int i = 0; i < papi_nr_components; i++) {
		const char *own = papi_components[i]->name;

		if (strlen(own) == length && !strncmp(own, name, length))
			return i;
	}
	return papi_failf(PAPI_ENOCMP, "there is no component \"%.*s\"; see papi_component_avail",
			  (int)length, name);
}

struct component *papi_component_named(const char *name, size_t length)
{
	int index = papi_component_index(name, length);

	return index < 0 ? NULL : papi_components[index];
}

struct component *papi_component_at(int index)
{
	if (index >= 0 && index < papi_nr_components)
		return papi_components[index];
	papi_failf(PAPI_ENOCMP, "there is no component %d; they are numbered from 0 to %d", index,
		   papi_nr_components - 1);
	return NULL;
}

void papi_component_disable(struct component *component, int code, const char *reason)
{
	papi_components_note_change();
	component->disabled = code;
	snprintf(component->reason, sizeof(component->reason), "%s", reason);
}

/* Fails only with a transient error, after which the next use tries again. */
static int set_up(struct component *component)
{
	int err;

	papi_components_note_change();
	component->tried = true;
	err = component->ops->init ? component->ops->init() : PAPI_OK;
	if (papi_is_transient(err)) {
		component->tried = false;
		return err;
	}
	if (err)
		papi_component_disable(component, err, papi_last_message());
	return PAPI_OK;
}

int papi_component_use(struct component *component, int code)
{
	int err = component->tried || component->disabled ? PAPI_OK : set_up(component);

	if (!component->disabled)
		return err;
	return papi_failf(code, "the %s component is disabled: %s", component->name,
			  component->reason);
}

static void disable_by_environment(void)
{
	const char *list = getenv("PAPI_DISABLE_COMPONENTS");
	struct component *component;
	size_t length;

	for (; list && *(list += strspn(list, ",: \t")); list += length) {
		length = strcspn(list, ",: \t");
		component = papi_component_named(list, length);
		if (component)
			papi_component_disable(component, PAPI_ECMP_DISABLED,
					       "it is listed in PAPI_DISABLE_COMPONENTS");
		else
			papi_warn("PAPI_DISABLE_COMPONENTS: %s", papi_last_message());
	}
}

int papi_components_init(void)
{
	struct component *first = papi_components[CPU_COMPONENT];
	int err;

	for (int i = 0; i < papi_nr_components; i++) {
		papi_components[i]->index = i;
		papi_components[i]->default_domain = PAPI_DOM_USER;
		papi_components[i]->default_granularity = PAPI_GRN_THR;
		papi_components[i]->nr_counters = -1;
		papi_components[i]->max_multiplexed = -1;
	}
	papi_components_note_change();
	disable_by_environment();

	err = papi_component_use(first, PAPI_ECMP);
	/*
	 * These two codes mean that PAPI_BACKEND has a bad value, or names a back end that cannot
	 * be used, so the init fails. If the cpu component is disabled for another reason, the
	 * other components still work.
	 */
	if (first->disabled == PAPI_EINVAL || first->disabled == PAPI_ECMP)
		return papi_failf(first->disabled, "%s", first->reason);
	return first->disabled ? PAPI_OK : err;
}

void papi_components_shutdown(void)
{
	papi_components_note_change();
	for (int i = 0; i < papi_nr_components; i++) {
		struct component *component = papi_components[i];

		if (component->tried && !component->disabled && component->ops->shutdown)
			component->ops->shutdown();
		component->tried = false;
		if (!component->refused)
			papi_component_disable(component, PAPI_OK, "");
	}
}

int papi_component_capabilities(struct component *component, struct capabilities *capabilities)
{
	int err = papi_component_use(component, PAPI_ECMP);

	*capabilities = (struct capabilities){
		.domains = PAPI_DOM_USER,
		.granularities = PAPI_GRN_THR,
	};
	if (err || !component->ops->get_capabilities)
		return papi_transient_only(err);
	return component->ops->get_capabilities(capabilities);
}

int papi_component_nr_counters(struct component *component)
{
	int err = papi_component_use(component, PAPI_ECMP);

	if (err || !component->ops->count_counters)
		return papi_transient_only(err);
	/* An error code is negative too, so the next call counts again. */
	if (component->nr_counters < 0)
		component->nr_counters = component->ops->count_counters();
	return component->nr_counters;
}

int papi_component_max_multiplexed(struct component *component)
{
	struct capabilities can;

	if (component->max_multiplexed < 0)
		component->max_multiplexed =
			papi_component_capabilities(component, &can) ?: can.max_multiplexed;
	return component->max_multiplexed;
}

void papi_component_default_options(const struct component *component, pid_t tid,
				    struct set_options *options)
{
	*options = (struct set_options){
		.tid = tid,
		.cpu = component->default_granularity == PAPI_GRN_SYS ? sched_getcpu() : -1,
		.domain = component->default_domain,
		.granularity = component->default_granularity,
	};
}
