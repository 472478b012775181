/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Metrics: named formulas over events and elapsed time. Each file defines a
 * group of them; papi-stat(1) has the format. None of this needs the library.
 */
#ifndef PAPI_TOOL_METRIC_H
#define PAPI_TOOL_METRIC_H

#include <jansson.h>
#include <stdbool.h>

/* Several in a group may have one name. The first whose inputs are there is used. */
struct metric {
	const char *group, *name, *formula;
	const char *unit, *description; /* may be empty */
	json_t *inputs; /* an array of the events' names, which may hold a '*' */
	const struct metric *next;
};

/* The user's, the site's and the built-in ones. A bad file is reported once, and skipped. */
const struct metric *first_metric(void);

/*
 * @counts maps events' names to numbers, and @seconds is the elapsed time, or
 * NAN. Returns a new array with { "name", "group", "value", "unit",
 * "description" } for each metric whose inputs are all there. A value is null
 * after a division by 0. One whose unit is "%" goes from 0 to 100.
 */
json_t *evaluate_metrics(const json_t *counts, double seconds);

/* One such object, or NULL if an input is missing. */
json_t *evaluate_metric(const struct metric *metric, const json_t *counts, double seconds);
json_t *describe_metric(const struct metric *metric, double value);

/* Whether @event is the @input, or one of those that it sums. */
bool is_metric_input(const char *input, const char *event);

#endif
