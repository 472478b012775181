/* SPDX-License-Identifier: BSD-3-Clause */
/* The document of "papi report DIR --json", from which its tables and charts are made too. */
#ifndef PAPI_REGIONS_DESCRIBE_H
#define PAPI_REGIONS_DESCRIBE_H

#include "region_reader/run.h"
#include "tree.h"

#define NSEC_PER_SECOND 1e9

/*
 * It has the @top regions that took longest, and so their ancestors; all for 0.
 * papi-report(1) has the keys.
 */
json_t *describe_tree(const struct run *run, const struct tree *tree, size_t top);

#endif
