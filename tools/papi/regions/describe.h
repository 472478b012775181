/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The document of "papi report DIR --json", from which its tables and charts are made too.
 * papi-report(1) describes its keys.
 */
#ifndef PAPI_REGIONS_DESCRIBE_H
#define PAPI_REGIONS_DESCRIBE_H

#include "merge.h"

/*
 * Returns the document with the @top longest regions, which always include their ancestors, or with
 * all regions if @top is 0.
 */
json_t *describe_tree(const struct run *run, const struct tree *tree, size_t top);

/*
 * Print that document on standard output, with only one region in memory at a time. Takes the
 * reference to @roofline, which may be NULL.
 */
void print_tree_json(const struct run *run, const struct tree *tree, size_t top, json_t *roofline);

/* Returns a new array with the document's "warnings". */
json_t *describe_warnings(const struct run *run, const struct tree *tree);

/* Returns the whole document for the reports at @source. Exits if none can be read. */
json_t *describe_regions(const struct job_source *source);

#endif
