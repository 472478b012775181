/* SPDX-License-Identifier: BSD-3-Clause */
/* A stored result of papi stat, as the document that papi report --json prints. */
#ifndef PAPI_TOOL_STAT_LOAD_H
#define PAPI_TOOL_STAT_LOAD_H

#include <jansson.h>

#define DEFAULT_STAT_DIRECTORY "papi_stat_output"
#define DEFAULT_SLOWEST_RANKS 5

struct job_source;
struct merged_stat;

/*
 * Returns a new document for the result at @source; papi-stat(1) describes it. Exits if
 * there is no usable result. Prints only the warnings about files that are skipped.
 */
json_t *load_stat_result(const struct job_source *source);

/*
 * The same for a run that has been read. Call it only once. The document has "ranks" if it merges a
 * launch's ranks, and then lists the @nr_slowest slowest, or all if that is 0.
 */
json_t *describe_merged_stat(struct merged_stat *run, int nr_slowest);

#endif
