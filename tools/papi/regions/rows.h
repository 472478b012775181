/* SPDX-License-Identifier: BSD-3-Clause */
/* The rows of "papi report DIR --csv". They are printed while the reports are read. */
#ifndef PAPI_REGIONS_ROWS_H
#define PAPI_REGIONS_ROWS_H

#include "merge.h"

void print_region_header(void);
/* For merge_options.watch. */
void print_region_rows(const struct share *share);

#endif
