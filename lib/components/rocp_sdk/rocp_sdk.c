// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rocp_sdk component, which reads the hardware counters of AMD GPUs through the device counting
 * service of rocprofiler-sdk, and the counters of its event sets. The rocm component is the same
 * under the name that programs for ROCm's older profiler use.
 */
#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "components/gpu/gpu.h"
#include "events/native.h"
#include "session.h"

#define BIT_OF(device) (1ULL << (device))
#define for_each_device(device, mask)                          \
	for (int device = 0; device < MAX_ROCP_GPUS; device++) \
		if ((mask)&BIT_OF(device))

struct rocp_counters {
	struct counters counters;
	struct rocp_events events;
	bool is_level[MAX_COUNTERS];
	/* A probe that checks each event alone, not whether all fit together. */
	bool separately;
	uint64_t devices, devices_with_quotients; /* masks */

	/* The rest is guarded by the mutex. */
	uint64_t joined; /* the devices whose session the set is in */
	double values[MAX_COUNTERS]; /* in the latest sample */
	double earlier[MAX_COUNTERS]; /* what an additive event had counted before a restart */
	struct saved_error loss; /* why counts were lost; the code is PAPI_OK if none were */
};

/* Guards the sessions and the running sets. It comes after the library lock. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* How many of the two components have started. Guarded by the library lock. */
static int nr_users;

static struct rocp_counters *rocp_of(struct counters *counters)
{
	return container_of(counters, struct rocp_counters, counters);
}

/*
 * Take the mutex, and return the state for leave(). The library's signals are deferred: a handler
 * could wait for the library lock, while that lock's holder waits for the mutex.
 */
static int enter(void)
{
	int cancel_state;

	papi_signals_defer();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&mutex);
	return cancel_state;
}

static void leave(int cancel_state)
{
	pthread_mutex_unlock(&mutex);
	pthread_setcancelstate(cancel_state, NULL);
	papi_signals_resume();
}

/* Make the thread's last error the reason why every read fails until the next start. */
static void note_loss(struct rocp_counters *set)
{
	papi_failf(PAPI_ECLOST, "%s; start the set again", papi_last_message());
	papi_error_save(&set->loss);
}

static int update_value(struct rocp_counters *set, int counter)
{
	const struct rocp_event *event = set->events.each[counter];
	bool is_hardware = event->nr_inputs && event->inputs[0].handle == event->counter->id.handle;
	double value;
	int err = papi_rocp_value(event, &value);

	if (!err && is_hardware && value < set->values[counter])
		return papi_failf(
			PAPI_ECLOST,
			"%s has gone down, so it has wrapped, or the GPU or another profiler has reset it",
			event->counter->name);
	set->values[counter] = value;
	return err;
}

/* Sample the GPUs of @mask, and store their events' values. */
static int update(struct rocp_counters *set, uint64_t mask)
{
	int err = papi_rocp_check_usable();

	for_each_device(device, mask) err = err ?: papi_rocp_sample(device);
	for (int i = 0; i < set->events.count && !err; i++) {
		if (mask & BIT_OF(set->events.each[i]->device))
			err = update_value(set, i);
	}
	return err;
}

static long long reading_of(const struct rocp_counters *set, int counter)
{
	union {
		double real;
		long long bits;
	} value = { set->earlier[counter] + set->values[counter] };

	if (set->events.each[counter]->kind == ROCP_QUOTIENT)
		return value.bits;
	return (long long)(value.real + (value.real < 0 ? -0.5 : 0.5));
}

/* Not async-signal-safe, unlike most components' reads: it takes a mutex and calls the SDK. */
static int rocp_read(struct counters *counters, long long *out, const long long *base)
{
	struct rocp_counters *set = rocp_of(counters);
	int state = enter(), err = set->loss.code ? PAPI_OK : update(set, set->joined);

	/* A lack of memory loses nothing, since the GPU counts on. */
	if (err && err != PAPI_ENOMEM)
		note_loss(set);
	if (set->loss.code)
		err = papi_error_restore(&set->loss);
	for (int i = 0; i < counters->nr_counters && !err; i++)
		out[i] = reading_of(set, i) - base[i];
	leave(state);
	return err;
}

/* A quotient has no base to subtract, so its GPU has to count from zero again. */
static void rocp_reset(struct counters *counters)
{
	struct rocp_counters *set = rocp_of(counters);
	int state = enter();
	uint64_t mask = set->loss.code ? 0 : set->joined & set->devices_with_quotients;
	int err = mask ? update(set, mask) : PAPI_OK;

	for_each_device(device, mask) err = err ?: papi_rocp_restart(device);
	for (int i = 0; i < set->events.count; i++) {
		if (set->is_level[i] || !(mask & BIT_OF(set->events.each[i]->device)))
			continue;
		set->earlier[i] += set->values[i];
		set->values[i] = 0;
	}
	if (err)
		note_loss(set);
	leave(state);
}

/* The set may be stopping because of an error. Keep that error's message. */
static void rocp_stop(struct counters *counters)
{
	struct rocp_counters *set = rocp_of(counters);
	struct saved_error cause;
	int state = enter();

	papi_error_save(&cause);
	for_each_device(device, set->joined) papi_rocp_leave(device);
	set->joined = 0;
	papi_error_restore(&cause);
	leave(state);
}

static int rocp_start(struct counters *counters)
{
	struct rocp_counters *set = rocp_of(counters);
	int state = enter(), err = papi_rocp_check_usable();

	set->loss.code = PAPI_OK;
	memset(set->values, 0, sizeof(set->values));
	memset(set->earlier, 0, sizeof(set->earlier));
	for_each_device(device, set->devices)
	{
		err = err ?: papi_rocp_join(device, &set->events);
		set->joined |= err ? 0 : BIT_OF(device);
	}
	leave(state);
	return err;
}

static void rocp_forget(struct counters *counters, bool close_descriptors maybe_unused)
{
	free(rocp_of(counters));
}

/* The counters have been stopped already, and so have left their sessions. */
static void rocp_close(struct counters *counters)
{
	rocp_forget(counters, true);
}

static const struct counters_ops rocp_counters_ops = {
	.start = rocp_start,
	.stop = rocp_stop,
	.reset = rocp_reset,
	.close = rocp_close,
	.forget = rocp_forget,
};

static int rocp_add(struct counters *counters, const struct native *native,
		    bool sibling_runs maybe_unused)
{
	const struct rocp_event *event = native->encoding;
	const struct rocp_events alone = { 1, { event } };
	struct rocp_counters *set = rocp_of(counters);

	set->is_level[counters->nr_counters++] = event->kind != ROCP_ADDITIVE;
	set->events.each[set->events.count++] = event;
	set->devices |= BIT_OF(event->device);
	if (event->kind == ROCP_QUOTIENT)
		set->devices_with_quotients |= BIT_OF(event->device);
	return papi_rocp_check_usable() ?:
		       papi_rocp_check_fit(event->device, set->separately ? &alone : &set->events);
}

static int rocp_open(const struct set_options *options, const struct counter_spec *specs,
		     int nr_specs, bool sibling_runs, struct counters **counters)
{
	struct rocp_counters *set = calloc(1, sizeof(*set));
	int err = PAPI_OK;

	if (!set)
		return papi_fail_nomem();
	set->separately = options->probe && options->multiplex;
	set->counters.read_own = set->counters.read = rocp_read;
	set->counters.ops = &rocp_counters_ops;
	set->counters.is_level = set->is_level;
	for (int i = 0; i < nr_specs && !err; i++)
		err = rocp_add(&set->counters, specs[i].native, sibling_runs);
	if (err)
		free(set);
	else
		*counters = &set->counters;
	return err;
}

static int rocp_init(void)
{
	int err = nr_users ? papi_rocp_check_usable() : papi_rocp_catalog_init();

	nr_users += !err;
	return err;
}

static void rocp_shutdown(void)
{
	if (--nr_users)
		return;
	papi_rocp_sessions_shutdown();
	papi_rocp_catalog_shutdown();
}

/* The real limit is the number of counters in each block of the GPU. */
static int rocp_count_counters(void)
{
	return MAX_COUNTERS;
}

static const struct component_ops rocp_ops = {
	.init = rocp_init,
	.shutdown = rocp_shutdown,
	.count_counters = rocp_count_counters,
	.find = papi_rocp_find,
	.describe = papi_rocp_describe,
	.list = papi_rocp_list,
	.list_qualifiers = papi_rocp_list_dimensions,
	.open = rocp_open,
	.add = rocp_add,
};

/* The names of AMD's counters start with a capital, unlike those of its management libraries. */
static bool rocp_may_own(const char *name)
{
	return isupper((unsigned char)*name) && strstr(name, ":device=");
}

struct component papi_rocp_sdk_component = {
	.name = "rocp_sdk",
	.short_name = "rocp_sdk",
	.description = "Hardware counters of AMD GPUs",
	.ops = &rocp_ops,
	.prefixed = true,
	.scope = PAPIX_SCOPE_PROCESS,
	.may_own = rocp_may_own,
};

struct component papi_rocm_component = {
	.name = "rocm",
	.short_name = "rocm",
	.description = "Another name for rocp_sdk",
	.ops = &rocp_ops,
	.prefixed = true,
	.scope = PAPIX_SCOPE_PROCESS,
	.may_own = papi_owns_only_prefixed,
};
