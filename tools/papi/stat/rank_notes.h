/* SPDX-License-Identifier: BSD-3-Clause */
/* What a report must say of some of a run's ranks. Each text is kept once, with its ranks. */
#ifndef PAPI_TOOL_STAT_RANK_NOTES_H
#define PAPI_TOOL_STAT_RANK_NOTES_H

#include "job.h"

/* Notes can differ from rank to rank, so a large job could otherwise give thousands of warnings. */
#define MAX_RANK_NOTES 32

/* Start zeroed, except for @job. */
struct rank_notes {
	const struct job *job;
	int count;
	long long nr_dropped;
	struct rank_note {
		char *text;
		bool *applies; /* to each of the job's files */
	} list[MAX_RANK_NOTES];
};

void add_rank_note(struct rank_notes *notes, const struct job_file *file, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Append a sentence such as "ranks 0-3: TEXT" for each note to @warnings. */
void report_rank_notes(const struct rank_notes *notes, json_t *warnings);
void free_rank_notes(struct rank_notes *notes);

/* Returns the ranks whose entry in @applies is true, which has one for each of the job's files. */
struct rank_list list_files(const struct job *job, const bool *applies);

#endif
