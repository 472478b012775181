/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A profile is the JSON document that papi report computes from a recording; docs/profiling.md
 * lists its keys. The terminal output and the HTML page are both made from this document.
 */
#ifndef PAPI_PROFILE_PROFILE_H
#define PAPI_PROFILE_PROFILE_H

#include "recording.h"
#include "table.h"

/* The number of top functions that get a series of their own in the timeline. */
#define TIMELINE_FUNCTIONS 6

/* In summary.c: create a profile with the facts of the run and the warnings, but no tables. */
json_t *summarize_recording(const struct recording *recording);
void add_warning(json_t *profile, const char *format, ...) __attribute__((format(printf, 2, 3)));

/*
 * In tables.c: add the tables and the timeline to @profile. This reorders the recording's samples.
 * A program or library that is no longer at its recorded path is looked for in @folder.
 */
void add_tables(json_t *profile, struct recording *recording, const char *folder);

/* In timeline.c: write the profile's timeline to the HTML page, as a chart. */
void page_timeline(FILE *page, const json_t *profile);

#endif
