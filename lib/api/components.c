// SPDX-License-Identifier: BSD-3-Clause
/*
 * The calls that find, disable and describe components. PAPI_get_component_info() depends on a
 * struct layout, and so is in abi/.
 */
#include <string.h>

#include "events/component.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/state.h"

int PAPI_num_components(void)
{
	return papi_nr_components;
}

int PAPI_get_component_index(const char *name)
{
	return name ? papi_component_index(name, strlen(name)) : papi_fail_null();
}

int PAPI_disable_component(int index)
{
	struct component *component = papi_component_at(index);
	int err = PAPI_OK;

	if (!component)
		return PAPI_ENOCMP;
	papi_lock();
	if (papi_init_level()) {
		/* The code's name says the opposite, but programs expect PAPI_ENOINIT here. */
		err = papi_fail(PAPI_ENOINIT, "a component can be disabled only before init");
	} else {
		component->refused = true;
		papi_component_disable(component, PAPI_ECMP_DISABLED,
				       "the program has disabled this component");
	}
	papi_unlock();
	return err;
}

int PAPI_disable_component_by_name(const char *name)
{
	int index = PAPI_get_component_index(name);

	return index < 0 ? index : PAPI_disable_component(index);
}

int PAPI_num_cmp_hwctrs(int index)
{
	return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, index);
}

int PAPI_num_hwctrs(void)
{
	return PAPI_num_cmp_hwctrs(0);
}

int PAPIX_get_component_scope(int index)
{
	const struct component *component = papi_component_at(index);

	return component ? component->scope : PAPI_ENOCMP;
}

const char *PAPIX_backend(const char **why)
{
	struct component *first = papi_components[CPU_COMPONENT];
	const char *name = NULL, *reason = "the library is not initialised";

	if (!papi_enter()) {
		reason = first->reason;
		if (!first->disabled)
			name = first->ops->backend(&reason);
		papi_unlock();
	}
	if (why)
		*why = reason;
	return name;
}
