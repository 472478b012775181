/* SPDX-License-Identifier: BSD-3-Clause */
/* The part of a profile that describes the run, and the warnings about its reliability. */
#ifndef PAPI_PROFILE_SUMMARY_H
#define PAPI_PROFILE_SUMMARY_H

#include "job.h"
#include "options.h"
#include "rows.h"

/* Start with a zeroed struct, and set the first two members. */
struct summary {
	const struct profile_options *options;
	bool has_ranks; /* the recordings are those of a run */
	int shown_event; /* the position of the event that the tables are of */
	struct tally selected; /* its samples that pass the filters; the caller adds them up */
	json_t *facts; /* the command and the sampling, from the first recording */
	char *settings; /* the events and their periods, which all recordings must share */
	/* The sums, the longest time, the worst precision and coverage, and the first failure. */
	struct recording all;
	bool is_cut_short;

	struct rank_warning *warnings;
	size_t nr_warnings;
	json_t *warning_indexes; /* maps a warning's text without its numbers to its index */
};

/*
 * Add the recording of @rank, in ascending order of the ranks. Returns NULL, or, as a new string,
 * why its samples cannot be added to those of the earlier recordings.
 */
char *add_to_summary(struct summary *summary, const struct recording *recording, long long rank);
/* Returns a new profile that has no tables yet, and frees what @summary holds. */
json_t *finish_summary(struct summary *summary, const struct job *job);

/* Set the keys that say how @recording ended: seconds, complete, exit_code and signal. */
void describe_ending(json_t *object, const struct recording *recording);
void add_warning(json_t *profile, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
