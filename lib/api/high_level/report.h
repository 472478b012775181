/* SPDX-License-Identifier: BSD-3-Clause */
/* The report's text; docs/high-level.md describes it. */
#ifndef PAPI_API_HIGH_LEVEL_REPORT_H
#define PAPI_API_HIGH_LEVEL_REPORT_H

#include <stdio.h>

#include "recorder.h"

/* With the library's lock held. The caller looks for errors of @file. */
int papi_report_write(FILE *file, const struct recorder *recorders, const char *run);

#endif
