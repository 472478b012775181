/* SPDX-License-Identifier: BSD-3-Clause */
/* Which metrics this machine has the events for. The library must have been started. */
#ifndef PAPI_TOOL_METRIC_INPUT_H
#define PAPI_TOOL_METRIC_INPUT_H

#include "metric.h"

/* Whether an earlier one in its group has the same name. */
bool is_later_formula(const struct metric *metric);

/*
 * The first of @metric and its later formulas whose inputs can be counted, with
 * their names in the array @events. Or NULL, with a new string in @reason.
 */
const struct metric *choose_formula(const struct metric *metric, json_t *events, char **reason);

#endif
