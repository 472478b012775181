/* SPDX-License-Identifier: BSD-3-Clause */
/* The two reports of papi report: a recording's profile (profile/) and regions (regions/). */
#ifndef PAPI_TOOL_REPORT_H
#define PAPI_TOOL_REPORT_H

#include <stdbool.h>

struct report_options {
	const char *path;
	bool json;
	const char *html; /* the page to write instead of the tables; NULL for none */
	int top; /* rows of each table: 0 for all, -1 for the report's own default */
};

/* Whether the file @path is a recording, judged by its first bytes and not by its name. */
bool is_recording(const char *path);

/* Both return the exit status. */
int report_recording(const struct report_options *options);
int report_regions(const struct report_options *options);

#endif
