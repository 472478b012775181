/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A profile is the JSON document that papi report computes from a recording, or from all the
 * recordings of a run; docs/profiling.md lists its keys. The terminal output, the HTML page and
 * papi diff all work from this document.
 */
#ifndef PAPI_PROFILE_PROFILE_H
#define PAPI_PROFILE_PROFILE_H

#include "job.h"
#include "options.h"
#include "table.h"

/* The number of top functions that get a series of their own, over time and over the ranks. */
#define CHARTED_FUNCTIONS 6

/*
 * In load.c: return the profile of the recordings at @source, and write the outputs of --folded and
 * --pprof. The rows of --csv go to @csv, and for a recording with stacks *@flame_graph is set; both
 * may be NULL. Returns NULL, after a message, if a single file is unusable. Exits if a whole
 * directory is.
 */
json_t *load_profile(const struct job_source *source, const struct profile_options *options,
		     FILE *csv, json_t **flame_graph);
read_origin_fn read_recording_origin;

/* Does @profile merge the recordings of a run? */
static inline bool has_ranks(const json_t *profile)
{
	return json_object_get(profile, "ranks");
}

/* In timeline.c, balance.c and flame_graph.c: write the profile's charts to the HTML page. */
void page_timeline(FILE *page, const json_t *profile);
void page_balance(FILE *page, const json_t *profile);
void page_flame_graph(FILE *page, const json_t *graph);

#endif
