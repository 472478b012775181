/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the reader of a run's reports must be told: ranks that were cut short, threads without
 * counts, and other problems. What many ranks have in common is said once, with the ranks.
 */
#ifndef PAPI_REGION_READER_NOTICES_H
#define PAPI_REGION_READER_NOTICES_H

#include "rank.h"

enum notice_kind {
	NOTICE_CUT_SHORT,
	NOTICE_UNCOUNTED,
	NOTICE_PROBLEM,
	NOTICE_PROGRAM, /* worth a warning only if there are several */
	NR_NOTICE_KINDS
};

/* Each kind has its own limit, so that many problems cannot crowd out a rank that was cut short. */
#define MAX_NOTICES 20

struct notice {
	char *text;
	long long count; /* of ranks, of threads, or of the times that the problem arose */
	long long *ranks;
	size_t nr_ranks;
	char *first_threads; /* for NOTICE_UNCOUNTED: names the threads of ranks[0] */
};

/* A zeroed struct is empty. The last notice of each kind stands for all beyond the limit. */
struct notices {
	struct notice of_kind[NR_NOTICE_KINDS][MAX_NOTICES + 1];
	json_t *uncounted; /* [ { "rank", "threads", "reason" } ], or NULL */
};

void add_notices(struct notices *notices, const struct rank *rank);
void free_notices(struct notices *notices);

/* Append a sentence for each notice to the array @warnings. @nr_ranks were read in all. */
void add_notice_warnings(const struct notices *notices, int nr_ranks, json_t *warnings);
/* Add the keys "cut_short" and "uncounted" of papi-report(1) to @document. */
void describe_notices(const struct notices *notices, json_t *document);

#endif
