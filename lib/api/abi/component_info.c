// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_get_component_info(), whose struct differs between PAPI releases. */
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/state.h"
#include "sets/fork.h"
#include "abi.h"
#include "base/error.h"
#include "events/event.h"
#include "base/lock.h"
#include "sets/overflow.h"
#include "events/cuda_presets.h"

/* Static, because programs keep the pointers that PAPI_get_component_info() returns. */
static PAPI_component_info_t infos[MAX_COMPONENTS];

/*
 * survey() is slow, so it runs only once in each generation. This is papi_generation() + 1 at each
 * component's last survey, or 0 if there was none.
 */
static unsigned int surveyed_in[MAX_COMPONENTS];

/*
 * papi_components_version when each of infos[] was last brought up to date, or 0; and timer_tick()
 * at that time. Only the kernel knows the user's present rights, so it is asked once in each tick.
 */
static unsigned long updated_at[MAX_COMPONENTS], updated_in_tick[MAX_COMPONENTS];

/* A number that changes every few milliseconds, and costs no system call. */
static force_inline unsigned long timer_tick(void)
{
	return (unsigned long)papi_clock_nsec(CLOCK_MONOTONIC_COARSE);
}

/*
 * Try every preset, which makes papi_presets_bound() exact. Where the native events are too many to
 * try them all, so are the presets. Fails only with a transient error.
 */
static int try_presets_if_cheap(struct component *component)
{
	int bound = papi_natives_bound(component), err = PAPI_OK;
	struct event event;

	for (int i = 0; !bound && !err && i < NR_PRESETS; i++)
		err = papi_transient_only(papi_event_query(PAPI_PRESET_MASK | i, &event));
	return bound < 0 ? bound : err;
}

/* Reset @info to the fields that are known without initialising the component. */
static void identify(const struct component *component, int index, PAPI_component_info_t *info)
{
	memset(info, 0, sizeof(*info));
	SET_TEXT(info->name, component->name);
	SET_TEXT(info->short_name, component->short_name);
	SET_TEXT(info->description, component->description);
	SET_TEXT(info->version, KPAPI_VERSION);
	SET_TEXT(info->disabled_reason, component->reason);
	info->disabled = component->disabled;
	info->CmpIdx = index;
}

/* Fill in the fields that are slow to find out, but do not change. */
static int survey(struct component *component, PAPI_component_info_t *info)
{
	struct component_facts facts = { .support_version = "" };
	struct utsname system;
	int count, err = component->ops->get_facts ? component->ops->get_facts(&facts) : PAPI_OK;

	if (err)
		return err;
	SET_TEXT(info->support_version, facts.support_version);
	if (!uname(&system))
		SET_TEXT(info->kernel_version, system.release);
	for (int i = 0; i < ARRAY_SIZE(info->pmu_names); i++)
		info->pmu_names[i] = (char *)facts.pmu_names[i];
#if PAPI_ABI >= 700
	info->initialized = 1;
#endif
	count = papi_component_nr_counters(component);
	if (count < 0)
		return count;
	info->num_cntrs = count;
	info->precise_intr = facts.precise_overflow;
	info->kernel_profile = facts.kernel_profile;
	info->fast_counter_read = facts.fast_read;
	info->cntr_umasks = facts.unit_masks;
	info->posix1b_timers = 1;
	info->fast_real_timer = 1;
	info->fast_virtual_timer = facts.fast_thread_time;
	return component->index == CPU_COMPONENT ? try_presets_if_cheap(component) : PAPI_OK;
}

/* Returns the number of the component's presets that may be available, or a transient error. */
static int count_presets(const struct component *component)
{
	struct event event;
	int count = 0;

	if (component->index == CPU_COMPONENT)
		return papi_presets_bound();
	if (component->index != papi_cuda_presets_component())
		return 0;
	for (int i = 0; i < NR_CUDA_PRESETS; i++) {
		int err = papi_event_resolve(FIRST_CUDA_PRESET + i, &event);

		if (papi_is_transient(err))
			return err;
		count += !err;
	}
	return count;
}

/*
 * Fill in the fields that can change between calls: rights are granted and revoked, events are
 * registered or tried, and the program can set the defaults.
 */
static int refresh(struct component *component, PAPI_component_info_t *info)
{
	PAPI_itimer_option_t timer;
	struct capabilities can;
	int nr_natives = papi_natives_count(component);
	int nr_presets = count_presets(component);
	int err = nr_natives < 0 ? nr_natives : nr_presets < 0 ? nr_presets : PAPI_OK;

	err = err ?: papi_component_capabilities(component, &can);
	if (err)
		return err;
	papi_overflow_get_timer(&timer);
	info->num_native_events = nr_natives;
	info->num_preset_events = nr_presets;
	info->default_domain = component->default_domain;
	info->available_domains = can.domains;
	info->default_granularity = component->default_granularity;
	info->available_granularities = can.granularities;
	info->num_mpx_cntrs = can.max_multiplexed;
	/* Only the kernel's PMUs are multiplexed, and only their components offer PAPI_GRN_SYS. */
	info->kernel_multiplex = can.max_multiplexed && can.granularities & PAPI_GRN_SYS;
	info->hardware_intr = can.hardware_overflow;
	info->hardware_intr_sig = can.hardware_overflow ? OVERFLOW_SIGNAL : timer.itimer_sig;
	info->attach = can.attach;
	/*
	 * Attaching needs no ptrace. But upstream always sets this flag on Linux, so programs have
	 * only been tested with the flag set, and some hang if it is clear.
	 */
	info->attach_must_ptrace = can.attach;
	info->cpu = can.cpu;
	info->inherit = can.inherit;
	return PAPI_OK;
}

/*
 * Should the component be reported as PAPI_EDELAY_INIT, and not be initialised now? Programs query
 * every component to find the one that they want, and that must not start a GPU's driver. Releases
 * before PAPI 7 lack that code, so there the component has to be initialised.
 */
static bool is_put_off(const struct component *component)
{
	return PAPI_ABI >= 700 && papi_component_is_vendors(component) && !component->tried &&
	       !component->disabled;
}

static void update(struct component *component, int index, PAPI_component_info_t *info)
{
	bool may_start = PAPI_is_initialized() && !is_put_off(component);
	int err = may_start ? papi_component_use(component, PAPI_ECMP) : PAPI_OK;
	bool usable = may_start && !err;

	if (!usable || surveyed_in[index] != papi_generation() + 1)
		identify(component, index, info);
	if (usable && surveyed_in[index] != papi_generation() + 1) {
		err = survey(component, info);
		surveyed_in[index] = papi_generation() + 1;
	}
	if (usable && !err)
		err = refresh(component, info);
	/* Report a lack of memory or descriptors in @info: programs do not expect NULL here. */
	if (papi_is_transient(err)) {
		surveyed_in[index] = 0;
		info->disabled = err;
		SET_TEXT(info->disabled_reason, papi_last_message());
	}
#if PAPI_ABI >= 700
	if (is_put_off(component)) {
		info->disabled = PAPI_EDELAY_INIT;
		SET_TEXT(
			info->disabled_reason,
			"not initialised yet; the component starts when one of its events is first named or listed");
	}
#endif
}

void papi_component_info_recount(struct component *component)
{
	int count = papi_natives_count(component);

	if (count >= 0 && surveyed_in[component->index] == papi_generation() + 1 &&
	    infos[component->index].num_native_events != count)
		infos[component->index].num_native_events = count;
}

static out_of_line const PAPI_component_info_t *update_and_get(int index)
{
	struct component *component = papi_component_at(index);
	union {
		PAPI_component_info_t info;
		char bytes[sizeof(*infos)];
	} draft;
	bool is_lasting;

	if (!component)
		return NULL;
	papi_lock_sets();
	/*
	 * Other threads read infos[] without the lock. So work on a copy, and write it back only if
	 * it differs.
	 */
	memcpy(draft.bytes, &infos[index], sizeof(draft.bytes));
	update(component, index, &draft.info);
	if (memcmp(draft.bytes, (const char *)&infos[index], sizeof(draft.bytes)) != 0)
		memcpy(&infos[index], draft.bytes, sizeof(draft.bytes));
	is_lasting = !papi_is_transient(draft.info.disabled) && !component->ops->list_version;
	/* Pairs with the acquire in PAPI_get_component_info(). */
	store_release(updated_at[index], is_lasting ? papi_components_version : 0);
	WRITE_ONCE(updated_in_tick[index], timer_tick());
	papi_unlock();
	return &infos[index];
}

/* Profilers call this for each event or sample, so the usual case takes no lock. */
const PAPI_component_info_t *PAPI_get_component_info(int index)
{
	if (likely((unsigned int)index < MAX_COMPONENTS &&
		   load_acquire(updated_at[index]) == READ_ONCE(papi_components_version) &&
		   READ_ONCE(updated_in_tick[index]) == timer_tick()))
		return &infos[index];
	return update_and_get(index);
}
