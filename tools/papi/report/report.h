/* SPDX-License-Identifier: BSD-3-Clause */
/* The reports of papi report, one for each kind of result. */
#ifndef PAPI_TOOL_REPORT_H
#define PAPI_TOOL_REPORT_H

#include "job.h"
#include "profile/options.h"

struct report_options {
	struct job_source source;
	bool json, csv; /* at most one is set */
	const char *html; /* the page to write instead of the tables; NULL for none */
	int top; /* rows of each table: 0 for all, -1 for the report's own default */
	struct profile_options profile;
};

/* These return the exit status. */
int report_recording(const struct report_options *options);
int report_regions(const struct report_options *options);
int report_stat(const struct report_options *options);

#endif
