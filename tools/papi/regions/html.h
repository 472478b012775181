/* SPDX-License-Identifier: BSD-3-Clause */
/* The page of "papi report DIR --html". */
#ifndef PAPI_REGIONS_HTML_H
#define PAPI_REGIONS_HTML_H

#include "roofline/results.h"
#include "tree.h"

void write_region_page(const char *path, const struct tree *tree, const json_t *document,
		       const struct roofline *roofline);

#endif
