/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading the result files that cat_collect has written. */
#ifndef PAPI_ANALYZE_COLLECTED_H
#define PAPI_ANALYZE_COLLECTED_H

#include "cat/measure.h"

/*
 * Read the result files and directories in @paths, and call survey->deliver() for each event, as
 * run_survey() would. Only one event is in memory at a time. A damaged file is skipped with a
 * warning. Returns the number of skipped files.
 */
int read_collected(const struct survey *survey, char *const *paths, int nr_paths);

#endif
