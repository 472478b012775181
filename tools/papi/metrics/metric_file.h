/* SPDX-License-Identifier: BSD-3-Clause */
/* The files that define metrics. */
#ifndef PAPI_TOOL_METRIC_FILE_H
#define PAPI_TOOL_METRIC_FILE_H

#include "embedded_file.h"

/* The only name in a formula that is not an event. */
#define ELAPSED_TIME "seconds"

/* The files of built_in/, embedded by the build. The array ends with a zeroed entry. */
extern const struct embedded_file built_in_metrics[];

#endif
