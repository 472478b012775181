/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading one file that papi stat has written. */
#ifndef PAPI_TOOL_STAT_READ_H
#define PAPI_TOOL_STAT_READ_H

#include "job.h"

/*
 * Returns the result in @file: its only document, the sum of its intervals, or the last line of a
 * journal. Each event and metric in it has a name. On failure, returns NULL and sets *@error to a
 * new string.
 */
json_t *read_stat_file(const struct job_file *file, char **error);

#endif
