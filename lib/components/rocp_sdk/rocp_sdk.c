// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rocp_sdk component, which reads the hardware counters of AMD GPUs through the device counting
 * service of rocprofiler-sdk, and the counters of its event sets. The rocm component is the same
 * under the name that programs for ROCm's older profiler use.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "components/gpu/gpu.h"
#include "events/native.h"
#include "session.h"

struct rocp_counters {
	struct counters counters;
	struct rocp_set set;
	bool is_level[MAX_COUNTERS];
	/* A probe that checks each event alone, not whether all fit together. */
	bool separately;
};

/* How many of the two components have started. Guarded by the library lock. */
static int nr_users;

static struct rocp_counters *rocp_of(struct counters *counters)
{
	return container_of(counters, struct rocp_counters, counters);
}

/*
 * Not async-signal-safe, unlike most components' reads: it takes a mutex, and calls HIP and the
 * SDK.
 */
static int rocp_read(struct counters *counters, long long *out, const long long *base)
{
	struct rocp_set *set = &rocp_of(counters)->set;
	double values[MAX_COUNTERS];
	int err = papi_rocp_set_read(set, values);

	for (int i = 0; i < counters->nr_counters && !err; i++)
		out[i] = papi_gpu_reading(values[i], set->events[i]->kind == ROCP_QUOTIENT) -
			 base[i];
	return err;
}

/* The set may be stopping because of an error. Keep that error's message. */
static void rocp_stop(struct counters *counters)
{
	struct saved_error cause;

	papi_error_save(&cause);
	papi_rocp_set_stop(&rocp_of(counters)->set);
	papi_error_restore(&cause);
}

static int rocp_start(struct counters *counters)
{
	return papi_rocp_set_start(&rocp_of(counters)->set);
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
	.close = rocp_close,
	.forget = rocp_forget,
};

static int rocp_add(struct counters *counters, const struct native *native,
		    bool sibling_runs maybe_unused)
{
	const struct rocp_event *event = native->encoding;
	struct rocp_selection selection = { .device = event->device };
	struct rocp_counters *own = rocp_of(counters);
	struct rocp_set *set = &own->set;
	int err = papi_rocp_check_usable();

	own->is_level[counters->nr_counters++] = event->kind != ROCP_ADDITIVE;
	set->events[set->nr_events++] = event;
	set->devices |= 1ULL << event->device;
	if (event->kind == ROCP_QUOTIENT)
		set->devices_with_quotients |= 1ULL << event->device;
	if (!err)
		err = own->separately ? papi_rocp_select(&selection, &event, 1) :
					papi_rocp_select(&selection, set->events, set->nr_events);
	err = err ?: papi_rocp_check_fit(&selection);
	free(selection.ids);
	return err;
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
