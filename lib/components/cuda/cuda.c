// SPDX-License-Identifier: BSD-3-Clause
/*
 * The cuda component, which counts the hardware metrics of NVIDIA GPUs, and the counters of its
 * event sets. An event set is split into one struct gpu_set for each GPU that it uses.
 */
#include <stdlib.h>
#include <string.h>

#include "callbacks.h"
#include "components/gpu/gpu.h"
#include "early.h"
#include "events/native.h"
#include "session.h"

struct cuda_counters {
	struct counters counters;
	/* A probe that checks each metric alone, not whether all fit in one pass. */
	bool separately;
	bool is_probe;
	int nr_gpu_sets;
	struct gpu_set *gpu_sets[MAX_COUNTERS];
	struct gpu_set *gpu_set_of[MAX_COUNTERS]; /* by counter */
	bool is_level[MAX_COUNTERS];
};

static struct cuda_counters *cuda_of(struct counters *counters)
{
	return container_of(counters, struct cuda_counters, counters);
}

/* Not async-signal-safe, unlike most components' reads: it takes a mutex and calls CUDA. */
static int cuda_read(struct counters *counters, long long *out, const long long *base)
{
	const struct cuda_counters *set = cuda_of(counters);
	double values[MAX_COUNTERS];

	for (int i = 0; i < set->nr_gpu_sets; i++) {
		struct gpu_set *gpu_set = set->gpu_sets[i];
		int err = papi_cuda_gpu_set_read(gpu_set, values);

		if (err)
			return err;
		for (int counter = 0, own = 0; counter < counters->nr_counters; counter++) {
			bool is_double;

			if (set->gpu_set_of[counter] != gpu_set)
				continue;
			is_double = gpu_set->metrics[own]->kind == METRIC_QUOTIENT;
			out[counter] = papi_gpu_reading(values[own++], is_double) - base[counter];
		}
	}
	return PAPI_OK;
}

/* The set may be stopping because of an error. Keep that error message even if the stop fails. */
static void cuda_stop(struct counters *counters)
{
	const struct cuda_counters *set = cuda_of(counters);
	struct saved_error cause;

	papi_error_save(&cause);
	for (int i = 0; i < set->nr_gpu_sets; i++)
		papi_cuda_gpu_set_stop(set->gpu_sets[i]);
	papi_error_restore(&cause);
}

static int cuda_start(struct counters *counters)
{
	const struct cuda_counters *set = cuda_of(counters);
	int err = PAPI_OK;

	for (int i = 0; i < set->nr_gpu_sets && !err; i++)
		err = papi_cuda_gpu_set_start(set->gpu_sets[i]);
	return err;
}

static void cuda_forget(struct counters *counters, bool close_descriptors maybe_unused)
{
	struct cuda_counters *set = cuda_of(counters);

	for (int i = 0; i < set->nr_gpu_sets; i++)
		free(set->gpu_sets[i]);
	free(set);
}

/* The counters have been stopped already. */
static void cuda_close(struct counters *counters)
{
	if (!cuda_of(counters)->is_probe)
		papi_cuda_sessions_tidy();
	cuda_forget(counters, true);
}

static const struct counters_ops cuda_counters_ops = {
	.start = cuda_start,
	.stop = cuda_stop,
	.close = cuda_close,
	.forget = cuda_forget,
};

static struct gpu_set *gpu_set_for(struct cuda_counters *set, int device)
{
	struct gpu_set *gpu_set;

	for (int i = 0; i < set->nr_gpu_sets; i++) {
		if (set->gpu_sets[i]->device == device)
			return set->gpu_sets[i];
	}
	gpu_set = calloc(1, sizeof(*gpu_set));
	if (gpu_set) {
		gpu_set->device = device;
		set->gpu_sets[set->nr_gpu_sets++] = gpu_set;
	}
	return gpu_set;
}

static int cuda_add(struct counters *counters, const struct native *native,
		    bool sibling_runs maybe_unused)
{
	const struct metric *metric = native->encoding;
	struct cuda_counters *set = cuda_of(counters);
	struct gpu_set *gpu_set = gpu_set_for(set, metric->device);
	struct config config;
	int err;

	if (!gpu_set)
		return papi_fail_nomem();
	gpu_set->metrics[gpu_set->nr_metrics++] = metric;
	err = set->is_probe ? PAPI_OK : papi_cuda_learn_availability(metric->device);
	if (err)
		return err;
	err = set->separately ?
		      papi_cuda_config_make(&config, &metric, 1) :
		      papi_cuda_config_make(&config, gpu_set->metrics, gpu_set->nr_metrics);
	if (err)
		return err;
	papi_cuda_config_free(&config);
	if (!set->is_probe)
		papi_cuda_note_context(metric->device);
	set->gpu_set_of[counters->nr_counters] = gpu_set;
	set->is_level[counters->nr_counters++] = metric->kind != METRIC_ADDITIVE;
	return PAPI_OK;
}

static int cuda_open(const struct set_options *options, const struct counter_spec *specs,
		     int nr_specs, bool sibling_runs, struct counters **counters)
{
	int err = papi_cuda_sessions_check();
	struct cuda_counters *set;

	if (err)
		return err;
	set = calloc(1, sizeof(*set));
	if (!set)
		return papi_fail_nomem();
	set->is_probe = options->probe;
	set->separately = options->probe && options->multiplex;
	/* If another tool has the callbacks, the start will say so. */
	if (!set->is_probe)
		papi_cuda_subscribe(false);
	set->counters = (struct counters){
		.read_own = cuda_read,
		.read = cuda_read,
		.ops = &cuda_counters_ops,
		.is_level = set->is_level,
	};
	for (int i = 0; i < nr_specs && !err; i++)
		err = cuda_add(&set->counters, specs[i].native, sibling_runs);
	if (err)
		cuda_close(&set->counters);
	else
		*counters = &set->counters;
	return err;
}

/* Not in early.c, because a link with libpapi.a leaves out the files that nothing refers to. */
static __attribute__((constructor)) void cuda_load(void)
{
	papi_cuda_subscribe_early();
}

static int cuda_init(void)
{
	int nr_devices = papi_cuda_count_devices();
	int err = nr_devices < 0 ? nr_devices : papi_cupti_start(nr_devices);

	err = err ?: papi_cuda_metrics_init(nr_devices);
	if (err)
		return err;
	err = papi_cuda_sessions_init(nr_devices);
	if (err)
		papi_cuda_metrics_shutdown();
	return err;
}

static void cuda_shutdown(void)
{
	papi_cuda_sessions_shutdown();
	papi_cuda_metrics_shutdown();
}

/* The real limit is what the GPU can count in one pass, which depends on the metrics. */
static int cuda_count_counters(void)
{
	return MAX_COUNTERS;
}

static const struct component_ops cuda_ops = {
	.init = cuda_init,
	.shutdown = cuda_shutdown,
	.count_counters = cuda_count_counters,
	.find = papi_cuda_find,
	.describe = papi_cuda_describe,
	.list = papi_cuda_list,
	.count_names = papi_cuda_count_names,
	.open = cuda_open,
	.add = cuda_add,
};

/* CUPTI's metric names have the form "unit__quantity". */
static bool cuda_may_own(const char *name)
{
	return strstr(name, "__");
}

struct component papi_cuda_component = {
	.name = "cuda",
	.short_name = "cuda",
	.description = CUDA_DESCRIPTION,
	.ops = &cuda_ops,
	.prefixed = true,
	.scope = PAPIX_SCOPE_PROCESS,
	.may_own = cuda_may_own,
};
