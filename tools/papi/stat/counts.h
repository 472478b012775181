/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading the sets of a meter, and summing their counts for the target and for each part. */
#ifndef PAPI_TOOL_STAT_COUNTS_H
#define PAPI_TOOL_STAT_COUNTS_H

#include "meter.h"

/*
 * Returns a new object with "events", which has an object for each event of the plan, and with
 * "parts" if there is a breakdown. An event whose "count" is null has an "error". The counts cover
 * the time since the start, or since the previous call that had @resets set.
 */
json_t *take_stat_counts(struct stat_meter *meter, bool resets);

/* Read @set for the last time, and keep its counts in its part. */
void keep_last_counts(struct stat_meter *meter, const struct metered_set *set);
/* Give all counts of the part number @part the error @error. */
void keep_error(struct stat_meter *meter, int part, const char *error);
void free_last_counts(const struct stat_meter *meter, struct metered_part *part);

#endif
