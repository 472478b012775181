// SPDX-License-Identifier: BSD-3-Clause
/* Turning the sums of a call path into the values of its events and metrics. */
#include <math.h>

#include "base/error.h"
#include "results.h"
#include "sets/sized_struct.h"

static const char *why_no_value(const struct path_sum *path, int position)
{
	const struct planned_event *event = &papi_plan.events[position];
	const struct event_sum *sum = &path->events[position];

	if (!path->path.calls)
		return "no call of the region has ended";
	if (!sum->nr_calls)
		return sum->reason ?: "multiplexing never scheduled the event";
	if (path->has_several_threads && !event->instant &&
	    papi_plan.sets[event->set_index].scope != PAPIX_SCOPE_THREAD)
		return "several threads have seen the same count, which a sum would repeat; ask for the results by thread";
	return NULL;
}

static PAPIX_value_t event_value(const struct path_sum *path, int position)
{
	const struct planned_event *event = &papi_plan.events[position];
	const struct event_sum *sum = &path->events[position];
	PAPIX_value_t result = {
		.name = event->key,
		.unit = papi_plan.counted.events[position].unit,
		.reason = why_no_value(path, position),
		.value = NAN,
		.seconds = path->path.seconds,
		.flags = event->instant ? PAPIX_VALUE_LEVEL : 0,
		.scope = papi_plan.sets[event->set_index].scope,
		.worst_part = -1,
	};

	if (result.reason)
		return result;
	result.value = (double)(event->instant ? sum->value / sum->nr_calls : sum->value);
	result.coverage =
		sum->missed_nsec ? 1 - (double)sum->missed_nsec / (double)sum->enabled_nsec : 1;
	if (sum->nr_calls < path->path.calls)
		result.flags |= PAPIX_VALUE_PARTIAL;
	if (!event->instant && !event->is_double) {
		result.flags |= PAPIX_VALUE_INTEGER;
		result.count = sum->missed_nsec ? (long long)sum->value : (long long)sum->count;
	}
	return result;
}

/*
 * A formula may combine only counts of the same calls, so a lost count leaves the metric without a
 * value. Calls in which multiplexing passed an event over are taken to have had its mean rate.
 */
static PAPIX_value_t metric_value(const struct path_sum *path, const struct meter_metric *metric)
{
	double counts[papi_plan.nr_events + 1];
	PAPIX_value_t result = papi_empty_metric_value(metric, path->path.seconds);

	for (int i = 0, at; (at = PAPIX_formula_input(metric->formula, i)) >= 0; i++) {
		const struct event_sum *sum = &path->events[at];
		PAPIX_value_t input = event_value(path, at);

		counts[at] = input.value;
		if (sum->nr_passed_over)
			counts[at] *= (double)sum->enabled_nsec /
				      (double)(sum->enabled_nsec - sum->passed_over_nsec);
		result.reason = result.reason ?: input.reason ?: sum->reason;
		result.coverage =
			input.coverage < result.coverage ? input.coverage : result.coverage;
		/* A wider scope has a lower number. */
		result.scope = input.scope < result.scope ? input.scope : result.scope;
	}
	result.value =
		result.reason ? NAN : PAPIX_formula_value(metric->formula, counts, result.seconds);
	if (!result.reason && isnan(result.value))
		result.reason =
			"the formula has no value for these counts and this time, as when it divides by 0";
	return result;
}

int PAPIX_hl_results_num_values(const PAPIX_hl_results_t *results)
{
	return results ? results->nr_values : papi_fail_null();
}

int PAPIX_hl_results_value(const PAPIX_hl_results_t *results, int path, int index,
			   PAPIX_value_t *value, size_t size)
{
	PAPIX_value_t result;

	if (!results || !value)
		return papi_fail_null();
	if (path < 0 || path >= results->nr_paths)
		return papi_failf(PAPI_EINVAL, "the results have no path %d", path);
	if (index < 0 || index >= results->nr_values)
		return papi_failf(PAPI_ENOEVNT, "the results have no value number %d", index);
	result = index < papi_plan.nr_events ?
			 event_value(results->paths[path], index) :
			 metric_value(results->paths[path],
				      &papi_plan.counted.metrics[index - papi_plan.nr_events]);
	papi_copy_out(value, size, &result, sizeof(result));
	return PAPI_OK;
}
