/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The library's metrics as the JSON rows that results store. A row has all that is needed to compute
 * the metric again, since results are merged on machines that have other processors.
 */
#ifndef PAPI_TOOL_METRIC_H
#define PAPI_TOOL_METRIC_H

#include <jansson.h>

#include "tool.h"

/* The number of definitions for PAPIX_get_metric(). Exits on failure. */
int count_metrics(void);

/* Returns a new row without a value. */
json_t *describe_metric(const PAPIX_metric_t *metric);
/* The reverse. The strings belong to @row, and are empty where it has none. */
PAPIX_metric_t metric_of_row(const json_t *row);

/* Returns NULL if @names lack an event of the formula, or if a damaged file has garbled @text. */
PAPIX_formula_t *bind_formula(const char *text, const char *const *names, int nr_names);

/*
 * @reasons maps the name of each metric that is left out to the reason. Returns a new array of
 * sentences, one for each reason.
 */
json_t *explain_left_out(const json_t *reasons);

#endif
