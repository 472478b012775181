// SPDX-License-Identifier: BSD-3-Clause
/* The cuda component, and the counters of a set, which has a share for each of its GPUs. */
#include <stdlib.h>
#include <string.h>

#include "components/gpu/gpu.h"
#include "events/native.h"
#include "session.h"

struct cuda_counters {
	struct counters counters;
	bool separately; /* the caller asks only whether each could be counted by itself */
	bool is_probe;
	int nr_shares;
	struct share *shares[MAX_COUNTERS];
	struct share *share_of[MAX_COUNTERS];
	bool is_level[MAX_COUNTERS];
};

static struct cuda_counters *cuda_of(struct counters *counters)
{
	return container_of(counters, struct cuda_counters, counters);
}

static long long to_reading(const struct metric *metric, double value)
{
	long long bits;

	if (metric->kind != METRIC_QUOTIENT)
		return (long long)(value < 0 ? value - 0.5 : value + 0.5);
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* Unlike other components' reads, this is not safe in a handler. */
static int cuda_read(struct counters *counters, long long *out, const long long *base)
{
	const struct cuda_counters *set = cuda_of(counters);
	double values[MAX_COUNTERS];

	for (int i = 0; i < set->nr_shares; i++) {
		struct share *share = set->shares[i];
		int err = papi_cuda_share_read(share, values);

		if (err)
			return err;
		for (int counter = 0, own = 0; counter < counters->nr_counters; counter++) {
			if (set->share_of[counter] != share)
				continue;
			out[counter] = to_reading(share->metrics[own], values[own]) - base[counter];
			own++;
		}
	}
	return PAPI_OK;
}

/* It may fail itself, and must not hide why the set is being stopped. */
static void cuda_stop(struct counters *counters)
{
	const struct cuda_counters *set = cuda_of(counters);
	struct saved_error cause;

	papi_error_save(&cause);
	for (int i = 0; i < set->nr_shares; i++)
		papi_cuda_share_stop(set->shares[i]);
	papi_error_restore(&cause);
}

static int cuda_start(struct counters *counters)
{
	const struct cuda_counters *set = cuda_of(counters);
	int err = PAPI_OK;

	for (int i = 0; i < set->nr_shares && !err; i++)
		err = papi_cuda_share_start(set->shares[i]);
	return err;
}

static void cuda_forget(struct counters *counters, bool close_descriptors maybe_unused)
{
	struct cuda_counters *set = cuda_of(counters);

	for (int i = 0; i < set->nr_shares; i++)
		free(set->shares[i]);
	free(set);
}

/* The core has stopped them. */
static void cuda_close(struct counters *counters)
{
	cuda_forget(counters, true);
}

static const struct counters_ops cuda_counters_ops = {
	.start = cuda_start,
	.stop = cuda_stop,
	.close = cuda_close,
	.forget = cuda_forget,
};

static struct share *share_for(struct cuda_counters *set, int device)
{
	struct share *share;

	for (int i = 0; i < set->nr_shares; i++) {
		if (set->shares[i]->device == device)
			return set->shares[i];
	}
	share = calloc(1, sizeof(*share));
	if (share) {
		share->device = device;
		set->shares[set->nr_shares++] = share;
	}
	return share;
}

static int cuda_add(struct counters *counters, const struct native *native,
		    bool sibling_runs maybe_unused)
{
	const struct metric *metric = native->encoding;
	struct cuda_counters *set = cuda_of(counters);
	struct share *share = share_for(set, metric->device);
	struct config config;
	int err;

	if (!share)
		return papi_fail_nomem();
	share->metrics[share->nr_metrics++] = metric;
	err = set->separately ? papi_cuda_config_make(&config, &metric, 1) :
				papi_cuda_config_make(&config, share->metrics, share->nr_metrics);
	if (err)
		return err;
	papi_cuda_config_free(&config);
	if (!set->is_probe)
		papi_cuda_note_context(metric->device);
	set->share_of[counters->nr_counters] = share;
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

static int cuda_init(void)
{
	int nr_devices = papi_cuda_count_devices();
	int err = nr_devices < 0 ? nr_devices : papi_cupti_start();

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

/* The real limit is one pass, which depends on the metrics. */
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
	.open = cuda_open,
	.add = cuda_add,
};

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
