/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Metrics: named formulas over event counts and elapsed time. Each metric file defines one group of
 * metrics; papi-stat(1) has the format. These functions do not need libpapi.
 */
#ifndef PAPI_TOOL_METRIC_H
#define PAPI_TOOL_METRIC_H

#include <jansson.h>
#include <stdbool.h>

/*
 * One formula for a metric. A group may have several formulas with the same name, as alternatives:
 * the first whose events are all available is used.
 */
struct metric {
	const char *group, *name, *formula;
	const char *unit, *description; /* may be empty */
	json_t *inputs; /* the event names in the formula; a name may have a '*' wildcard */
	const struct metric *next;
};

/*
 * Returns the list of all metrics: the user's, the site's, then the built-in metrics. The first
 * call loads the files, and skips a bad file with a warning.
 */
const struct metric *first_metric(void);

/*
 * Compute every metric whose inputs are all in @counts, an object that maps event names to numbers.
 * @seconds is the elapsed time, or NAN if unknown. Returns a new array of objects { "name",
 * "group", "value", "unit", "description" }. "value" is null after a division by 0, and ranges from
 * 0 to 100 if the unit is "%".
 */
json_t *evaluate_metrics(const json_t *counts, double seconds);

/* As evaluate_metrics(), for one metric. Returns NULL if an input is missing. */
json_t *evaluate_metric(const struct metric *metric, const json_t *counts, double seconds);
json_t *describe_metric(const struct metric *metric, double value);

/*
 * Whether @event matches @input, a name from a formula. A wildcard stands for the sum of its
 * matches.
 */
bool is_metric_input(const char *input, const char *event);

#endif
