/* SPDX-License-Identifier: BSD-3-Clause */
/* The options of papi report that apply only to recordings: filters, and outputs of stacks. */
#ifndef PAPI_PROFILE_OPTIONS_H
#define PAPI_PROFILE_OPTIONS_H

#include "recording.h"
#include "tool.h"

#define OPTION_FUNCTION LONG_ONLY(50)
#define OPTION_RANK LONG_ONLY(51)
#define OPTION_THREAD LONG_ONLY(52)
#define OPTION_TIME LONG_ONLY(53)
#define OPTION_SAMPLED_EVENT LONG_ONLY(54)
#define OPTION_NO_INLINE LONG_ONLY(55)
#define OPTION_FOLDED LONG_ONLY(56)
#define OPTION_PPROF LONG_ONLY(57)

/* clang-format off */
#define PROFILE_OPTIONS \
	{ OPTION_FUNCTION, "function", "GLOB", "profiles: show this function's callers and callees" }, \
	{ OPTION_RANK, "rank", "LIST", "profiles: only these ranks, such as 0-3,7" }, \
	{ OPTION_THREAD, "thread", "LIST", "profiles: only the threads with these IDs, or \"main\"" }, \
	{ OPTION_TIME, "time", "RANGE", "profiles: only these seconds, such as 1.5-4 or 10-" }, \
	{ OPTION_SAMPLED_EVENT, "event", "EVENT", "profiles: show EVENT instead of the first event" }, \
	{ OPTION_NO_INLINE, "no-inline", NULL, "profiles: leave inlined functions out of the stacks" }, \
	{ OPTION_FOLDED, "folded", NULL, "profiles: print folded stacks, for flame graphs" }, \
	{ OPTION_PPROF, "pprof", "FILE", "profiles: write a file for pprof instead of tables" }
/* clang-format on */

/* The texts are the options' arguments. A zeroed struct selects all samples of the first event. */
struct profile_options {
	const char *function, *ranks, *threads, *time, *event, *pprof;
	long long from, until; /* @time in nanoseconds */
	bool omits_inlined, folded;
	bool is_used; /* any of the options was given */
};

/* Store the option @key, unless it is none of PROFILE_OPTIONS. Exits on a bad argument. */
void take_profile_option(struct profile_options *options, int key);

bool selects_rank(const struct profile_options *options, long long rank);
/* Does @sample pass the filters on threads and time? */
bool selects_sample(const struct profile_options *options, const struct recording *recording,
		    const struct recorded_sample *sample);
/* Returns the position of the event to show, or -1 if @recording lacks it. */
int select_event(const struct profile_options *options, const struct recording *recording);

/* Returns the filters as they were typed, in a new string, or NULL if there are none. */
char *describe_filters(const struct profile_options *options);

#endif
