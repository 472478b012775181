/* SPDX-License-Identifier: BSD-3-Clause */
/* Arithmetic on the results of papi stat, which are the JSON that papi-stat(1) describes. */
#ifndef PAPI_TOOL_STAT_RESULT_H
#define PAPI_TOOL_STAT_RESULT_H

#include "metrics/metric.h"

/*
 * Returns the value of the metric that the row @definition describes, or NaN. @events is an array of
 * rows with "name" and "count". Unless it is NULL, *@has_inputs says whether all inputs have rows.
 */
double compute_stat_metric(const json_t *definition, const json_t *events, double seconds,
			   bool *has_inputs);

/*
 * Set the "metrics" of @result and of its "parts", from their "events" and the result's "seconds".
 * @definitions is an array of rows of metrics, and may be the result's own.
 */
void set_stat_metrics(json_t *result, json_t *definitions);
/* Find the "bottleneck" anew, after the values of the metrics have changed. */
void set_stat_bottleneck(json_t *result);

/*
 * Add to the @counts of @pass, which is numbered from 1, the events of the result of the @earlier
 * passes. The times become the means of all these passes, and each event gets a "time_ratio".
 */
void add_earlier_passes(json_t *counts, const json_t *earlier, int pass);
/* Mark the events of @pass, and the metrics that use them, as lacking some of the work. */
void mark_pass_partial(json_t *result, int pass);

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
