// SPDX-License-Identifier: BSD-3-Clause
/* Turning the latest readings of a meter's parts into the values of its events and metrics. */
#include <math.h>
#include <string.h>

#include "meter.h"
#include "sets/sized_struct.h"

/* The parts to sum. If @parts is NULL, those are all. */
struct selection {
	const int *parts;
	int count;
};

/* An average would let an idle CPU that is counted hide a busy one that is not. */
static void take_coverage(PAPIX_value_t *sum, double coverage, int part)
{
	if (coverage >= sum->coverage)
		return;
	sum->coverage = coverage;
	sum->worst_part = part;
}

static void add_part(PAPIX_value_t *sum, const struct meter_event *event, const struct part *part,
		     int index)
{
	double real;

	take_coverage(sum, part->error ? 0 : part->coverage[event->member], index);
	if (part->lacks_threads)
		sum->flags |= PAPIX_VALUE_PARTIAL;
	if (part->error) {
		sum->reason = sum->reason ?: part->reason ?: PAPI_strerror(part->error);
	} else if (event->is_double) {
		memcpy(&real, &part->values[event->member], sizeof(real));
		sum->value += real;
	} else {
		sum->count += part->values[event->member];
		sum->value = (double)sum->count;
	}
}

static const char *why_unread(const PAPIX_meter_t *meter, const struct meter_event *event,
			      const struct selection *selection)
{
	if (isnan(meter->seconds))
		return "the meter has not been read yet";
	if (event->pass != meter->pass)
		return "the event is counted in another pass";
	/* In the total, this means that every part ended before the latest reset, so the count is 0. */
	return selection->parts ? "these parts do not count the event" : NULL;
}

static PAPIX_value_t sum_event(const PAPIX_meter_t *meter, int position,
			       const struct selection *selection)
{
	const struct meter_event *event = &meter->plan.events[position];
	PAPIX_value_t sum = {
		.name = event->key,
		.unit = event->unit,
		.coverage = 1,
		.seconds = meter->seconds,
		.flags = (event->is_double ? 0 : PAPIX_VALUE_INTEGER) |
			 (event->is_level ? PAPIX_VALUE_LEVEL : 0),
		.scope = event->scope,
		.pass = event->pass,
		.worst_part = -1,
		.spelling = event->name,
	};
	int nr_summed = 0;

	for (int i = 0; i < selection->count && event->pass == meter->pass; i++) {
		int index = selection->parts ? selection->parts[i] : i;
		const struct part *part = &meter->parts[index];

		if (part->was_read && part->component == event->component) {
			add_part(&sum, event, part, index);
			nr_summed++;
		}
	}
	sum.worst_part = nr_summed > 1 ? sum.worst_part : -1;
	if (!nr_summed)
		sum.reason = why_unread(meter, event, selection);
	/* Nothing can be estimated for a part that never got a counter, so the sum is only partial. */
	if (!sum.reason && sum.coverage <= 0 && sum.value == 0)
		sum.reason = "multiplexing never scheduled the event";
	else if (!sum.reason && sum.coverage <= 0)
		sum.flags |= PAPIX_VALUE_PARTIAL;
	if (sum.reason) {
		sum.value = NAN;
		sum.count = 0;
		sum.coverage = 0;
	}
	return sum;
}

static PAPIX_value_t compute_metric(const PAPIX_meter_t *meter, const struct meter_metric *metric,
				    const struct selection *selection)
{
	double counts[meter->plan.nr_events + 1];
	PAPIX_value_t result = papi_empty_metric_value(metric, meter->seconds);

	for (int i = 0, event; (event = PAPIX_formula_input(metric->formula, i)) >= 0; i++) {
		PAPIX_value_t input = sum_event(meter, event, selection);

		counts[event] = input.value;
		take_coverage(&result, input.coverage, input.worst_part);
		result.reason = result.reason ?: input.reason;
		result.flags |= input.flags & PAPIX_VALUE_PARTIAL;
		/* A wider scope has a lower number. */
		result.scope = input.scope < result.scope ? input.scope : result.scope;
		result.pass = input.pass > result.pass ? input.pass : result.pass;
	}
	result.value =
		result.reason ? NAN : PAPIX_formula_value(metric->formula, counts, meter->seconds);
	if (!result.reason && isnan(result.value))
		result.reason =
			"the formula has no value for these counts, as when it divides by 0";
	return result;
}

int PAPIX_meter_num_values(const PAPIX_meter_t *meter)
{
	return meter ? meter->plan.nr_events + meter->plan.nr_metrics : papi_fail_null();
}

static int get_value(const PAPIX_meter_t *meter, const struct selection *selection, int index,
		     PAPIX_value_t *value, size_t size)
{
	const struct meter_plan *plan = &meter->plan;
	PAPIX_value_t result;

	if (index < 0 || index >= PAPIX_meter_num_values(meter))
		return papi_failf(PAPI_ENOEVNT, "the meter has no value number %d", index);
	result = index < plan->nr_events ?
			 sum_event(meter, index, selection) :
			 compute_metric(meter, &plan->metrics[index - plan->nr_events], selection);
	papi_copy_out(value, size, &result, sizeof(result));
	return PAPI_OK;
}

int PAPIX_meter_value(const PAPIX_meter_t *meter, int index, PAPIX_value_t *value, size_t size)
{
	if (!meter || !value)
		return papi_fail_null();
	return get_value(meter, &(struct selection){ NULL, meter->nr_parts }, index, value, size);
}

static int check_part(const PAPIX_meter_t *meter, int index)
{
	if (index < 0 || index >= meter->nr_parts)
		return papi_failf(PAPI_EINVAL, "the meter has no part %d", index);
	return PAPI_OK;
}

int PAPIX_meter_value_of_parts(const PAPIX_meter_t *meter, const int *parts, int nr_parts,
			       int index, PAPIX_value_t *value, size_t size)
{
	int err = meter && parts && value ? PAPI_OK : papi_fail_null();

	for (int i = 0; i < nr_parts && !err; i++)
		err = check_part(meter, parts[i]);
	return err ?: get_value(meter, &(struct selection){ parts, nr_parts }, index, value, size);
}

int PAPIX_meter_num_parts(const PAPIX_meter_t *meter)
{
	return meter ? meter->nr_parts : papi_fail_null();
}

int PAPIX_meter_part(const PAPIX_meter_t *meter, int index, PAPIX_part_t *description, size_t size)
{
	int err = meter && description ? check_part(meter, index) : papi_fail_null();
	const struct part *part;
	PAPIX_part_t result;

	if (err)
		return err;
	part = &meter->parts[index];
	result = (PAPIX_part_t){
		.kind = part->kind,
		.id = part->id,
		.flags = (part->was_read ? PAPIX_PART_WAS_READ : 0) |
			 (part->state != PART_OPEN ? PAPIX_PART_HAS_ENDED : 0) |
			 (part->lacks_threads ? PAPIX_PART_LACKS_THREADS : 0),
	};
	papi_copy_out(description, size, &result, sizeof(result));
	return PAPI_OK;
}
