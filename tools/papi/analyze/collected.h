/* SPDX-License-Identifier: BSD-3-Clause */
/* The files that cat_collect has written. */
#ifndef PAPI_ANALYZE_COLLECTED_H
#define PAPI_ANALYZE_COLLECTED_H

#include "measure.h"

/*
 * Deliver each event of these files and directories as @survey would, holding
 * only one at a time. A damaged file is named and skipped; returns their number.
 */
int read_collected(const struct survey *survey, char *const *paths, int nr_paths);

#endif
