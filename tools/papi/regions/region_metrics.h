/* SPDX-License-Identifier: BSD-3-Clause */
/* The metrics of a region, computed only from sums that can give a right result. */
#ifndef PAPI_REGIONS_REGION_METRICS_H
#define PAPI_REGIONS_REGION_METRICS_H

#include "metrics/metric.h"
#include "sums.h"

enum time_quality {
	TIME_EXACT,
	TIME_ESTIMATED,
	TIME_UNKNOWN /* too doubtful for a rate */
};

/* A formula whose events are all among the fields of the run. */
struct region_metric {
	const struct metric *formula;
	int id; /* the same for all formulas of one metric */
	int *inputs, nr_inputs; /* the indexes of the fields that it uses */
	enum scope scope; /* the widest of its inputs */
	bool is_mixed; /* its inputs have different scopes */
	bool uses_time;
};

/* A zeroed struct is empty. */
struct region_metrics {
	struct region_metric *items;
	int count;
	int nr_fields; /* how many fields the items were chosen for */
	json_t *ids; /* maps a metric's name to its id */
};

/* Choose the formulas for @fields. Call this again when fields have been added. */
void choose_region_metrics(struct region_metrics *metrics, const struct field *fields,
			   int nr_fields);
void free_region_metrics(struct region_metrics *metrics);

struct metric_value {
	const struct region_metric *metric;
	double value; /* NaN after a division by 0 */
	bool is_exact;
};

/* Returns a new array of the values that @sums gives, which ends with a zeroed entry. */
struct metric_value *evaluate_region_metrics(const struct region_metrics *metrics,
					     const struct field *fields, const struct sums *sums,
					     enum time_quality time_quality);

#endif
