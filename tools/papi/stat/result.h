/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Arithmetic on the results of papi stat, which are the JSON that papi-stat(1) describes. Nothing
 * here needs libpapi, so it serves for stored results too.
 */
#ifndef PAPI_TOOL_STAT_RESULT_H
#define PAPI_TOOL_STAT_RESULT_H

#include "metrics/metric.h"

/* Returns a new row of "metrics" without a value. It has the formula, for later computations. */
json_t *define_stat_metric(const struct metric *metric);

/*
 * Returns the value of the metric that the row @definition describes, or NaN. @counts maps names of
 * events to numbers or null. Unless it is NULL, *@has_inputs says whether all inputs were numbers.
 */
double compute_stat_metric(const json_t *definition, const json_t *counts, double seconds,
			   bool *has_inputs);

/*
 * Set the "metrics" of @result and of its "parts", from their "events" and the result's "seconds".
 * @definitions is an array of rows of metrics, and may be the result's own.
 */
void set_stat_metrics(json_t *result, json_t *definitions);

/* Returns the mean of an array of results, with standard deviations if there are several. */
json_t *average_stat_results(const json_t *results);
/* Returns the sample standard deviation of an array, or NaN unless all @values are numbers. */
double deviation_of(const json_t *values);

/*
 * Returns a new result: @interval, without its parts, and with the counts and the time of @earlier
 * added. @earlier is such a sum, or NULL. Returns NULL if the two have different events.
 */
json_t *add_stat_interval(const json_t *earlier, const json_t *interval);

/* Returns a new JSON number. It is an integer if both terms are, and null if either is null. */
json_t *add_counts(const json_t *a, const json_t *b);
/* Give the row @sum the lower coverage of the two rows, and any mark or error that @row has. */
void take_worst_marks(json_t *sum, const json_t *row);

/*
 * Mark the event @row as partial, and multiply its coverage by @counted_share. The count is not
 * scaled up, since the uncounted work may differ from the counted work.
 */
void mark_partial(json_t *row, double counted_share);

#endif
