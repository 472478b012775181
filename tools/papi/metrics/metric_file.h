/* SPDX-License-Identifier: BSD-3-Clause */
/* The files that define metrics. */
#ifndef PAPI_TOOL_METRIC_FILE_H
#define PAPI_TOOL_METRIC_FILE_H

/* The only name in a formula that is not an event. */
#define ELAPSED_TIME "seconds"

/* The build makes this list from metrics/. It ends with an empty one. */
extern const struct built_in_metrics {
	const char *path, *text;
} built_in_metrics[];

#endif
