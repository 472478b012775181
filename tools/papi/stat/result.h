/* SPDX-License-Identifier: BSD-3-Clause */
/* The results of papi stat, as the JSON that papi-stat(1) describes. */
#ifndef PAPI_TOOL_STAT_RESULT_H
#define PAPI_TOOL_STAT_RESULT_H

#include "plan.h"

/* { "seconds", "events", "metrics" }. It takes over @events. */
json_t *make_stat_result(const struct stat_plan *plan, json_t *events, double seconds);

/* The means of an array of such, with their standard deviations if there are several. */
json_t *average_stat_results(const json_t *results);

/*
 * Mark the counts of threads in @events as lacking some of the work. They are not scaled, since
 * the missing work may be of another kind; their coverage is multiplied by @counted_share.
 */
void mark_counts_partial(const struct stat_plan *plan, json_t *events, double counted_share);

#endif
