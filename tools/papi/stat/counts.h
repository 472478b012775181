/* SPDX-License-Identifier: BSD-3-Clause */
/* Turning a reading of the meter into the rows of a result. */
#ifndef PAPI_TOOL_STAT_COUNTS_H
#define PAPI_TOOL_STAT_COUNTS_H

#include "targets.h"

/*
 * Returns a new object with "events", which has an object for each event of the plan, and with
 * "parts" if there is a breakdown. An event whose "count" is null has an "error". The counts cover
 * the time since the start, or since the previous call that had @resets set.
 */
json_t *take_stat_counts(struct stat_targets *targets, bool resets);

#endif
