// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI_get_opt() and PAPI_set_opt(), with the options of the library and of components. The options
 * of an event set are passed on to sets/options.c.
 */
#include <stdio.h>

#include "sets/fork.h"
#include "api/abi/abi.h"
#include "base/error.h"
#include "base/lock.h"
#include "sets/overflow.h"
#include "sets/options.h"
#include "system/system.h"
#include "events/user_event.h"

static int unknown_option(int option)
{
	return papi_failf(PAPI_EINVAL, "%d is not an option that this call takes", option);
}

static int get_of_component(int option, PAPI_option_t *value, struct component *component)
{
	switch (option) {
	case PAPI_MAX_HWCTRS:
		return papi_component_nr_counters(component);
	case PAPI_MAX_MPX_CTRS:
		return papi_component_max_multiplexed(component);
	case PAPI_DEFDOM:
		return component->default_domain;
	case PAPI_DEFGRN:
		return component->default_granularity;
	case PAPI_COMPONENTINFO:
		if (!value)
			return papi_fail_null();
		value->cmp_info =
			(PAPI_component_info_t *)PAPI_get_component_info(component->index);
		return PAPI_OK;
	case PAPI_SHLIBINFO:
		if (!value)
			return papi_fail_null();
		value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
		return value->shlib_info ? PAPI_OK : PAPI_ESYS;
	default:
		return unknown_option(option);
	}
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int index)
{
	struct component *component = papi_component_at(index);
	int result;

	if (!component)
		return papi_failf(PAPI_ECMP, "%s", papi_last_message());
	result = papi_enter_sets();
	if (result)
		return result;
	result = get_of_component(option, value, component);
	papi_unlock();
	return result;
}

static int get_into(int option, PAPI_option_t *value)
{
	switch (option) {
	case PAPI_PRELOAD:
		value->preload = (PAPI_preload_info_t){ "LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':' };
		return PAPI_OK;
	case PAPI_DEF_MPX_NS:
		value->multiplex.ns = MULTIPLEX_NS;
		return PAPI_OK;
	case PAPI_DEF_ITIMER:
	case PAPI_DEF_ITIMER_NS:
		papi_overflow_get_timer(&value->itimer);
		return PAPI_OK;
	case PAPI_HWINFO:
		value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
		return value->hw_info ? PAPI_OK : PAPI_ESYS;
	case PAPI_EXEINFO:
		value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
		return value->exe_info ? PAPI_OK : PAPI_ESYS;
	default:
		return papi_is_set_option(option) ? papi_set_option_get(option, value) :
						    unknown_option(option);
	}
}

static int get(int option, PAPI_option_t *value)
{
	const PAPI_hw_info_t *hardware;

	switch (option) {
	case PAPI_CLOCKRATE:
		return papi_cpu_max_mhz();
	case PAPI_MAX_CPUS:
		hardware = PAPI_get_hardware_info();
		return hardware ? hardware->ncpu : PAPI_ESYS;
	case PAPI_MAX_HWCTRS:
	case PAPI_MAX_MPX_CTRS:
	case PAPI_DEFDOM:
	case PAPI_DEFGRN:
	case PAPI_COMPONENTINFO:
	case PAPI_SHLIBINFO:
		return get_of_component(option, value, papi_components[CPU_COMPONENT]);
	default:
		return value ? get_into(option, value) : papi_fail_null();
	}
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
	int result;

	if (option == PAPI_LIB_VERSION)
		return papi_abi_version();
	if (option == PAPI_DEBUG) {
		if (value)
			papi_debug_get(&value->debug);
		return value ? PAPI_OK : papi_fail_null();
	}
	result = papi_enter_sets();
	if (result)
		return result;
	result = get(option, value);
	papi_unlock();
	return result;
}

static int set_default_domain(int index, int domain)
{
	struct component *component = papi_component_at(index);
	int err;

	if (!component)
		return PAPI_ENOCMP;
	if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX)
		return papi_fail(PAPI_EINVAL, "the domain must be made of PAPI_DOM_* bits");
	err = papi_check_domain(component, &domain, PAPI_ENOSUPP);
	if (!err)
		component->default_domain = domain;
	return err;
}

static int set_default_granularity(int index, int granularity)
{
	struct component *component = papi_component_at(index);
	int err = component ? papi_check_granularity(component, granularity) : PAPI_ENOCMP;

	if (!err)
		component->default_granularity = granularity;
	return err;
}

/*
 * A field of @wanted that is 0 keeps the present value. There are two exceptions: itimer_num, where
 * 0 is ITIMER_REAL, and the interval of PAPI_DEF_ITIMER_NS, which is always passed on.
 */
static int set_timer(int option, const PAPI_itimer_option_t *wanted)
{
	PAPI_itimer_option_t timer;

	papi_overflow_get_timer(&timer);
	if (wanted->ns || option == PAPI_DEF_ITIMER_NS)
		timer.ns = wanted->ns;
	if (option == PAPI_DEF_ITIMER) {
		timer.itimer_num = wanted->itimer_num;
		timer.itimer_sig = wanted->itimer_sig ?: timer.itimer_sig;
	}
	return papi_overflow_set_timer(&timer);
}

static int set(int option, const PAPI_option_t *value)
{
	switch (option) {
	case PAPI_DEFDOM:
		return set_default_domain(value->defdomain.def_cidx, value->defdomain.domain);
	case PAPI_DEFGRN:
		return set_default_granularity(value->defgranularity.def_cidx,
					       value->defgranularity.granularity);
	case PAPI_DEF_ITIMER:
	case PAPI_DEF_ITIMER_NS:
		return set_timer(option, &value->itimer);
	case PAPI_DEF_MPX_NS:
		return papi_fail(
			PAPI_ENOSUPP,
			"the kernel sets the multiplexing interval; see perf_event_mux_interval_ms in sysfs");
	case PAPI_USER_EVENTS_FILE:
		return value->events_file ? papi_user_events_load(value->events_file) :
					    papi_fail_null();
	default:
		return papi_is_set_option(option) ? papi_set_option_set(option, value) :
						    unknown_option(option);
	}
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
	int err;

	if (option == PAPI_DEBUG)
		return value ? papi_debug_set(&value->debug) : papi_fail_null();
	err = papi_enter_sets();
	if (err)
		return err;
	if (!papi_is_set_option(option))
		papi_components_note_change();
	err = value ? set(option, value) : papi_fail_null();
	papi_unlock();
	return err;
}

int PAPI_set_cmp_domain(int domain, int index)
{
	return PAPI_set_opt(PAPI_DEFDOM, &(PAPI_option_t){ .defdomain = { index, 0, domain } });
}

int PAPI_set_domain(int domain)
{
	return PAPI_set_cmp_domain(domain, 0);
}

int PAPI_set_cmp_granularity(int granularity, int index)
{
	return PAPI_set_opt(PAPI_DEFGRN,
			    &(PAPI_option_t){ .defgranularity = { index, 0, granularity } });
}

int PAPI_set_granularity(int granularity)
{
	return PAPI_set_cmp_granularity(granularity, 0);
}
