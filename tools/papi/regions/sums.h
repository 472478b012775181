/* SPDX-License-Identifier: BSD-3-Clause */
/* The sums over some calls of one region: over one call, a thread, a rank, a host or the run. */
#ifndef PAPI_REGIONS_SUMS_H
#define PAPI_REGIONS_SUMS_H

#include "region_reader/rank.h"

/* The statistics of one field, which is a clock or an event. */
struct tally {
	long double sum, min, max;
	long long calls; /* the region's own calls that have a value */
	double nsec; /* the time over which @sum was counted; NaN if that is not known */
	double idle_nsec; /* the time of the calls in which multiplexing never scheduled the event */
	float missed; /* the largest value.missed of any call */
	bool has_value, real;
	bool partial; /* some calls have no value */
	bool was_passed_over; /* in some of those, only because multiplexing never scheduled it */
	bool gaps; /* some of the others have values of other events, so ratios would be wrong */
	bool chosen; /* threads shared the event, and one thread's count stands for all */
};

struct sums {
	long long calls, incomplete_calls;
	bool has_counts; /* some call has the value of an event */
	int nr_tallies;
	struct tally *tallies; /* indexed like the fields */
};

/* Fill in @sums for one record. @tree_fields maps the indexes of its fields to those of @fields. */
void sum_record(struct sums *sums, const struct record *record, const struct field *fields,
		const int *tree_fields);

/*
 * Add @from to @into. Both lie within one unit of @common: one thread, one process or one node. An
 * event whose scope is that wide or wider is then seen by both, and counts once. For sums of
 * different nodes, @common is NR_SCOPES.
 */
void add_sums(struct sums *into, const struct sums *from, const struct field *fields,
	      enum scope common);

/* Add to @into the counts that other threads made for it: those events that count one thread. */
void add_worker_sums(struct sums *into, const struct sums *from, const struct field *fields);

/* Returns an empty tally if @sums has no value for @field. */
const struct tally *tally_of(const struct sums *sums, int field);
/* Returns the sum, or for an instant event the mean. @tally must have a value. */
long double tally_value(const struct tally *tally, const struct field *field);
/* Returns "exact", "estimate" or "partial". @estimate: there is a further reason for doubt. */
const char *tally_status(const struct tally *tally, bool estimate);

/* Returns the unit for which @field has one count. The readings of a level are never shared. */
static inline enum scope counted_per(const struct field *field)
{
	return field->instant ? SCOPE_THREAD : field->scope;
}

/* Whether @field counts the work of the thread that reads it. */
static inline bool is_own_count(const struct field *field)
{
	return !field->instant && field->scope == SCOPE_THREAD;
}

#endif
