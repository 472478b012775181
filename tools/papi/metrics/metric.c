// SPDX-License-Identifier: BSD-3-Clause
/* Computing metrics from event counts. */
#include <fnmatch.h>
#include <math.h>

#include "document.h"
#include "formula.h"
#include "metric.h"
#include "metric_file.h"
#include "table.h"

struct evaluation {
	const json_t *counts;
	double seconds;
	bool incomplete;
};

bool is_metric_input(const char *input, const char *event)
{
	return strchr(input, '*') ? !fnmatch(input, event, FNM_CASEFOLD) :
				    !strcasecmp(input, event);
}

static double sum_of_matches(const char *input, const json_t *counts)
{
	const json_t *count = json_object_get(counts, input);
	double sum = NAN;
	const char *event;

	if (json_is_number(count))
		return json_number_value(count);
	json_object_foreach((json_t *)counts, event, count) {
		if (!is_metric_input(input, event))
			continue;
		/* If a matching event has no count, the sum would be too small. */
		if (!json_is_number(count))
			return NAN;
		sum = json_number_value(count) + (isnan(sum) ? 0 : sum);
		if (!strchr(input, '*'))
			break;
	}
	return sum;
}

static double value_of(const char *name, void *context)
{
	struct evaluation *evaluation = context;
	double value = strcmp(name, ELAPSED_TIME) ? sum_of_matches(name, evaluation->counts) :
						    evaluation->seconds;

	evaluation->incomplete |= isnan(value);
	return value;
}

json_t *describe_metric(const struct metric *metric, double value)
{
	return json_pack("{ss so so ss ss}", "name", metric->name, "group",
			 json_text(metric->group), "value", json_number(value), "unit",
			 metric->unit, "description", metric->description);
}

json_t *evaluate_metric(const struct metric *metric, const json_t *counts, double seconds)
{
	struct evaluation evaluation = { .counts = counts, .seconds = seconds };
	double value;

	if (evaluate_formula(metric->formula, value_of, &evaluation, &value) ||
	    evaluation.incomplete)
		return NULL;
	return describe_metric(metric, value);
}

json_t *evaluate_metrics(const json_t *counts, double seconds)
{
	json_t *rows = json_array(), *done = json_object();

	for (const struct metric *metric = first_metric(); metric; metric = metric->next) {
		json_t *row = json_object_get(done, metric->name) ?
				      NULL :
				      evaluate_metric(metric, counts, seconds);

		if (row) {
			json_object_set(done, metric->name, row);
			json_array_append_new(rows, row);
		}
	}
	json_decref(done);
	return rows;
}
