/* SPDX-License-Identifier: BSD-3-Clause */
/* The document of "papi report DIR --json", from which its tables and charts are made too. */
#ifndef PAPI_REGIONS_DESCRIBE_H
#define PAPI_REGIONS_DESCRIBE_H

#include "region_reader/run.h"
#include "tree.h"

#define NSEC_PER_SECOND 1e9

/*
 * Returns the document, whose keys papi-report(1) describes. It holds the @top longest regions,
 * which always include their ancestors, or all regions if @top is 0.
 */
json_t *describe_tree(const struct run *run, const struct tree *tree, size_t top);

#endif
