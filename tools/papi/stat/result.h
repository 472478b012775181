/* SPDX-License-Identifier: BSD-3-Clause */
/* The results of papi stat, as the JSON that papi-stat(1) describes. */
#ifndef PAPI_TOOL_STAT_RESULT_H
#define PAPI_TOOL_STAT_RESULT_H

#include "plan.h"

/* Returns a new object { "seconds", "events", "metrics" }, which takes the reference to @events. */
json_t *make_stat_result(const struct stat_plan *plan, json_t *events, double seconds);

/* Returns the mean of an array of results, with standard deviations if there are several. */
json_t *average_stat_results(const json_t *results);

/*
 * Mark the per-thread counts in @events as partial, and multiply their coverage by @counted_share.
 * The counts are not scaled up, since the uncounted work may differ from the counted work.
 */
void mark_counts_partial(const struct stat_plan *plan, json_t *events, double counted_share);

#endif
