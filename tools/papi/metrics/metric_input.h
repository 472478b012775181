/* SPDX-License-Identifier: BSD-3-Clause */
/* Which metrics this machine has the events for. Call init_library() first. */
#ifndef PAPI_TOOL_METRIC_INPUT_H
#define PAPI_TOOL_METRIC_INPUT_H

#include "metric.h"

/* Whether @metric is an alternative formula: an earlier entry of its group has the same name. */
bool is_later_formula(const struct metric *metric);

/*
 * Returns the first formula, among @metric and its later alternatives, whose events can all be
 * counted, and puts the events' names in the empty array @events. If there is no such formula,
 * returns NULL and sets *@reason to a new string.
 */
const struct metric *choose_formula(const struct metric *metric, json_t *events, char **reason);

#endif
