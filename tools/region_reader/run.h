/* SPDX-License-Identifier: BSD-3-Clause */
/* The region reports of one run, read one at a time. */
#ifndef PAPI_REGION_READER_RUN_H
#define PAPI_REGION_READER_RUN_H

#include "job.h"
#include "notices.h"

#define DEFAULT_DIRECTORY "papi_hl_output"

/* Flags of read_run(). */
#define KEEP_WHOLE 1 /* fill in rank.whole */
#define BY_HOST 2 /* read host by host, and not in the order of the ranks */

struct run {
	struct job job;
	struct notices notices;
};

/* Whether @path is named like a report of regions. */
bool is_rank_file(const char *path);

/*
 * Find the reports. @path is one report, a directory of reports, or the parent of a
 * DEFAULT_DIRECTORY. Exits if there is no report.
 */
void open_run(struct run *run, const char *path);
/* As open_run(), also for a list of files. */
void open_run_at(struct run *run, const struct job_source *source);
void close_run(struct run *run);

typedef void visit_rank_fn(void *data, const struct rank *rank);

/*
 * Read each report and call @visit with it. A damaged file is skipped with a warning on standard
 * error. Exits if every file is damaged.
 */
void read_run(struct run *run, int flags, visit_rank_fn *visit, void *data);

/* Returns a new JSON array with the text of each warning about the reports that were read. */
json_t *describe_problems(const struct run *run);

#endif
