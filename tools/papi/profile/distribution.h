/* SPDX-License-Identifier: BSD-3-Clause */
/* How the samples of each function are distributed: over time, and over the ranks of a run. */
#ifndef PAPI_PROFILE_DISTRIBUTION_H
#define PAPI_PROFILE_DISTRIBUTION_H

#include "code.h"
#include "profile.h"
#include "spread.h"

#define MAX_INTERVALS 120

struct distribution {
	const struct sampled_code *code;
	uint64_t interval, nr_intervals; /* the interval is in milliseconds */
	/* A series for each charted function, and one for all the others. */
	long long over_time[CHARTED_FUNCTIONS + 1][MAX_INTERVALS];

	long long *ranks; /* the numbers of the ranks that have been added */
	size_t nr_ranks;
	struct spread total, *spreads; /* of all samples, and for each sampled function */
	/* An array with the samples of each rank: for each charted function, and for all samples. */
	json_t *over_ranks[CHARTED_FUNCTIONS + 1];
};

/* Call this after add_code_tables(). No sample may be later than @nanoseconds. */
void start_distribution(struct distribution *distribution, const struct sampled_code *code,
			long long nanoseconds);
void add_to_timeline(struct distribution *distribution, const struct sampled_function *function,
		     uint32_t milliseconds);
/* @functions has the samples of @rank by the position of their function. */
void add_rank_to_distribution(struct distribution *distribution, long long rank,
			      const struct key_counts *functions);
/* Add the timeline to @profile, and the spreads if it has ranks. Frees what @distribution holds. */
void finish_distribution(struct distribution *distribution, json_t *profile);

#endif
