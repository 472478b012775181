/* SPDX-License-Identifier: BSD-3-Clause */
/* Writing the region report. docs/high-level.md describes the format. */
#ifndef PAPI_API_HIGH_LEVEL_REPORT_H
#define PAPI_API_HIGH_LEVEL_REPORT_H

#include <stdio.h>

#include "recorder.h"

/* The caller holds the library lock, and checks @file for write errors afterwards. */
int papi_report_write(FILE *file, const struct recorder *recorders, const char *run);

#endif
