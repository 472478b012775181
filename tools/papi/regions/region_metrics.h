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
	PAPIX_metric_t definition; /* its strings belong to the library, or to a stored row */
	PAPIX_formula_t *formula; /* bound to the indexes of the fields */
	int id; /* the same for all formulas of one metric */
	enum scope scope; /* the widest of its inputs */
	bool may_lack_events; /* it sums a glob, of whose events the user may have listed only some */
	bool is_mixed; /* its inputs have different scopes */
};

/* A zeroed struct is empty. */
struct region_metrics {
	struct region_metric *items;
	int count;
	int nr_fields; /* how many fields the items were chosen for */
	json_t *ids; /* maps a metric's name to its id */
	/* The metrics of PAPI_METRICS, by name. One whose formula differs between ranks is null. */
	json_t *stored;
	json_t *left_out; /* maps the name of each that some rank could not count to the reason */
};

/*
 * Choose the formulas for @fields. Call this for each rank, with its @header. If the ranks have
 * asked for metrics, the formulas are those; otherwise all that this machine's metric files have.
 */
void choose_region_metrics(struct region_metrics *metrics, const json_t *header,
			   const struct field *fields, int nr_fields);
void free_region_metrics(struct region_metrics *metrics);

/* Append to @warnings why metrics that were asked for have no values. */
void explain_region_metrics(const struct region_metrics *metrics, json_t *warnings);

struct metric_value {
	const struct region_metric *metric;
	double value; /* NaN after a division by 0 */
	bool is_exact;
};

/* Returns a new array of the values that @sums gives, which ends with a zeroed entry. */
struct metric_value *evaluate_region_metrics(const struct region_metrics *metrics,
					     const struct sums *sums,
					     enum time_quality time_quality);

#endif
