/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The rows of a profile's tables. Each is a JSON object that begins with a share, samples and an
 * estimate.
 */
#ifndef PAPI_PROFILE_ROWS_H
#define PAPI_PROFILE_ROWS_H

#include <jansson.h>

/*
 * Samples, and the number of events that they stand for. Shares are computed from the estimates,
 * because each sample has a period of its own if the recording was made at a rate.
 */
struct tally {
	long long samples;
	double estimate;
};

static inline void add_tally(struct tally *sum, struct tally term)
{
	sum->samples += term.samples;
	sum->estimate += term.estimate;
}

static inline double share_of(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

/* Add an empty table to @profile, and return it. */
json_t *add_table(json_t *profile, const char *key);
/* Returns a row without samples. */
json_t *new_row(void);
/* Append a new row to the array @rows, and return it. */
json_t *add_row(json_t *rows);
void add_samples(json_t *row, struct tally tally);
/* Sort @rows stably by their member @key, the largest first, and set their shares of @whole. */
void sort_rows_by(json_t *rows, const char *key, double whole);
/* Sort the table @key of @profile by its estimates, and set their shares of the profile's. */
void sort_table(json_t *profile, const char *key);

/* Set the member @key of @row to @text, which may be NULL, and free @text. */
void set_new_text(json_t *row, const char *key, char *text);
/* Give @row the member @key of @source. */
void copy_member(json_t *row, const json_t *source, const char *key);

#endif
