/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The contents of the region report and of its journal; docs/high-level.md describes both formats.
 * The functions write the members of a document that the caller begins and ends. They write the
 * present cuts (see cut.h), take no lock and allocate no memory.
 */
#ifndef PAPI_API_HIGH_LEVEL_REPORT_H
#define PAPI_API_HIGH_LEVEL_REPORT_H

#include "base/launch.h"
#include "json.h"

struct report_header {
	struct launch launch;
	const char *run; /* the run's ID */
	const char *cut_short; /* why the process does not reach its exit, or NULL */
	bool distrusts_cycles; /* the kernel no longer takes the cycle counter for a clock */
};

void papi_report_put_whole(struct json *json, const struct report_header *header);

/* The first line of a journal. */
void papi_report_put_header(struct json *json, const struct report_header *header);

/* A later line: what has changed since the cuts were saved, or with totals everything. */
void papi_report_put_changes(struct json *json, const struct report_header *header);

#endif
